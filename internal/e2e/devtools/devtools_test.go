// Package devtools tests recordings, profiles, vitals and the React helpers.
package devtools

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"

	"bexec/internal/testkit"
)

func TestMain(m *testing.M) { testkit.Main(m) }

func TestRecordingShowsEachPage(t *testing.T) {
	u := testkit.New(t)
	site := testkit.Serve(t, testkit.Pages{"/": `<body onload="document.body.style.background = location.search.slice(1)">`})
	u.OK(fmt.Sprintf(`goto_url("%s/?red"); capture_screenshot(); start_recording("a b.webm"); wait(1)`, site.URL))
	u.Run(`start_recording()`).Exit(1).Err("already recording")
	u.Run(fmt.Sprintf(`new_tab("%s/?blue"); capture_screenshot(); wait(2); stop_recording()`, site.URL)).Exit(0).Err("Recording saved to")
	pixels, err := exec.Command("ffmpeg", "-loglevel", "error", "-i", filepath.Join(u.Dir, "a b.webm"), "-vf", "scale=1:1", "-f", "rawvideo", "-pix_fmt", "rgb24", "-").Output()
	sawRed := slices.ContainsFunc(slices.Collect(slices.Chunk(pixels, 3)), func(rgb []byte) bool { return rgb[0] > 200 && rgb[2] < 60 })
	if last := len(pixels) - 3; err != nil || last < 3*30 || !sawRed || pixels[last] > 60 || pixels[last+2] < 200 {
		t.Errorf("want at least 2 s from red to blue, got %v, %v", pixels, err)
	}
	u.Run(`stop_recording()`).Exit(1).Err("not recording")
	u.Env = []string{"PATH=" + t.TempDir()}
	u.Run(`start_recording()`).Exit(1).Err("needs ffmpeg", "apt install")
}

func TestProfileAndVitals(t *testing.T) {
	u := testkit.New(t)
	site := testkit.Serve(t, testkit.Pages{"/": `<h1 id=big style="font-size:90px">Large text</h1><button>Go</button><script>performance.mark("my-mark")</script>`})
	u.Prints(fmt.Sprintf(`
start_profile()
goto_url(%q)
names = {e["name"] for e in json.load(open(stop_profile("trace.json")))["traceEvents"]}
print({"my-mark", "TracingStartedInBrowser", "ParseHTML"} <= names)
capture_screenshot()
v = vitals()
print(0 < v["ttfb"] <= v["fcp"] <= v["lcp"], v["lcp_element"], v["cls"] == 0, v["inp"])
js("big.style.marginTop = '300px'")
capture_screenshot()
print(vitals()["cls"] > 0)`, site.URL), "True\nTrue h1#big True None\nTrue")
	u.Run(`stop_profile("trace.json")`).Exit(1).Err("start_profile")
	if u.Read("trace.json") == "" {
		t.Error("the failed call emptied the earlier profile")
	}
}

func TestReact(t *testing.T) {
	for _, mode := range []string{"development", "production"} {
		t.Run(mode, func(t *testing.T) {
			modules := testkit.NodeModules(t)
			build := exec.Command(filepath.Join(modules, ".bin", "esbuild"), "testdata/app.js", "--bundle", "--keep-names", `--define:process.env.NODE_ENV="`+mode+`"`)
			build.Env, build.Stderr = append(os.Environ(), "NODE_PATH="+modules), os.Stderr
			bundle, err := build.Output()
			if err != nil {
				t.Fatal(err)
			}
			u := testkit.New(t)
			u.Run("react_tree()").Exit(1).Err("React")
			site := testkit.Serve(t, testkit.Pages{"/": `<div id=root></div><script src=/app.js></script>`, "/app.js": string(bundle)})
			u.Prints(fmt.Sprintf(`
goto_url(%q)
expect_text("Waiting")
print(react_tree())
react_renders("start")
click("text=Pears 0")
click("text=Pears 1")
expect_text("Pears 2")
print([(r["name"], r["renders"]) for r in react_renders()])
pears = react_inspect(5)
print(pears["props"], pears["state"], pears["context"], pears["parents"], react_inspect("App")["state"])
print([b["suspended"] for b in react_suspense()])
js("finishLoading('Arrived')")
expect_text("Arrived")
print([b["suspended"] for b in react_suspense()])`, site.URL), `
1 App
  2 Counter key="a"
    3 Label
    4 Icon
  5 Counter key="b"
    6 Label
    7 Icon
  8 Suspense
[('Counter', 2), ('Label', 2)]
{'label': 'Pears'} [2] ['dark'] ['App'] {'password': '***'}
[True]
[False]`)
			u.Run(`react_inspect("Counter")`).Exit(1).Err("several", "[2 5]")
		})
	}
}
