package fetch

import "unicode/utf8"

// Transit is a Response on its way out of the daemon. A body that is text
// travels as text, where the masking of secrets can see it.
type Transit struct {
	Response
	Text string `json:"text,omitzero"`
}

// Pack prepares r for the trip.
func Pack(r *Response) *Transit {
	t := &Transit{Response: *r}
	if utf8.Valid(r.Body) {
		t.Text, t.Body = string(r.Body), nil
	}
	return t
}

// Unpack gives the Response back.
func (t *Transit) Unpack() *Response {
	r := t.Response
	if t.Text != "" {
		r.Body = []byte(t.Text)
	}
	return &r
}
