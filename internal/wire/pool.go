package wire

// Pool marks a request from a batch's worker. The tabs that it opens are that
// worker's, and close after the item or when the batch ends.
type Pool struct {
	Owner string `json:"owner"`
	// Block lists the resource types that those tabs do not load.
	Block []string `json:"block,omitzero"`
}

// TabNews is what became of a pooled tab, as of the end of a request.
type TabNews struct {
	// Landed is set once for each new document.
	Landed Answer `json:"landed,omitzero"`
	// Throttled is a request of the page's own that its host refused with 429.
	Throttled Answer `json:"throttled,omitzero"`
	Crashed   bool   `json:"crashed,omitzero"`
}

// Answer is how a site answered a request. Its zero value is no answer.
type Answer struct {
	URL    string `json:"url"`
	Status int    `json:"status"`
	// RetryAfter is in seconds.
	RetryAfter float64 `json:"retryAfter,omitzero"`
}
