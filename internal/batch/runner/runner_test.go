package runner

import (
	"context"
	"fmt"
	"testing"
	"testing/synctest"

	"github.com/go-json-experiment/json/jsontext"

	"bexec/internal/batch/item"
	"bexec/internal/fault"
)

func TestWhatIsTriedAgain(t *testing.T) {
	bug := fault.New(fault.Value, "bug")
	for name, c := range map[string]struct {
		retries *int
		try     func(ctx context.Context, a *Attempt, n int) error
		tries   int
		want    fault.Kind
	}{
		"a bug, by default":      {nil, func(context.Context, *Attempt, int) error { return bug }, 1, fault.Value},
		"a bug, when asked":      {new(3), func(context.Context, *Attempt, int) error { return bug }, 4, fault.Value},
		"a 503, by default":      {nil, func(_ context.Context, a *Attempt, _ int) error { a.Passing(); return bug }, 3, fault.Value},
		"a 503, with no retries": {new(0), func(_ context.Context, a *Attempt, _ int) error { a.Passing(); return bug }, 1, fault.Value},
		"a guard's refusal":      {new(3), func(context.Context, *Attempt, int) error { return fault.New(fault.Policy, "no") }, 1, fault.Policy},
		"a swallowed timeout":    {nil, func(ctx context.Context, _ *Attempt, _ int) error { <-ctx.Done(); return nil }, 1, fault.Timeout},
		"a crash every time":     {new(0), func(_ context.Context, a *Attempt, _ int) error { a.Crashed(); return bug }, maxCrashes, fault.Lost},
		"one swallowed crash": {new(0), func(_ context.Context, a *Attempt, n int) error {
			if n == 1 {
				a.Crashed()
			}
			return nil
		}, 2, ""},
	} {
		synctest.Test(t, func(t *testing.T) {
			tries := 0
			outcome, err := Policy{Timeout: 5, Retries: c.retries}.Do(t.Context(), func(ctx context.Context, a *Attempt) (jsontext.Value, error) {
				tries++
				_ = Of(ctx).Enqueue(jsontext.Value(`"same"`))
				_ = a.Enqueue(jsontext.Value(fmt.Sprint(tries)))
				return jsontext.Value("1"), c.try(ctx, a, tries)
			}, item.Item{})
			var got fault.Kind
			if !outcome.Result.OK {
				got = outcome.Result.Error.Kind
			}
			if err != nil || tries != c.tries || got != c.want || len(outcome.Enqueued) != tries+1 {
				t.Errorf("%s: %d tries, %+v, %v", name, tries, outcome, err)
			}
		})
	}
}

func TestAnInterruptedItemHasNoOutcome(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	_, err := Policy{Timeout: 5}.Do(ctx, func(context.Context, *Attempt) (jsontext.Value, error) {
		cancel()
		return jsontext.Value("null"), nil
	}, item.Item{})
	if err == nil {
		t.Fatal("half-done work was taken for a success")
	}
}
