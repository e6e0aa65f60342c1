//go:build unix

package webai

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"bexec/internal/testkit"
)

func TestStoredSessionsAndTheTimeoutOrder(t *testing.T) {
	c := newChat(t, "grok", nil)
	var id string
	for _, order := range []struct {
		flags   string
		seconds float64
	}{{"--resend", 600}, {"--model fast", 120}, {"--model fast --timeout 2h", 7200}} {
		var sent struct {
			SessionID             string
			CreatedAt, DeadlineAt time.Time
		}
		before := time.Now().Add(-time.Millisecond)
		c.ai(append([]string{"send", "--json", "--vendor", "grok", "--prompt=" + order.flags}, strings.Fields(order.flags)...)...).Exit(0).JSON(&sent)
		if start := sent.DeadlineAt.Add(-time.Duration(order.seconds) * time.Second); start.Before(before) || start.After(sent.CreatedAt) {
			t.Errorf("%s: %+v", order.flags, sent)
		}
		id = sent.SessionID
	}
	c.ai("poll", id, "--timeout", "0.1").Exit(124).Err("explicit timeout")
	c.ai("watch", id, "--once").Exit(0).Out("watch.tick").Lacks("watch.complete")
	late := c.send("Late", "--timeout", "0.001")
	c.table(object{"seconds": object{"answer": 0.1}})
	c.ai("poll", late).Exit(124).Err("vendor timeout")

	c.ai("sessions", "list", "--status", "timeout").Exit(0).Out(id, late, "Late").Lacks("sent")
	c.answers("removed 0", "sessions", "prune")
	c.answers("removed 1", "sessions", "prune", "--older-than", "0")

	file := filepath.Join(c.Home, "web-ai", "sessions", id, "session.json")
	if info, err := os.Stat(file); err != nil || info.Mode().Perm() != 0o600 {
		t.Fatal(info, err)
	}
	if err := os.WriteFile(file, []byte(strings.Replace(c.Read(file), `"version":1`, `"version":2`, 1)), 0o600); err != nil {
		t.Fatal(err)
	}
	c.ai("sessions", "show", id).Exit(1).Err("has version 2")
	c.ai("sessions", "list").Exit(0).Out("sent").Err("skipped")
}

func TestScriptsImportTheModules(t *testing.T) {
	c := newChat(t, "gemini", func(_ int, t *turn) {
		t.HTML, t.Done = "<p>Got "+strings.Fields(strings.SplitN(t.Prompt, "## Question", 2)[1])[0]+"</p>", true
	})
	c.Prints(`import web_ai
goto_url("`+c.At("mine.test")+`/")
print(parallel_map(lambda n: web_ai.query(f"q{n}", vendor="gemini")["answerText"], range(3)))
for n in range(8):
    last = web_ai.poll(web_ai.send(f"r{n}", vendor="gemini"))
print(last["answerText"], "mine.test" in current_tab()["url"], len([t for t in list_tabs() if "/app/" in t["url"]]))
try:
    web_ai.send("x", models="pro")
except ValueError as error:
    print(error.code, "did you mean model" in error.hint)`, "['Got q0', 'Got q1', 'Got q2']\nGot r7 True 6\ninput.invalid True")
	c.sent(11)
}

func TestLookingSendsNothing(t *testing.T) {
	c := newChat(t, "chatgpt", numbered)
	c.ai("status").Exit(0).Out("ready", "ok       chatgpt-composer-visible")
	c.ai("doctor", "--snapshot", "interactive").Exit(0).Out("ok         input", `button "Send"`)
	c.ai("snapshot").Exit(0).Out(`button "Send"`)
	var actions struct{ Candidates []struct{ Ref, Name string } }
	if c.ai("observe-actions", "click the send button", "--json").Exit(0).JSON(&actions); len(actions.Candidates) == 0 || actions.Candidates[0].Name != "Send" {
		t.Fatal(actions)
	}
	var bundle struct{ Screenshot string }
	c.ai("observe-bundle", "--boxes", "--screenshot", "--json").Exit(0).Out(actions.Candidates[0].Ref, `"box"`).JSON(&bundle)
	if !strings.HasPrefix(c.Read(bundle.Screenshot), "\x89PNG") {
		t.Error(bundle)
	}
	c.table(object{"selectors": object{"busy": "a["}})
	c.ai("status").Exit(2).Err("'busy'", "not valid CSS")
	c.sent(0)
}

func TestOverMCP(t *testing.T) {
	c := newChat(t, "chatgpt", nil)
	session, err := mcp.NewClient(&mcp.Implementation{Name: "test"}, nil).Connect(t.Context(), &mcp.CommandTransport{Command: c.Command("mcp")}, nil)
	if err != nil {
		t.Fatal(err)
	}
	defer session.Close()
	call := func(tool string, args object, fails bool, want string) string {
		t.Helper()
		result, err := session.CallTool(t.Context(), &mcp.CallToolParams{Name: tool, Arguments: args})
		if err != nil {
			t.Fatal(err)
		}
		text := result.Content[0].(*mcp.TextContent).Text
		if result.IsError != fails || !strings.Contains(text, want) || strings.Contains(text, "Traceback") {
			t.Fatalf("%s: isError=%v, want %q in %s", tool, result.IsError, want, text)
		}
		return text
	}
	var sent struct{ SessionID string }
	if err := json.NewDecoder(strings.NewReader(call("web_ai_submit_prompt", object{"prompt": "-", "effort": "high"}, false, "sessionId"))).Decode(&sent); err != nil {
		t.Fatal(err)
	}
	c.stream(1, "<p>Half</p>")
	call("web_ai_wait_response", object{"sessionId": sent.SessionID, "timeout": 0.25}, true, "provider.poll-timeout")
	c.Cmd("daemon", "stop").Exit(0)
	c.finish(1, "<p>Half and half.</p>")
	call("web_ai_session_resume", object{"sessionId": sent.SessionID}, false, "Half and half.")
	c.with(func() { c.reply = func(n int, t *turn) { stump(n, t); stopElsewhere(t) } })
	call("web_ai_submit_prompt", object{"prompt": "More", "sessionId": sent.SessionID, "effort": "high"}, false, "sessionId")
	call("web_ai_wait_response", object{}, true, `"partialText": "A stump"`)
	call("web_ai_submit_prompt", object{"prompt": "x", "url": "elsewhere"}, true, "takes no argument")
	if got := c.sent(2); got.Model != "High" {
		t.Error(got)
	}
}

func TestSearchAsksTheChatSiteWhatThePagesLeaveOpen(t *testing.T) {
	c := newChat(t, "grok", func(_ int, t *turn) { t.HTML, t.Done = "<p>It weighs 180 g.</p>", true })
	review := "<title>Zephyr X200</title><main><p>" + strings.Repeat("The Zephyr X200 battery capacity is 5000 mAh, as the maker says. ", 30)
	pages := testkit.Serve(t, testkit.Pages{"/review": review})
	const question = "Zephyr X200 battery capacity and weight"
	c.Write("results.json", `[{"url": "`+pages.URL+`/review"}]`)
	c.Cmd("search", question, "--results", "results.json", "--deep").Exit(0).Out("5000 mAh", "It weighs 180 g.")
	if prompt := c.sent(1).Prompt; !strings.Contains(prompt, "weight") || strings.Contains(prompt, "5000") {
		t.Error(prompt)
	}
	c.Prints(`from search import search
report = search("`+question+`", ["`+pages.URL+`/review"])
print(report["status"], [c["status"] == "supported" for c in report["constraints"]])`, "partial [True, False]")
}
