package main

import (
	"encoding/json"
	"fmt"
	"strings"
)

// step is a helper with its arguments, as JSON values. PAGE stands for the page's address.
type step struct {
	helper string
	args   []any
}

func on(helper string, args ...any) step { return step{helper, args} }

// source is the step as a statement.
func (s step) source(url string) string {
	args, _ := json.Marshal(append([]any{}, s.args...))
	return s.helper + "(" + strings.ReplaceAll(string(args[1:len(args)-1]), "PAGE", url) + ")"
}

// opening is the script that readies a page for the steps.
func opening(url string) string {
	return fmt.Sprintf("goto_url(%q)\njs(%q)\nsnapshot()\nfocus('#b-text')\n", url, addControls)
}

// addControls gives any page something to act on.
const addControls = `document.body.insertAdjacentHTML("afterbegin", '<input id=b-text><input id=b-box type=checkbox>' +
	'<select id=b-list><option>a<option>b</select><button id=b-button>Press here</button><input id=b-file type=file>' +
	'<table id=b-table><tr><th>a<th>b<tr><td>1<td>2</table>')`

// steps leaves out the helpers that wait by design, need an account or a dialog, or only set a value.
var steps = []step{
	on("js", "1+1"), on("cdp", "Browser.getVersion"), on("page_info"), on("current_tab"), on("list_tabs"), on("push_state", "#pushed"),
	// What the browser alone takes to read a page, for comparison.
	on("js", "document.body.innerText"), on("js", "document.documentElement.outerHTML"), on("cdp", "Accessibility.getFullAXTree"),
	on("snapshot"), on("elements"), on("diff_snapshot"), on("find", "button", "Press here"), on("find_all", "link"),
	on("get_text"), on("get_html"), on("get_attr", "#b-text", "id"), on("get_value", "#b-text"), on("get_box", "#b-text"),
	on("count", "a"), on("is_visible", "#b-text"), on("is_enabled", "#b-text"), on("is_checked", "#b-box"),
	on("extract", "a", map[string]string{"text": "", "link": "@href"}), on("extract_table", "#b-table"), on("read"), on("is_logged_out"),
	on("expect_element", "#b-text"), on("expect_text", "Press here"), on("expect_url", "**"), on("wait_for_js", "true"), on("wait_for_load"),
	on("click", "#b-button"), on("click", "text=Press here"), on("click", "getByRole('button', { name: 'Press here' })"),
	on("hover", "#b-button"), on("focus", "#b-text"), on("fill", "#b-text", "some words"), on("fill_input", "#b-text", "some words"),
	on("type_into", "#b-text", "ab"), on("type_text", "ab"), on("press_key", "End"), on("select", "#b-list", "b"), on("check", "#b-box"),
	on("upload_file", "#b-file", "job.py"), on("scroll_into_view", "#b-text"), on("click_at_xy", 2, 2), on("mouse_move", 5, 5), on("scroll", 400, 400, 10),
	on("capture_screenshot"), on("screenshot_clip", "clip", 0, 0, 200, 200), on("highlight", "#b-text"), on("vitals"),
	on("console_log"), on("network_log"), on("cookies"), on("save_state", "state.json"), on("load_state", "state.json"),
	on("set_media", "light"), on("http_get", "PAGE"), on("browser_fetch", "PAGE"), on("read", "PAGE"), on("goto_url", "PAGE"), on("reload"),
}

// commandInput is the standard input of every command: the secret of those that store one.
const commandInput = "not-a-real-secret"

// commands leaves out those that need an account, a person or a service, and those that run until they are stopped.
var commands = []string{
	"version", "help", "help click", "check job.py", "completion bash", "status", "doctor", "doctor --quick",
	"daemon status", "daemon logs", "session list", "session info", "session id", "logs", "report", "preference show", "confirm",
	"secrets set --domain example.com --name key --stdin", "secrets list", "auth list",
	"read", "read PAGE", "skills list", "skills get browser", "skills install --target skills --force",
	"manuals record --force PAGE", "manuals search python", "web-ai sessions list", "runway selectors", "research plan --query python",
}
