package polite

import (
	"fmt"
	"net/url"
	"strconv"
	"strings"
	"time"
)

// Agent is the name that bexec answers to in robots.txt.
const Agent = "bexec"

// MaxRobotsBytes is how much of a robots.txt counts, as RFC 9309 allows.
const MaxRobotsBytes = 500 << 10

// maxCrawlDelay caps what a site's Crawl-delay can ask for.
const maxCrawlDelay = time.Minute

// rules are the lines of a robots.txt that apply to Agent.
type rules struct {
	paths []pathRule
	delay time.Duration
}

type pathRule struct {
	pattern string
	allow   bool
}

// parseRobots merges the groups that name Agent, or failing those the groups for "*".
func parseRobots(text string) rules {
	var own, anyone rules
	var forUs, forAnyone, named, inAgents bool
	for line := range strings.FieldsFuncSeq(strings.TrimPrefix(text, "\ufeff"), func(c rune) bool { return c == '\n' || c == '\r' }) {
		line, _, _ = strings.Cut(line, "#")
		key, value, _ := strings.Cut(line, ":")
		key, value = strings.ToLower(strings.TrimSpace(key)), strings.TrimSpace(value)
		switch key {
		case "user-agent":
			product, _, _ := strings.Cut(value, "/")
			forUs = forUs && inAgents || strings.EqualFold(product, Agent)
			forAnyone = forAnyone && inAgents || value == "*"
			named, inAgents = named || forUs, true
		case "allow", "disallow", "crawl-delay":
			inAgents = false
			if forUs {
				own.add(key, value)
			} else if forAnyone {
				anyone.add(key, value)
			}
		}
	}
	if named {
		return own
	}
	return anyone
}

func (r *rules) add(key, value string) {
	if key == "crawl-delay" {
		if seconds, err := strconv.ParseFloat(value, 64); err == nil && seconds > 0 {
			r.delay = time.Duration(min(seconds, maxCrawlDelay.Seconds()) * float64(time.Second))
		}
	} else if value != "" {
		r.paths = append(r.paths, pathRule{normalize(value), key == "allow"})
	}
}

// forbids returns the rule that disallows u, or "". The longest match decides,
// and Allow wins a tie.
func (r *rules) forbids(u *url.URL) string {
	if len(r.paths) == 0 || u.Path == "/robots.txt" {
		return ""
	}
	path := normalize(u.ResolveReference(u).RequestURI()) // without its dot segments
	best := pathRule{allow: true}
	for _, rule := range r.paths {
		longer := len(rule.pattern) > len(best.pattern) || len(rule.pattern) == len(best.pattern) && rule.allow
		if longer && matches(rule.pattern, path) {
			best = rule
		}
	}
	if best.allow {
		return ""
	}
	return best.pattern
}

// matches reads * as any text, and a final $ as the end of the path.
func matches(pattern, path string) bool {
	pattern, anchored := strings.CutSuffix(pattern, "$")
	piece, pattern, more := strings.Cut(pattern, "*")
	path, ok := strings.CutPrefix(path, piece)
	for ok && more {
		if piece, pattern, more = strings.Cut(pattern, "*"); anchored && !more {
			return strings.HasSuffix(path, piece)
		}
		_, path, ok = strings.Cut(path, piece)
	}
	return ok && (!anchored || path == "")
}

// normalize gives one spelling to each character that a URL can spell in two ways.
func normalize(path string) string {
	var out strings.Builder
	for i := 0; i < len(path); i++ {
		c, escape := path[i], path[i] <= ' ' || path[i] > '~'
		if c == '%' && i+2 < len(path) {
			if n, err := strconv.ParseUint(path[i+1:i+3], 16, 8); err == nil {
				c, i = byte(n), i+2
				escape = c <= ' ' || c > '~' || strings.IndexByte(":/?#[]@!$&'()*+,;=%", c) >= 0
			}
		}
		if escape {
			fmt.Fprintf(&out, "%%%02X", c)
		} else {
			out.WriteByte(c)
		}
	}
	return out.String()
}
