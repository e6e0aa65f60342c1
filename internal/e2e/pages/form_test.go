package pages

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"bexec/internal/testkit"
)

func TestFill(t *testing.T) {
	const digitsOnly = `<input id=i value=12 oninput="value = value.replace(/\D/g, '')">`
	play(t, nil, []scene{
		{name: "replaces", html: `<input id=i value=old onkeydown="if (event.ctrlKey || event.metaKey) return false">`, script: `print(fill("#i", "aB@1é😀"))`, prints: "aB@1é😀", state: "i.value", want: "aB@1é😀"},
		{name: "key by key", html: `<input id=i value=old onkeyup="log.push(event.key)">`, script: `fill_input("#i", "aB@1é😀")`, state: "[i.value, log.join('')]", want: "aB@1é😀,aB@1é😀"},
		{name: "appends", html: `<input id=i type=email value=old>`, script: "fill_input('#i', 'er', clear=False)\ntype_into('#i', '@a.test')", state: "i.value", want: "older@a.test"},
		{name: "clears", html: `<input id=i value=old oninput="log.push(event.isTrusted)">`, script: `fill("#i", "")`, state: "[i.value, log]", want: ",true"},
		{name: "changes on leaving", html: `<input id=i onchange="log.push(value)"><input id=j>`, script: "fill('#i', 'a')\nfill('#j', 7)", state: "[log, j.value]", want: "a,7"},
		{name: "through its label", html: `<label>Name <input id=i></label>`, script: `fill("text=Name", "Ada")`, state: "i.value", want: "Ada"},
		{name: "lines", html: `<textarea id=i>old</textarea>`, script: `fill("#i", "a\r\nb\n\tc")`, state: "JSON.stringify(i.value)", want: `"a\nb\n\tc"`},
		{name: "many paragraphs", html: `<div id=i contenteditable style="white-space: pre-wrap" onbeforeinput="log.push(1)"><p>old</p></div>`, script: "fill('#i', '\\n'.join(str(n) if n % 3 else '' for n in range(1, 251)))\ntype_text('!')",
			state: "[log.length, [...i.children].every((p, n) => p.textContent == ((n + 1) % 3 ? n + 1 + (n == 249 ? '!' : '') : '')), i.children.length]", want: "4,true,250"},
		{name: "paragraphs at the caret", html: `<div id=i contenteditable style="white-space: pre-wrap"><p>az</p><p>end</p></div>`,
			script: "focus('#i')\njs('getSelection().collapse(i.firstChild.firstChild, 1)')\ntype_text('b\\ncc\\n\\ndddd')\ntype_text('!\\n')\ntype_text('?')",
			state:  "[...i.children].map(p => p.textContent).join('|')", want: "ab|cc||dddd!|?z|end"},
		{name: "paragraphs that the editor draws anew", html: `<div id=i contenteditable style="white-space: pre-wrap" oninput="queueMicrotask(() => { innerHTML = innerHTML; getSelection().collapse(lastChild, 1) })"><p>a</p></div>`,
			script: "fill('#i', 'a')\ntype_text('b\\ncc\\ndddd')\ntype_text('!')", state: "[...i.children].map(p => p.textContent).join('|')", want: "ab|cc|dddd!"},
		{name: "many lines", html: `<textarea id=i>old</textarea>`, script: "fill('#i', 'a\\n\\n' * 150)\ntype_text('!')", state: "i.value == 'a\\n\\n'.repeat(150) + '!'", want: "true"},
		{name: "a line break would submit", html: `<form onsubmit="log.push(1); return false"><input id=i></form>`, script: `fill("#i", "a\nb")`, raises: words("one line"), state: "[i.value, log]", want: ","},
		{name: "editable", html: `<div id=i contenteditable onbeforeinput="log.push(event.inputType)"><p>old</p><p>er</p></div>`, script: "fill('#i', 'new')\nprint(get_text('#i'))", prints: "new", state: "log", want: "insertText"},
		{name: "editable, lines and clearing", html: `<div id=i contenteditable><p>old</p></div>`, script: "fill('#i', 'a\\nb  c')\nfill('#i', '')\ntype_into('#i', 'x')", state: "i.textContent", want: "x"},
		{name: "date", html: `<input id=i type=date lang=de onchange="log.push(value)">`, script: `fill("#i", "2031-04-09")`, state: "log", want: "2031-04-09"},
		{name: "bad date", html: `<input id=i type=date value=2020-01-01>`, script: `fill("#i", "2031-02-30")`, raises: words("cannot take", "2031-04-09"), state: "i.value", want: "2020-01-01"},
		{name: "slider out of range", html: `<input id=i type=range max=10>`, script: "fill('#i', 7)\nfill('#i', 11)", raises: words("cannot take"), state: "i.value", want: "7"},
		{name: "number", html: `<input id=i type=number value=1>`, script: "fill('#i', -2.5)\nfill('#i', 'ten')", raises: words("takes a number"), state: "i.value", want: "-2.5"},
		{name: "maxlength", html: `<input id=i maxlength=3 value=ok>`, script: `fill("#i", "abcdef")`, raises: words("maxlength 3", `"abc"`), state: "i.value", want: "ok"},
		{name: "maxlength, typed", html: `<input id=i maxlength=3>`, script: `type_into("#i", "abcdef")`, raises: words(`holds "abc"`)},
		{name: "mask", html: `<input id=i oninput="value = value.replace(/\D/g, '').replace(/(\d{3})(\d{3})/, '($1) $2-')">`, script: `print(fill("#i", "5551234567"))`, prints: "(555) 123-4567", says: words("reformatted")},
		{name: "mask that loses text", html: digitsOnly, script: `fill("#i", "1.5")`, raises: words(`held "15"`, "old value is back"), state: "i.value", want: "12"},
		{name: "mask that needs keys", html: `<input id=i onbeforeinput="return false" onkeydown="if (event.key.length == 1) value += event.key">`, script: `fill("#i", "123")`, state: "i.value", want: "123"},
		{name: "reset by the page", html: `<input id=i oninput="setTimeout(() => value = '')">`, script: `fill("#i", "abc")`, raises: words("did not keep")},
		{name: "read-only", html: `<input id=i readonly value=keep>`, script: `fill("#i", "x", timeout=0.1)`, raises: words("read-only"), state: "i.value", want: "keep"},
		{name: "read-only until focused", html: `<input id=i readonly onfocus="readOnly = false">`, script: `fill("#i", "x")`, state: "i.value", want: "x"},
		{name: "disabled", html: `<input id=i disabled value=keep>`, script: `fill_input("#i", "x", True, 0.1)`, raises: words("is disabled"), state: "i.value", want: "keep"},
		{name: "covered", html: `<input id=i>` + veil, script: `fill("#i", "x", timeout=0)`, raises: words("covered by <div#veil>"), state: "i.value", want: ""},
		{name: "focus is stolen", html: `<input id=i onfocus="j.focus()"><input id=j>`, script: `fill("#i", "x", timeout=0.1)`, raises: words("focus"), state: "[i.value, j.value]", want: ","},
		{name: "not a field", html: `<select id=i></select>`, script: `fill("#i", "x")`, raises: words("not a text field", "select(")},
		{name: "password", html: `<input id=i type=password>`, script: `print(fill("#i", "hunter2"))`, prints: "********", state: "i.value", want: "hunter2"},
		{name: "boxes of one digit", html: `<p oninput="event.target.nextSibling?.focus()"><input id=i maxlength=1><input id=j maxlength=1><input id=k maxlength=1></p>`, script: `type_into("#i", "123")`, state: "[i.value, j.value, k.value]", want: "1,2,3"},
		{name: "typed and submitted", html: `<form action="/slow"><input id=i name=ms></form>`, script: "type_into('#i', '100\\n')\nprint(page_info()['title'])", prints: "Slow"},
	})
}

func TestKeys(t *testing.T) {
	const field = `<input id=i value=old autofocus onkeydown="log.push(event.key + ':' + event.code + ':' + event.keyCode)">`
	play(t, nil, []scene{
		{name: "shortcuts insert no letter", html: field, script: "focus('#i')\npress_key('Control+A')\npress_key('Alt+j')\npress_key('j', 4)", state: "[i.value, i.selectionEnd - i.selectionStart]", want: "old,3"},
		{name: "Meta+A selects everywhere", html: field, script: "focus('#i')\npress_key('cmd+a')\ntype_text('new')", state: "i.value", want: "new"},
		{name: "Shift types", html: field, script: "fill('#i', '')\npress_key('Shift+a')\npress_key('1', 8)\npress_key('Shift+space')\npress_key('+')", state: "i.value", want: "A! +"},
		{name: "events", html: field, script: "focus('#i')\npress_key('Control+/')\npress_key('esc')\npress_key('F2')", state: "log", want: "Control:ControlLeft:17,/:Slash:191,Escape:Escape:27,F2:F2:113"},
		{name: "editing", html: field + `<input id=j>`, script: "focus('#i')\nfor key in ['End', 'ArrowLeft', 'Backspace', 'Tab', 'x']:\n    press_key(key)", state: "[i.value, j.value]", want: "od,x"},
		{name: "Enter submits", html: `<form action=/slow><input id=i name=ms value=200></form>`, script: "focus('#i')\npress_key('Enter')\nprint(page_info()['title'])", prints: "Slow"},
		{name: "unknown key", script: "press_key('Entr')", raises: words("ValueError", "did you mean Enter")},
		{name: "nothing has the focus", html: `<input>`, script: "type_text('lost')", raises: words("no field has the focus")},
		{name: "wheel", html: gap, script: "scroll()\nprint(page_info()['sy'])\nscroll(dy=-200)\nprint(page_info()['sy'])", prints: "600\n400"},
		{name: "wheel over a box", html: `<div id=d style="width:200px;height:200px;overflow:auto">` + gap + `</div>` + gap, script: "scroll(50, 50, 300)", state: "[d.scrollTop, scrollY]", want: "300,0"},
	})
}

func TestSelect(t *testing.T) {
	const (
		colours = `<select id=s onchange="log.push(value)"><option value=1>Red<option value=Red>Blue<option value=3>Dark  green<option disabled>Gold</select>`
		list    = `<ul id=l role=listbox hidden onclick="s.textContent = s.value = event.target.textContent; hidden = true; s.ariaExpanded = false"><li role=option>Apple<li role=option>Pear</ul>`
		combo   = `<button id=s role=combobox aria-expanded=false aria-controls=l onclick="l.hidden = false; ariaExpanded = true" onkeydown="l.hidden = true">Pick</button>`
	)
	play(t, nil, []scene{
		{name: "label, value, index", html: colours, script: "print(select('#s', 'Blue')[0])\nselect('#s', 3)\nselect('#s', label='Red')\nselect('#s', value='Red')\nselect('#s', index=0)\nselect('#s', 'dark green')", prints: "Red", state: "log", want: "Red,3,1,Red,1,3"},
		{name: "ambiguous", html: colours, script: "select('#s', 'Red')", raises: words("ambiguous", `"Blue"`), state: "log", want: ""},
		{name: "no match", html: colours, script: "select('#s', 'Pink', timeout=0)", raises: words(`no option "Pink"`, `"Red"`, `"Blue"`)},
		{name: "disabled option", html: colours, script: "select('#s', 'Gold', timeout=0)", raises: words("disabled"), state: "log", want: ""},
		{name: "two for one", html: colours, script: "select('#s', 'Blue', '3')", raises: words("takes one option")},
		{name: "multiple", html: `<select id=s multiple><option selected>a<option>b<option>c</select>`, script: "select('#s', 'b', 'c')\nselect('#s', ['c', 'b'])", state: "[...s.selectedOptions].map((o) => o.value)", want: "b,c"},
		{name: "options come late", html: `<select id=s><option>…</select><script>setTimeout(() => s.add(new Option('Late')), 200)</script>`, script: "select('#s', 'Late')", state: "s.value", want: "Late"},
		{name: "reset by the page", html: `<select id=s onchange="value = 'a'"><option>a<option>b</select>`, script: "select('#s', 'b')", raises: words("did not keep")},
		{name: "navigates", html: `<select id=s onchange="location = '/slow?ms=200'"><option>a<option>b</select>`, script: "select('#s', 'b')\nprint(page_info()['title'])", prints: "Slow"},
		{name: "combobox", html: combo + list, script: "select('#s', 'Pear')", state: "s.textContent", want: "Pear"},
		{name: "combobox without it", html: combo + list, script: "select('#s', 'Plum', timeout=0.3)", raises: words(`"Apple", "Pear"`), state: "[s.textContent, l.hidden]", want: "Pick,true"},
		{name: "combobox that ignores the click", html: combo + `<ul id=l role=listbox hidden><li role=option>Pear</ul>`, script: "select('#s', 'Pear')", raises: words("does not show")},
		{name: "combobox that wants typing", html: `<input id=s role=combobox aria-expanded=false oninput="l.hidden = false; ariaExpanded = true">` + list, script: "select('#s', 'Pear')", state: "[s.value, l.hidden]", want: "Pear,true"},
		{name: "suggestions that are drawn again", html: combo + list + `<script>l.addEventListener('mousemove', () => l.innerHTML += '', {once: true})</script>`, script: "select('#s', 'Pear')", state: "s.textContent", want: "Pear"},
		{name: "listbox", html: `<ul id=s role=listbox aria-multiselectable=true onclick="event.target.ariaSelected = event.target.ariaSelected != 'true'"><li role=option aria-selected=true>a<li role=option>b</ul>`,
			script: "select('#s', 'a', 'b')", state: "[...s.children].map((o) => o.ariaSelected)", want: "true,true"},
		{name: "not a list", html: `<p id=s>Text</p>`, script: "select('#s', 'a')", raises: words("not a list")},
	})
}

func TestRowsThatAreOnTheirWay(t *testing.T) {
	const table = `<table><thead><tr><th>Name<tbody id=rows></table><script>
		const load = () => { fetch('/slow?ms=500').then(r => r.text()).then(() => rows.innerHTML = '<tr><td>Ada') }</script><button id=b onclick=load()>Load</button>`
	play(t, nil, []scene{
		{name: "extract", html: table, script: "click('#b')\nprint(extract('td'))", prints: "['Ada']"},
		{name: "extract_table", html: table, script: "click('#b')\nprint(extract_table())", prints: "[{'Name': 'Ada'}]"},
		{name: "none", html: table, script: "print(extract('td'), extract_table())", prints: "[] []"},
	})
}

// bundle builds a script of testdata with the npm fixtures that it imports.
func bundle(t *testing.T, entry string) string {
	modules := testkit.NodeModules(t)
	cmd := exec.Command(filepath.Join(modules, ".bin", "esbuild"), "--bundle", "--minify", filepath.Join("testdata", entry))
	cmd.Env, cmd.Stderr = append(os.Environ(), "NODE_PATH="+modules), os.Stderr
	script, err := cmd.Output()
	if err != nil {
		t.Fatal(err)
	}
	return "<body><script>" + string(script) + "</script>"
}

func TestReact(t *testing.T) {
	play(t, nil, []scene{{
		name: "controlled inputs", html: bundle(t, "react_form.jsx"),
		script: `
fill("#name", "aB@1é")
fill_input("#notes", "two words")
fill("#day", "2031-04-09")
fill("#shout", "quiet")
select("#size", "Large")
check("#agree")
click("#again")
fill("#fixed", "other")`,
		raises: words("did not keep"), says: words("reformatted"),
		state: "[document.querySelector('output').textContent, document.querySelector('#name').value]",
		want:  `{"name":"aB@1é","notes":"two words","day":"2031-04-09","shout":"QUIET","size":"l","agree":true,"renders":1},aB@1é`,
	}})
}

func TestComponentLibrary(t *testing.T) {
	play(t, nil, []scene{{
		name: "Shoelace",
		html: `<sl-input id=i label=Name></sl-input><sl-checkbox id=c>Agree</sl-checkbox><sl-switch id=w>Dark</sl-switch>
			<sl-select id=s label=Fruit><sl-option value=a>Apple</sl-option><sl-option value=p>Pear</sl-option></sl-select>
			<sl-button id=b onclick="log.push('sent')">Send</sl-button>` + bundle(t, "shoelace.js"),
		script: "fill('#i', 'Ada')\ncheck('#c')\ncheck('text=Dark')\nselect('#s', 'Pear')\nclick('text=Send')",
		state:  "[i.value, c.checked, w.checked, s.value, log]", want: "Ada,true,true,p,sent",
	}})
}

func TestAFormThatRefusesSaysWhy(t *testing.T) {
	const form = `<form onsubmit="log.push('sent'); return false"><label>Email <input id=i type=email required></label>
		<input name=city required hidden><button id=go style="position:fixed;left:0;top:100px;height:40px">Go</button></form>`
	play(t, nil, []scene{
		{name: "click", html: form, script: `click("#go")`, says: words(`rejects its field "Email"`, `rejects its field "city"`), state: "log.length", want: "0"},
		{name: "point", html: form, script: `click_at_xy(10, 120)`, says: words(`rejects its field "Email"`)},
		{name: "Enter", html: form, script: "fill('#i', 'nobody')\npress_key('Enter')", says: words(`rejects its field "Email"`, "@")},
	})
}
