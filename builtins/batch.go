package builtins

import (
	"context"

	"github.com/go-json-experiment/json/jsontext"

	"bexec/internal/fault"
)

func batchHelpers() []*Helper {
	return []*Helper{
		inCaller(Doc{
			Name: "enqueue", Inert: true,
			Summary: "Adds an item to the running batch, for a crawl.",
			Details: "Only inside run(item) of `bexec batch`. An item equal to one already met is dropped. " +
				"New items are stored with the current item's result, so a killed batch loses none.",
			Example: "def run(url):\n    goto_url(url)\n    for link in js(\"[...document.querySelectorAll('a.next')].map(a => a.href)\"):\n        enqueue(link)\n    return get_text(\"h1\")",
		}, enqueue),
	}
}

type queueKey struct{}

// WithQueue returns a context in which enqueue calls add.
func WithQueue(ctx context.Context, add func(item jsontext.Value) error) context.Context {
	return context.WithValue(ctx, queueKey{}, add)
}

type enqueueArgs struct {
	Item jsontext.Value `json:"item" help:"anything that JSON can hold"`
}

func enqueue(ctx context.Context, _ *Env, a enqueueArgs) (None, error) {
	add, ok := ctx.Value(queueKey{}).(func(jsontext.Value) error)
	if !ok {
		return None{}, fault.New(fault.Runtime, "enqueue() works only inside run(item) of a batch").
			WithHint("put the first items in a file, and run: bexec batch SCRIPT --input FILE --output FILE")
	}
	return None{}, add(a.Item)
}
