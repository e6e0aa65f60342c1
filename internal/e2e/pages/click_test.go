package pages

import (
	"strings"
	"testing"

	"bexec/internal/testkit"
)

const (
	buy  = `<button id=b onclick="log.push(event.isTrusted ? 'buy' : 'fake')">Buy</button>`
	veil = `<div id=veil style="position:fixed;inset:0" onmousedown="log.push('veil')"></div>`
	gap  = `<div style="height:3000px"></div>`
)

func TestClick(t *testing.T) {
	const now, once = `click("#b", timeout=0.2)`, `click("#b")`
	play(t, testkit.Pages{"/next": `<title>Next</title><h1>Arrived</h1>`}, []scene{
		{name: "far down", html: gap + buy, script: once, state: "log", want: "buy"},
		{name: "in a scrolling box", html: `<div style="height:100px;overflow:auto">` + gap + buy + gap + `</div>`, script: once, state: "log", want: "buy"},
		{name: "smooth scrolling", html: `<style>html{scroll-behavior:smooth}</style>` + gap + buy, script: once, state: "log", want: "buy"},
		{name: "under a tall sticky bar", html: `<div style="position:fixed;top:0;left:0;width:100%;height:500px;background:red"></div>` + gap + buy + gap, script: once, state: "log", want: "buy"},
		{name: "covered", html: buy + veil, script: now, raises: words("ElementError", "covered by <div#veil>", "close or answer"), state: "log", want: ""},
		{name: "covered by part of a banner", html: buy + `<div id=consent style="position:fixed;inset:0"><p style="margin:0;height:100%">Cookies</p></div>`, script: now, raises: words("covered by <div#consent>")},
		{name: "behind a modal dialog", html: buy + `<dialog id=d>Hi</dialog><script>d.showModal()</script>`, script: now, raises: words("<dialog#d>"), state: "log", want: ""},
		{name: "uncovered in time", html: buy + veil + `<script>setTimeout(() => veil.remove(), 300)</script>`, script: once, state: "log", want: "buy"},
		{name: "covered as the mouse comes", html: buy + veil + `<script>veil.hidden = true; b.onmouseover = () => veil.hidden = false</script>`, script: now, raises: words("covered by <div#veil>"), state: "log", want: ""},
		{name: "disabled", html: `<fieldset disabled>` + buy + `</fieldset>`, script: now, raises: words("is disabled"), state: "log", want: ""},
		{name: "disabled by ARIA", html: `<div id=b role=button aria-disabled=true onclick="log.push(1)">Buy</div>`, script: now, raises: words("is disabled"), state: "log", want: ""},
		{name: "deaf to the mouse", html: `<style>#b{pointer-events:none}</style>` + buy, script: now, raises: words("pointer-events")},
		{name: "enabled in time", html: buy + `<script>b.disabled = true; setTimeout(() => b.disabled = false, 200)</script>`, script: once, state: "log", want: "buy"},
		{name: "hidden", html: `<div hidden>` + buy + `</div>`, script: now, raises: words("is not visible")},
		{name: "off the page", html: `<style>#b{position:fixed;left:-500px}</style>` + buy, script: now, raises: words("outside the viewport")},
		{name: "several", html: buy + buy, script: `click("text=Buy")`, raises: words("ambiguous", "@e"), state: "log", want: ""},
		{name: "wrapped link", html: `<p style="width:200px;font:20px/60px monospace">aaaaaaaaaaaa <a id=b href="#" onclick="log.push('link')">bb cc</a> ddddddddddddd</p>`, script: once, state: "log", want: "link"},
		{name: "no box of its own", html: `<a id=b style="display:contents" onclick="log.push('link')">Text</a>`, script: once, state: "log", want: "link"},
		{name: "icon that ignores the mouse", html: `<button onclick="log.push('buy')"><span id=b style="pointer-events:none">Buy</span></button>`, script: once, state: "log", want: "buy"},
		{name: "larger than the viewport", html: `<div id=b style="height:5000px;width:4000px" onclick="log.push('big')"></div>`, script: once, state: "log", want: "big"},
		{name: "sliding to rest", html: `<style>@keyframes in{from{translate:600px}}#b{animation:in .7s linear}</style>` + buy + `<script>b.onanimationend = () => log.push('rest')</script>`, script: once, state: "log", want: "rest,buy"},
		{name: "moved by a script", html: buy + `<script>let x = 0; b.style.cssText = 'position:absolute;left:0'; (function step() { b.style.left = (x += 15) + 'px'; x < 450 ? requestAnimationFrame(step) : log.push('rest') })()</script>`, script: once, state: "log", want: "rest,buy"},
		{name: "never at rest", html: `<style>@keyframes go{to{translate:200px}}#b{animation:go 3s linear infinite alternate;padding:20px}</style>` + buy, script: once, state: "log", want: "buy"},
		{name: "pushed away by its own press", html: `<input id=i onblur="m.hidden = false"><p id=m hidden style="height:80px">Required</p><br>` + buy, script: "focus('#i')\n" + once, state: "log", want: "buy"},
		{name: "menu that opens on press", html: `<button id=b onmousedown="log.push('open'); veil.hidden = false">Menu</button>` + veil + `<script>veil.hidden = true</script>`, script: once, state: "log", want: "open"},
		{name: "background tab", html: buy, script: "first = current_tab()\nnew_tab(SITE + '/next')\nactivate_tab()\nswitch_tab(first)\n" + once, state: "log", want: "buy"},
		{name: "two shadow roots deep", html: `<div><template shadowrootmode=open><div><template shadowrootmode=open>` + buy + `</template></div></template></div>`, script: once, state: "log", want: "buy"},
		{name: "closed root by ref", html: `<x-y><template shadowrootmode=closed>` + buy + `</template></x-y>`, script: `click(elements()[0])`, state: "log", want: "buy"},
		{name: "double, right and with Shift", html: `<p id=b ondblclick="log.push('double')" oncontextmenu="log.push('menu'); return false" onclick="event.shiftKey && log.push('shift')">Text</p>`,
			script: "click('#b', clicks=2)\nclick('#b', button='right')\nclick('#b', modifiers='Shift')", state: "log", want: "double,menu,shift"},
		{name: "points", html: `<body style="height:500px" onclick="log.push(event.x + ':' + event.y)">`, script: "click(20, 30)\nclick((40, 50))\nclick_at_xy(60, 70)", state: "log", want: "20:30,40:50,60:70"},
		{name: "point out of view", html: gap, script: "click_at_xy(10, 2000)", raises: words("outside the viewport")},
		{name: "slow link", html: `<a id=b href="/slow?ms=400">Go</a>`, script: once + "\nprint(page_info()['title'])", prints: "Slow"},
		{name: "form", html: `<form action=/next><button id=b name=x value=1>Go</button></form>`, script: once + "\nprint(get_text('h1'))", prints: "Arrived", state: "location.search", want: "?x=1"},
		{name: "navigation from a timer", html: `<button id=b onclick="setTimeout(() => location = 'OTHER/next')">Go</button>`, script: once + "\nprint(js('location.hostname'))", prints: "other.test"},
		{name: "link without content", html: `<title>Here</title><a id=b href=/status/204>Go</a>`, script: once, state: "document.title", want: "Here"},
		{name: "link to another program", html: `<title>Here</title><a id=b href="mailto:a@a.test">Go</a>`, script: once, state: "document.title", want: "Here"},
		{name: "link that fails", html: `<a id=b href=/reset>Go</a>`, script: once, raises: words("NavigationError", "/reset did not load")},
		{name: "link in a new tab", html: `<a id=b href=/next>Go</a>`, script: "click('#b', new_tab=True)\nprint(page_info()['title'], len(list_tabs()))", prints: "Next 2"},
		{name: "hover", html: `<style>#b{display:none}nav:hover #b{display:block}</style>` + gap + `<nav>Menu` + buy + `</nav>`, script: "hover('nav')\nhover('nav')\n" + once, state: "log", want: "buy"},
		{name: "hover covered", html: buy + veil, script: `hover("#b", timeout=0)`, raises: words("covered by <div#veil>")},
		{name: "focus", html: `<input id=i><p id=p>Text</p>`, script: "focus('#i')\nfocus('#p')", raises: words("cannot take the focus"), state: "document.activeElement.id", want: "i"},
		{name: "scroll into view", html: gap + buy + gap, script: "scroll_into_view('#b')", state: "Math.abs(b.getBoundingClientRect().top - 350) < 20", want: "true"},
	})
}

func TestCheck(t *testing.T) {
	const box = `<input type=checkbox id=c onchange="log.push(checked)">`
	play(t, nil, []scene{
		{name: "on, again, off", html: box, script: "check('#c')\ncheck('#c')\nuncheck('#c')\nuncheck('#c')", state: "log", want: "true,false"},
		{name: "zero size in a label", html: `<style>#c{width:0;height:0;margin:0;opacity:0;position:absolute}</style><label>` + box + `<span>Agree</span></label>`, script: "check('#c')", state: "log", want: "true"},
		{name: "not displayed, label far away", html: `<style>#c{display:none}</style>` + box + gap + `<label for=c>Agree</label>`, script: "check('#c')", state: "log", want: "true"},
		{name: "label that is mostly a link", html: `<style>#c{display:none}</style><label>` + box + `I do <a href=/terms>accept the terms of use</a></label>`, script: "check('#c')", state: "log", want: "true"},
		{name: "by its label's text", html: `<label>` + box + `Agree</label>`, script: "check('text=Agree')", state: "log", want: "true"},
		{name: "ARIA switch", html: `<div id=c role=switch aria-checked=false onclick="setTimeout(() => this.ariaChecked = true, 100)">Dark</div>`, script: "check('#c')", state: "c.ariaChecked", want: "true"},
		{name: "mixed", html: box + `<script>c.indeterminate = true</script>`, script: "uncheck('#c')", state: "[c.checked, c.indeterminate]", want: "false,false"},
		{name: "drawn anew", html: `<div id=d></div><script>function draw(on) { d.innerHTML = '<b id=c role=checkbox aria-checked=' + on + ' onclick="draw(true)">x</b>' } draw(false)</script>`, script: "check('#c')", state: "c.ariaChecked", want: "true"},
		{name: "refused by the page", html: `<input type=checkbox id=c onclick="return false">`, script: "check('#c')", raises: words("left it unchecked")},
		{name: "plain div", html: `<div id=c onclick="log.push(1)">Text</div>`, script: "check('#c')", raises: words("not a checkbox"), state: "log", want: ""},
		{name: "radio", html: `<input type=radio id=c>`, script: "check('#c')\nuncheck('#c')", raises: words("cannot be unchecked"), state: "c.checked", want: "true"},
		{name: "disabled", html: `<input type=checkbox id=c disabled>`, script: "check('#c', timeout=0)", raises: words("is disabled")},
	})
}

func TestDrag(t *testing.T) {
	const (
		card = `<div id=a draggable=true ondragstart="event.dataTransfer.setData('text', 'card')" style="width:80px">Card</div>`
		bin  = `<div id=z style="height:90px" ondragover="event.preventDefault()" ondrop="log.push(event.dataTransfer.getData('text'))">Bin</div>`
	)
	play(t, testkit.Pages{"/board": `<script>log = {push: (text) => top.postMessage(text, '*')}</script>` + card + bin}, []scene{
		{name: "HTML", html: card + bin, script: "drag('#a', '#z')\ndrag('#a', '#z')", state: "log", want: "card,card"},
		{name: "HTML, far away", html: card + gap + bin, script: "drag('#a', '#z')", state: "log", want: "card"},
		{name: "HTML, refused", html: card + `<p id=z>No drops</p>`, script: "drag('#a', '#z')", raises: words("did not accept the drop")},
		{name: "HTML, locked by its style", html: `<style>#a{-webkit-user-drag:none}</style>` + card + bin, script: "drag('#a', '#z')", raises: words("was not picked up"), state: "log", want: ""},
		{name: "HTML, in a frame of another site", html: `<script>onmessage = (e) => log.push(e.data)</script>` + gap + `<iframe id=f src=OTHER/board style="margin:70px"></iframe>` + gap,
			script: "frame('#f')\ndrag('#a', '#z')\nframe('main')\nwait_for_js('log.length')", state: "log", want: "card"},
		{name: "missing target", html: `<p id=a onmousedown="log.push('down')">Card</p>`, script: "drag('#a', '#z', timeout=0)", raises: words("no element matches"), state: "log", want: ""},
		{name: "mouse", html: `<div id=a style="position:absolute;width:40px;height:40px"></div><div id=z style="position:absolute;left:400px;top:300px;width:100px;height:100px"></div><script>
			a.onmousedown = () => onmousemove = (e) => { if (e.buttons) a.style.cssText += ';z-index:9;left:' + (e.x - 20) + 'px;top:' + (e.y - 20) + 'px' }
			onmouseup = () => onmousemove = null</script>`, script: "drag('#a', '#z')", state: "[a.offsetLeft, a.offsetTop]", want: "430,330"},
		{name: "slider to a point", html: `<input id=a type=range style="width:400px">`, script: "drag('#a', (900, 15))", state: "a.value", want: "100"},
		{name: "raw mouse", html: `<body style="height:400px" onmousedown="log.push('down')" onmouseup="log.push('up' + event.x)" onmousemove="log.push(event.buttons)">`,
			script: "mouse_move(20, 20)\nmouse_down()\nmouse_move(90, 20, steps=2)\nmouse_up()", state: "log", want: "0,down,1,1,up90"},
	})
}

func TestFrames(t *testing.T) {
	const tell = `<script>onmessage = (e) => log.push(e.data)</script>`
	framed := func(src, style string) string {
		return tell + gap + `<iframe id=f name=inner style="margin-left:150px;border:9px solid;padding:7px;` + style + `" src="` + src + `"></iframe>` + gap
	}
	const work = "frame('#f')\nfill('#i', 'héllo')\nclick('#go')\nframe('main')\nwait_for_js('log.length')"
	play(t, testkit.Pages{
		"/form":   `<title>Form</title><div style="height:900px"></div><input id=i><input type=file id=u onchange="files[0].text().then((t) => top.postMessage(t, '*'))"><button id=go onclick="top.postMessage(i.value, '*')">Send</button><a id=away href="THIRD/slow?ms=200">Away</a>`,
		"/advert": `<script>onpointerdown = onpointerup = () => top.postMessage('advert', '*')</script>`,
		"/middle": `<div style="height:400px"></div><iframe id=f src="THIRD/form"></iframe>`,
	}, []scene{
		{name: "same site", html: framed("/form", ""), script: work, state: "log", want: "héllo"},
		{name: "another process", html: framed("OTHER/form", ""), script: work, state: "log", want: "héllo"},
		{name: "scaled", html: framed("OTHER/form", "transform:scale(.5)"), script: work, state: "log", want: "héllo"},
		{name: "turned", html: framed("/form", "transform:rotate(150deg) skewX(20deg)"), script: work, state: "log", want: "héllo"},
		{name: "turned, in another process", html: `<div style="rotate:90deg;scale:-.8 .6;width:500px;zoom:1.2">` + strings.ReplaceAll(framed("OTHER/form", ""), gap, ""), state: "log", want: "héllo",
			script: "frame('#f')\nfill('#i', 'héllo')\nscroll_into_view('#go')\nbox = get_box('#go')\nframe('main')\nprint(get_text((box['x'] + box['width'] / 2, box['y'] + box['height'] / 2)))\n" + work, prints: "Send"},
		{name: "taller than the window", html: framed("OTHER/form", "height:2000px"), script: work, state: "log", want: "héllo"},
		{name: "scrolled out of the way", html: tell + `<iframe src=OTHER/advert style="width:1200px;height:700px;border:0"></iframe>` + gap + buy + gap, state: "log", want: "buy,buy,buy,buy,buy,buy",
			script: "for _ in range(3):\n    for by_point in [False, True]:\n        js('scrollTo(0, 0)')\n        capture_screenshot()\n        box = js('b.scrollIntoView(); scrollBy(0, -300); b.getBoundingClientRect()')\n        click((box['x'] + 5, box['y'] + 5) if by_point else '#b')"},
		{name: "nested", html: framed("OTHER/middle", ""), script: "frame('inner')\n" + work, state: "log", want: "héllo"},
		{name: "by ref", html: framed("OTHER/form", ""), script: "found = {e['role'] + e['name']: e for e in elements()}\nfill(found['textbox'], 'ref')\nclick(found['buttonSend'])\nwait_for_js('log.length')", state: "log", want: "ref"},
		{name: "raw keys", html: framed("OTHER/form", ""), script: "frame('#f')\nclick('#i')\nframe('main')\ntype_text('a')\npress_key('b')\nprint(js('i.value', iframe_target('/form')), iframe_target('nowhere'))", prints: "ab None"},
		{name: "covered from outside", html: framed("OTHER/form", "") + veil, script: "frame('#f')\nclick('#go', timeout=0.2)", raises: words("covered by <div#veil>"), state: "log", want: ""},
		{name: "upload", html: framed("OTHER/form", ""), script: "upload_file('#u', 'a.txt', target_id=iframe_target('/form'))\nwait_for_js('log.length')", state: "log", want: "alpha"},
		{name: "navigates to a third site", html: framed("OTHER/form", ""), script: "frame('#f')\nclick('#away')\nprint(get_text('h1'))", prints: "Slow page"},
		{name: "added late", html: `<script>setTimeout(() => document.body.innerHTML = '<iframe id=f src="OTHER/slow?ms=200"></iframe>', 100)</script><body>`, script: "frame('#f')\nprint(js('document.title'))", prints: "Slow"},
		{name: "without scripts", html: `<iframe id=f sandbox srcdoc="<input type=checkbox id=c><input id=i>"></iframe>`, script: "frame('#f')\ncheck('#c')\nfill('#i', 'x')\nprint(is_checked('#c'), get_value('#i'))", prints: "True x"},
		{name: "removed", html: framed("OTHER/form", ""), script: "frame('#f')\njs('f.remove()', target_id=current_tab()['targetId'])\nclick('#go')", raises: words("no longer in the page")},
		{name: "the frame itself", html: tell + `<iframe id=f srcdoc="<html onclick='top.postMessage(1)' style='height:100%'>"></iframe>`, script: "click('#f')\nwait_for_js('log.length')", state: "log", want: "1"},
		{name: "not a frame", html: buy, script: "frame('#b')", raises: words("is not a frame")},
	})
}

func TestAFrameOnAZoomedOutPhone(t *testing.T) {
	play(t, testkit.Pages{"/button": `<button id=go style="margin:90px" onclick="top.postMessage('go', '*')">Go</button>`}, []scene{{
		name: "by target and by point", html: `<script>onmessage = (e) => log.push(e.data)</script><iframe id=f src=OTHER/button style="margin:200px;height:400px"></iframe>`,
		script: "set_device('iPhone 15')\nreload()\nframe('#f')\nclick('#go')\nbox = get_box('#go')\nclick_at_xy(box['x'] + 9, box['y'] + 9)\nframe('main')\nwait_for_js('log.length > 1')",
		state:  "[log, visualViewport.scale < 0.5]", want: "go,go,true",
	}})
}
