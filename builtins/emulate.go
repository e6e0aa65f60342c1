package builtins

import (
	"context"

	"bexec/internal/emulate"
	"bexec/internal/guard"
	"bexec/internal/intercept"
	"bexec/internal/page"
)

const staysWithSession = "It applies to all of the session's tabs, later ones too."

func emulateHelpers() []*Helper {
	return []*Helper{
		inDaemon(Doc{
			Name: "set_viewport", Class: guard.Interact,
			Summary: "Sets the size of the viewport, as a desktop browser's.",
			Details: staysWithSession + " It replaces set_device.",
			Example: `set_viewport(1920, 1080)`,
		}, onPages(setViewport)),
		inDaemon(Doc{
			Name: "set_device", Class: guard.Interact,
			Summary: "Takes on a phone's or tablet's viewport, touch and user agent.",
			Details: staysWithSession + " Returns {name, width, height, scale, mobile, touch, user_agent}. Reload a page for its server to see the change.",
			Example: `set_device("iPhone 15")`,
		}, setDevice),
		inDaemon(Doc{
			Name: "set_geolocation", Class: guard.Interact,
			Summary: "Lets pages read this position.",
			Details: staysWithSession,
			Example: `set_geolocation(48.8584, 2.2945)`,
		}, onPages(func(ctx context.Context, pages *page.Context, a geolocationArgs) error {
			return emulate.SetGeolocation(ctx, pages, a.Latitude, a.Longitude, a.Accuracy)
		})),
		inDaemon(Doc{
			Name: "set_media", Class: guard.Interact,
			Summary: "Sets what CSS media queries see.",
			Details: staysWithSession + " What is not given stays; with no arguments all is reset.",
			Example: `set_media("dark")`,
		}, onPages(setMedia)),
		inDaemon(Doc{
			Name: "set_offline", Class: guard.Network,
			Summary: "Cuts the pages off from the network, or lets them back on.",
			Details: staysWithSession + " The HTTP helpers are not affected.",
			Example: `set_offline(True)`,
		}, onPages(func(ctx context.Context, pages *page.Context, a offlineArgs) error {
			return emulate.SetOffline(ctx, pages, a.Offline)
		})),
		inDaemon(Doc{
			Name: "set_headers", Class: guard.Network,
			Summary: "Adds headers to the pages' requests for one origin.",
			Details: staysWithSession + " No other origin gets them, not even by a redirect. An empty dict removes them.",
			Example: `set_headers("https://api.example.com", {"X-Tenant": "acme"})`,
		}, onPages(func(ctx context.Context, pages *page.Context, a headersArgs) error {
			return intercept.SetHeaders(ctx, pages, a.Origin, a.Headers.flat(nil))
		})),
	}
}

// onPages makes a helper of a change to the session's browser context.
func onPages[A any](change func(context.Context, *page.Context, A) error) func(context.Context, *Call, A) (None, error) {
	return func(ctx context.Context, c *Call, a A) (None, error) {
		pages, err := c.Pages(ctx)
		if err != nil {
			return None{}, err
		}
		return None{}, change(ctx, pages, a)
	}
}

type viewportArgs struct {
	Width  int     `json:"w" alias:"width" help:"width in CSS pixels"`
	Height int     `json:"h" alias:"height" help:"height in CSS pixels"`
	Scale  float64 `json:"scale" default:"1" help:"the device pixel ratio"`
}

func setViewport(ctx context.Context, pages *page.Context, a viewportArgs) error {
	return emulate.SetScreen(ctx, pages, emulate.Screen{Width: a.Width, Height: a.Height, Scale: a.Scale})
}

type deviceArgs struct {
	Name string `json:"name" help:"such as \"iPhone 15\", \"Pixel 5 landscape\" or \"desktop\""`
}

func setDevice(ctx context.Context, c *Call, a deviceArgs) (emulate.Screen, error) {
	screen, err := emulate.Device(a.Name)
	if err == nil {
		_, err = onPages(emulate.SetScreen)(ctx, c, screen)
	}
	return screen, err
}

type geolocationArgs struct {
	Latitude  float64 `json:"latitude" alias:"lat" help:"degrees north"`
	Longitude float64 `json:"longitude" alias:"lng" help:"degrees east"`
	Accuracy  float64 `json:"accuracy" default:"10" help:"in metres"`
}

type mediaArgs struct {
	ColorScheme   string `json:"color_scheme" default:"None" choices:"light,dark" help:"prefers-color-scheme"`
	ReducedMotion *bool  `json:"reduced_motion" default:"None" help:"prefers-reduced-motion"`
	Media         string `json:"media" default:"None" choices:"screen,print" help:"the media type"`
}

func setMedia(ctx context.Context, pages *page.Context, a mediaArgs) error {
	media := emulate.Media{ColorScheme: a.ColorScheme, Type: a.Media}
	if a.ReducedMotion != nil {
		media.ReducedMotion = map[bool]string{true: "reduce", false: "no-preference"}[*a.ReducedMotion]
	}
	return emulate.SetMedia(ctx, pages, media)
}

type offlineArgs struct {
	Offline bool `json:"offline" default:"True" help:"False restores the network"`
}

type headersArgs struct {
	Origin  string     `json:"origin" help:"scheme, host and port; any URL there will do"`
	Headers headerDict `json:"headers" help:"names and values"`
}
