package emulate

import (
	"strings"

	"github.com/chromedp/chromedp/device"

	"bexec/internal/fault"
	"bexec/internal/page"
	"bexec/internal/suggest"
)

// Device returns the screen of a named phone or tablet, or of "desktop".
func Device(name string) (Screen, error) {
	screens := []Screen{{Name: "desktop", Width: page.ViewportWidth, Height: page.ViewportHeight, Scale: 1}}
	for id := device.Reset + 1; id <= device.MotoG4landscape; id++ {
		d := id.Device()
		screens = append(screens, Screen{d.Name, int(d.Width), int(d.Height), d.Scale, d.Mobile, d.Touch, d.UserAgent})
	}
	var names []string
	for _, screen := range screens {
		if strings.EqualFold(strings.ReplaceAll(screen.Name, " ", ""), strings.ReplaceAll(name, " ", "")) {
			return screen, nil
		}
		names = append(names, screen.Name)
	}
	return Screen{}, fault.New(fault.Value, "there is no device %q", name).WithHint("%s", strings.TrimSpace(suggest.DidYouMean(name, names)+
		` Names are like "iPhone 15", "iPad Pro 11", "Pixel 5 landscape" and "desktop"; set_viewport takes any size`))
}
