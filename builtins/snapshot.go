package builtins

import (
	"context"
	"slices"
	"strings"

	"bexec/internal/guard"
	"bexec/internal/notice"
	"bexec/internal/page"
	"bexec/internal/page/outline"
)

func snapshotHelpers() []*Helper {
	return []*Helper{
		inDaemon(Doc{
			Name: "snapshot", Class: guard.Snapshot, PageText: true,
			Summary: "Lists the page's elements as text, each with a ref that other helpers take as a target.",
			Details: "A line is `@e3 button \"Submit\"`, then states and value, indented by nesting. Shadow roots and frames are included, " +
				"and passwords and card details masked. If the text is cut, its last line gives the offset of the rest. " +
				"A ref names one element for that element's life.",
			Example: "print(snapshot())\nprint(snapshot(interactive=False, selector=\"main\"))",
		}, snapshot),
		inDaemon(Doc{
			Name: "elements", Class: guard.Snapshot,
			Summary: "Returns what snapshot lists, as dicts.",
			Details: "Each is {ref, role, name, value, states, checked, disabled, depth}, with text, near, url and note where there are any. " +
				"A run of text has no ref. A dict works as a target.",
			Example: `links = [e["url"] for e in elements(urls=True) if e["role"] == "link"]`,
		}, elements),
		inDaemon(Doc{
			Name: "find", Class: guard.Snapshot,
			Summary: "Waits for the one visible element with this role, name, text, label, placeholder or test id, and returns its ref.",
			Details: "It searches frames and closed shadow roots too. White space and case are folded, and a whole match beats a partial one. " +
				"It raises ElementError if there is none, or if there are several and no nth.",
			Example: `ref = find(role="button", name="Sign in")`,
		}, findOne),
		inDaemon(Doc{
			Name: "find_all", Class: guard.Snapshot,
			Summary: "Returns the refs of all the visible elements that find would choose from.",
			Details: "It does not wait, and the list may be empty.",
			Example: `print([get_text(ref) for ref in find_all(role="heading")])`,
		}, findAll),
	}
}

type outlineArgs struct {
	Interactive bool        `json:"interactive" default:"True" help:"list controls, headings, dialogs and alerts; False adds text and structure"`
	Selector    page.Target `json:"selector" default:"None" alias:"target" help:"a target: list only this element and what is in it"`
	URLs        bool        `json:"urls" default:"False" help:"add the addresses of links, images and frames"`
}

func (a outlineArgs) options(c *Call) page.SnapshotOptions {
	return page.SnapshotOptions{Interactive: a.Interactive, URLs: a.URLs, Root: a.Selector, Timeout: c.actionTimeout(nil)}
}

type snapshotArgs struct {
	outlineArgs
	MaxChars int `json:"max_chars" default:"20000" help:"the most characters to return; 0 is all"`
	Offset   int `json:"offset" default:"0" help:"the character to start from, as the last line of a cut snapshot gives it"`
}

func snapshot(ctx context.Context, c *Call, a snapshotArgs) (string, error) {
	frame, err := c.Frame(ctx)
	if err != nil {
		return "", err
	}
	nodes, err := frame.Snapshot(ctx, a.options(c))
	switch {
	case err != nil:
		return "", err
	case len(nodes) == 0 && a.Interactive:
		return "[nothing interactive; snapshot(interactive=False) lists the text too]", nil
	case len(nodes) == 0:
		return "[nothing visible]", nil
	}
	return outline.Text(outline.Lines(nodes), a.Offset, a.MaxChars)
}

type elementsArgs struct {
	outlineArgs
	MaxChars int `json:"max_chars" default:"0" help:"return only as many as a snapshot of this size lists; 0 is all"`
	Offset   int `json:"offset" default:"0" help:"as for snapshot"`
}

type elementResult struct {
	Ref      *string  `json:"ref"`
	Role     string   `json:"role"`
	Name     string   `json:"name"`
	Value    string   `json:"value"`
	States   []string `json:"states"`
	Checked  bool     `json:"checked"`
	Disabled bool     `json:"disabled"`
	Depth    int      `json:"depth"`
	Text     string   `json:"text,omitzero"`
	Near     string   `json:"near,omitzero"`
	URL      string   `json:"url,omitzero"`
	Note     string   `json:"note,omitzero"`
}

func elements(ctx context.Context, c *Call, a elementsArgs) ([]elementResult, error) {
	frame, err := c.Frame(ctx)
	if err != nil {
		return nil, err
	}
	nodes, err := frame.Snapshot(ctx, a.options(c))
	if err != nil {
		return nil, err
	}
	lines := make([]string, len(nodes))
	for i, n := range nodes {
		lines[i] = n.Indented()
	}
	window, err := outline.Fit(lines, a.Offset, a.MaxChars)
	if err != nil {
		return nil, err
	} else if window.Cut != "" {
		notice.Add(ctx, "elements(): %s", window.Cut)
	}
	var results []elementResult
	for _, n := range nodes[window.First:window.End] {
		states := strings.Fields(n.States)
		result := elementResult{nil, n.Role, n.Name, n.Value, states, slices.Contains(states, "checked"), slices.Contains(states, "disabled"), n.Depth, n.Text, n.Near, n.URL, n.Note}
		if n.Ref != 0 {
			result.Ref = new(outline.Ref(n.Ref))
		}
		results = append(results, result)
	}
	return results, nil
}

type criteriaArgs struct {
	Role        string  `json:"role" default:"None" help:"such as button, link, textbox or heading"`
	Name        pattern `json:"name" default:"None" help:"the name that a snapshot shows; this and the next four may be from re.compile"`
	Text        pattern `json:"text" default:"None" help:"visible text"`
	Label       pattern `json:"label" default:"None" help:"a field's label"`
	Placeholder pattern `json:"placeholder" default:"None" help:"a field's placeholder"`
	TestID      pattern `json:"testid" default:"None" alias:"test_id" help:"the data-testid attribute"`
}

func (a criteriaArgs) criteria(exact bool) (c page.Criteria, err error) {
	c = page.Criteria{
		Role: a.Role, Name: a.Name.text, Text: a.Text.text, Label: a.Label.text, Placeholder: a.Placeholder.text, TestID: a.TestID.text,
		Exact: exact, Regexes: map[string]string{},
	}
	for by, p := range map[string]pattern{"name": a.Name, "text": a.Text, "label": a.Label, "placeholder": a.Placeholder, "testid": a.TestID} {
		if c.Regexes[by], err = p.inPage(); err != nil {
			break
		}
	}
	return c, err
}

type findArgs struct {
	criteriaArgs
	Nth     *int     `json:"nth" default:"None" help:"which of several matches, from 0; -1 is the last"`
	Exact   bool     `json:"exact" default:"False" help:"match whole texts only, in the same letter case"`
	Timeout *float64 `json:"timeout" default:"None" help:"seconds to wait for it; 5 unless --action-timeout says otherwise"`
}

func findOne(ctx context.Context, c *Call, a findArgs) (string, error) {
	criteria, err := a.criteria(a.Exact)
	if err != nil {
		return "", err
	}
	frame, err := c.Frame(ctx)
	if err != nil {
		return "", err
	}
	return frame.Find(ctx, criteria, a.Nth, c.actionTimeout(a.Timeout))
}

type findAllArgs struct {
	criteriaArgs
	Exact bool `json:"exact" default:"False" help:"match whole texts only, in the same letter case"`
}

func findAll(ctx context.Context, c *Call, a findAllArgs) ([]string, error) {
	criteria, err := a.criteria(a.Exact)
	if err != nil {
		return nil, err
	}
	frame, err := c.Frame(ctx)
	if err != nil {
		return nil, err
	}
	return frame.FindAll(ctx, criteria)
}
