package research

import (
	"context"
	"net/http"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"bexec/internal/pause"
	"bexec/internal/web/fetch"
)

// What Brave's web search API is called with, and what it allows.
const (
	braveEndpoint  = "https://api.search.brave.com/res/v1/web/search"
	braveKeyHeader = "X-Subscription-Token"
	braveMaxChars  = 400
	braveMaxWords  = 50
	braveRetries   = 3
	braveMaxWait   = 10 * time.Second
)

// fitForBrave drops the end of a query that Brave would refuse as too long.
func fitForBrave(query string) string {
	words := strings.Fields(query)
	words = words[:min(len(words), braveMaxWords)]
	for len(words) > 1 && utf8.RuneCountInString(strings.Join(words, " ")) > braveMaxChars {
		words = words[:len(words)-1]
	}
	chars := []rune(strings.Join(words, " "))
	return string(chars[:min(len(chars), braveMaxChars)])
}

// waitForBrave waits out a 429, and reports whether to ask again. Brave sends no
// Retry-After, but lists what is left of each of the plan's windows, and when each ends.
func waitForBrave(ctx context.Context, r *fetch.Response) bool {
	resets := r.Header.Get("X-RateLimit-Reset")
	if r.Status != http.StatusTooManyRequests || resets == "" {
		return false
	}
	var wait time.Duration
	left := strings.Split(r.Header.Get("X-RateLimit-Remaining"), ",")
	limits := strings.Split(r.Header.Get("X-RateLimit-Limit"), ",")
	isZero := func(list []string, i int) bool { return i < len(list) && strings.TrimSpace(list[i]) == "0" }
	for i, reset := range strings.Split(resets, ",") {
		seconds, _ := strconv.ParseUint(strings.TrimSpace(reset), 10, 32)
		if i == 0 || isZero(left, i) && !isZero(limits, i) { // a limit of 0 is no limit
			wait = max(wait, time.Duration(seconds)*time.Second)
		}
	}
	return wait <= braveMaxWait && pause.For(ctx, wait) == nil
}
