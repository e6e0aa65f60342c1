package commands

import (
	"slices"

	"github.com/urfave/cli/v2"

	"bexec/internal/bundled"
	"bexec/internal/mcp"
)

// webAIFlags are the groups of flags that web-ai's subcommands share.
type webAIFlags struct{ vendor, url, prompt, pack, send, wait, zips []cli.Flag }

func newWebAIFlags() (f webAIFlags) {
	f.vendor = []cli.Flag{textFlag("vendor", "the `SITE`: chatgpt (the default), gemini or grok")}
	f.url = []cli.Flag{textFlag("url", "a `URL` on that site, such as a conversation's")}
	f.prompt = []cli.Flag{
		textFlag("prompt", "the question's `TEXT`; - reads standard input"),
		textFlag("question", "more `TEXT` for the question"),
		textFlag("system", "standing instructions, as `TEXT`"),
		textFlag("project", "the project's `NAME`"),
		textFlag("goal", "`TEXT` that says what the answer is for"),
		textFlag("context", "reference `TEXT`, marked as untrusted"),
		textFlag("output", "the `FORM` that the answer should take"),
		textFlag("constraints", "`TEXT` that limits the answer"),
	}
	f.pack = []cli.Flag{
		listFlag("context-from-files", "pack the files of this `GLOB` or folder"),
		listFlag("context-exclude", "leave out this `GLOB`"),
		textFlag("context-file", "a `FILE` that lists the globs, one a line or as JSON"),
		textFlag("context-transport", "`HOW` to send the package: upload (the default) or inline"),
		textFlag("max-input", "the most `TOKENS` to pack (200000)"),
		textFlag("max-context-file-size", "leave out files over `BYTES` (1048576)", "max-file-size"),
		switchFlag("inline-only", "upload nothing"),
		switchFlag("allow-grok-context-pack", "pack files for Grok too"),
		switchFlag("files-report", "list the packed files in the result"),
	}
	f.send = []cli.Flag{
		textFlag("model", "the `MODEL`, such as instant, thinking or pro"),
		textFlag("effort", "ChatGPT's reasoning `EFFORT`: medium, high or xhigh", "reasoning-effort"),
		textFlag("family", "ChatGPT's model `FAMILY`"),
		listFlag("file", "attach this `FILE`"),
		textFlag("max-upload-file-size", "refuse an attachment over `BYTES`"),
		listFlag("tool", "turn on this `TOOL`: image, web-search or deep-research"),
		switchFlag("web-search", "the same as --tool web-search"),
		textFlag("research", "`deep` asks ChatGPT for deep research"),
		textFlag("output-image", "save the generated images as `FILE`, FILE-2…"),
		switchFlag("overwrite", "replace output files that exist"),
		textFlag("deadline", "give up waiting at this ISO `TIME`"),
		switchFlag("reuse-tab", "send in the site's open tab, and so in its conversation"),
		switchFlag("new-tab", "send in a new tab (the default)", "parallel"),
		switchFlag("resend", "send even if the same prompt still awaits its answer"),
	}
	f.wait = []cli.Flag{
		textFlag("timeout", "wait this `LONG` for the answer: seconds, or a number with s, m or h"),
		switchFlag("navigate", "reopen a conversation whose tab is gone (always done)"),
		switchFlag("allow-copy-markdown-fallback", "take the answer from the site's Copy button"),
		switchFlag("require-source-audit", "fail unless the answer's claims cite sources"),
		textFlag("source-audit-ratio", "the `SHARE` of claims that must, from 0 to 1 (1)"),
		textFlag("source-audit-scope", "`WHERE` was searched, for claims that something does not exist"),
		textFlag("source-audit-date", "`WHEN` that was"),
	}
	f.zips = []cli.Flag{
		textFlag("conversation", "the conversation's `ID` or URL"),
		textFlag("output-zip", "save the zip as `FILE`"),
		switchFlag("multi-zip", "save every zip"),
		textFlag("output-dir", "the `FOLDER` for --multi-zip"),
	}
	return f
}

func webAICommands() []*cli.Command {
	f := newWebAIFlags()
	leaf := func(name, argument, usage string, flags ...[]cli.Flag) *cli.Command {
		return moduleLeaf(webAIAction, name, argument, usage, flags...)
	}
	one := func(flags ...cli.Flag) []cli.Flag { return flags }
	sending := slices.Concat(f.vendor, f.url, f.prompt, f.pack, f.send, f.wait)
	status := one(textFlag("status", "only sessions with this `STATUS`"))
	project := slices.Concat(f.vendor, one(textFlag("chatgpt-url", "the project's `URL`")))
	return []*cli.Command{{
		Name: "web-ai", Usage: "ask ChatGPT, Gemini or Grok in your own browser",
		Description: "--session also takes the id that send returns. See docs/web-ai.md.",
		Subcommands: []*cli.Command{
			leaf("query", "[PROMPT]", "send a prompt and print its answer", sending, one(listFlag("follow-up", "then send this `TEXT` too"))),
			leaf("send", "[PROMPT]", "send a prompt and print the id of its session", sending),
			leaf("poll", "[SESSION]", "wait for a session's answer and print it", f.vendor, f.wait),
			leaf("watch", "[SESSION]", "report on a session until it ends", f.vendor, f.wait, one(
				textFlag("interval", "report every so `LONG` (15 s)", "poll-timeout"), textFlag("max-iterations", "stop after `N` reports"), switchFlag("once", "report once"))),
			leaf("stop", "[SESSION]", "stop an answer", f.vendor),
			leaf("render", "[PROMPT]", "print the prompt as it would be sent", sending),
			leaf("context-dry-run", "[PROMPT]", "list what would be packed, and what not", sending, one(
				switchFlag("full", "print the package too"), textFlag("dry-run", "the `MODE`: summary, full or json"))),
			leaf("context-render", "[PROMPT]", "print the prompt and its package", sending),
			leaf("status", "", "check that the site is ready for a prompt", f.vendor, f.url, one(textFlag("probe", "only the capability with this `ID`"))),
			leaf("doctor", "", "try each of the site's selectors", f.vendor, f.url, one(textFlag("snapshot", "`interactive` adds the page's controls"))),
			leaf("snapshot", "", "list the controls of the site's tab", f.vendor, one(switchFlag("interactive", "(the default)"), switchFlag("compact", "(the default)"))),
			leaf("observe-bundle", "", "describe the current tab, or the site's: refs, text, boxes, a picture", f.vendor, one(
				switchFlag("screenshot", "add a screenshot"), switchFlag("boxes", "add each ref's box"), textFlag("max-text-chars", "the most `CHARS` of text (2000)"))),
			leaf("observe-actions", "INSTRUCTION", "rank that tab's controls for an instruction", f.vendor, one(
				textFlag("top-n", "list `N` (8)"), switchFlag("include-disabled", "list disabled controls too"))),
			{Name: "sessions", Usage: "the stored sessions", Subcommands: []*cli.Command{
				leaf("list", "", "list them, newest first", f.vendor, status, one(textFlag("limit", "at most `N`"))),
				leaf("show", "SESSION", "print one, without looking at the site"),
				leaf("resume", "SESSION", "wait for its answer", f.vendor, f.wait),
				leaf("reattach", "SESSION", "make its conversation the current tab", one(switchFlag("navigate", "reopen it if its tab is gone"))),
				leaf("prune", "", "delete old ones", status, one(textFlag("older-than", "the `AGE`, such as 12h or 2w (30d)"))),
			}},
			{Name: "work", Usage: "ChatGPT's Work", Subcommands: []*cli.Command{
				leaf("send", "[PROMPT]", "start a task and print the id of its session", sending, one(textFlag("power", "the `POWER`, from 1 to 6"))),
			}},
			leaf("code", "[PROMPT]", "have ChatGPT build a project, and save its zip", sending, f.zips),
			leaf("code-extract", "[SESSION]", "save the zips of a ChatGPT conversation", f.vendor, f.url, f.zips, one(switchFlag("overwrite", "replace files that exist"))),
			{Name: "project-sources", Usage: "the files of a ChatGPT project", Subcommands: []*cli.Command{
				leaf("list", "", "name them", project),
				leaf("add", "", "upload more", project, one(listFlag("file", "the `FILE`"), textFlag("dry-run", "`summary` only checks the arguments"))),
			}},
			{Name: "mcp-server", Usage: "the same as bexec mcp", Flags: one(&cli.BoolFlag{Name: mcp.ChildFlag, Hidden: true}), Action: mcpAction},
		},
	}}
}

// webAIAction tells the two meanings of --session apart. A stored session is
// taken up in the browser session that sent it, unless the line names another.
func webAIAction(c *cli.Context) error {
	command, err := moduleCommand(c)
	if err != nil {
		return err
	}
	line := lineOf(c)
	given := line.globals["session"]
	if i := slices.IndexFunc(given, bundled.IsSessionID); i >= 0 {
		command.Options["session"] = given[i]
	}
	if id, _ := command.Options["session"].(string); id != "" {
		names := slices.DeleteFunc(given, bundled.IsSessionID)
		if sender := bundled.BrowserSession(line.settings.Home, id); len(names) == 0 && sender != "" {
			names = []string{sender}
		}
		if line.globals["session"] = names; len(names) == 0 {
			delete(line.globals, "session")
		}
		if err := line.loadSettings(); err != nil {
			return err
		}
	}
	if command.Options["dry_run"] == "json" {
		line.settings.JSON = true
	}
	return runModule(c, "web_ai", command)
}
