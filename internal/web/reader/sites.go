package reader

import (
	"cmp"
	"context"
	"regexp"
	"slices"
	"strings"

	"bexec/internal/fault"
	"bexec/internal/web/fetch"
)

// Sites is the "reader" section of the user's config. It goes before the built-in data.
type Sites struct {
	// Reader is the third-party reader's address, with {url} for the page's.
	Reader   string    `json:"reader"`
	Rewrites []Rewrite `json:"rewrites"`
}

// Rewrite names the public endpoint where a site serves a page's content plainly.
type Rewrite struct {
	// Match is a regular expression for the whole URL, and To may use its groups as ${1}.
	// An empty To turns rewriting off for the URLs that match.
	Match string `json:"match"`
	To    string `json:"to"`
	// First tries the endpoint before the page. Otherwise it stands in for a page that fails.
	First bool `json:"first"`

	// host spares other sites' reads from compiling a built-in pattern.
	host string
}

const defaultReader = "https://r.jina.ai/{url}"

var builtInRewrites = []Rewrite{
	{host: "github.com", Match: `https://github\.com/([^/]+/[^/]+)/blob/([^?#]+).*`, To: "https://raw.githubusercontent.com/${1}/${2}", First: true},
	{host: "reddit.com", Match: `https://(?:www\.|old\.)?reddit\.com/(r/[^?#]+?)/?(?:[?#].*)?`, To: "https://www.reddit.com/${1}/.rss"},
	{host: "npmjs.com", Match: `https://www\.npmjs\.com/package/((?:@[^/]+/)?[^/?#]+)/?`, To: "https://registry.npmjs.org/${1}/latest"},
	{host: "pypi.org", Match: `https://pypi\.org/project/([^/?#]+)/?`, To: "https://pypi.org/pypi/${1}/json"},
	{host: "news.ycombinator.com", Match: `https://news\.ycombinator\.com/item\?id=(\d+)`, To: "https://hacker-news.firebaseio.com/v0/item/${1}.json"},
}

// rewritten reads the page's public endpoint, if it has one for this stage of the climb.
func (c *climb) rewritten(ctx context.Context, first bool) *finding {
	if c.NoRewrites || c.needsHTML() || c.RequireMarkdown {
		return nil
	}
	for _, rule := range slices.Concat(c.reader.Sites.Rewrites, builtInRewrites) {
		if !strings.HasSuffix(c.url.Hostname(), rule.host) {
			continue
		}
		pattern, err := regexp.Compile("^(?:" + rule.Match + ")$")
		if err != nil {
			c.stop = fault.New(fault.Usage, "the config's reader.rewrites has a bad match: %v", err).WithHint("correct that regular expression")
			return nil
		}
		if !pattern.MatchString(c.result.URL) {
			continue
		}
		if rule.First != first || rule.To == "" {
			return nil
		}
		return c.standIn(c.get(ctx, sourceEndpoint, pattern.ReplaceAllString(c.result.URL, rule.To), false))
	}
	return nil
}

// thirdParty sends the URL, without its credentials, to the reader service.
func (c *climb) thirdParty(ctx context.Context) *finding {
	if !c.ThirdParty {
		return nil
	}
	address := strings.ReplaceAll(cmp.Or(c.reader.Sites.Reader, defaultReader), "{url}", fetch.Show(c.url))
	f := c.get(ctx, sourceReader, address, false)
	if strings.Contains(f.content, "Warning: Target URL returned error") {
		f.refuse(Blocked, "the site refused the reader too")
	}
	if f = c.standIn(f); f != nil {
		f.URL = c.result.URL
	}
	return f
}

// standIn passes f on if it has content. A stand-in's own failure says nothing about the page.
func (c *climb) standIn(f *finding) *finding {
	if !f.good() {
		c.result.Attempts = append(c.result.Attempts, f.Attempt)
		return nil
	}
	return f
}
