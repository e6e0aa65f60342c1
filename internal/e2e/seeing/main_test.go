// Package seeing tests snapshots, refs, reading and comparing through the built binary.
package seeing

import (
	"fmt"
	"strings"
	"testing"

	"bexec/internal/testkit"
)

func TestMain(m *testing.M) { testkit.Main(m) }

// prelude gives scripts ref(name), the ref of the element with that name, and failure(f), the message that f raises.
const prelude = `
def ref(name):
    return [e["ref"] for e in elements() if e["name"] == name][0]
def failure(f):
    try:
        f()
    except Exception as e:
        return type(e).__name__ + ": " + str(e)
    return "no error"
`

// open serves pages and returns a user whose tab shows the one at "/" on a.test.
func open(t *testing.T, pages testkit.Pages) (*testkit.User, *testkit.Server) {
	t.Helper()
	t.Parallel()
	server, u := testkit.Serve(t, pages), testkit.New(t)
	u.OK(fmt.Sprintf("goto_url(%q)", server.At("a.test")))
	if strings.Contains(pages["/"], "<iframe") { // goto_url gives frames only a few seconds
		u.OK(`assert wait_for_js("document.readyState == 'complete'", timeout=60)`)
	}
	return u, server
}

// show is open for a single page.
func show(t *testing.T, html string) *testkit.User {
	t.Helper()
	u, _ := open(t, testkit.Pages{"/": "<!doctype html><meta charset=utf-8>" + html})
	return u
}
