// Package emulate makes a session's tabs, present and future, behave as on
// another screen, device, place or network.
package emulate

import (
	"cmp"
	"context"
	"errors"
	"sync"

	"github.com/chromedp/cdproto/browser"
	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/emulation"

	"bexec/internal/fault"
	"bexec/internal/page"
)

// Limits on a viewport.
const (
	maxSide  = 16384
	maxScale = 10
)

// settings remembers a context's set-ups, one for each aspect.
type settings struct {
	mu      sync.Mutex
	aspects map[string]applied
	media   Media
}

type applied struct {
	setup  page.Setup
	remove func()
}

// placeAspect is the one that also needs a permission.
const placeAspect = "place"

// Inherit gives pages the emulation of old, whose browser is out of reach.
func Inherit(ctx context.Context, pages, old *page.Context) (err error) {
	was := page.Local[settings](&old.Locals)
	was.mu.Lock()
	defer was.mu.Unlock()
	for aspect, a := range was.aspects {
		if aspect == placeAspect {
			err = errors.Join(err, allowGeolocation(ctx, pages))
		}
		err = errors.Join(err, set(ctx, pages, aspect, func(s *settings) page.Setup {
			s.media = was.media
			return a.setup
		}))
	}
	return err
}

// set replaces the aspect's set-up. If the browser refuses the new one, the old one stays.
func set(ctx context.Context, pages *page.Context, aspect string, build func(*settings) page.Setup) error {
	s := page.Local[settings](&pages.Locals)
	s.mu.Lock()
	defer s.mu.Unlock()
	setup := build(s)
	remove, err := pages.AddSetup(ctx, setup)
	if err != nil {
		return err
	}
	if old, had := s.aspects[aspect]; had {
		old.remove()
	} else if s.aspects == nil {
		s.aspects = map[string]applied{}
	}
	s.aspects[aspect] = applied{setup, remove}
	return nil
}

func always(setup page.Setup) func(*settings) page.Setup {
	return func(*settings) page.Setup { return setup }
}

// Screen is a viewport and the device that shows it.
type Screen struct {
	Name      string  `json:"name,omitzero"`
	Width     int     `json:"width"`
	Height    int     `json:"height"`
	Scale     float64 `json:"scale"`
	Mobile    bool    `json:"mobile"`
	Touch     bool    `json:"touch"`
	UserAgent string  `json:"user_agent,omitzero"`
}

// SetScreen applies all of screen: an empty UserAgent is the browser's own.
func SetScreen(ctx context.Context, pages *page.Context, screen Screen) error {
	if min(screen.Width, screen.Height) < 1 || max(screen.Width, screen.Height) > maxSide || screen.Scale <= 0 || screen.Scale > maxScale {
		return fault.New(fault.Value, "%d×%d at scale %g is not a viewport", screen.Width, screen.Height, screen.Scale).
			WithHint("each side is 1 to %d CSS pixels, and the scale is above 0 and at most %d", maxSide, maxScale)
	}
	return set(ctx, pages, "screen", always(func(p *page.Part) {
		p.Send("Network.setUserAgentOverride", emulation.SetUserAgentOverrideParams{UserAgent: screen.UserAgent})
		if p.Kind == "page" {
			p.Send(emulation.CommandSetDeviceMetricsOverride, emulation.SetDeviceMetricsOverrideParams{
				Width: int64(screen.Width), Height: int64(screen.Height), DeviceScaleFactor: screen.Scale, Mobile: screen.Mobile,
				ScreenWidth: int64(screen.Width), ScreenHeight: int64(screen.Height),
			})
			p.Send(emulation.CommandSetTouchEmulationEnabled, emulation.SetTouchEmulationEnabledParams{Enabled: screen.Touch})
		}
	}))
}

// SetGeolocation grants the permission and fixes the position.
func SetGeolocation(ctx context.Context, pages *page.Context, latitude, longitude, accuracy float64) error {
	if latitude < -90 || latitude > 90 || longitude < -180 || longitude > 180 || accuracy < 0 {
		return fault.New(fault.Value, "(%g, %g) is not a place on Earth", latitude, longitude).
			WithHint("latitude comes first, from -90 to 90; longitude is from -180 to 180")
	}
	if err := allowGeolocation(ctx, pages); err != nil {
		return err
	}
	return set(ctx, pages, placeAspect, always(func(p *page.Part) {
		if p.Kind == "page" {
			p.Send(emulation.CommandSetGeolocationOverride, emulation.SetGeolocationOverrideParams{Latitude: &latitude, Longitude: &longitude, Accuracy: &accuracy})
		}
	}))
}

func allowGeolocation(ctx context.Context, pages *page.Context) error {
	if pages.Default && !pages.Browser.Owned {
		return fault.New(fault.Browser, "in your own browser, that would let every site in every tab read your real position").
			WithHint("use a managed browser for set_geolocation")
	}
	_, err := cdp.Call(ctx, pages.Browser.Conn, browser.SetPermission, browser.SetPermissionParams{
		Permission: &browser.PermissionDescriptor{Name: "geolocation"}, Setting: browser.PermissionSettingGranted,
		BrowserContextID: cdp.BrowserContextID(pages.ID),
	})
	return err
}

// Media is what CSS media queries see. Empty fields stay as they were.
type Media struct{ ColorScheme, ReducedMotion, Type string }

// SetMedia changes the given fields; with none it resets them all.
func SetMedia(ctx context.Context, pages *page.Context, change Media) error {
	return set(ctx, pages, "media", func(s *settings) page.Setup {
		if change != (Media{}) {
			change = Media{cmp.Or(change.ColorScheme, s.media.ColorScheme), cmp.Or(change.ReducedMotion, s.media.ReducedMotion), cmp.Or(change.Type, s.media.Type)}
		}
		s.media = change
		return func(p *page.Part) {
			if p.Kind != "worker" {
				p.Send(emulation.CommandSetEmulatedMedia, emulation.SetEmulatedMediaParams{Media: change.Type, Features: []*emulation.MediaFeature{
					{Name: "prefers-color-scheme", Value: change.ColorScheme}, {Name: "prefers-reduced-motion", Value: change.ReducedMotion},
				}})
			}
		}
	})
}

// conditions is the argument of Network.emulateNetworkConditions, which every
// supported browser has.
type conditions struct {
	Offline  bool `json:"offline"`
	Latency  int  `json:"latency"`
	Download int  `json:"downloadThroughput"`
	Upload   int  `json:"uploadThroughput"`
}

// SetOffline cuts the tabs off from the network, or lets them back on.
func SetOffline(ctx context.Context, pages *page.Context, offline bool) error {
	return set(ctx, pages, "network", always(func(p *page.Part) {
		if p.Kind != "worker" { // it follows its frame
			p.Send("Network.emulateNetworkConditions", conditions{Offline: offline, Download: -1, Upload: -1})
		}
	}))
}
