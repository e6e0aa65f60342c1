package page

// pointer is where the mouse is and what it holds.
type pointer struct {
	at Point
}
