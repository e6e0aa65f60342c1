package mail

import (
	"cmp"
	"context"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/go-json-experiment/json"

	"bexec/internal/clip"
	"bexec/internal/fault"
	"bexec/internal/lenient"
	"bexec/internal/web/fetch"
	"bexec/internal/weburl"
)

const (
	agentMailAPI      = "https://api.agentmail.to"
	agentMailAttempts = 4
)

type agentMailInbox struct {
	Account
	client *fetch.Client
}

func openAgentMail(a Account, route Route) (*agentMailInbox, error) {
	a.Server = strings.TrimSuffix(strings.TrimSuffix(cmp.Or(a.Server, agentMailAPI), "/"), "/v0")
	u, err := url.Parse(a.Server)
	if err != nil || u.Scheme != "https" && (u.Scheme != "http" || !weburl.IsLoopback(u.Hostname()) || !route.staysHere()) {
		return nil, fault.New(fault.Usage, "%q is not an https address", a.Server).WithHint("AgentMail's is %s", agentMailAPI)
	}
	if err := route.check(u); err != nil {
		return nil, err
	}
	client, err := fetch.New(fetch.Options{Proxy: route.Proxy})
	return &agentMailInbox{a, client}, err
}

// createInbox has AgentMail make an inbox and returns its address. Asking again gives the same one.
func (a Account) createInbox(ctx context.Context, route Route) (string, error) {
	b, err := openAgentMail(a, route)
	if err != nil {
		return "", err
	}
	defer b.close()
	var created struct {
		ID string `json:"inbox_id"`
	}
	if _, err = b.call(ctx, http.MethodPost, "/inboxes", []byte(`{"client_id":"bexec"}`), &created); err == nil && created.ID == "" {
		err = fault.New(fault.Runtime, "AgentMail's answer names no inbox")
	}
	return created.ID, err
}

func (b *agentMailInbox) list(ctx context.Context, limit int, since time.Time) (messages []Summary, err error) {
	query := url.Values{"limit": {strconv.Itoa(min(limit, maxList))}, "labels": {"received"}} // an inbox also lists what it sent
	if !since.IsZero() {
		query.Set("after", since.Add(-time.Second).UTC().Format(time.RFC3339))
	}
	for range maxList { // a page may be short, or empty, and still have a next one
		var page struct {
			Messages []Summary `json:"messages"`
			Next     string    `json:"next_page_token"`
		}
		if _, err := b.call(ctx, http.MethodGet, b.messagesPath()+"?"+query.Encode(), nil, &page); err != nil {
			return nil, err
		}
		if messages = append(messages, page.Messages...); len(messages) >= limit || page.Next == "" {
			break
		}
		query.Set("page_token", page.Next)
	}
	return messages[:min(limit, len(messages))], nil
}

func (b *agentMailInbox) get(ctx context.Context, id string) (*Message, error) {
	var m Message
	status, err := b.call(ctx, http.MethodGet, b.messagesPath()+"/"+url.PathEscape(id), nil, &m)
	if status == http.StatusNotFound || err == nil && m.ID == "" {
		return nil, errGone
	}
	if err != nil {
		return nil, err
	}
	return m.finish(), nil
}

func (b *agentMailInbox) pause(ctx context.Context) error { return sleep(ctx, nil, pollInterval) }

func (b *agentMailInbox) close() { b.client.Close() }

func (b *agentMailInbox) messagesPath() string {
	return "/inboxes/" + url.PathEscape(b.Address) + "/messages"
}

// call may repeat its request: reading changes nothing, and client_id makes creating safe too.
func (b *agentMailInbox) call(ctx context.Context, method, path string, body []byte, out any) (status int, err error) {
	request := fetch.Request{
		Method: method, URL: b.Server + "/v0" + path, Body: body, Timeout: requestWait, MaxBytes: 4 * maxMessage, NoRedirect: true, NoRetry: true,
		Header: http.Header{"Authorization": {"Bearer " + b.Password}, "Content-Type": {"application/json"}},
	}
	for attempt := 1; ; attempt++ {
		response, err := b.client.Do(ctx, request)
		if err != nil {
			return 0, err
		}
		if response.Status/100 == 2 {
			if err := lenient.Unmarshal(response.Body, out); err != nil {
				return response.Status, fault.New(fault.Runtime, "cannot read AgentMail's answer: %v", err)
			}
			return response.Status, nil
		}
		wait, asked := response.RetryAfter()
		if !asked {
			wait = time.Duration(attempt) * pollInterval / 2
		}
		if !isPassing(response.Status) || attempt == agentMailAttempts || wait > requestWait {
			return response.Status, b.refusal(response)
		}
		if err := sleep(ctx, nil, wait); err != nil {
			return 0, err
		}
	}
}

func isPassing(status int) bool {
	return status == http.StatusTooManyRequests || status >= http.StatusInternalServerError
}

func (b *agentMailInbox) refusal(response *fetch.Response) error {
	var said struct {
		Message string `json:"message"`
	}
	_ = json.Unmarshal(response.Body, &said) // the status alone will do
	reason := cmp.Or(clip.OneLine(strings.ReplaceAll(said.Message, b.Password, "***")), response.Reason())
	failure := fault.New(fault.Runtime, "AgentMail answered %d to %s: %.300s", response.Status, response.URL, reason)
	if isPassing(response.Status) {
		return failure.WithHint("try again later")
	}
	return failure.WithHint("check the API key and the address with `bexec email setup`")
}
