package builtins

import (
	"slices"
	"sync"
)

// topic is a heading of the reference and the helpers under it.
type topic struct {
	title   string
	helpers func() []*Helper
}

// topics lists every file's helpers in the reference's order. A title may
// stand on several neighbouring lines.
func topics() []topic {
	return []topic{
		// Pages.
		{"Tabs", navigationHelpers},
		{"Tabs", tabHelpers},
		{"Raw input", rawInputHelpers},
		{"Waits", waitHelpers},
		{"Escape hatches", escapeHelpers},
		{"Acting", actingHelpers},
		{"Acting", frameHelpers},
		{"Acting", dialogHelpers},
		{"Pictures", pictureHelpers},
		{"Pictures", highlightHelpers},

		// Looking at them.
		{"Seeing", snapshotHelpers},
		{"Seeing", factHelpers},
		{"Seeing", extractHelpers},
		{"Comparing", compareHelpers},

		// Evidence and emulation.
		{"Emulating", emulateHelpers},
		{"Evidence", evidenceHelpers},
		{"Evidence", routeHelpers},
		{"Evidence", devtoolsHelpers},
		{"Pictures", recordingHelpers},
		{"", viewHelpers},

		// Cookies, state and logins.
		{"State", stateHelpers},
		{"Logins", secretHelpers},
		{"Logins", loginHelpers},
		{"Logins", emailHelpers},
		{"State", sessionHelpers},

		// Guards.
		{"Logins", guardHelpers},
		{"", browserHelpers},

		// HTTP and reading.
		{"HTTP", httpHelpers},
		{"HTTP", browserFetchHelpers},
		{"HTTP", readHelpers},

		// Site knowledge.
		{"Site knowledge", siteHelpers},
		{"Site knowledge", manualHelpers},

		// Batches.
		{"Many at once", batchHelpers},
		{"", poolHelpers},

		// The script itself.
		{"Many at once", parallelHelpers},
		{"Output", outputHelpers},
		{"", traceHelpers},
		{"", controlHelpers},
	}
}

var registry struct {
	once sync.Once
	all  []*Helper
}

func everyHelper() []*Helper {
	registry.once.Do(func() {
		for _, t := range topics() {
			for _, h := range t.helpers() {
				h.Topic = t.title
				registry.all = append(registry.all, h)
			}
		}
	})
	return registry.all
}

// find also finds hidden helpers. A script looks up a handful of names, so a
// scan costs less than building an index.
func find(name string) *Helper {
	for _, h := range everyHelper() {
		if h.Name == name || slices.Contains(h.Aliases, name) {
			return h
		}
	}
	return nil
}

// All returns the helpers that scripts can call, in the reference's order.
func All() []*Helper {
	return slices.DeleteFunc(slices.Clone(everyHelper()), func(h *Helper) bool { return h.Hidden })
}

// Lookup returns the helper that a script knows by this name, or nil.
func Lookup(name string) *Helper {
	if h := find(name); h != nil && !h.Hidden {
		return h
	}
	return nil
}

// Names returns every name that Lookup knows.
func Names() []string {
	var names []string
	for _, h := range All() {
		names = append(append(names, h.Name), h.Aliases...)
	}
	return names
}

// IsControl reports whether name is a control helper.
func IsControl(name string) bool {
	h := find(name)
	return h != nil && h.Control
}
