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

// latest changes the answer to the newest prompt.
func (c *chat) latest(change func(*turn)) { c.with(func() { change(c.turns[len(c.turns)-1]) }) }

// The cases of a vendor share one browser, as starting it is most of their cost.
func TestAnAnswerThatIsStoppedOrBreaksIsPartial(t *testing.T) {
	for vendor, cases := range map[string][]func(*chat){
		"chatgpt": {seenInThePage, madeUpForByTheHistory, stoppingALaterAnswer, stoppedWhileTheBrowserIsGone},
		"gemini":  {seenInThePage, stoppedWhileTheBrowserIsGone},
		"grok":    {seenInThePage, madeUpForByTheHistory, hiddenStopButton, stoppedWhileTheBrowserIsGone},
	} {
		t.Run(vendor, func(t *testing.T) {
			c := newChat(t, vendor, stump)
			for _, run := range cases {
				c.with(func() { c.forgets, c.prompts = false, 0 })
				c.table(nil)
				run(c)
			}
		})
	}
}

func (c *chat) stallSoon() { c.table(object{"seconds": object{"settle": 0.15, "stall": 0.2}}) }

func seenInThePage(c *chat) {
	c.with(func() { c.forgets = true })
	id := c.begin()
	c.OK(pressStop)
	c.partial(id, "session.stopped", "A stump")
	if got := c.ai("poll", id).Exit(1).Err("Partial answer", "A stump"); got.Stdout != "" {
		c.t.Error(got)
	}
	testkit.Eventually(c.t, "the site has stopped", func() bool { return c.sent(1).Stopped })

	id = c.begin()
	c.latest(stopElsewhere)
	c.partial(id, "session.stopped", "A stump")

	id = c.begin()
	c.latest(func(t *turn) { t.Drop = "reset" })
	c.partial(id, either(c.vendor == "gemini", "provider.answer-failed", "provider.answer-unverified"), "A stump")
	c.sent(3)
}

func madeUpForByTheHistory(c *chat) {
	c.stallSoon()
	id := c.begin()
	c.latest(func(t *turn) { t.Drop = "close" })
	c.partial(id, "provider.answer-unverified", "A stump")
	c.table(nil)
	c.latest(func(t *turn) { t.HTML, t.Done = "<p>A stump that grew.</p>", true }) // the page that sent it never hears of this
	c.answers("A stump that grew.", "poll", id)
	c.sent(1)
}

func hiddenStopButton(c *chat) {
	id := c.begin()
	c.latest(func(t *turn) { t.HTML, t.Quiet = "<p>A pause</p>", true })
	c.unfinished(id, "A pause")
	c.ai("send", "--session", id, "And then?").Exit(1).Err("provider.busy")
	c.Cmd("daemon", "stop").Exit(0)
	c.unfinished(id, "A pause")
	c.latest(func(t *turn) { t.HTML, t.Done = "<p>A pause, and the rest.</p>", true })
	c.answers("A pause, and the rest.", "poll", id)
	c.sent(1)
}

func stoppingALaterAnswer(c *chat) {
	id := c.begin()
	c.latest(func(t *turn) { t.HTML, t.Done = "<p>All of it.</p>", true })
	c.OK("expect_text('All of it', timeout=60)\nfill('#prompt-textarea', 'By hand')\nclick('text=Send')\nexpect_text('A stump', timeout=60)\n" + pressStop)
	c.answers("All of it.", "poll", id)
	testkit.Eventually(c.t, "the site has stopped", func() bool { return c.sent(2).Stopped })
}

func stoppedWhileTheBrowserIsGone(c *chat) {
	c.stallSoon()
	unseen, reopened := c.begin(), c.begin()
	c.Cmd("daemon", "stop").Exit(0)
	c.with(func() { stopElsewhere(c.turns[len(c.turns)-2]) })
	c.partial(unseen, either(c.vendor == "grok", "provider.answer-unverified", "session.stopped"), "A stump")
	c.shows(reopened, "A stump")
	c.OK(pressStop)
	c.partial(reopened, "session.stopped", "A stump")
	c.sent(2)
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
