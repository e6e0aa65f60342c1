package main

import (
	"fmt"
	"html"
	"net/http"
	"net/http/httptest"
	"strconv"
	"strings"
	"time"
)

const cardCount = 1000

const formPage = `<!doctype html><title>Sign up</title><h1>Sign up</h1>
<form action="/done" method="post">
<p><label>Name <input id="name" name="name"></label>
<p><label>Email <input id="email" name="email" type="email"></label>
<p><label>City <input id="city" name="city"></label>
<p><label>Plan <select id="plan" name="plan"><option>free<option>team<option>pro</select></label>
<p><label><input id="terms" name="terms" type="checkbox"> I agree</label>
<p><button id="go">Create account</button></form>`

// formReceipt is what the server answers when it got every field.
const formReceipt = "Ada Lovelace|ada@example.com|London|pro|on"

const renderedPage = `<!doctype html><title>Item</title><div id="app">Loading</div><script>
fetch("/api" + location.search).then(r => r.json()).then(item => {
  document.getElementById("app").replaceChildren(Object.assign(document.createElement("h1"), {id: "title", textContent: item.title}));
});</script>`

func cardsPage(count int) string {
	var b strings.Builder
	b.WriteString(`<!doctype html><title>Shop</title><style>article{display:inline-block;width:220px;margin:6px;padding:8px;border:1px solid #ccc}</style><main><h1>Shop</h1>`)
	for i := range count {
		fmt.Fprintf(&b, `<article><h2><a href="/p/%d">Product %[1]d</a></h2><p>A fine thing, number %[1]d.</p><span>$%d.99</span> <button aria-label="Add product %[1]d">Add</button></article>`, i, 5+i%90)
	}
	return b.String()
}

func newSite() *httptest.Server {
	mux := http.NewServeMux()
	page := func(path string, body func(*http.Request) string) {
		mux.HandleFunc(path, func(w http.ResponseWriter, r *http.Request) {
			if r.URL.RawQuery != "" {
				delay, _ := strconv.Atoi(r.FormValue("delay"))
				time.Sleep(time.Duration(delay) * time.Millisecond)
			}
			w.Header().Set("Content-Type", "text/html; charset=utf-8")
			fmt.Fprint(w, body(r))
		})
	}
	fixed := func(path, body string) { page(path, func(*http.Request) string { return body }) }
	fixed("/form", formPage)
	fixed("/cards", cardsPage(cardCount))
	fixed("/shop", cardsPage(24))
	fixed("/rendered", renderedPage)
	fixed("/static/", "<!doctype html><p>"+strings.Repeat("eleven kb. ", 1000))
	page("/api", func(r *http.Request) string { return fmt.Sprintf(`{"title": %q}`, "Item "+r.FormValue("id")+".") })
	page("/done", func(r *http.Request) string {
		var fields []string
		for _, name := range []string{"name", "email", "city", "plan", "terms"} {
			fields = append(fields, r.FormValue(name))
		}
		return `<!doctype html><title>Done</title><p id="receipt">` + html.EscapeString(strings.Join(fields, "|"))
	})
	return httptest.NewServer(mux)
}
