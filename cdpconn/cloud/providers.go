// Package cloud rents browsers from Browser Use, Browserbase, Steel and
// Hyperbrowser, and sees to it that each one is stopped.
package cloud

import (
	"cmp"
	"net/http"
	"slices"
	"strings"
	"time"

	"bexec/internal/fault"
	"bexec/internal/suggest"
)

// A provider is one row of the table: all that differs between the services.
// Field names with dots are paths into nested JSON objects.
type provider struct {
	name, api, keyVariable, keyHeader string

	createPath string
	// The fields of the create request. An empty one is not offered.
	timeoutField, profileField, countryField, projectField, keepAliveField string
	timeoutUnit                                                            time.Duration
	// proxySwitch is the field that must be true for countryField to count.
	proxySwitch string

	// profilesPath lists stored profiles, given a page's size and number.
	profilesPath string

	// The fields of the reply.
	endpointField, liveField string
	// The query parameters that the endpoint needs.
	keyParameter, keepAliveParameter string

	stopMethod, stopPath string
	stopBody             map[string]any
}

func providers() []provider {
	return []provider{{
		name: "browser-use", api: "https://api.browser-use.com/api/v3", keyVariable: "BROWSER_USE_API_KEY", keyHeader: "X-Browser-Use-API-Key",
		createPath: "/browsers", timeoutField: "timeout", timeoutUnit: time.Minute, profileField: "profileId", countryField: "proxyCountryCode",
		profilesPath:  "/profiles?pageSize=%d&pageNumber=%d",
		endpointField: "cdpUrl", liveField: "liveUrl",
		stopMethod: http.MethodPatch, stopPath: "/browsers/{id}", stopBody: map[string]any{"action": "stop"},
	}, {
		name: "browserbase", api: "https://api.browserbase.com/v1", keyVariable: "BROWSERBASE_API_KEY", keyHeader: "X-BB-API-Key",
		createPath: "/sessions", timeoutField: "timeout", timeoutUnit: time.Second, profileField: "browserSettings.context.id",
		projectField: "projectId", keepAliveField: "keepAlive",
		endpointField: "connectUrl",
		stopMethod:    http.MethodPost, stopPath: "/sessions/{id}", stopBody: map[string]any{"status": "REQUEST_RELEASE"},
	}, {
		name: "steel", api: "https://api.steel.dev/v1", keyVariable: "STEEL_API_KEY", keyHeader: "steel-api-key",
		createPath: "/sessions", timeoutField: "timeout", timeoutUnit: time.Millisecond,
		endpointField: "websocketUrl", liveField: "sessionViewerUrl", keyParameter: "apiKey",
		stopMethod: http.MethodPost, stopPath: "/sessions/{id}/release",
	}, {
		name: "hyperbrowser", api: "https://api.hyperbrowser.ai/api", keyVariable: "HYPERBROWSER_API_KEY", keyHeader: "x-api-key",
		createPath: "/session", timeoutField: "timeoutMinutes", timeoutUnit: time.Minute, profileField: "profile.id",
		countryField: "proxyCountry", proxySwitch: "useProxy",
		endpointField: "wsEndpoint", liveField: "liveUrl", keepAliveParameter: "keepAlive",
		stopMethod: http.MethodPut, stopPath: "/session/{id}/stop",
	}}
}

// Providers lists the providers' names.
func Providers() []string {
	var names []string
	for _, p := range providers() {
		names = append(names, p.name)
	}
	return names
}

func findProvider(name string) (provider, error) {
	fold := strings.NewReplacer("-", "", "_", "", " ", "").Replace
	all := providers()
	if i := slices.IndexFunc(all, func(p provider) bool { return strings.EqualFold(fold(p.name), fold(name)) }); i >= 0 {
		return all[i], nil
	}
	return provider{}, fault.New(fault.Usage, "%q is not a cloud provider", name).
		WithHint("%s", cmp.Or(suggest.DidYouMean(name, Providers()), "use one of "+strings.Join(Providers(), ", ")))
}
