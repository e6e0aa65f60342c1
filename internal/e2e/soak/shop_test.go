//go:build soak && linux

package soak

import (
	"fmt"
	"html"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
)

// shop serves pages that name their visitor, and counts what it is asked. Its
// counts, not what a script says, decide whether an action happened.
type shop struct {
	url string

	mu     sync.Mutex
	orders map[string]int
	visits map[string]int
}

const shopPage = `<!doctype html><title>WHO</title><h1>WHO</h1>
<label>Order <input id=order></label>
<select id=size><option>S<option>M<option>L</select> <label><input type=checkbox id=gift> Gift</label>
<button id=buy onclick="fetch('/order', {method: 'POST', body: order.value}).then(r => r.text()).then(t => receipt.textContent = t)">Buy</button>
<button id=erase onclick="receipt.textContent = 'erased ' + confirm('Erase WHO?')">Erase</button>
<a id=help href="/plain?who=WHO" target=_blank>Help</a> <a id=next href="/page?who=WHO">Next</a>
<p id=receipt></p><iframe id=side src="/plain?who=WHO"></iframe><ul>ROWS</ul><script>console.log("loaded WHO")</script>`

func openShop(t *testing.T) *shop {
	s := &shop{orders: map[string]int{}, visits: map[string]int{}}
	mux := http.NewServeMux()
	serve := func(path, content string) {
		mux.HandleFunc(path, func(w http.ResponseWriter, r *http.Request) {
			who := r.FormValue("who")
			s.count(s.visits, who)
			w.Header().Set("Content-Type", "text/html; charset=utf-8")
			_, _ = io.WriteString(w, strings.ReplaceAll(content, "WHO", html.EscapeString(who)))
		})
	}
	serve("/page", strings.Replace(shopPage, "ROWS", strings.Repeat(`<li><a href="#">WHO</a> <b>9.50</b>`, 40), 1))
	serve("/plain", "<title>WHO</title><h1>WHO</h1>")
	mux.HandleFunc("POST /order", func(w http.ResponseWriter, r *http.Request) {
		id, _ := io.ReadAll(r.Body)
		s.count(s.orders, string(id))
		fmt.Fprintf(w, "sold %s.", id)
	})
	server := httptest.NewServer(mux)
	t.Cleanup(func() { _ = server.Config.Close() })
	s.url = server.URL
	return s
}

func (s *shop) count(in map[string]int, key string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	in[key]++
}

func (s *shop) times(in map[string]int, key string) int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return in[key]
}

// soldOnce checks that each order which a script reported has arrived.
func (s *shop) soldOnce(t *testing.T, output string) {
	t.Helper()
	for line := range strings.Lines(output) {
		if id, ok := strings.CutPrefix(strings.TrimSpace(line), "sold "); ok && s.times(s.orders, id) != 1 {
			t.Errorf("the script reported the order %s, which arrived %d times", id, s.times(s.orders, id))
		}
	}
}

// nothingTwice checks every order that arrived, reported or not.
func (s *shop) nothingTwice(t *testing.T) {
	t.Helper()
	s.mu.Lock()
	defer s.mu.Unlock()
	for id, n := range s.orders {
		if n > 1 {
			t.Errorf("the order %q arrived %d times", id, n)
		}
	}
	t.Logf("%d orders reached the server", len(s.orders))
}
