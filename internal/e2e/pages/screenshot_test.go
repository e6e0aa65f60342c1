package pages

import (
	"fmt"
	"image"
	"image/color"
	_ "image/jpeg"
	_ "image/png"
	"path/filepath"
	"strings"
	"testing"

	"bexec/internal/testkit"
)

func picture(t *testing.T, b *testkit.User, script string) image.Image {
	t.Helper()
	img, _, err := image.Decode(strings.NewReader(b.Read(b.OK(script))))
	if err != nil {
		t.Fatal(err)
	}
	return img
}

func colourAt(img image.Image, x, y int) color.RGBA {
	return color.RGBAModel.Convert(img.At(x, y)).(color.RGBA)
}

// redArea is the box around the picture's pure red pixels.
func redArea(img image.Image) (area image.Rectangle) {
	for y := range img.Bounds().Dy() {
		for x := range img.Bounds().Dx() {
			if colourAt(img, x, y) == (color.RGBA{255, 0, 0, 255}) {
				area = area.Union(image.Rect(x, y, x+1, y+1))
			}
		}
	}
	return area
}

var square = testkit.Pages{
	"/": `<!doctype html><body style="height:3000px"><script>hits = 0</script>
		<div onclick="hits++" style="position:absolute;left:600px;top:1300px;width:20px;height:20px;background:red"></div>`,
	"/blue": `<body style="background:blue">`,
}

func TestScreenshotPixelsAreClickPoints(t *testing.T) {
	b, server := testkit.New(t), testkit.Serve(t, square)
	b.OK(fmt.Sprintf("new_tab(%q)", server.URL))
	for _, metrics := range []string{"1, mobile=False", "1.5, mobile=False", "2, mobile=False", "3, mobile=True"} {
		b.OK("cdp('Emulation.setDeviceMetricsOverride', width=800, height=600, deviceScaleFactor=" + metrics + ")\njs('scrollTo(0, 1000); hits = 0')")
		width := picture(t, b, "print(screenshot())").Bounds().Dx()
		if want := b.OK("print(page_info()['w'])"); fmt.Sprint(width) != want {
			t.Errorf("at scale %s the picture is %d wide, and the viewport %s", metrics, width, want)
		}
		for _, maxDim := range []int{0, 400} {
			img := picture(t, b, fmt.Sprintf("print(capture_screenshot(max_dim=%d))", maxDim))
			red, factor := redArea(img), float64(width)/float64(img.Bounds().Dx())
			b.OK(fmt.Sprintf("click_at_xy(%f, %f)", float64(red.Min.X+red.Max.X)/2*factor, float64(red.Min.Y+red.Max.Y)/2*factor))
		}
		if hits := b.OK("print(js('hits'))"); hits != "2" {
			t.Errorf("at scale %s, %s of 2 clicks hit", metrics, hits)
		}
	}
}

func TestScreenshotForms(t *testing.T) {
	b, server := testkit.New(t), testkit.Serve(t, square)
	b.OK(fmt.Sprintf("first = new_tab(%q)\njs('scrollTo(0, 1000)')\nnew_tab(%q)\nactivate_tab()\nswitch_tab(first)", server.URL, server.URL+"/blue"))
	for script, want := range map[string][2]image.Rectangle{
		"print(screenshot('behind'))":                          {image.Rect(0, 0, 1280, 720), image.Rect(600, 300, 620, 320)},
		"print(screenshot_clip('part', 590, 280, w=50, h=60))": {image.Rect(0, 0, 50, 60), image.Rect(10, 20, 30, 40)},
		"print(screenshot('out/whole.png', full=True))":        {image.Rect(0, 0, 1280, 3016), image.Rect(600, 1300, 620, 1320)},
	} {
		if img := picture(t, b, script); img.Bounds() != want[0] || redArea(img) != want[1] {
			t.Errorf("%s: size %v with red at %v, want %v", script, img.Bounds(), redArea(img), want)
		}
	}
	b.Read("out/whole.png")
	if path := b.OK("print(capture_screenshot('after: 1'))"); filepath.Dir(path) != filepath.Join(b.SessionDir(), "screenshots") {
		t.Errorf("saved at %s", path)
	}
	if b.OK("capture_screenshot(path='a.jpg')"); !strings.HasPrefix(b.Read("a.jpg"), "\xff\xd8") {
		t.Error("a.jpg is no JPEG")
	}
	b.Run("capture_screenshot(max_dim=640)").Exit(0).Err("by 2 ")
	b.Prints("print(capture_screenshot(attach=False)['data'][:5])", "iVBOR")
	b.Run("screenshot_clip('none', 5000, 0, 10, 10)").Exit(1).Err("holds nothing of the page")
}

func TestVeryTallScreenshot(t *testing.T) {
	b, server := testkit.New(t), testkit.Serve(t, testkit.Pages{"/": `<!doctype html><body style="margin:0"><script>
		for (let n = 0; n < 400; n++) document.write('<div style="height:100px;background:rgb(' + (n % 200) + ',' + (n >= 200) * 99 + ',7)"></div>')</script>`})
	img := picture(t, b, fmt.Sprintf("new_tab(%q)\njs('scrollTo(0, 500)')\nprint(screenshot(full=True))", server.URL))
	if img.Bounds() != image.Rect(0, 0, 1280, 40000) {
		t.Fatalf("size %v", img.Bounds())
	}
	for y := range 40000 {
		if band := y / 100; colourAt(img, 640, y) != (color.RGBA{uint8(band % 200), uint8(band / 200 * 99), 7, 255}) {
			t.Fatalf("row %d has %v", y, colourAt(img, 640, y))
		}
	}
	b.Prints("print(js('[innerWidth, innerHeight, scrollY].join()'))", "1280,720,500")
}
