package sites

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"

	"bexec/internal/clip"
	"bexec/internal/fault"
)

// manualFormat is the version of the layout that Write gives a manual.
const manualFormat = 1

// Summary is what a search shows of a manual.
type Summary struct {
	// ID is site:path:area, such as example.com:/:default.
	ID          string `json:"id"`
	URL         string `json:"url"`
	Description string `json:"description"`
	Updated     string `json:"updated"`
	// Source is the manual's file, or the address of the service that has it.
	Source string `json:"source"`
}

// Manual is a Markdown page about one area of one web page.
type Manual struct {
	Summary
	Elements []Element `json:"elements"`
	// Selectors has each element's selector by its name.
	Selectors map[string]string `json:"selectors"`
	Text      string            `json:"text"`
}

// Element is something on the page, and the target that names it.
type Element struct {
	Name     string `json:"name"`
	Selector string `json:"selector"`
	Role     string `json:"role,omitzero"`
	Label    string `json:"label,omitzero"`
}

// splitID takes an id apart. The path may hold colons.
func splitID(id string) (site, path, area string) {
	site, rest, _ := strings.Cut(id, ":")
	if at := strings.LastIndexByte(rest, ':'); at >= 0 {
		return site, rest[:at], rest[at+1:]
	}
	return site, rest, ""
}

// property reads a line such as "- **CSS Selector**: `#q`". The key comes back in lower case.
func property(line string) (key, value string) {
	key, value, ok := strings.Cut(strings.TrimSpace(line), ":")
	if !ok {
		return "", ""
	}
	if strings.Count(key, "**") == 1 {
		value = strings.TrimPrefix(value, "**")
	}
	if value = strings.TrimSpace(value); len(value) > 1 && value[0] == '`' && value[len(value)-1] == '`' {
		value = strings.TrimSpace(strings.Trim(value, "`"))
	}
	return strings.ToLower(strings.Trim(key, "-*+ \t")), value
}

// parseManual reads a manual: "- Key: value" lines, and a "### name" heading for
// each element. If no element has a selector line, those in the prose are taken.
func parseManual(text, source string) (Manual, error) {
	m := Manual{Summary: Summary{Source: source}, Text: text, Selectors: map[string]string{}}
	var heading string
	for line := range strings.Lines(text) {
		if rest := strings.TrimLeft(line, "#"); rest != line && strings.HasPrefix(rest, " ") {
			heading = strings.TrimSpace(rest)
			continue
		}
		switch key, value := property(line); key {
		case "format":
			if version, _ := strconv.Atoi(value); version > manualFormat {
				return m, fault.New(fault.Value, "%s is a manual of format %d, which a later bexec wrote", source, version)
			}
		case "selector", "css selector", "css", "xpath", "xpath selector":
			m.add(heading, value)
		default:
			m.note(key, value)
		}
	}
	if m.Elements == nil {
		m.addFromProse()
	}
	if site, path, _ := splitID(m.ID); m.URL == "" && strings.HasPrefix(path, "/") {
		m.URL = "https://" + site + path
	}
	return m, nil
}

// note keeps the first value of each of a summary's keys.
func (s *Summary) note(key, value string) {
	field := map[string]*string{
		"id": &s.ID, "action found": &s.ID, "url": &s.URL, "page url": &s.URL, "description": &s.Description, "updated": &s.Updated,
	}[key]
	if field != nil && *field == "" {
		*field = value
	}
}

// add gives an element a name that no other has.
func (m *Manual) add(name, selector string) *Element {
	name = cmp.Or(name, "element")
	unique := name
	for n := len(m.Elements) + 1; m.Selectors[unique] != ""; n++ {
		unique = fmt.Sprintf("%s_%d", name, n)
	}
	if selector == "" {
		return &Element{}
	}
	m.Selectors[unique], m.Elements = selector, append(m.Elements, Element{Name: unique, Selector: selector})
	return &m.Elements[len(m.Elements)-1]
}

// addFromProse takes the code spans that can only be selectors, named by the words before them.
func (m *Manual) addFromProse() {
	for line := range strings.Lines(m.Text) {
		parts := strings.Split(line, "`")
		for i := 1; i < len(parts)-1; i += 2 {
			span := parts[i]
			if strings.HasPrefix(span, "getBy") || strings.IndexAny(span, "#.[") == 0 || strings.Contains(span, "[") && strings.HasSuffix(span, "]") {
				m.add(identifier(parts[i-1]), span)
			}
		}
	}
}

func words(text string) []string {
	return strings.FieldsFunc(strings.ToLower(text), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
}

// identifier is the first few words of text, with underscores between.
func identifier(text string) string {
	all := words(text)
	return strings.Join(all[:min(len(all), 5)], "_")
}

// NewManual writes the manual for one area of the page at address. The address's
// query and credentials are left out, since they may hold secrets.
func NewManual(address, area, description string, elements []Element, now time.Time) (Manual, error) {
	u := parseLoosely(address)
	if u == nil || u.Scheme != "http" && u.Scheme != "https" || u.Hostname() == "" {
		return Manual{}, fault.New(fault.Value, "a manual is for an http or https page, and the tab shows %.80s", address).WithHint("open the page first")
	} else if area == "" || strings.ContainsFunc(area, func(r rune) bool { return r == ':' || unicode.IsSpace(r) }) {
		return Manual{}, fault.New(fault.Value, "the area %q must be one word, without a colon", area)
	}
	route, _, _ := strings.Cut(u.Fragment, "?")
	if u.User, u.RawQuery, u.Fragment, u.RawFragment = nil, "", "", ""; strings.HasPrefix(route, "/") {
		u.Fragment = route
	}
	id := Host(address) + ":" + cmp.Or(u.EscapedPath(), "/") + ":" + area
	var text strings.Builder
	fmt.Fprintf(&text, "# %s\n\n- ID: %[1]s\n- URL: %s\n- Description: %s\n- Updated: %s\n- Format: %d\n\n## Elements\n",
		id, u, clip.OneLine(description), now.Format(time.DateOnly), manualFormat)
	m := Manual{Summary: Summary{id, u.String(), clip.OneLine(description), now.Format(time.DateOnly), ""}, Selectors: map[string]string{}}
	for _, e := range elements {
		added := m.add(strings.TrimPrefix(identifier(e.Label)+"_"+strings.ToLower(e.Role), "_"), e.Selector)
		added.Role, added.Label = e.Role, e.Label
		fmt.Fprintf(&text, "\n### %s\n\n- Element: %s %q\n- Selector: `%s`\n", added.Name, e.Role, e.Label, clip.OneLine(e.Selector))
	}
	m.Text = text.String()
	return m, nil
}

// Covers reports whether address is the manual's page. A {name} in the id's path stands for any one segment.
func (s Summary) Covers(address string) bool {
	site, path, _ := splitID(s.ID)
	u := parseLoosely(address)
	if u == nil || Host(address) != Host(site) {
		return false
	}
	want, got := strings.Split(strings.Trim(path, "/"), "/"), strings.Split(strings.Trim(u.EscapedPath(), "/"), "/")
	return slices.EqualFunc(want, got, func(want, got string) bool { return want == got || strings.HasPrefix(want, "{") && got != "" })
}
