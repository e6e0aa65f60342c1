package mail

import (
	"bytes"
	"cmp"
	"context"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"bexec/internal/fault"
)

const agentMailAPI = "https://api.agentmail.to"

type agentMailInbox struct{ Account }

func openAgentMail(a Account) (*agentMailInbox, error) {
	a.Server = strings.TrimSuffix(strings.TrimSuffix(cmp.Or(a.Server, agentMailAPI), "/"), "/v0")
	if u, err := url.Parse(a.Server); err != nil || u.Scheme != "https" && (u.Scheme != "http" || !isLoopback(u.Hostname())) {
		return nil, fault.New(fault.Usage, "%q is not an https address", a.Server).WithHint("AgentMail's is %s", agentMailAPI)
	}
	return &agentMailInbox{a}, nil
}

// createInbox has AgentMail make an inbox and returns its address. Asking again gives the same one.
func (a Account) createInbox(ctx context.Context) (string, error) {
	b, err := openAgentMail(a)
	if err != nil {
		return "", err
	}
	var created struct {
		ID string `json:"inbox_id"`
	}
	if _, err = b.call(ctx, http.MethodPost, "/inboxes", []byte(`{"client_id":"bexec"}`), &created); err == nil && created.ID == "" {
		err = fault.New(fault.Runtime, "AgentMail's answer names no inbox")
	}
	return created.ID, err
}

func (b *agentMailInbox) list(ctx context.Context, limit int, since time.Time) ([]Summary, error) {
	query := url.Values{"limit": {strconv.Itoa(limit)}}
	if !since.IsZero() {
		query.Set("after", since.Add(-time.Second).UTC().Format(time.RFC3339))
	}
	var page struct {
		Messages []Summary `json:"messages"`
	}
	_, err := b.call(ctx, http.MethodGet, b.messagesPath()+"?"+query.Encode(), nil, &page)
	return page.Messages, err
}

func (b *agentMailInbox) get(ctx context.Context, id string) (*Message, error) {
	var m Message
	status, err := b.call(ctx, http.MethodGet, b.messagesPath()+"/"+url.PathEscape(id), nil, &m)
	if status == http.StatusNotFound || err == nil && m.ID == "" {
		return nil, noMessage(id)
	}
	if err != nil {
		return nil, err
	}
	return m.finish(), nil
}

func (b *agentMailInbox) pause(ctx context.Context) error { return sleep(ctx, nil, pollInterval) }

func (b *agentMailInbox) close() {}

func (b *agentMailInbox) messagesPath() string {
	return "/inboxes/" + url.PathEscape(b.Address) + "/messages"
}

func (b *agentMailInbox) call(ctx context.Context, method, path string, body []byte, out any) (status int, err error) {
	request, err := http.NewRequestWithContext(ctx, method, b.Server+"/v0"+path, bytes.NewReader(body))
	if err != nil {
		return 0, err
	}
	request.Header.Set("Authorization", "Bearer "+b.Password)
	request.Header.Set("Content-Type", "application/json")
	response, err := (&http.Client{Timeout: requestWait}).Do(request)
	if err != nil {
		return 0, fault.New(fault.Runtime, "cannot reach AgentMail: %v", err).WithHint("check the connection")
	}
	defer response.Body.Close()
	if response.StatusCode/100 != 2 {
		return response.StatusCode, fault.New(fault.Runtime, "AgentMail answered %s to %s %s", response.Status, method, request.URL.Path).
			WithHint("check the API key and the address with `bexec email setup`")
	}
	if err := json.UnmarshalRead(io.LimitReader(response.Body, maxMessage), out, jsontext.AllowInvalidUTF8(true)); err != nil {
		return response.StatusCode, fault.New(fault.Runtime, "cannot read AgentMail's answer: %v", err)
	}
	return response.StatusCode, nil
}
