package reader

import (
	"context"
	"net/url"
	"path"
	"strings"
	"sync"
	"time"

	"bexec/internal/fault"
	"bexec/internal/web/fetch"
	"bexec/internal/web/markdown"
)

const (
	// guessTimeout bounds a request for a file that may well not exist.
	guessTimeout = 3 * time.Second
	// maxFolders is how many folders are searched for an llms.txt.
	maxFolders = 4
	// maxGuesses is how many .md addresses may fail on a site before guessing stops there.
	maxGuesses = 5
	maxCached  = 1024
)

// offerCache spares a site from being asked the same thing for each of its pages.
type offerCache struct {
	mu      sync.Mutex
	indexes map[string]func() map[string]string
	// misses counts failed guesses by origin. It is negative where one succeeded.
	misses map[string]int
}

func (o *offerCache) lock() {
	if o.mu.Lock(); o.indexes == nil || len(o.indexes)+len(o.misses) > maxCached {
		o.indexes, o.misses = map[string]func() map[string]string{}, map[string]int{}
	}
}

// index returns what load gives for address, calling it once.
func (o *offerCache) index(address string, load func() map[string]string) map[string]string {
	o.lock()
	if o.indexes[address] == nil {
		o.indexes[address] = sync.OnceValue(load)
	}
	get := o.indexes[address]
	o.mu.Unlock()
	return get()
}

// guess calls try unless the origin has shown that it has no such files.
func (o *offerCache) guess(origin string, try func() *finding) *finding {
	o.lock()
	hopeless := o.misses[origin] >= maxGuesses
	o.mu.Unlock()
	if hopeless {
		return nil
	}
	f := try()
	o.lock()
	defer o.mu.Unlock()
	if f != nil {
		o.misses[origin] = -1
	} else if o.misses[origin] >= 0 {
		o.misses[origin]++
	}
	return f
}

// offered finds the site's own Markdown for a page: by its link, beside it, or through llms.txt.
func (c *climb) offered(ctx context.Context, page *finding) *finding {
	u, err := fetch.ParseURL(page.URL)
	if err != nil || page.leads == nil || c.needsHTML() || page.Verdict.IsWall() || page.Verdict == Blocked {
		return nil
	}
	if page.leads.markdown != "" {
		if f := c.markdownAt(ctx, sourceMarkdown, page.leads.markdown, c.Timeout); f != nil {
			return f
		}
	}
	if u.RawQuery != "" || strings.HasPrefix(u.Fragment, "/") { // the path alone does not name this page
		return nil
	}
	folders := llmsAddresses(u, "llms.txt")
	listed := make([]string, len(folders))
	var group sync.WaitGroup
	for i, address := range folders {
		group.Go(func() { listed[i] = c.llmsLinks(ctx, address)[pageKey(u)] })
	}
	beside := c.reader.offers.guess(fetch.Origin(u), func() *finding {
		return c.markdownAt(ctx, sourceMarkdown, markdownAddress(u), guessTimeout)
	})
	group.Wait()
	for _, address := range listed {
		if beside == nil && address != "" {
			beside = c.markdownAt(ctx, sourceLLMs, address, c.Timeout)
		}
	}
	return beside
}

func markdownAddress(u *url.URL) string {
	beside := url.URL{Scheme: u.Scheme, Host: u.Host, Path: strings.TrimSuffix(u.Path, "/") + ".md"}
	if u.Path == "/" {
		beside.Path = "/index.md"
	}
	return beside.String()
}

// markdownAt returns nil unless address really holds Markdown: many servers answer every path.
func (c *climb) markdownAt(ctx context.Context, source, address string, timeout time.Duration) *finding {
	r, err := c.probe(ctx, address, timeout)
	if fault.Is(err, fault.Policy) && c.LLMs != "" {
		c.stop = err
	}
	if err != nil || !r.OK() || path.Ext(r.URL) != path.Ext(address) {
		return nil
	}
	declared := strings.Contains(r.MediaType(), "markdown")
	plain := r.MediaType() == "text/plain" || r.MediaType() == "application/octet-stream"
	if text := r.Text(); startsAsHTML(text) || !declared && (!plain || markdown.Outline(text) == "" && !strings.Contains(text, "](")) {
		return nil
	}
	f := c.judgeResponse(source, r)
	return only(f.Verdict.OK(), f)
}

// llmsAddresses lists where a file of this name could stand above u, nearest first.
func llmsAddresses(u *url.URL, name string) []string {
	var addresses []string
	for folder := path.Dir(u.Path); ; folder = path.Dir(folder) {
		addresses = append(addresses, (&url.URL{Scheme: u.Scheme, Host: u.Host, Path: path.Join(folder, name)}).String())
		if folder == "/" {
			return addresses[max(0, len(addresses)-maxFolders):]
		}
	}
}

// llmsLinks maps the pages that an llms.txt lists to their Markdown files.
func (c *climb) llmsLinks(ctx context.Context, address string) map[string]string {
	return c.reader.offers.index(address, func() map[string]string {
		f := c.markdownAt(ctx, sourceLLMs, address, guessTimeout)
		if f == nil {
			return nil
		}
		links := map[string]string{}
		for _, link := range markdown.Links(f.content) {
			if u, err := fetch.ParseURL(link); err == nil && (path.Ext(u.Path) == ".md" || path.Ext(u.Path) == ".txt") {
				links[pageKey(u)] = link
			}
		}
		return links
	})
}

// pageKey is the same for /a, /a/, /a.html, /a/index.html and their Markdown twins.
func pageKey(u *url.URL) string {
	key := u.Path
	for _, ending := range []string{".md", ".txt", ".html", ".htm", "/index", "/"} {
		key = strings.TrimSuffix(key, ending)
	}
	return strings.TrimPrefix(u.Host, "www.") + key + only(u.RawQuery != "", "?"+u.RawQuery)
}

// folderIndex lets a folder's own llms.txt stand for its front page, and for no other.
func (c *climb) folderIndex(ctx context.Context) *finding {
	if !strings.HasSuffix(c.url.Path, "/") || c.url.RawQuery != "" || c.url.Fragment != "" {
		return nil
	}
	address := c.url.JoinPath("llms.txt").String()
	if c.llmsLinks(ctx, address) == nil {
		return nil
	}
	return c.markdownAt(ctx, sourceLLMs, address, c.Timeout)
}

// readLLMs reads the nearest llms.txt or llms-full.txt itself.
func (c *climb) readLLMs(ctx context.Context) {
	name := "llms" + only(c.LLMs == "full", "-full") + ".txt"
	start := c.url
	if path.Ext(start.Path) == "" {
		start = start.JoinPath("/") // "/docs" may well be a folder
	}
	for _, address := range llmsAddresses(start, name) {
		if c.consider(c.markdownAt(ctx, sourceLLMs, address, c.Timeout)) {
			return
		}
	}
	c.consider(&finding{Attempt: Attempt{Source: sourceLLMs, URL: c.result.URL, Verdict: Failed, Reason: "no " + name + " could be fetched at or above it"}})
}

// filterLines suits an index, where each line is an entry.
func filterLines(text, phrase string) string {
	var kept strings.Builder
	for line := range strings.Lines(text) {
		if strings.Contains(strings.ToLower(line), strings.ToLower(phrase)) {
			kept.WriteString(line)
		}
	}
	return strings.TrimSpace(kept.String())
}
