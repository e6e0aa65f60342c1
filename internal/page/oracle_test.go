package page

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/cdproto/cdp"

	"bexec/internal/page/outline"
	"bexec/internal/testkit"
)

const pythonDocs = "/usr/share/doc/python3/html"

// widgetRoles are the roles that ARIA calls widgets, and Chrome's own for native controls.
const widgetRoles = "button link textbox searchbox checkbox radio switch combobox listbox option slider spinbutton menuitem " +
	"menuitemcheckbox menuitemradio tab treeitem DisclosureTriangle DisclosureTriangleGrouped Date DateTime InputTime ColorWell " +
	"doc-backlink doc-biblioref doc-glossref doc-noteref"

type axValue struct {
	Value any `json:"value"`
}

type axNode struct {
	ID         string            `json:"nodeId"`
	Parent     string            `json:"parentId"`
	Ignored    bool              `json:"ignored"`
	Node       cdp.BackendNodeID `json:"backendDOMNodeId"`
	Role       axValue           `json:"role"`
	Name       axValue           `json:"name"`
	Properties []struct {
		Name  string  `json:"name"`
		Value axValue `json:"value"`
	} `json:"properties"`
}

// line is the node as a snapshot should have it.
func (n axNode) line() string {
	name, _ := n.Name.Value.(string)
	var states []string
	for _, p := range n.Properties {
		if value := fmt.Sprint(p.Value.Value); value == "true" {
			states = append(states, p.Name)
		} else if value == "mixed" || p.Name == "expanded" && n.Role.Value != "combobox" {
			states = append(states, p.Name+"="+value)
		}
	}
	return comparableLine(outline.Node{Role: n.Role.Value.(string), Name: strings.Join(strings.Fields(name), " "), States: strings.Join(states, " ")})
}

// comparableLine keeps the role, the name and the states that both sides report.
func comparableLine(n outline.Node) string {
	states := slices.DeleteFunc(strings.Fields(n.States), func(state string) bool {
		name, _, _ := strings.Cut(state, "=")
		return !slices.Contains([]string{"checked", "disabled", "expanded", "pressed", "selected"}, name) || n.Role == "combobox" && name == "expanded"
	})
	slices.Sort(states)
	return fmt.Sprintf("%s %q %v", n.Role, strings.ReplaceAll(n.Name, "\u200b", ""), states)
}

// chromeWidgets lists the widgets in Chrome's accessibility tree, by our ref, or by a negative number if they have none.
func chromeWidgets(ctx context.Context, t *testing.T, tab *Tab) map[int]string {
	var tree struct {
		Nodes []axNode `json:"nodes"`
	}
	w, err := tab.Main().World(ctx)
	if err == nil {
		err = tab.Session.Send("Accessibility.getFullAXTree", nil).Wait(ctx, &tree)
	}
	if err != nil {
		t.Fatal(err)
	}
	byID := map[string]axNode{}
	for _, n := range tree.Nodes {
		byID[n.ID] = n
	}
	var nodes []axNode
	var handles []any
	for _, n := range tree.Nodes {
		if role, _ := n.Role.Value.(string); n.Ignored || n.Node == 0 || !slices.Contains(strings.Fields(widgetRoles), role) || insideDateField(n, byID) {
			continue
		}
		handle, err := w.Resolve(ctx, n.Node)
		if err != nil {
			t.Fatal(err)
		}
		nodes, handles = append(nodes, n), append(handles, handle)
	}
	var numbers []int
	if err := w.Call(ctx, "(...all) => all.map((el) => numberByElement.get(el) ?? 0)", &numbers, handles...); err != nil {
		t.Fatal(err)
	}
	widgets := map[int]string{}
	for i, n := range nodes {
		if numbers[i] == 0 {
			widgets[-i-1] = n.line()
		} else {
			widgets[w.refOf(numbers[i])] = n.line()
		}
	}
	return widgets
}

// insideDateField reports whether n is one of the browser's own parts of a date or time input.
func insideDateField(n axNode, byID map[string]axNode) bool {
	for n = byID[n.Parent]; n.ID != ""; n = byID[n.Parent] {
		if role := n.Role.Value; role == "Date" || role == "DateTime" || role == "InputTime" {
			return true
		}
	}
	return false
}

// disagreements compares a snapshot with Chrome's tree, element by element. What only one of them lists counts too.
func disagreements(ctx context.Context, t *testing.T, tab *Tab, interactive bool) (total int, differences []string) {
	nodes, err := tab.Main().Elements(ctx, SnapshotOptions{Interactive: interactive})
	if err != nil {
		t.Fatal(err)
	}
	chrome := chromeWidgets(ctx, t, tab)
	total = len(chrome)
	for _, n := range nodes {
		want, listed := chrome[n.Ref]
		delete(chrome, n.Ref)
		if !listed && slices.Contains(strings.Fields(widgetRoles), n.Role) {
			total, differences = total+1, append(differences, "only ours: "+n.String())
		} else if got := comparableLine(n); listed && got != want {
			differences = append(differences, fmt.Sprintf("ours %s, Chrome's %s", got, want))
		}
	}
	for _, line := range chrome {
		differences = append(differences, "only Chrome's: "+line)
	}
	return total, differences
}

func TestSnapshotsAgreeWithChrome(t *testing.T) {
	if _, err := os.Stat(pythonDocs); err != nil {
		t.Fatalf("install Debian's python3-doc: %v", err)
	}
	mux := http.NewServeMux()
	for prefix, dir := range map[string]string{
		"/own/": "testdata", "/python/": pythonDocs, "/npm/": testkit.NodeModules(t), "/todo/": filepath.Join(testkit.NodeModules(t), "todomvc/examples"),
	} {
		mux.Handle(prefix, http.StripPrefix(prefix, http.FileServer(http.Dir(dir))))
	}
	server := httptest.NewServer(mux)
	defer server.Close()
	ctx, tab := openPage(t, nil)
	const addTodos = `async () => {
		for (const title of ["Buy milk", "Write <tests>", "Ship"]) {
			const input = document.querySelector("#new-todo");
			input.value = title;
			for (const type of ["input", "change"]) input.dispatchEvent(new Event(type, { bubbles: true }));
			for (const type of ["keydown", "keypress", "keyup"]) input.dispatchEvent(new KeyboardEvent(type, { key: "Enter", keyCode: 13, which: 13, charCode: 13, bubbles: true }));
			await new Promise((resolve) => setTimeout(resolve, 20));
		}
		document.querySelector(".toggle").click();
	}`
	for _, page := range []struct {
		path, ready, prepare string
		least                int
	}{
		{"/own/roles.html", "main", "", 160},
		{"/python/index.html", "h1", "", 40},
		{"/python/library/json.html", "h1", "", 150},
		{"/python/tutorial/controlflow.html", "h1", "", 100},
		{"/python/search.html", "h1", "", 10},
		{"/todo/vanillajs/", "#new-todo", addTodos, 10},
		{"/todo/backbone/", "#new-todo", addTodos, 10},
		{"/own/shoelace.html", "body.ready", "", 50},
	} {
		t.Run(page.path, func(t *testing.T) {
			if _, err := tab.Goto(ctx, server.URL+page.path, time.Minute); err != nil {
				t.Fatal(err)
			}
			ready, _ := ParseTarget(page.ready)
			if _, err := tab.Main().onElement(ctx, ready, ElementCall{Fn: cmp.Or(page.prepare, "() => {}"), Timeout: time.Minute}, nil); err != nil {
				t.Fatal(err)
			}
			for _, interactive := range []bool{true, false} {
				total, differences := disagreements(ctx, t, tab, interactive)
				t.Logf("interactive=%v: %d of %d agree\n%s", interactive, total-len(differences), total, strings.Join(differences, "\n"))
				if total < page.least || len(differences)*100 > total {
					t.Errorf("want at least %d widgets, and 99%% agreement", page.least)
				}
			}
		})
	}
}
