package builtins

import (
	"context"

	"bexec/internal/fault"
	"bexec/internal/guard"
)

// permit applies the session's policies to one helper call.
func (e *Env) permit(ctx context.Context, inv *Invocation) error {
	return e.Permit(ctx, inv.Helper.Name, inv.Helper.Class)
}

// Permit applies the session's policies to an action of the given class.
func (e *Env) Permit(_ context.Context, action string, class guard.Class) error {
	if e.Rules.Decide(action, class) != guard.Allow {
		return fault.New(fault.Policy, "the policy does not allow %s (class %s)", action, class)
	}
	return nil
}
