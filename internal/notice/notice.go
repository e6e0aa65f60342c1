// Package notice carries what a helper has to say beside its result, from any
// depth of either process to the user's standard error.
package notice

import (
	"context"
	"fmt"
)

// Note is one message. Exactly one of Text, Path and Sensitive is set.
type Note struct {
	Text string `json:"text,omitzero"`
	// Urgent text asks a person to act while the script waits, so even --json shows it at once.
	Urgent bool `json:"urgent,omitzero"`
	// Kind says what the file at Path is: "screenshot", "download", "pdf"…
	// With Text, it marks a message that the calling command looks for.
	Kind string `json:"kind,omitzero"`
	Path string `json:"path,omitzero"`
	// Sensitive is text that must stay out of logs and traces.
	Sensitive string `json:"sensitive,omitzero"`
}

type sinkKey struct{}

// WithSink returns a context whose notes go to sink, which may be called from
// several goroutines at once.
func WithSink(ctx context.Context, sink func(Note)) context.Context {
	return context.WithValue(ctx, sinkKey{}, sink)
}

// Send passes n to the context's sink, if it has one.
func Send(ctx context.Context, n Note) {
	if sink, ok := ctx.Value(sinkKey{}).(func(Note)); ok {
		sink(n)
	}
}

// Add tells the user one line.
func Add(ctx context.Context, format string, args ...any) {
	Send(ctx, Note{Text: fmt.Sprintf(format, args...)})
}

// Artifact reports a saved file. The user sees "Screenshot saved to PATH".
func Artifact(ctx context.Context, kind, path string) {
	Send(ctx, Note{Kind: kind, Path: path})
}

// Sensitive marks text, such as a typed password, to be masked in the event log.
func Sensitive(ctx context.Context, text string) {
	if text != "" {
		Send(ctx, Note{Sensitive: text})
	}
}
