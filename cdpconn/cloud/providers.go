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
	timeoutField, profileField, projectField, keepAliveField string
	timeoutUnit                                              time.Duration
	// persistField makes the profile keep what the browser adds to it, such as a login.
	persistField string
	// longest is the most minutes that may be asked for; a plan may allow fewer.
	longest int
	// proxyIn gives the fields that ask for a proxy in a country, from its ISO code.
	proxyIn func(country string) object

	// profilesPath lists stored profiles, given a page's size and number.
	profilesPath string

	// The fields of the reply.
	endpointField, liveField string
	// livePath, if set, gives liveField in the reply's place.
	livePath string
	// The query parameters that the endpoint needs.
	keyParameter, keepAliveParameter string

	stopMethod, stopPath string
	stopBody             object
}

type object = map[string]any

func providers() []provider {
	return []provider{{
		name: "browser-use", api: "https://api.browser-use.com/api/v3", keyVariable: "BROWSER_USE_API_KEY", keyHeader: "X-Browser-Use-API-Key",
		createPath: "/browsers", timeoutField: "timeout", timeoutUnit: time.Minute, profileField: "profileId",
		longest: 4 * 60,
		proxyIn: func(country string) object {
			return object{"proxyCountryCode": strings.ToLower(strings.Replace(country, "GB", "UK", 1))}
		},
		profilesPath:  "/profiles?pageSize=%d&pageNumber=%d",
		endpointField: "cdpUrl", liveField: "liveUrl",
		stopMethod: http.MethodPatch, stopPath: "/browsers/{id}", stopBody: object{"action": "stop"},
	}, {
		name: "browserbase", api: "https://api.browserbase.com/v1", keyVariable: "BROWSERBASE_API_KEY", keyHeader: "X-BB-API-Key",
		createPath: "/sessions", timeoutField: "timeout", timeoutUnit: time.Second, profileField: "browserSettings.context.id",
		projectField: "projectId", keepAliveField: "keepAlive", persistField: "browserSettings.context.persist", longest: 6 * 60,
		proxyIn: func(country string) object {
			return object{"proxies": []object{{"type": "browserbase", "geolocation": object{"country": country}}}}
		},
		endpointField: "connectUrl", liveField: "debuggerFullscreenUrl", livePath: "/sessions/{id}/debug",
		stopMethod: http.MethodPost, stopPath: "/sessions/{id}", stopBody: object{"status": "REQUEST_RELEASE"},
	}, {
		name: "steel", api: "https://api.steel.dev/v1", keyVariable: "STEEL_API_KEY", keyHeader: "steel-api-key",
		createPath: "/sessions", timeoutField: "timeout", timeoutUnit: time.Millisecond, profileField: "profileId", persistField: "persistProfile",
		longest: 24 * 60,
		proxyIn: func(country string) object {
			return object{"useProxy": object{"geolocation": object{"country": country}}}
		},
		endpointField: "websocketUrl", liveField: "sessionViewerUrl", keyParameter: "apiKey",
		stopMethod: http.MethodPost, stopPath: "/sessions/{id}/release",
	}, {
		name: "hyperbrowser", api: "https://api.hyperbrowser.ai/api", keyVariable: "HYPERBROWSER_API_KEY", keyHeader: "x-api-key",
		createPath: "/session", timeoutField: "timeoutMinutes", timeoutUnit: time.Minute, profileField: "profile.id",
		persistField: "profile.persistChanges", longest: 24 * 60,
		proxyIn:       func(country string) object { return object{"useProxy": true, "proxyCountry": country} },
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
