package main

import (
	"crypto/rand"
	_ "embed"
	"encoding/json"
	"fmt"
	"html/template"
	"log"
	"net/http"
	"strconv"

	"github.com/pquerna/otp/totp"
)

// The shop's one account.
const (
	user     = "demo@example.com"
	password = "correct-horse"
	totpSeed = "JBSWY3DPEHPK3PXP"
)

const (
	productCount = 24
	perPage      = 8
)

//go:embed pages.html
var pagesHTML string

type product struct {
	ID    int    `json:"id"`
	Name  string `json:"name"`
	Price string `json:"price"`
}

type listing struct {
	Products []product `json:"products"`
	// Next is the next page's number, or 0.
	Next int `json:"next"`
}

func productNumber(id int) product {
	materials := []string{"Oak", "Steel", "Linen", "Cork", "Glass", "Copper"}
	things := []string{"lamp", "stool", "tray", "clock"}
	return product{id, materials[id%len(materials)] + " " + things[(id-1)/len(materials)], fmt.Sprintf("%d.50", 9+id*3)}
}

func listingFor(r *http.Request) (l listing) {
	page, _ := strconv.Atoi(r.FormValue("page"))
	page = min(max(page, 1), productCount)
	for id := (page-1)*perPage + 1; id <= min(page*perPage, productCount); id++ {
		l.Products = append(l.Products, productNumber(id))
	}
	if page*perPage < productCount {
		l.Next = page + 1
	}
	return l
}

func shop() http.Handler {
	pages := template.Must(template.New("").Parse(pagesHTML))
	render := func(w http.ResponseWriter, name string, data any) {
		if err := pages.ExecuteTemplate(w, name, data); err != nil {
			log.Print(err)
		}
	}
	mux := http.NewServeMux()
	for path, name := range map[string]string{"/{$}": "home", "/form": "form", "/app": "app", "/login": "login"} {
		mux.HandleFunc("GET "+path, func(w http.ResponseWriter, _ *http.Request) { render(w, name, nil) })
	}
	mux.HandleFunc("POST /form", func(w http.ResponseWriter, r *http.Request) { render(w, "thanks", r) })
	mux.HandleFunc("GET /products", func(w http.ResponseWriter, r *http.Request) { render(w, "products", listingFor(r)) })
	mux.HandleFunc("GET /product/{id}", func(w http.ResponseWriter, r *http.Request) {
		if id, _ := strconv.Atoi(r.PathValue("id")); id >= 1 && id <= productCount {
			render(w, "product", productNumber(id))
		} else {
			http.NotFound(w, r)
		}
	})
	mux.HandleFunc("GET /api/products", func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		_ = json.NewEncoder(w).Encode(listingFor(r))
	})
	addLogin(mux, render)
	return mux
}

// addLogin asks for a password, then a code, and then shows /account.
func addLogin(mux *http.ServeMux, render func(http.ResponseWriter, string, any)) {
	halfway, signedIn := rand.Text(), rand.Text()
	has := func(r *http.Request, token string) bool {
		cookie, err := r.Cookie("sid")
		return err == nil && cookie.Value == token
	}
	advance := func(w http.ResponseWriter, r *http.Request, token, path string) {
		http.SetCookie(w, &http.Cookie{Name: "sid", Value: token, Path: "/", HttpOnly: true})
		http.Redirect(w, r, path, http.StatusSeeOther)
	}
	mux.HandleFunc("POST /login", func(w http.ResponseWriter, r *http.Request) {
		if r.FormValue("email") == user && r.FormValue("password") == password {
			advance(w, r, halfway, "/login/code")
		} else {
			render(w, "login", "Wrong email or password.")
		}
	})
	mux.HandleFunc("GET /login/code", func(w http.ResponseWriter, _ *http.Request) { render(w, "code", nil) })
	mux.HandleFunc("POST /login/code", func(w http.ResponseWriter, r *http.Request) {
		if has(r, halfway) && totp.Validate(r.FormValue("code"), totpSeed) {
			advance(w, r, signedIn, "/account")
		} else {
			render(w, "code", "Wrong code.")
		}
	})
	mux.HandleFunc("GET /account", func(w http.ResponseWriter, r *http.Request) {
		if has(r, signedIn) {
			render(w, "account", user)
		} else {
			http.Redirect(w, r, "/login", http.StatusSeeOther)
		}
	})
}
