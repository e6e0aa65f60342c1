package research

import (
	"context"
	"net/http"
	"net/url"
	"strings"
	"testing"
	"unicode/utf8"

	"bexec/internal/web/fetch"
)

func TestBravesLimits(t *testing.T) {
	brave := Settings{Backend: "brave", Endpoint: "http://127.0.0.1/brave", Key: "key"}
	throttledOnce := func(limits, left string) Sender {
		calls := 0
		return func(_ context.Context, address string, _ http.Header) (*fetch.Response, error) {
			u, _ := url.Parse(address)
			if q := u.Query().Get("q"); q == "" || utf8.RuneCountInString(q) > 400 || len(strings.Fields(q)) > 50 {
				return &fetch.Response{Status: http.StatusUnprocessableEntity}, nil
			}
			if calls++; calls > 1 {
				return &fetch.Response{Status: http.StatusOK, Body: []byte(`{"web":{"results":[{"url":"http://a.test/"}]}}`)}, nil
			}
			header := http.Header{"X-Ratelimit-Limit": {limits}, "X-Ratelimit-Remaining": {left}, "X-Ratelimit-Reset": {"0, 1419704"}}
			return &fetch.Response{Status: http.StatusTooManyRequests, Header: header, Body: []byte(`{"error":{"detail":"quota exceeded"}}`)}, nil
		}
	}
	for _, query := range []string{strings.Repeat("a ", 80), strings.Repeat("considerable ", 45), strings.Repeat("山", 500)} {
		if rows, err := brave.ask(t.Context(), Query{Query: query}, throttledOnce("1, 2000", "0, 1000")); err != nil || len(rows) != 1 {
			t.Errorf("%.20s: %v, %v", query, rows, err)
		}
	}
	if _, err := brave.ask(t.Context(), Query{Query: "a"}, throttledOnce("50, 0", "0, 0")); err != nil {
		t.Errorf("a plan with no monthly limit: %v", err)
	}
	if _, err := brave.ask(t.Context(), Query{Query: "a"}, throttledOnce("1, 2000", "1, 0")); err == nil || !strings.Contains(err.Error(), "quota exceeded") {
		t.Errorf("the month's quota is used up: %v", err)
	}
}
