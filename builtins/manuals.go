package builtins

import (
	"cmp"
	"context"
	"strings"
	"time"

	"bexec/internal/fault"
	"bexec/internal/guard"
	"bexec/internal/notice"
	"bexec/internal/page"
	"bexec/internal/sites"
)

// maxRecorded is the most elements in a recorded manual.
const maxRecorded = 100

func manualHelpers() []*Helper {
	return []*Helper{
		inCaller(Doc{
			Name: "record_manual", Class: guard.Snapshot,
			Summary: "Writes a manual of the current page's controls, and returns it as get_manual does.",
			Details: "Each selector is checked to name its element alone. It records up to 100 controls, fields and buttons first, and none in iframes.",
			Example: `record_manual(area="login", selector="form")`,
		}, recordManual),
		inCaller(Doc{
			Name: "verify_manual", Class: guard.Get,
			Summary: "Tries a manual's selectors on the live page, and returns {id, url, ok, stale, elements}.",
			Details: "It opens the manual's page unless the tab already shows it. Each element's status is ok, hidden, missing, ambiguous or invalid; " +
				"stale names those with any of the last three.",
			Example: `print(verify_manual("example.com:/:default")["stale"])`,
		}, verifyManual),
		inDaemon(Doc{Name: "page_controls", Hidden: true}, pageControls),
		inDaemon(Doc{Name: "try_selectors", Hidden: true}, trySelectors),
	}
}

type recordArgs struct {
	URL         string      `json:"url" default:"None" help:"a page to open first"`
	Area        string      `json:"area" default:"default" help:"the last part of the manual's id"`
	Selector    page.Target `json:"selector" default:"None" help:"record only what is in this element"`
	Description string      `json:"description" default:"None" help:"what the page is for; its title by default"`
	Path        Path        `json:"path" default:"None" help:"the file to write; by default one under manuals in bexec's state folder"`
	Overwrite   bool        `json:"overwrite" default:"False" help:"replace the file if it is there"`
}

type rootArgs struct {
	Root page.Target `json:"root" default:"None"`
}

type controlsResult struct {
	URL      string          `json:"url"`
	Title    string          `json:"title"`
	Elements []sites.Element `json:"elements"`
}

func recordManual(ctx context.Context, e *Env, a recordArgs) (manual sites.Manual, err error) {
	if a.URL != "" {
		if err := openForManual(ctx, e, a.URL); err != nil {
			return manual, err
		}
	}
	var found controlsResult
	if err := e.Call(ctx, "page_controls", rootArgs{a.Selector}, &found); err != nil {
		return manual, err
	}
	if manual, err = sites.NewManual(found.URL, a.Area, cmp.Or(a.Description, found.Title), found.Elements, time.Now()); err != nil {
		return manual, err
	} else if len(found.Elements) == 0 {
		return manual, fault.New(fault.Element, "%s has no controls to record", manual.URL).WithHint("if it draws them late, wait for one and then call record_manual()")
	} else if strings.Contains(found.URL, "?") {
		notice.Add(ctx, "the manual's URL leaves out the page's query; add it by hand if the page needs it")
	}
	file := cmp.Or(string(a.Path), sites.FileFor(e.Settings.Home.Path("manuals"), manual.ID))
	if err = manual.Save(file, a.Overwrite); err == nil {
		notice.Artifact(ctx, "manual", file)
	}
	return manual, err
}

// openForManual refuses an error page, whose controls are not the site's.
func openForManual(ctx context.Context, e *Env, address string) error {
	var arrival struct {
		Status int `json:"status"`
	}
	err := e.Call(ctx, "goto_url", map[string]string{"url": address}, &arrival)
	if err == nil && arrival.Status >= 400 {
		err = fault.New(fault.Navigation, "%s answered HTTP %d", address, arrival.Status)
	}
	return err
}

func pageControls(ctx context.Context, c *Call, a rootArgs) (result controlsResult, err error) {
	frame, err := c.Frame(ctx)
	if err != nil {
		return result, err
	}
	controls, left, err := frame.Controls(ctx, a.Root, maxRecorded)
	if err != nil {
		return result, err
	} else if left > 0 {
		notice.Add(ctx, "%d repeated, unreachable or further controls were left out; record a part of the page with a selector", left)
	}
	for _, control := range controls {
		result.Elements = append(result.Elements, sites.Element{Role: control.Role, Label: control.Name, Selector: control.Selector})
	}
	view, err := frame.View(ctx)
	result.URL, result.Title = view.URL, view.Title
	return result, err
}

type verifyArgs struct {
	ID     string `json:"id" help:"site:path:area, such as example.com:/:default"`
	URL    string `json:"url" default:"None" help:"the page to try it on, if not the manual's own"`
	Hosted bool   `json:"hosted" default:"False" help:"ask Actionbook's service if there is no such file"`
}

// Verification says which of a manual's selectors still work.
type Verification struct {
	ID       string          `json:"id"`
	URL      string          `json:"url"`
	OK       bool            `json:"ok"`
	Stale    []string        `json:"stale"`
	Elements []SelectorTrial `json:"elements"`
}

// SelectorTrial is what became of one selector.
type SelectorTrial struct {
	sites.Element `json:",inline"`
	Status        string `json:"status"`
	Problem       string `json:"problem,omitzero"`
}

func verifyManual(ctx context.Context, e *Env, a verifyArgs) (v Verification, err error) {
	manual, err := getManual(ctx, e, manualArgs{a.ID, a.Hosted})
	if err != nil {
		return v, err
	} else if len(manual.Elements) == 0 {
		return v, fault.New(fault.Value, "the manual %s has no selectors to verify", manual.ID)
	}
	if err := e.Call(ctx, "try_selectors", trialArgs{}, &v); err != nil {
		return v, err
	}
	if address := cmp.Or(a.URL, manual.URL); a.URL != "" || !manual.Covers(v.URL) {
		if strings.Contains(address, "{") || address == "" {
			return v, fault.New(fault.Value, "the manual's address %q is not that of one page", address).WithHint("give one with --url or url=")
		} else if err := openForManual(ctx, e, address); err != nil {
			return v, err
		}
	}
	err = e.Call(ctx, "try_selectors", trialArgs{manual.Elements}, &v)
	v.ID = manual.ID
	return v, err
}

type trialArgs struct {
	Elements []sites.Element `json:"elements" default:"None"`
}

func trySelectors(ctx context.Context, c *Call, a trialArgs) (v Verification, err error) {
	frame, err := c.Frame(ctx)
	if err != nil {
		return v, err
	}
	deadline := time.Now().Add(c.actionTimeout(nil)) // a page that draws late gets one wait for all
	for _, element := range a.Elements {
		trial := SelectorTrial{Element: element}
		if trial.Status, trial.Problem, err = frame.TrySelector(ctx, element.Selector, max(time.Until(deadline), 0)); err != nil {
			return v, err
		} else if trial.Problem != "" {
			v.Stale = append(v.Stale, element.Name)
		}
		v.Elements = append(v.Elements, trial)
	}
	v.URL, v.OK = frame.URL(), len(v.Stale) == 0
	return v, nil
}
