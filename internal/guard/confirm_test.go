package guard

import (
	"context"
	"errors"
	"testing"
	"time"

	"bexec/internal/fault"
)

func TestAnAnswerSettlesAWaitingActionOnce(t *testing.T) {
	c := Confirmations{t.TempDir(), time.Minute}
	for _, confirmed := range []bool{true, false} {
		var id string
		err := c.Ask(t.Context(), Action{"s", "click", ""}, func(p Pending) {
			id = p.ID
			go c.Settle(p.ID, confirmed) //nolint:errcheck // Ask's result shows it.
		})
		if confirmed && err != nil || !confirmed && !fault.Is(err, fault.Policy) {
			t.Errorf("confirmed %v: got %v", confirmed, err)
		}
		if _, err := c.Settle(id, true); err == nil {
			t.Error("answered twice")
		}
	}
}

func TestALateAnswerCountsOnceForTheSameAction(t *testing.T) {
	c := Confirmations{t.TempDir(), 0}
	ask := func(session, action string) error {
		return c.Ask(t.Context(), Action{session, "click", action}, func(Pending) {})
	}
	if err := ask("s", "click(1)"); !fault.Is(err, fault.NeedsUser) {
		t.Fatal(err)
	}
	if _, err := c.Settle(c.List()[0].ID, true); err != nil {
		t.Fatal(err)
	}
	if ask("s", "click(2)") == nil || ask("other", "click(1)") == nil {
		t.Error("the answer let another action through")
	}
	if first, second := ask("s", "click(1)"), ask("s", "click(1)"); first != nil || second == nil {
		t.Errorf("got %v, then %v", first, second)
	}
}

func TestAnInterruptedActionLeavesNoRequest(t *testing.T) {
	c := Confirmations{t.TempDir(), time.Minute}
	ctx, cancel := context.WithCancel(t.Context())
	if err := c.Ask(ctx, Action{"s", "click", ""}, func(Pending) { cancel() }); !errors.Is(err, context.Canceled) || len(c.List()) > 0 {
		t.Errorf("got %v, with %v pending", err, c.List())
	}
}
