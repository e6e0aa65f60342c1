//go:build unix

package webai

import (
	"strings"
	"testing"

	"bexec/internal/testkit"
)

// stump is an answer that the site has begun. It quotes the vendors' signs, which must count for nothing there.
func stump(_ int, t *turn) {
	t.HTML = `<p title='"type":"response.done","status":"completed", "type": "message_stream_complete", "partial": false'>A stump</p>`
}

// begin sends a prompt, and returns its session once the stump is in the current tab.
func (c *chat) begin() (id string) {
	c.t.Helper()
	id = c.send("Go on", "--resend")
	c.shows(id, "A stump")
	return id
}

// partial checks that a poll fails with the code, and gives the text as partial and not as the answer.
func (c *chat) partial(id, code, text string) {
	c.t.Helper()
	var got struct {
		Error struct{ ErrorCode, PartialText string }
	}
	result := c.ai("poll", id, "--json", "--timeout", "60").Exit(1).Lacks("answerText").JSON(&got)
	if got.Error.ErrorCode != code || got.Error.PartialText != text {
		c.t.Fatalf("want %s with %q, got %s", code, text, result)
	}
}

const pressStop = `click("button[data-do=stop]")` + "\n"

func stopElsewhere(t *turn) { t.Done, t.Stopped = true, true }

func TestAnAnswerThatIsStoppedOrBreaksIsPartial(t *testing.T) {
	for _, vendor := range []string{"chatgpt", "gemini", "grok"} {
		t.Run(vendor, func(t *testing.T) {
			c := newChat(t, vendor, stump)
			c.with(func() { c.forgets = true }) // so the page's own evidence must do

			id := c.begin()
			c.OK(pressStop)
			c.partial(id, "session.stopped", "A stump")
			if got := c.ai("poll", id).Exit(1).Err("Partial answer", "A stump"); got.Stdout != "" {
				t.Error(got)
			}

			id = c.begin()
			c.set(2, stopElsewhere)
			c.partial(id, "session.stopped", "A stump")

			id = c.begin()
			c.set(3, func(t *turn) { t.Drop = "reset" })
			c.partial(id, either(vendor == "gemini", "provider.answer-failed", "provider.answer-unverified"), "A stump")
			c.sent(3)
		})
	}
}

func TestABrokenStreamIsMadeUpForByTheSitesHistory(t *testing.T) {
	for vendor, drop := range map[string]string{"chatgpt": "close", "grok": "reset"} {
		t.Run(vendor, func(t *testing.T) {
			c := newChat(t, vendor, stump)
			c.table(object{"seconds": object{"settle": 0.15, "stall": 0.2}})
			id := c.begin()
			c.set(1, func(t *turn) { t.Drop = drop })
			c.partial(id, "provider.answer-unverified", "A stump")
			c.table(nil)
			c.finish(1, "<p>A stump that grew.</p>") // the page that sent it never hears of this
			c.answers("A stump that grew.", "poll", id)
			c.sent(1)
		})
	}
}

func TestAHiddenStopButtonIsNotTheEnd(t *testing.T) {
	c := newChat(t, "grok", stump)
	id := c.begin()
	c.set(1, func(t *turn) { t.HTML, t.Quiet = "<p>A pause</p>", true })
	c.unfinished(id, "A pause")
	c.ai("send", "--session", id, "And then?").Exit(1).Err("provider.busy")
	c.Cmd("daemon", "stop").Exit(0)
	c.unfinished(id, "A pause")
	c.finish(1, "<p>A pause, and the rest.</p>")
	c.answers("A pause, and the rest.", "poll", id)
	c.sent(1)
}

func TestAStopWhileTheBrowserIsGone(t *testing.T) {
	for _, vendor := range []string{"chatgpt", "gemini", "grok"} {
		t.Run(vendor, func(t *testing.T) {
			c := newChat(t, vendor, stump)
			c.table(object{"seconds": object{"settle": 0.15, "stall": 0.2}})
			unseen, reopened := c.begin(), c.begin()
			c.Cmd("daemon", "stop").Exit(0)
			c.set(1, stopElsewhere)
			c.partial(unseen, either(vendor == "grok", "provider.answer-unverified", "session.stopped"), "A stump")
			c.shows(reopened, "A stump")
			c.OK(pressStop)
			c.partial(reopened, "session.stopped", "A stump")
			c.sent(2)
		})
	}
}

func TestAPressOnStopOutlastsTheDaemonAndTheTab(t *testing.T) {
	c := newChat(t, "gemini", stump)
	c.with(func() { c.rewrite = strings.NewReplacer("stopped-draft-message", "renamed") })
	c.Env = []string{"BEXEC_CDP=" + testkit.StartBrowser(t, "").Port}
	id := c.begin()
	tab := strings.TrimSpace(c.OK("print(current_tab()['targetId'])"))
	c.KillDaemon()
	c.OK("switch_tab('" + tab + "')\n" + pressStop + "wait_for_element('.complete', timeout=60)")
	testkit.Eventually(t, "the site has stopped", func() bool { return c.sent(1).Stopped })
	c.OK("close_tab('" + tab + "')")
	c.partial(id, "session.stopped", "A stump")
}

func TestStoppingALaterAnswerLeavesThisOneWhole(t *testing.T) {
	c := newChat(t, "chatgpt", stump)
	id := c.begin()
	c.finish(1, "<p>All of it.</p>")
	c.OK("expect_text('All of it', timeout=60)\nfill('#prompt-textarea', 'By hand')\nclick('text=Send')\nexpect_text('A stump', timeout=60)\n" + pressStop)
	c.answers("All of it.", "poll", id)
}

func TestAChangedStreamAndStopButtonDoNotMakeAPauseFinal(t *testing.T) {
	c := newChat(t, "grok", func(_ int, t *turn) { t.HTML = `<pre>A stump<button aria-label="Copy"></button></pre>` })
	c.with(func() { c.rewrite, c.forgets = strings.NewReplacer("Stop model response", "Halt"), true })
	changed := object{"seconds": object{"settle": 0.15, "stall": 0.2}, "patterns": object{"stream": "/elsewhere"}}
	c.table(changed)
	id := c.begin()
	c.ai("poll", id).Exit(1).Err("provider.answer-unverified", "paths.messages", "grok.json")
	changed["paths"] = object{"messages": nil}
	c.table(changed)
	c.ai("poll", id).Exit(1).Err("provider.selector-missing", "'copy'").Lacks("stump")
	c.finish(1, "<p>Whole</p>")
	c.shows(id, "Whole")
	c.answers("Whole", "poll")
	c.sent(1)
}
