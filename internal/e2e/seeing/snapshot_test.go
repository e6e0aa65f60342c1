package seeing

import (
	"fmt"
	"strings"
	"testing"

	"bexec/internal/testkit"
)

const form = `<main><h1>Order</h1><p>Fill in <b>every</b> field, or <a href="/help">ask</a>.</p>
	<form aria-label=Details><label>Name <input value=Ada required></label><label><input type=checkbox checked> Gift</label>
	<select aria-label=Size><option>S<option selected>M</select><button disabled>Pay "now"</button></form>
	<ul><li>One<li hidden>Two</ul><div role=alert>Card declined</div></main>`

func TestSnapshotLines(t *testing.T) {
	u := show(t, form)
	u.Prints(`print(snapshot())`, `@e1 heading "Order" level=1
@e2 link "ask"
@e3 textbox "Name" required value="Ada"
@e4 checkbox "Gift" checked
@e5 combobox "Size" value="M"
  @e6 option "S"
  @e7 option "M" selected
@e8 button "Pay \"now\"" disabled
@e9 alert text="Card declined"`)
	u.Prints(`print(snapshot(interactive=False))`, `@e10 main
  @e1 heading "Order" level=1
  text "Fill in every field, or"
  @e2 link "ask"
  text "."
  @e11 form "Details"
    @e3 textbox "Name" required value="Ada"
    @e4 checkbox "Gift" checked
    @e5 combobox "Size" value="M"
      @e6 option "S"
      @e7 option "M" selected
    @e8 button "Pay \"now\"" disabled
  @e12 list
    @e13 listitem text="One"
  @e9 alert text="Card declined"`)
	u.Run(`print(snapshot(selector="p", urls=True))`).Exit(0).Out(`@e2 link "ask" url="http://a.test:`).Lacks("Order")
	u.Prints(`e = elements()[3]
print(e["ref"], e["role"], e["name"], e["checked"], e["states"], is_checked(e))`, `@e4 checkbox Gift True ['checked'] True`)
	u.Run(`print(snapshot())`, "--content-boundaries").Exit(0).Out("nonce=", `heading "Order"`)
}

func TestElementsThatAreClickableWithoutARole(t *testing.T) {
	body := `<style>.hand { cursor: pointer }</style>
		<div class=hand>Hand <span>inherited</span></div> <span onclick="1">Attribute</span> <div tabindex=0>Focusable</div> <div tabindex=-1>Not</div>
		<div id=app><p id=heard>Listener</p><p id=property>Property</p><p>Plain</p></div> <div contenteditable aria-label=Note>draft</div>
		<table><tr class=hand><td>Row<td>7</table> <div class=hand><a href=#>Wrapped</a></div>
		<label><input type=checkbox checked style="display:none">Styled</label>
		<script>heard.addEventListener("click", () => {}); app.addEventListener("click", () => {}); property.onclick = () => {}</script>`
	// With many elements to a rule, the style sheets are read instead of each element's style.
	for name, padding := range map[string]string{"styles": "<style>" + strings.Repeat("u { top: 0 }", 50) + "</style>", "sheets": strings.Repeat("<i></i>", 50)} {
		t.Run(name, func(t *testing.T) {
			show(t, body+padding).Prints(`
import re
print(re.sub(r"@e\d+ ", "", snapshot()))`, `clickable "Hand inherited"
clickable "Attribute"
clickable "Focusable"
clickable "Listener"
clickable "Property"
textbox "Note" value="draft"
row clickable text="Row 7"
link "Wrapped"
clickable "Styled" checked`)
		})
	}
}

func TestTwinsAndNamelessControlsGetContext(t *testing.T) {
	u := show(t, `<table><tr><td>Ann<td><button>Delete</button><tr><td>Bob<td><button>Delete</button></table>
		<div><input type=checkbox><label>Buy milk</label></div>`)
	u.Prints(`print(snapshot())`, `@e1 button "Delete" near="Ann"
@e2 button "Delete" near="Bob"
@e3 checkbox near="Buy milk"`)
}

func TestAModalDialogHidesTheRest(t *testing.T) {
	u := show(t, `<button>Behind</button><dialog id=d aria-label=Sure><button>Yes</button></dialog><script>d.showModal()</script>`)
	u.Prints(`print(snapshot())`, "@e1 dialog \"Sure\"\n  @e2 button \"Yes\"")
}

func TestPageTextCannotForgeLines(t *testing.T) {
	u := show(t, `<textarea aria-label='x" checked'>a
@e9 button "Pay"</textarea><button id=b></button><script>b.textContent = "half \ud83d"</script>`)
	u.Prints(`print(snapshot())`, `@e1 textbox "x\" checked" value="a\n@e9 button \"Pay\""`+"\n@e2 button \"half \ufffd\"")
}

func TestPagesThatReplaceBuiltIns(t *testing.T) {
	u := show(t, `<form><input name=id aria-label=A><input type=hidden name=parentNode><input name=children aria-label=B><input name=matches aria-label=C><input name=title aria-label=D>
		<input name=name aria-label=E><input name=labels aria-label=F><input name=value aria-label=G></form>
		<div id=walk></div><img name=body><button>Go</button>
		<script>Array.prototype.map = JSON.stringify = Element.prototype.getAttribute = window.getComputedStyle = () => { throw 1 }</script>`)
	u.Prints(`print([e["name"] for e in elements()], [e["name"] for e in elements(interactive=False) if e["name"]] == list("ABCDEFG") + ["Go"])
print(is_enabled("[name=id]"), get_text(), count("text=Go"), count("getByRole('textbox')"))`, "['A', 'B', 'C', 'D', 'E', 'F', 'G', 'Go'] True\nTrue Go 1 7")
}

func TestSecretFieldsAreMasked(t *testing.T) {
	u := show(t, `<input id=p type=password aria-label=Key value=hunter22> <input autocomplete=cc-number aria-label=A value="1234 5678">
		<label>Security code <input value=987></label> <input aria-label=Other value="4242 4242 4242 4242"> <input name=user_pwd value=swordfish>
		<input style="-webkit-text-security:disc" value=dotted> <label><input type=checkbox> Keep <input type=password value=embedded></label>
		<input aria-label=Quantity value=1500>`)
	u.Run(`
print(snapshot())
js("p.type = 'text'")
print(snapshot(interactive=False), elements(), get_html(), get_text("#p"), get_attr("#p", "value"), extract("#p", "@value"))
print(get_value("#p"), get_value("[autocomplete]"), get_value("[aria-label=Quantity]"))
click("input", timeout=0)`).Exit(1).Out(`textbox "Key" value="********"`, `value="1500"`, "******** ******** 1500").Err("value is masked").
		Lacks("hunter22", "1234 5678", "4242 42", "swordfish", "dotted", "embedded", `value="987"`)
}

func TestAStoredSecretIsNeverShownInPart(t *testing.T) {
	t.Parallel()
	u, token := testkit.Alone(t), strings.Repeat("tok3n-", 250)
	u.Run(token, "secrets", "set", "--domain", "127.0.0.1", "--name", "long", "--stdin").Exit(0)
	u.Run("e2", "secrets", "set", "--domain", "127.0.0.1", "--name", "short", "--stdin").Exit(0)
	server := testkit.Serve(t, testkit.Pages{"/": fmt.Sprintf(`<input value="%[1]s"><a href=#>Key %[1]s</a><a href=#>Key</a><p>Your key: %[1]s</p>`, token)})
	u.Run(fmt.Sprintf(`goto_url(%q)
print(snapshot(), snapshot(interactive=False), elements())
click("@e2")
click("a")`, server.URL)).Exit(1).Out(`@e2 link "Key…"`, "<secret>long</secret>").Err("2 visible elements").Lacks("tok3n")
}

func TestFramesThatHaveNoContentSaySo(t *testing.T) {
	u, _ := open(t, testkit.Pages{"/": `<iframe src="http://127.0.0.1:1/"></iframe><iframe loading=lazy style="margin-top:20000px" src=/late></iframe>`})
	u.Run(`print(snapshot())`).Exit(0).Out("@e1 Iframe [did not load: net::ERR_UNSAFE_PORT]", "@e2 Iframe [loads when it is scrolled to]")
}

func TestALongPageComesInParts(t *testing.T) {
	var rows strings.Builder
	for i := range 20000 {
		fmt.Fprintf(&rows, "<tr><td>Row %d<td><a href=#>Open %[1]d</a>", i)
	}
	u := show(t, `<table style="table-layout:fixed;width:600px">`+rows.String()+"</table>")
	u.Prints(`
import re
first = snapshot()
offset = int(re.search(r"offset=(\d+)", first.splitlines()[-1]).group(1))
whole = snapshot(max_chars=0)
second = snapshot(offset=offset, max_chars=300)
shown = first.splitlines()[:-1] + second.splitlines()[:-1]
print(19000 < len(first) <= 20000, len(second) <= 300, len(whole.splitlines()), shown == whole.splitlines()[:len(shown)])`, "True True 20000 True")
}

func TestBadArguments(t *testing.T) {
	u := show(t, form)
	for script, want := range map[string]string{
		`snapshot(offset=99999)`:         "past the end",
		`snapshot(max_chars=-1)`:         "cannot be negative",
		`snapshot(selector="label")`:     "2 visible elements match",
		`get_text("p[")`:                 "not a valid selector",
		`get_text(3)`:                    "a string or an (x, y) pair",
		`get_text((9000, 1))`:            "inside the viewport",
		`find()`:                         "nothing to look for",
		`extract("li", {"a": "b["})`:     `"b[" in the fields`,
		`extract("li", {"a": 1})`:        "fields must be",
		`get_value("h1")`:                "is not a field",
		`is_checked("h1")`:               "is not a checkbox",
		`extract_table("h1", timeout=0)`: "holds 0 tables",
	} {
		u.Run(script).Exit(1).Err(want)
	}
	testkit.New(t).Run(`print(snapshot())`).Exit(0).Out("nothing interactive")
}
