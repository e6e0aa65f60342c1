package reader

import (
	"slices"
	"strconv"
	"strings"

	"golang.org/x/net/html"

	"bexec/internal/clip"
	"bexec/internal/web/markdown"
	"bexec/internal/web/markup"
)

// leads are the other places where a page says that its content can be had.
type leads struct {
	markdown string
	feeds    []string
	// data holds the text of its JSON and JSON-LD scripts.
	data []string
	// forward is where an all but empty page sends its visitor.
	forward string
}

// pageFacts is what the judge needs to know of an HTML page.
type pageFacts struct {
	leads
	source, title string
	refresh       string
	frames        []string
	runsScripts   bool
	inlineCode    string
	asksForScript bool
	// gateText is the text of dialogs and of elements named like a paywall.
	gateText       string
	namedPaywall   bool
	dialogPassword bool

	// These describe the main content.
	text, headline   string
	size             int
	password, form   bool
	sizeOutsideForms int
	// sizeInFurniture is above 0 where there was nothing else to keep.
	sizeInFurniture int
	// vacancies are the ids of empty containers.
	vacancies []string
}

// survey notes what markdown.MainContent is about to strip.
func survey(doc *markup.Document, source string) *pageFacts {
	p := &pageFacts{source: source, title: doc.Title()}
	var code, gates strings.Builder
	var gate *html.Node
	for n := range markup.Elements(doc.Root) {
		switch n.Data {
		case "script":
			code.WriteString(p.noteScript(n))
		case "noscript":
			p.asksForScript = p.asksForScript || strings.Contains(strings.ToLower(markup.RawText(n)), "javascript")
		case "link":
			p.noteAlternate(doc, n)
		case "meta":
			if strings.EqualFold(markup.Attr(n, "http-equiv"), "refresh") {
				p.refresh = refreshTarget(doc, markup.Attr(n, "content"))
			}
		case "iframe", "frame":
			if src, _ := doc.Read(n, "src"); strings.HasPrefix(src, "http") && (n.Data == "frame" || markup.Attr(n, "width") != "0") {
				p.frames = append(p.frames, src)
			}
		case "div", "section", "aside", "dialog", "p":
			if paywall := isNamedPaywall(n); (paywall || mayBeGate(n)) && isShown(n) && !isInside(n, gate) {
				gate = n
				text := markup.Text(n)
				gates.WriteString(text + "\n")
				p.namedPaywall = p.namedPaywall || paywall && markdown.Size(text) < brief && firstFound(strings.ToLower(text), offerWords) != ""
				p.dialogPassword = p.dialogPassword || hasPassword(n)
			}
		}
	}
	p.inlineCode, p.gateText = code.String(), gates.String()
	return p
}

// noteScript returns the script's code, if it has any of its own.
func (p *pageFacts) noteScript(n *html.Node) string {
	kind := strings.ToLower(markup.Attr(n, "type"))
	switch {
	case strings.HasSuffix(kind, "json"):
		p.data = append(p.data, markup.RawText(n))
	case kind == "" || kind == "module" || strings.Contains(kind, "script"):
		p.runsScripts = true
		return markup.RawText(n)
	}
	return ""
}

func (p *pageFacts) noteAlternate(doc *markup.Document, n *html.Node) {
	href, has := doc.Read(n, "href")
	if !has || !slices.Contains(strings.Fields(strings.ToLower(markup.Attr(n, "rel"))), "alternate") {
		return
	}
	switch kind := strings.ToLower(markup.Attr(n, "type")); {
	case strings.Contains(kind, "markdown"):
		p.markdown = href
	case strings.Contains(kind, "rss") || strings.Contains(kind, "atom") || strings.Contains(kind, "feed+json"):
		p.feeds = append(p.feeds, href)
	}
}

// refreshTarget reads "0; url=/next". A long delay is a timer, not a redirect.
func refreshTarget(doc *markup.Document, content string) string {
	delay, target, _ := strings.Cut(strings.Replace(content, ",", ";", 1-min(1, strings.Count(content, ";"))), ";")
	if target = strings.TrimSpace(target); strings.HasPrefix(strings.ToLower(target), "url") {
		target = strings.TrimLeft(target[len("url"):], " =")
	}
	if seconds, err := strconv.ParseFloat(strings.TrimSpace(delay), 64); err != nil || seconds > 10 || target == "" {
		return ""
	}
	return doc.Absolute(strings.Trim(target, `'"`))
}

func isNamedPaywall(n *html.Node) bool {
	names := strings.ToLower(markup.Attr(n, "class") + " " + markup.Attr(n, "id") + " " + markup.Attr(n, "data-testid"))
	return firstFound(names, []string{"paywall", "regwall", "subscriber-only", "subscribers-only", "piano-offer"}) != ""
}

func mayBeGate(n *html.Node) bool {
	names := markup.Attr(n, "role") + " " + markup.Attr(n, "class") + " " + markup.Attr(n, "id") + " " + n.Data
	return firstFound(names, []string{"dialog", "modal", "overlay", "wall", "subscri", "locked"}) != ""
}

func isShown(n *html.Node) bool {
	for ; n != nil && n.Type == html.ElementNode; n = n.Parent {
		if markup.IsUnseen(n) || markup.Attr(n, "aria-hidden") == "true" {
			return false
		}
	}
	return true
}

func isInside(n, ancestor *html.Node) bool {
	return slices.Contains(slices.Collect(n.Ancestors()), ancestor)
}

func hasPassword(n *html.Node) bool {
	for c := range markup.Elements(n) {
		if c.Data == "input" && strings.EqualFold(markup.Attr(c, "type"), "password") && isShown(c) {
			return true
		}
	}
	return false
}

// measure notes the main content, and settles whether the page only forwards.
func (p *pageFacts) measure(main *html.Node) {
	p.text, p.password = markup.Text(main), hasPassword(main)
	p.size = markdown.Size(p.text)
	p.sizeOutsideForms = p.size
	p.noteVacancy(main)
	for n := range markup.Elements(main) {
		switch {
		case n.Data == "h1" && p.headline == "":
			p.headline = clip.OneLine(markup.Text(n))
		case n.Data == "form":
			p.form = true
			p.sizeOutsideForms -= markdown.Size(markup.Text(n))
		case n.Data == "nav" || n.Data == "footer":
			p.sizeInFurniture += markdown.Size(markup.Text(n))
		default:
			p.noteVacancy(n)
		}
	}
	switch {
	case p.refresh != "" && p.size < enough:
		p.forward = p.refresh
	case len(p.frames) == 1 && p.size == 0 && len(p.vacancies) == 0:
		p.forward = p.frames[0]
	}
}

func (p *pageFacts) noteVacancy(n *html.Node) {
	container := slices.Contains([]string{"div", "main", "section", "article", "ul", "ol", "tbody", "table"}, n.Data)
	if !container && !strings.Contains(n.Data, "-") {
		return
	}
	for c := range n.ChildNodes() {
		if c.Type == html.ElementNode && (c.FirstChild != nil || c.Data == "img") || c.Type == html.TextNode && strings.TrimSpace(c.Data) != "" {
			return
		}
	}
	if id := markup.Attr(n, "id"); id != "" {
		p.vacancies = append(p.vacancies, id)
	} else if n.Data != "div" && n.Data != "section" {
		p.vacancies = append(p.vacancies, n.Data)
	}
}

// isPlaceholder reports whether the page shows nothing but a promise of content.
func (p *pageFacts) isPlaceholder(scriptsRan bool) bool {
	rest := strings.TrimSpace(strings.TrimPrefix(p.text, p.headline))
	if !scriptsRan && len(p.vacancies) > 0 && (rest == "" || p.size <= p.sizeInFurniture) {
		return true
	}
	return p.size == 0 || p.size < enough && (saysLoading(rest) || rest == "" && saysLoading(p.text) || firstFound(strings.ToLower(p.text), scriptDemands) != "")
}

// unfinished reports whether the page's scripts have content still to add.
func (p *pageFacts) unfinished(scriptsRan bool) bool {
	loading := p.size < teaser && slices.ContainsFunc(strings.Split(p.text, "\n"), saysLoading)
	switch {
	case !p.runsScripts:
		return false
	case loading || p.isPlaceholder(scriptsRan):
		return true
	case p.size < teaser && slices.ContainsFunc(p.vacancies, p.isMountPoint), p.size < enough*2 && len(p.vacancies) > 0:
		return true
	case p.size < enough*2 && !scriptsRan && (p.asksForScript || firstFound(p.inlineCode, drawingCalls) != ""):
		return true
	}
	return p.size < scant && (!scriptsRan || p.text == p.headline)
}

// isMountPoint recognises an empty element that a script is known to fill. In a longer
// text, one that a script merely names is usually an advertisement's.
func (p *pageFacts) isMountPoint(id string) bool {
	return slices.Contains([]string{"root", "app", "app-root", "__next", "__nuxt", "main", "content", "results", "products", "tbody"}, id) ||
		p.size < brief && firstFound(p.inlineCode, []string{`'` + id + `'`, `"` + id + `"`, "#" + id, id + ".inner", id + ".append", id + ".text"}) != ""
}

var (
	scriptDemands = []string{"enable javascript", "javascript is required", "javascript is disabled", "requires javascript", "turn on javascript", "javascript to run"}
	drawingCalls  = []string{"innerHTML", "innerText", "textContent", "insertAdjacent", "document.write", ".append(", "appendChild", "replaceChildren", "attachShadow", "location.replace", "location.href", "location ="}
	loadingWords  = []string{"loading", "please wait", "redirecting", "fetching", "wird geladen", "chargement", "cargando", "загрузка", "読み込み中", "로딩", "불러오는 중", "加载中", "正在加载", "載入中"}
)

// saysLoading recognises a line such as "Loading products…".
func saysLoading(line string) bool {
	line = strings.ToLower(strings.TrimSpace(line))
	words := strings.TrimRight(line, ".… ")
	trailsOff := strings.HasSuffix(line, "...") || strings.HasSuffix(line, "…")
	return len(line) < 60 && slices.ContainsFunc(loadingWords, func(word string) bool {
		return words == word || trailsOff && strings.Contains(words, word)
	})
}

// firstFound returns the first of parts that text holds, or "".
func firstFound(text string, parts []string) string {
	for _, part := range parts {
		if strings.Contains(text, part) {
			return part
		}
	}
	return ""
}
