package seeing

import (
	"net/http"
	"strings"
	"testing"
	"time"

	"bexec/internal/testkit"
)

func TestFacts(t *testing.T) {
	u := show(t, `<title>Shop</title><body style="margin:0"><p id=p style="margin:0;height:20px">Seen <span hidden>unseen</span><a href="/x" data-n=1>link</a></p>
		<p id=gone hidden>Gone</p><fieldset disabled><button id=off><b>Off</b></button></fieldset><div aria-disabled=true><a id=aria href=#>A</a></div>
		<label id=l><input id=c type=checkbox checked>Terms</label><div id=s role=switch aria-checked=false>S</div>
		<select id=many multiple><option selected value=1>A<option>B<option selected>C</select><div id=ed contenteditable><p>one</p></div>
		<div style="margin-top:9000px;content-visibility:auto"><p id=far>Far <a href=#>below</a></p></div>`)
	for script, want := range map[string]string{
		`get_text("#p"), repr(get_text("#gone")), get_text("title"), get_text("#far")`:           "Seen link '' Shop Far below",
		`"Far below" in get_text(), "below" in snapshot(), count("text=far below")`:              "True True 1",
		`get_html("#off"), get_html("#gone", outer=True)`:                                        `<b>Off</b> <p id="gone" hidden="">Gone</p>`,
		`get_attr("#p a", "href"), get_attr("#p a", "nope")`:                                     "/x None",
		`get_value("#many"), get_value("#ed")`:                                                   "['1', 'C'] one",
		`get_box("#p")["height"], get_box("#gone")`:                                              "20 None",
		`count("p"), count("p", visible=True), count("video"), count("text=Gone")`:               "4 3 0 0",
		`is_visible("#p"), is_visible("#gone"), is_visible("#none")`:                             "True False False",
		`is_enabled("#p"), is_enabled("#off b"), is_enabled("#aria")`:                            "True False False",
		`is_checked("#c"), is_checked("text=Terms"), is_checked("#s"), is_enabled("text=Terms")`: "True True False True",
	} {
		u.Prints("print("+script+")", want)
	}
}

func TestFind(t *testing.T) {
	u := show(t, `<button id=a>Save</button><button id=b>Save as</button><button id=c>Save</button><button hidden>Save</button>
		<label>Mail <input id=m placeholder=you@ data-testid=mail></label><input id=n placeholder=Mail>`)
	u.Prints(`
def ids(*refs):
    return "".join(get_attr(r, "id") for r in refs)
print(ids(*find_all(role="button")), ids(*find_all(name="save")), ids(find(role="button", name="as"), find(name="Save", nth=-1), find(role="button", text="save", nth=0)))
print(ids(find(label="mail"), find(placeholder="mail"), find(testid="mail"), find(role="textbox", placeholder="you")), find_all(name="save", exact=True))
js("setTimeout(() => document.body.insertAdjacentHTML('beforeend', '<a id=z href=#>Late</a>'), 200)")
print(ids(find(role="link", timeout=60)))`, "abc ac bca\nmnmm []\nz")
	u.Run(`find(name="Save")`).Exit(1).Err("2 elements match", `button "Save" <button#c>`, "nth=")
	u.Run(`find(role="button", name="Safe as", timeout=0.1)`).Exit(1).Err("no element matches", `nearest: @e2 button "Save as"`)
	u.Run(`find(name="Save", nth=2, timeout=0)`).Exit(1).Err("there is no nth=2")
}

func TestExtract(t *testing.T) {
	u, server := open(t, testkit.Pages{"/": `
		<div class=p data-id=1><h3> Red
			boot </h3><b hidden>old</b><b>9</b><a href="red">more</a></div>
		<div class=p hidden data-id=0><h3>Template</h3></div>
		<div class=p data-id=2><x-name><template shadowrootmode=open><h3>Blue boot</h3></template></x-name></div>`})
	u.Run(`
print(extract(".p", {"name": "h3", "id": "@data-id", "price": "b", "link": "a@href"}))
print(extract(".p", "@data-id"), extract("h3"), extract(".none", ["a"]))`).Exit(0).Err("1 hidden elements").Out(
		`[{'name': 'Red boot', 'id': '1', 'price': '9', 'link': '`+server.At("a.test")+`/red'}, {'name': 'Blue boot', 'id': '2', 'price': None, 'link': None}]`,
		`['1', '0', '2'] ['Red boot', 'Blue boot'] []`)
}

func TestExtractTable(t *testing.T) {
	u := show(t, `<div id=wrap><table><thead><tr><th rowspan=2>City<th colspan=2>Sales<th hidden>No<tr><th>Q1<th>Q2</thead>
		<tr><td rowspan=2>Oslo<td>1<td>2<tr><td colspan=2>&lt;3<tr hidden><td>x<tr><td><table><tr><td>in</table></table></div>
		<table id=bare><tr><td>a<td>b</table>
		<div id=grid role=grid><div role=row><span role=columnheader>N</span><span role=columnheader>N</span></div>
		<div role=rowgroup><div role=row><span role=gridcell>1</span><span role=gridcell><input value=2></span></div></div></div>`)
	u.Prints(`
print(extract_table("#wrap"))
print(extract_table("#bare"), extract_table("#grid"))`,
		`[{'City': 'Oslo', 'Sales Q1': '1', 'Sales Q2': '2'}, {'City': 'Oslo', 'Sales Q1': '<3', 'Sales Q2': '<3'}, {'City': 'in', 'Sales Q1': '', 'Sales Q2': ''}]
[['a', 'b']] [{'N': '1', 'N_2': '2'}]`)
	u.Run(`extract_table(timeout=0)`).Exit(1).Err("holds 3 tables")
}

// virtualList draws only the rows in view, of 300 whose texts repeat in threes. draw is called on each scroll.
func virtualList(draw string) string {
	return `<div id=box style="height:400px;overflow:auto"><div id=list style="height:6000px;position:relative"></div></div><script>
		function render(loaded = true) {
			const first = Math.floor(box.scrollTop / 20);
			list.innerHTML = Array.from({ length: Math.min(21, 300 - first) }, (_, k) => first + k).reverse().map((i) =>
				'<div class=row style="position:absolute;height:20px;width:99px;top:' + i * 20 + 'px"' + (loaded ? " data-id=" + i + ">" + Math.floor(i / 3) : ">") + "</div>").join("");
		}
		let timer; box.scrollTop = 900; render(); box.onscroll = () => { clearTimeout(timer); ` + draw + ` }</script>`
}

func TestScrollCollectKeepsDiscardedRows(t *testing.T) {
	for name, draw := range map[string]string{
		"at once": "render()", "late": "timer = setTimeout(render, 60)", "after blanks": "render(false); timer = setTimeout(render, 60)",
	} {
		t.Run(name, func(t *testing.T) {
			show(t, virtualList(draw)).Prints(`
print(scroll_collect(".row", {"id": "@data-id"}, key="id") == [{"id": str(i)} for i in range(300)])
print(scroll_collect(".row") == [str(i // 3) for i in range(300)])`, "True\nTrue")
		})
	}
}

func TestScrollCollectWaitsForRequests(t *testing.T) {
	u, server := open(t, testkit.Pages{"/": `<div id=feed></div><div id=end style="height:900px"></div><script>
		let n = 0;
		const add = () => { for (let i = 0; i < 10; i++) feed.insertAdjacentHTML("beforeend", "<p style='height:100px'>" + n++) };
		add(); new IntersectionObserver(([e]) => e.isIntersecting && n < 30 && fetch("/more").then(add)).observe(end)</script>`})
	server.Handle("/more", func(http.ResponseWriter, *http.Request) { time.Sleep(time.Second) }) // longer than wait=
	u.Prints(`print(scroll_collect("p", wait=0.5, timeout=60) == [str(i) for i in range(30)])`, "True")
	u.Run(`print(scroll_collect("p", limit=3))`).Exit(0).Out("['0', '1', '2']").Err("stopped at the limit of 3")
	u.Run(`scroll_collect("p", key="id", wait=0)`).Exit(1).Err(`no row has the key "id"`)
}

func TestTextThatAStyleSheetPutsOffDrawingIsRead(t *testing.T) {
	u := show(t, `<style>@media screen { .late { content-visibility: auto } }</style>`+strings.Repeat("<p>Near</p>", 50)+
		`<div style="height:9000px"></div><div class=late>Far <b>below</b></div><p hidden>Never</p>`)
	u.Prints(`print(get_text().split()[-3:])`, "['Near', 'Far', 'below']")
}
