package cloud

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"
	"time"

	"bexec/internal/fault"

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

func TestAStopThatSaysItFailedIsNoStop(t *testing.T) {
	for reply, stopped := range map[string]bool{`{"success":false,"message":"busy"}`: false, `{"success":true}`: true, "": true} {
		api := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, reply) }))
		if err := stop(Order{Provider: "steel", API: api.URL, Key: "key"}, "b"); (err == nil) != stopped {
			t.Errorf("%s: %v", reply, err)
		}
		api.Close()
	}
}

func TestOnlyARefusalThatNamesAShortWaitIsTriedAgain(t *testing.T) {
	gone, cancel := context.WithCancel(t.Context())
	cancel()
	for _, c := range []struct {
		status int
		after  string
		ctx    context.Context
		tries  int32
	}{{429, "0", t.Context(), 2}, {429, "", t.Context(), 1}, {429, "3600", t.Context(), 1}, {503, "0", t.Context(), 1}, {429, "30", gone, 1}} {
		var tries atomic.Int32
		api := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			if tries.Add(1) == 1 {
				w.Header().Set("Retry-After", c.after)
				w.WriteHeader(c.status)
			}
			fmt.Fprint(w, `{"id":"b","websocketUrl":"ws://127.0.0.1:1"}`)
		}))
		_, err := createInTurn(c.ctx, Order{Provider: "steel", API: api.URL, Key: "key"})
		if tries.Load() != c.tries || (err == nil) != (c.tries == 2) || c.status == 429 && err != nil && fault.From(err, fault.Lost).Hint == "" {
			t.Errorf("%d, Retry-After %q: %d tries, %v", c.status, c.after, tries.Load(), err)
		}
		api.Close()
	}
}
