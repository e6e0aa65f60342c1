package reader

import (
	"cmp"
	"context"
	"encoding/xml"
	"html"
	"io"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"

	"bexec/internal/clip"
	"bexec/internal/web/fetch"
	"bexec/internal/web/markdown"
	"bexec/internal/web/markup"
)

// feed is an RSS, Atom or JSON feed.
type feed struct {
	title, link string
	entries     []entry
}

// entry has its body as HTML. A summary may stand in for one that is not whole.
type entry struct {
	title, link, date, body string
	whole                   bool
}

func isFeed(text string) bool {
	start := strings.TrimSpace(text[:min(len(text), 1024)])
	if strings.HasPrefix(start, "{") {
		return strings.Contains(start, "jsonfeed.org")
	}
	return strings.HasPrefix(start, "<") && !startsAsHTML(start) && firstFound(start, []string{"<rss", "<feed ", "<feed>", "<feed\n", "<rdf:RDF"}) != ""
}

// xmlItem is a channel, feed, item or entry: the formats differ only in their names.
type xmlItem struct {
	Titles []xmlText `xml:"title"`
	Links  []struct {
		Text string `xml:",chardata"`
		Href string `xml:"href,attr"`
		Rel  string `xml:"rel,attr"`
	} `xml:"link"`
	PubDate     string    `xml:"pubDate"`
	Published   string    `xml:"published"`
	Updated     string    `xml:"updated"`
	Date        string    `xml:"date"`
	Encoded     xmlText   `xml:"encoded"`
	Contents    []xmlText `xml:"content"`
	Description xmlText   `xml:"description"`
	Summary     xmlText   `xml:"summary"`
	Channel     *xmlItem  `xml:"channel"`
	Items       []xmlItem `xml:"item"`
	Entries     []xmlItem `xml:"entry"`
}

type xmlText struct {
	Type  string `xml:"type,attr"`
	Text  string `xml:",chardata"`
	Inner string `xml:",innerxml"`
}

func (t xmlText) html() string {
	switch t.Type {
	case "xhtml":
		return t.Inner
	case "text":
		return html.EscapeString(t.Text)
	}
	return strings.TrimSpace(t.Text)
}

func (x *xmlItem) entry(base *markup.Document) entry {
	e := entry{date: strings.TrimSpace(cmp.Or(x.PubDate, x.Published, x.Updated, x.Date)), body: x.Encoded.html()}
	for _, title := range x.Titles {
		e.title = cmp.Or(e.title, clip.OneLine(html.UnescapeString(title.Text)))
	}
	for _, link := range x.Links {
		if address := strings.TrimSpace(cmp.Or(link.Href, link.Text)); e.link == "" && address != "" && (link.Rel == "" || link.Rel == "alternate") {
			e.link = base.Absolute(address)
		}
	}
	for _, content := range x.Contents {
		e.body = cmp.Or(e.body, content.html())
	}
	e.whole, e.body = e.body != "", cmp.Or(e.body, x.Description.html(), x.Summary.html())
	return e
}

func parseFeed(text, address string) (*feed, error) {
	base, err := markup.Parse("", baseOf(address))
	if err != nil {
		return nil, err
	}
	if strings.HasPrefix(strings.TrimSpace(text), "{") {
		return parseJSONFeed(text, base)
	}
	decoder := xml.NewDecoder(strings.NewReader(text))
	decoder.Strict, decoder.Entity = false, xml.HTMLEntity
	decoder.CharsetReader = func(_ string, decoded io.Reader) (io.Reader, error) { return decoded, nil }
	var root xmlItem
	if err := decoder.Decode(&root); err != nil {
		return nil, err
	}
	channel := cmp.Or(root.Channel, &xmlItem{Titles: root.Titles, Links: root.Links})
	head := channel.entry(base)
	f := &feed{title: head.title, link: head.link}
	for _, item := range slices.Concat(channel.Items, root.Items, root.Entries) {
		f.entries = append(f.entries, item.entry(base))
	}
	return f, nil
}

func parseJSONFeed(text string, base *markup.Document) (*feed, error) {
	var parsed struct {
		Title string `json:"title"`
		Home  string `json:"home_page_url"`
		Items []struct {
			Title   string `json:"title"`
			URL     string `json:"url"`
			Date    string `json:"date_published"`
			HTML    string `json:"content_html"`
			Text    string `json:"content_text"`
			Summary string `json:"summary"`
		} `json:"items"`
	}
	err := json.Unmarshal([]byte(text), &parsed)
	f := &feed{title: parsed.Title, link: parsed.Home}
	for _, item := range parsed.Items {
		body := cmp.Or(item.HTML, html.EscapeString(cmp.Or(item.Text, item.Summary)))
		f.entries = append(f.entries, entry{item.Title, only(item.URL != "", base.Absolute(item.URL)), item.Date, body, item.HTML+item.Text != ""})
	}
	return f, err
}

func (e entry) markdown(heading string) string {
	title := html.EscapeString(cmp.Or(e.title, e.link))
	if e.link != "" {
		title = `<a href="` + html.EscapeString(e.link) + `">` + title + "</a>"
	}
	source := "<" + heading + ">" + title + "</" + heading + "><p>" + html.EscapeString(e.date) + "</p><div>" + e.body
	text, err := markdown.FromHTML(source, baseOf(e.link))
	if err != nil {
		return fenced("html", source)
	}
	return text
}

func (f *feed) markdown() string {
	parts := []string{only(f.title != "", "# "+f.title)}
	for _, e := range f.entries {
		parts = append(parts, e.markdown("h2"))
	}
	return strings.TrimSpace(strings.Join(parts, "\n\n"))
}

// fromFeed takes the page from a feed that it links to: its own entry, or every
// entry if the feed is this page's. Other pages' entries are not its content.
func (c *climb) fromFeed(ctx context.Context, page *finding) *finding {
	if page.leads == nil {
		return nil
	}
	for _, address := range page.leads.feeds[:min(2, len(page.leads.feeds))] {
		r, err := c.probe(ctx, address, c.Timeout)
		if err != nil || !r.OK() {
			continue
		}
		parsed, err := parseFeed(r.Text(), r.URL)
		if err != nil || len(parsed.entries) == 0 {
			continue
		}
		f := &finding{Attempt: Attempt{Source: sourceFeed, URL: page.URL, Status: r.Status, Reason: "taken from " + r.URL}}
		if i := slices.IndexFunc(parsed.entries, func(e entry) bool { return samePage(e.link, page.URL) }); i >= 0 {
			e := parsed.entries[i]
			f.title, f.content, f.unfinished = e.title, e.markdown("h1"), !e.whole && markdown.Size(e.body) < enough*2
		} else if samePage(parsed.link, page.URL) || parsed.link == "" && strings.HasPrefix(r.URL, strings.TrimSuffix(page.URL, "/")+"/") {
			f.title, f.content = parsed.title, parsed.markdown()
		} else {
			continue
		}
		f.Verdict = grade(f.content)
		return f
	}
	return nil
}

func samePage(a, b string) bool {
	ua, errA := fetch.ParseURL(a)
	ub, errB := fetch.ParseURL(b)
	return errA == nil && errB == nil && pageKey(ua) == pageKey(ub)
}
