package markdown

import (
	"strings"
	"unicode"

	"golang.org/x/net/html"

	"bexec/internal/web/markup"
)

// kind is how sure an element's own markup makes us that it is not content.
type kind int

const (
	content     kind = iota
	suspect          // has a name that content has too, such as "menu" or "related"
	named            // has a name such as "sidebar" or "footer"
	advertising      // has a name such as "cookie-banner" or "advert"
	marked           // says so by its tag or role
)

func furnitureKind(n *html.Node) kind {
	switch markup.Attr(n, "role") {
	case "navigation", "banner", "contentinfo", "search", "menubar", "menu", "toolbar":
		return marked
	case "dialog", "alertdialog":
		return advertising
	case "complementary":
		return named
	}
	switch n.Data {
	case "nav", "aside", "search":
		return marked
	case "dialog":
		return advertising
	case "header", "footer":
		if !hasAncestor(n, "main", "article", "section", "blockquote", "figure", "li") {
			return named
		}
	case "div", "section", "ul", "ol", "form", "a", "p", "span":
	default:
		if !strings.Contains(n.Data, "-") {
			return content
		}
	}
	k := kindOfName(markup.Attr(n, "class"))
	if id := markup.Attr(n, "id"); id != "" && !startsWithHeading(n, id) {
		k = max(k, kindOfName(id))
	}
	if (n.Data == "a" || n.Data == "span" || n.Data == "p") && k != advertising {
		return content // it may be part of a sentence
	}
	return k
}

// startsWithHeading recognises a section whose id was made from its title, such as "cookie-policy".
func startsWithHeading(n *html.Node, id string) bool {
	for c := range n.ChildNodes() {
		if headingLevel(c) > 0 {
			title := strings.Join(nameWords(markup.RawText(c)), "")
			return n.Data == "section" || title == strings.Join(nameWords(id), "") && strings.Contains(markup.Attr(n, "class"), "section")
		}
	}
	return false
}

func kindOfName(names string) kind {
	k := content
	for name := range strings.FieldsSeq(names) {
		if words := nameWords(name); len(words) > 0 && !strings.ContainsAny(name, ":[") {
			k = max(k, kindOfWords(words))
		}
	}
	return k
}

// kindOfWords judges one class name or id.
func kindOfWords(words []string) kind {
	switch words[0] {
	case "has", "no", "with", "without", "tag", "category":
		return content
	}
	switch whole := strings.Join(words, " "); whole {
	case "ad", "ads", "ad slot", "ad banner", "ad container", "ad wrapper", "ad unit", "banner ad", "skip link", "skip to content":
		return advertising
	case "footer", "site footer", "page footer", "global footer", "main footer", "site header", "global header", "masthead", "topbar", "top bar":
		return named
	}
	k := content
	for i, word := range words {
		switch word {
		case "advert", "adverts", "advertisement", "adsbygoogle", "onetrust", "cookiebot", "cookieconsent", "outbrain", "taboola", "sharedaddy":
			return advertising
		case "cookie", "cookies", "consent", "gdpr", "newsletter":
			if i+1 < len(words) && isOverlayWord(words[i+1]) {
				return advertising
			}
			k = max(k, suspect)
		case "sidebar", "navbar", "breadcrumb", "breadcrumbs", "popup":
			k = max(k, named)
		case "nav", "navigation", "menu", "footer", "share", "sharing", "social", "related", "recommended", "trending", "promo", "subscribe", "navbox", "modal":
			k = max(k, suspect)
		}
	}
	return k
}

func isOverlayWord(word string) bool {
	switch word {
	case "banner", "bar", "notice", "consent", "popup", "modal", "dialog", "overlay", "notification", "law", "signup", "box", "wall":
		return true
	}
	return false
}

// nameWords splits "cookieBanner" and "cookie-banner" alike.
func nameWords(name string) []string {
	var b strings.Builder
	afterLower := false
	for _, r := range name {
		if !unicode.IsLetter(r) || afterLower && unicode.IsUpper(r) {
			b.WriteByte(' ')
		}
		if afterLower = unicode.IsLower(r); unicode.IsLetter(r) {
			b.WriteRune(unicode.ToLower(r))
		}
	}
	return strings.Fields(b.String())
}
