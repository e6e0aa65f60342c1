package guard

import (
	"strings"
	"sync"
)

// agentBrowserActions gives, for each of agent-browser's action names that is not
// also a class or a helper here, the helpers that do the same. Some have none.
const agentBrowserActions = `
launch close swipe clipboard dispatch setcontent addstyle expose styles credentials useragent permissions timezone locale:
storage_get storage_set storage_clear state_list state_show state_clear state_clean state_rename auth_save auth_list auth_show auth_delete:
open: goto_url
back: go_back
forward: go_forward
pushstate: push_state
tab_new window_new: new_tab
tab_list: list_tabs
tab_switch: switch_tab
tab_close: close_tab
bringtofront: activate_tab
mainframe: frame
dblclick tap: click click_at_xy
type keyboard inserttext: type_text type_into
clear selectall setvalue: fill fill_input
multiselect: select
press keydown keyup: press_key
mousemove: mouse_move
mousedown: mouse_down
mouseup: mouse_up
wheel: scroll
scrollintoview: scroll_into_view
evaluate evalhandle addscript: js wait_for_js cdp cdp_batch
addinitscript: add_init_script
waitfordownload: download
waitforurl: wait_for_url expect_url
waitforloadstate: wait_for_load wait_for_network_idle
waitforfunction: wait_for_js
screenshot: capture_screenshot screenshot_clip
diff_url: diff_urls
url title: page_info current_tab
gettext innertext: get_text
content innerhtml: get_html
getattribute: get_attr
inputvalue: get_value
boundingbox: get_box
isvisible: is_visible
isenabled: is_enabled
ischecked: is_checked
getbyrole getbytext getbylabel getbyplaceholder getbyalttext getbytitle getbytestid nth: find find_all
dialog: accept_dialog dismiss_dialog dialog_status
viewport: set_viewport
device: set_device
geolocation: set_geolocation
emulatemedia: set_media
offline: set_offline
headers: set_headers
console: console_log
errors: page_errors
requests: network_log
responsebody: response_body
har_start: start_har
har_stop: stop_har
trace_start profiler_start: start_profile
trace_stop profiler_stop: stop_profile
recording_start video_start: start_recording
recording_stop video_stop: stop_recording
cookies_get: cookies
cookies_set: set_cookies import_cookies
cookies_clear: clear_cookies
state_save: save_state
state_load: load_state
auth_login: login
`

var actionTable = sync.OnceValue(func() map[string][]string {
	table := map[string][]string{}
	for line := range strings.Lines(agentBrowserActions) {
		actions, helpers, _ := strings.Cut(line, ":")
		for action := range strings.FieldsSeq(actions) {
			table[action] = strings.Fields(helpers)
		}
	}
	return table
})

func helpersOfAction(action string) []string { return actionTable()[action] }
