package mail

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"bexec/internal/fault"
	"bexec/internal/guard"
	"bexec/internal/mail/mailtest"
)

const alternative = "From: =?ISO-8859-1?Q?Caf=E9?= <no-reply@cafe.test>\nTo: me@inbox.test\nSubject: =?windows-1252?Q?=80_code?=\n" +
	"Content-Type: multipart/mixed; boundary=b\n\n--b\nContent-Type: text/html; charset=iso-8859-1\nContent-Transfer-Encoding: quoted-printable\n\n" +
	"<style>p{color:#123456}</style><p>Voil=E0: <b>481</b>516</p><a href=3D\"https://cafe.test/v?a=3D1&amp;b=3D2\">Confirm</a>\n" +
	"--b\nContent-Type: text/plain\nContent-Disposition: attachment; filename=a.txt\n\nattached\n--b--\n"

func open(t *testing.T, ctx context.Context, a Account) *Inbox { //nolint:revive // t comes first in a test helper
	t.Helper()
	box, err := a.Open(ctx, Route{})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(box.Close)
	return box
}

func account(s *mailtest.Server) Account {
	return Account{Kind: IMAP, Server: s.URL, Username: mailtest.User, Password: mailtest.Password}
}

func TestIMAPListsAndDecodes(t *testing.T) {
	server := mailtest.Start(t)
	server.Deliver(time.Now().Add(-time.Hour), "Subject: old\n\nold code 111111")
	server.Deliver(time.Now().Add(-time.Minute), "not a header")
	server.Deliver(time.Now(), alternative)
	box := open(t, t.Context(), account(server))

	all, err := box.List(t.Context(), 20, time.Time{})
	if err != nil || len(all) != 3 || all[0].Subject != "€ code" || all[0].From != "Café <no-reply@cafe.test>" || all[2].Preview != "old code 111111" {
		t.Fatalf("%+v, %v", all, err)
	}
	if recent, _ := box.List(t.Context(), 20, time.Now().Add(-30*time.Minute)); len(recent) != 2 {
		t.Errorf("since: %+v", recent)
	}
	if one, _ := box.List(t.Context(), 1, time.Time{}); len(one) != 1 || one[0].ID != all[0].ID {
		t.Errorf("limit: %+v", one)
	}
	m, err := box.Get(t.Context(), all[0].ID)
	if want := "Voilà: 481516\nConfirm https://cafe.test/v?a=1&b=2"; err != nil || m.Text != want {
		t.Fatalf("%+v, %v", m, err)
	}
	if !Matches("CAFE.test", m.Searchable()) || !Matches(`\d{6}`, m.Searchable()) || !Matches("v?a=1", m.Searchable()) || Matches("attached", m.Searchable()) {
		t.Error("wrong matches")
	}
	for _, id := range []string{"", "x", "9-1", strings.Split(m.ID, "-")[0] + "-99"} {
		if _, err := box.Get(t.Context(), id); err == nil {
			t.Errorf("id %q gave a message", id)
		}
	}
}

func TestIMAPWaitsForNewMail(t *testing.T) {
	server := mailtest.Start(t)
	server.Deliver(time.Now().Add(-time.Hour), "Subject: code\n\nstale")
	server.Deliver(time.Now(), "Subject: news\n\nother")
	ctx, cancel := context.WithTimeout(t.Context(), 30*time.Second)
	defer cancel()
	m, err := open(t, ctx, account(server)).Wait(ctx, time.Now().Add(-time.Minute), time.Minute, func(m *Message) bool {
		if m.Subject == "news" {
			time.AfterFunc(30*time.Millisecond, func() { server.Deliver(time.Now(), "Subject: code\n\nfresh") })
		}
		return Matches("code", m.Searchable())
	})
	if err != nil || m.Text != "fresh" {
		t.Fatalf("%+v, %v", m, err)
	}
}

func TestIMAPErrorsHideThePassword(t *testing.T) {
	a := account(mailtest.Start(t))
	a.Password = "wrong-password"
	if _, err := a.Open(t.Context(), Route{}); err == nil || !strings.Contains(err.Error(), "signing in") || strings.Contains(err.Error(), a.Password) {
		t.Errorf("wrong password: %v", err)
	}
	a.Password, a.Server = mailtest.Password, strings.Replace(a.Server, "imap://", "imaps://", 1)
	if _, err := a.Open(t.Context(), Route{}); err == nil {
		t.Error("signed in without the TLS that was asked for")
	}
}

func TestAgentMail(t *testing.T) {
	const item = `{"message_id":"<a/b@c>","from":"a@b.test","to":["x@agentmail.test"],"subject":"Hi","timestamp":"2030-01-15T09:30:00Z"%s}`
	routes := http.NewServeMux()
	routes.HandleFunc("POST /v0/inboxes", func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, `{"inbox_id":"x@agentmail.test"}`) })
	routes.HandleFunc("GET /v0/inboxes/x@agentmail.test/messages", func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprintf(w, `{"count":1,"messages":[`+item+`]}`, "")
	})
	routes.HandleFunc("GET /v0/inboxes/x@agentmail.test/messages/{id}", func(w http.ResponseWriter, r *http.Request) {
		if r.PathValue("id") != "<a/b@c>" {
			http.NotFound(w, r)
			return
		}
		fmt.Fprintf(w, item, `,"html":"<p>code 123456</p>"`)
	})
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") != "Bearer key" {
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		routes.ServeHTTP(w, r)
	}))
	defer server.Close()

	a := Account{Kind: AgentMail, Server: server.URL, Password: "other"}
	if err := a.Try(t.Context(), Route{}); err == nil || !strings.Contains(err.Error(), "401") {
		t.Errorf("wrong key: %v", err)
	}
	a.Password = "key"
	if err := a.Try(t.Context(), Route{}); err != nil {
		t.Fatal(err)
	}
	box := open(t, t.Context(), a)
	m, err := box.Wait(t.Context(), time.Time{}, 0, func(m *Message) bool { return Matches("code", m.Searchable()) })
	if err != nil || m.Text != "code 123456" {
		t.Fatalf("%+v, %v", m, err)
	}
	if _, err := box.Get(t.Context(), "other"); err == nil || !strings.Contains(err.Error(), "no message") {
		t.Errorf("unknown id: %v", err)
	}
}

func TestAgentMailPagesRetriesAndLeavesOutSentMail(t *testing.T) {
	var requests atomic.Int32
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch n := requests.Add(1); {
		case n <= 2:
			w.Header().Set("Retry-After", "0")
			w.WriteHeader([]int{http.StatusTooManyRequests, http.StatusInternalServerError}[n-1])
		case strings.Contains(r.URL.Path, "gone"):
			http.Error(w, `{"name":"ForbiddenError","message":"key lacks message_read"}`, http.StatusForbidden)
		case r.FormValue("labels") != "received":
			fmt.Fprint(w, `{"messages":[{"message_id":"sent"}]}`)
		case r.FormValue("page_token") == "":
			fmt.Fprint(w, `{"messages":[{"message_id":"1"}],"next_page_token":"a+b"}`)
		case r.FormValue("page_token") == "a+b":
			fmt.Fprint(w, `{"messages":[{"message_id":"2"},{"message_id":"3"}],"next_page_token":"c"}`)
		}
	}))
	defer server.Close()
	box := open(t, t.Context(), Account{Kind: AgentMail, Server: server.URL, Address: "x@agentmail.test", Password: "hidden"})
	if got, err := box.List(t.Context(), 2, time.Time{}); err != nil || len(got) != 2 || got[0].ID != "1" || got[1].ID != "2" {
		t.Errorf("%+v, %v", got, err)
	}
	if _, err := box.Get(t.Context(), "gone"); err == nil || !strings.Contains(err.Error(), "key lacks message_read") {
		t.Errorf("got %v", err)
	}
}

func TestTheDomainListsCoverBothKinds(t *testing.T) {
	api := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("a request was sent") }))
	defer api.Close()
	for _, a := range []Account{account(mailtest.Start(t)), {Kind: AgentMail, Server: api.URL}} {
		if err := a.Try(t.Context(), Route{Rules: guard.Rules{Deny: []string{"127.0.0.1"}}}); !fault.Is(err, fault.Policy) {
			t.Errorf("%s: got %v", a.Kind, err)
		}
	}
}
