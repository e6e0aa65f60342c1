package cloud

import (
	"net/http"
	"net/http/httptest"
	"testing"
	"time"

	"github.com/go-json-experiment/json"
)

func TestProfileAndCountryInEachProvidersWords(t *testing.T) {
	for name, want := range map[string]string{
		"browser-use":  `{"profileId":"p","proxyCountryCode":"uk","timeout":2}`,
		"browserbase":  `{"browserSettings":{"context":{"id":"p","persist":true}},"keepAlive":true,"proxies":[{"geolocation":{"country":"GB"},"type":"browserbase"}],"timeout":120}`,
		"steel":        `{"persistProfile":true,"profileId":"p","timeout":120000,"useProxy":{"geolocation":{"country":"GB"}}}`,
		"hyperbrowser": `{"profile":{"id":"p","persistChanges":true},"proxyCountry":"GB","timeoutMinutes":2,"useProxy":true}`,
	} {
		p, _ := findProvider(name)
		for _, country := range []string{"gb", "UK"} {
			if got, _ := json.Marshal(p.createBody(Order{Minutes: 2, ProfileID: "p", ProxyCountry: country}), json.Deterministic(true)); string(got) != want {
				t.Errorf("%s: got %s", name, got)
			}
		}
	}
}

func TestARefusedStopIsAnErrorOnlyWhileTheBrowserCanBeBilled(t *testing.T) {
	api := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusBadRequest) }))
	defer api.Close()
	order, ledger := Order{Provider: "steel", API: api.URL, Key: "key"}, Ledger(t.TempDir())
	if ledger.stop(order, Browser{ID: "b", Expires: time.Now().Add(time.Hour)}) == nil {
		t.Error("a running browser counted as stopped")
	}
	if err := ledger.stop(order, Browser{ID: "b", Expires: time.Now().Add(-time.Second)}); err != nil {
		t.Error(err)
	}
}
