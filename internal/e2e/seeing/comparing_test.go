package seeing

import (
	"fmt"
	"image"
	"image/color"
	"image/png"
	"net/http"
	"strings"
	"testing"

	"bexec/internal/testkit"
)

func readPNG(t *testing.T, u *testkit.User, path string) image.Image {
	t.Helper()
	img, err := png.Decode(strings.NewReader(u.Read(path)))
	if err != nil {
		t.Fatal(err)
	}
	return img
}

func hasColour(img image.Image, x, y int, want color.RGBA) bool {
	return color.RGBAModel.Convert(img.At(x, y)) == want
}

func TestDiffSnapshot(t *testing.T) {
	u := show(t, `<p id=s>Not saved</p><p><label><input id=c type=checkbox> Gift</label><p><button id=a>Old</button></p><iframe srcdoc="<p>one</p>"></iframe>`)
	u.Run(`diff_snapshot()`).Exit(1).Err("no snapshot to compare with")
	u.Prints(`
snapshot()
print(repr(diff_snapshot()))
js("c.checked = true; a.outerHTML = '<a href=#>New</a>'; s.textContent = 'Saved'; frames[0].document.body.innerText = 'two'")
print(diff_snapshot())
print(repr(diff_snapshot()))`, `''
- @e1 checkbox "Gift"
- @e2 button "Old"
+ @e1 checkbox "Gift" checked
+ @e4 link "New"
- text "Not saved"
- text "one"
+ text "Saved"
+ text "two"
''`)
}

func TestDiffScreenshot(t *testing.T) {
	u := show(t, `<div id=d style="position:absolute;left:100px;top:50px;width:128px;height:72px;background:white"></div>`)
	path := u.OK(`
before = capture_screenshot()
js("d.style.background = '#fafafa'")
assert diff_screenshot(before)["changed"] == 0 and diff_screenshot(before, threshold=0)["changed"] == 0.01
js("d.style.background = 'blue'")
d = diff_screenshot(before)
assert (d["changed"], d["size_changed"], d["box"]) == (0.01, False, {"x": 100, "y": 50, "width": 128, "height": 72}), d
print(d["path"])
js("d.style.cssText = 'height:1424px'")
d = diff_screenshot(before, full=True)
assert (d["changed"], d["size_changed"]) == (0.5, True), d`)
	red := color.RGBA{R: 255, A: 255}
	if img := readPNG(t, u, path); !hasColour(img, 100, 50, red) || hasColour(img, 99, 50, red) {
		t.Error("the picture does not mark just the changed pixels")
	}
	u.Write("notes.png", "text")
	u.Run(`diff_screenshot("notes.png")`).Exit(1).Err("not a PNG or a JPEG")
	u.Run(`diff_screenshot("absent.png")`).Exit(1).Err("FileNotFoundError")
}

func TestDiffURLs(t *testing.T) {
	u, server := open(t, testkit.Pages{
		"/": "<title>Mine</title>", "/a": `<h1>Shop</h1><p>9 euros</p><button>Buy</button>`,
		"/b": `<h1>Shop</h1><p id=p></p><button>Buy</button><script>fetch("/price").then((r) => r.text()).then((t) => p.append(t))</script>`,
	})
	server.Handle("/price", func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "12 euros") })
	u.Prints(fmt.Sprintf(`
a, b = %q + "/a", %[1]q + "/b"
d = diff_urls(a, b)
print(d["snapshot"])
print(d["same"], 0 < d["screenshot"]["changed"] < 0.01, diff_urls(a, a)["same"], len(list_tabs()), page_info()["title"])`, server.URL),
		"- text \"9 euros\"\n+ text \"12 euros\"\nFalse True True 1 Mine")
}

func TestAnnotatedScreenshot(t *testing.T) {
	u := show(t, `<style>body > * { position: absolute; left: 200px; width: 200px; height: 60px; border: 0 }</style>
		<x-b style="top:100px"><template shadowrootmode=open><button style="width:100%;height:100%"><slot></slot></button></template>Seen</x-b><button style="top:200px">Covered</button><div style="top:200px;background:grey"></div>
		<iframe style="top:300px" srcdoc="<body style='margin:0'><button style='display:block;height:40px'>Framed</button><p style='height:99px'></p><button>Clipped</button>"></iframe>
		<button style="top:2000px">Below</button>`)
	ink := color.RGBA{R: 214, B: 84, A: 255}
	r := u.Run(`
html = get_html()
print(capture_screenshot(annotate=True))
assert get_html() == html and find(name="Seen") == "@e2"`).Exit(0).Err(`@e2 button "Seen"`, `button "Framed"`).Lacks("Covered", "Below", "Clipped")
	if img := readPNG(t, u, strings.TrimSpace(r.Stdout)); !hasColour(img, 200, 130, ink) || !hasColour(img, 200, 320, ink) || hasColour(img, 200, 230, ink) {
		t.Error("the outlines are not on the controls in view")
	}
	r = u.Run(`js("scrollTo(0, 500)")
print(capture_screenshot(annotate=True, full=True, max_dim=1030))`).Exit(0).Err("Seen", "Below").Lacks("Clipped")
	if img := readPNG(t, u, strings.TrimSpace(r.Stdout)); !hasColour(img, 100, 1015, ink) {
		t.Error("the outline is not on the button of a shrunken whole page")
	}
}

func TestHighlight(t *testing.T) {
	u := show(t, `<div style="height:3000px"></div><button style="width:200px;height:100px">Pay</button><p hidden>Gone</p>`)
	u.Prints(`
js("scrollTo(0, 9999)")
html, before = get_html(), capture_screenshot()
highlight("button", seconds=600)
print(diff_screenshot(before)["changed"] > 0, get_html() == html)`, "True True")
	u.Run(`highlight("p", timeout=0)`).Exit(1).Err("is not visible")
}
