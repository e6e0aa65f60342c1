//go:build unix

package webai

import (
	"strings"
	"testing"

	"bexec/internal/testkit"
)

func TestOnlyTheWholeAnswerToThisPromptIsReturned(t *testing.T) {
	for _, vendor := range []string{"chatgpt", "gemini", "grok"} {
		t.Run(vendor, func(t *testing.T) {
			c := newChat(t, vendor, nil)
			first := c.send("Go on")
			c.stream(1, "<p>Half of</p>")
			c.unfinished(first, "Half of")
			c.finish(1, "<p>Half of it, and the rest.</p>")
			c.answers("Half of it, and the rest.", "poll")

			// The same words in the same conversation, under a finished answer and with no stop button yet.
			c.with(func() { c.reply = func(_ int, t *turn) { t.Quiet = true } })
			second := c.send("Go on", "--session", first)
			c.unfinished(second, second)
			c.set(2, func(t *turn) { t.HTML, t.Quiet = "<p>Another</p>", false })
			c.unfinished(second, "Another")
			c.finish(2, "<p>Another one.</p>")
			c.answers("Another one.", "poll", "--session", second)
			c.answers("Half of it, and the rest.", "poll", first)
			if last := c.sent(2); last.Conversation != "talk-1" {
				t.Error(last)
			}
		})
	}
}

func TestAPauseWithNoStopButtonIsNotTheEnd(t *testing.T) {
	c := newChat(t, "chatgpt", func(_ int, t *turn) { t.HTML, t.Quiet = "<p>Let me think</p>", true })
	id := c.send("Why?")
	c.unfinished(id, "Let me think")
	c.set(1, func(t *turn) {
		t.HTML, t.Done = `<p>Because</p><p class="text-token-text-error">Network error</p>`, true
	})
	c.ai("poll", id).Exit(1).Err("provider.answer-failed", "Network error")
	c.partial(id, "provider.answer-failed", "Because\n\nNetwork error")
	c.sent(1)
}

func TestADaemonRestartInMidAnswer(t *testing.T) {
	c := newChat(t, "chatgpt", nil)
	id := c.send("A long one")
	c.stream(1, "<p>Part one</p>")
	c.Cmd("daemon", "stop").Exit(0)
	c.unfinished(id, "Part one")

	watch := c.start("web-ai", "watch", id, "--interval", "0.1", "--timeout", "150")
	c.awaits(watch, "8 characters so far")
	c.Cmd("daemon", "stop").Exit(0)
	c.stream(1, "<p>Part one, two</p>")
	c.awaits(watch, "13 characters so far")
	c.finish(1, "<p>Part one, two and three.</p>")
	c.ends(watch, 0, "watch.complete  Part one, two and three.")
	c.answers("Part one, two and three.", "sessions", "resume", id)
	c.sent(1)
}

func TestInTheUsersOwnBrowser(t *testing.T) {
	c := newChat(t, "chatgpt", nil)
	browser := testkit.StartBrowser(t, "")
	c.Env = []string{"BEXEC_CDP=" + browser.Port}
	theirs := browser.Open(c.URL + "/")
	testkit.Eventually(t, "their tab has loaded", func() bool { return browser.Titles()[theirs] == "Chat" })
	c.ai("status").Exit(0).Out("ready")
	c.Prints("print(current_tab()['url'])", "about:blank")

	id := c.send("Hello")
	c.stream(1, "<p>Hel</p>")
	c.Cmd("daemon", "stop").Exit(0)
	c.finish(1, "<p>Hello to you.</p>")
	c.answers("Hello to you.", "poll", id)
	c.sent(1)
	c.Prints("switch_tab('"+theirs+"')\nprint(current_tab()['url'], repr(get_text('#prompt-textarea')))", c.URL+"/ ''")
}

func TestAKilledQueryThatIsRunAgainSendsNothingTwice(t *testing.T) {
	c := newChat(t, "chatgpt", func(n int, t *turn) {
		if n != 2 {
			numbered(n, t)
		}
	})
	query := []string{"query", "Begin", "--follow-up", "More", "--follow-up", "More", "--follow-up", "Last"}
	killed := c.start(append([]string{"web-ai"}, query...)...)
	c.stream(2, "<p>Ans</p>")
	_ = killed.Process.Kill()
	_ = killed.Wait()
	c.finish(2, "<p>Answer 2.</p>")
	c.answers("Answer 1.\n\n---\n\nAnswer 2.\n\n---\n\nAnswer 3.\n\n---\n\nAnswer 4.", query...)
	if last := c.sent(4); last.Conversation != "talk-1" || !strings.Contains(last.Prompt, "Last") {
		t.Error(last)
	}
	c.answers("Answer 5.", "query", "Begin") // an answered prompt may be asked anew
}

func TestTheSamePromptFromTwoProcessesGoesOnce(t *testing.T) {
	c := newChat(t, "grok", nil)
	other := c.start("web-ai", "send", "--vendor", "grok", "Hello")
	id := c.send("Hello")
	c.ends(other, 0, id)
	c.sent(1)
	again := c.send("Hello", "--resend")
	c.sent(2)
	c.ai("poll").Exit(2).Err("session.target-ambiguous", id, again)

	c.stream(2, "<p>A stump</p>")
	c.shows(again, "A stump")
	poll := c.start("web-ai", "watch", again, "--json")
	c.awaits(poll, `"type": "watch.tick"`)
	c.answers("stopped", "stop", again)
	c.ends(poll, 1, "session.stopped")
	if !c.sent(2).Stopped || poll.printed("answerText") {
		t.Error("the site goes on, or the stump was returned")
	}
	c.partial(again, "session.stopped", "A stump")
}

func TestASendThatTheSiteDoesNotConfirmIsNotRepeated(t *testing.T) {
	c := newChat(t, "chatgpt", numbered)
	c.answers("Answer 1.", "query", "Warm up")
	c.with(func() { c.refuses = true })
	c.table(object{"seconds": object{"commit": 0.3, "element": 0.3}})
	for range 2 {
		c.ai("query", "Hello", "--reuse-tab").Exit(1).Err("provider.commit-not-verified", "--resend").Lacks("Answer 1")
	}
	c.sent(2)
}

func TestATabThatMovedOnIsLeftAlone(t *testing.T) {
	c := newChat(t, "gemini", nil)
	id := c.send("Hello")
	c.OK("goto_url('" + c.URL + "/elsewhere')")
	c.finish(1, `<p>Hi, says <a href="https://source.test/a">a source</a>.</p>`)
	c.answers("Hi, says a source.\n\nSources:\n- https://source.test/a", "poll", id)
	c.Prints("print(current_tab()['url'])", c.URL+"/elsewhere")
	c.sent(1)
}

func TestALoginWall(t *testing.T) {
	c := newChat(t, "chatgpt", nil)
	id := c.send("Hello")
	c.Cmd("session", "close").Exit(0)
	c.with(func() {
		c.page = `<button data-testid="login-button">Log in</button><div id="prompt-textarea" contenteditable>…</div>`
	})
	c.ai("poll", id).Exit(3).Err("sign in", id)
	var failure struct {
		Status     string
		UserPrompt string `json:"user_prompt"`
		Error      struct{ ErrorCode string }
	}
	c.ai("query", "Another", "--json").Exit(3).JSON(&failure)
	if failure.Status != "needs-user-action" || failure.UserPrompt == "" || failure.Error.ErrorCode != "provider.login-required" {
		t.Error(failure)
	}
	c.with(func() { c.page = "" })
	c.Cmd("session", "close").Exit(0)
	c.finish(1, "<p>Welcome back.</p>")
	c.answers("Welcome back.", "poll", id)
	c.sent(1)
}

func TestAChangedSelectorIsNamedAndCanBeOverridden(t *testing.T) {
	for _, change := range []struct {
		vendor, name, was, now, selector, wait string
		sent                                   int
	}{
		{"chatgpt", "input", `id="prompt-textarea"`, `id="box"`, "#box", "element", 0},
		{"chatgpt", "answer", `role="assistant"`, `role="model"`, "[data-message-author-role=model]", "stall", 1},
		{"gemini", "done", `"complete"`, `"over"`, ".over", "stall", 1},
	} {
		t.Run(change.name, func(t *testing.T) {
			c := newChat(t, change.vendor, numbered)
			c.with(func() { c.rewrite = strings.NewReplacer(change.was, change.now) })
			c.table(object{"seconds": object{"settle": 0.15, change.wait: 0.3}})
			query := []string{"query", "--vendor", change.vendor, "Hello"}
			c.ai(query...).Exit(1).Err("provider.selector-missing", "'"+change.name+"'", change.vendor+".json").Lacks("Answer 1")
			c.sent(change.sent)
			c.ai("doctor", "--vendor", change.vendor, "--json").Exit(1).Out(`"ok":false`, `"state":"missing"`, "nothing matches '"+change.name)
			c.table(object{"selectors": object{change.name: change.selector}})
			c.answers("Answer 1.", query...)
			c.sent(1)
		})
	}
}
