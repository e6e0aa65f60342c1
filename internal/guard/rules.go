// Package guard holds a session to what its user allows: which domains it may
// reach, which actions it may take, and how page text reaches the caller.
package guard

import "slices"

// Rules are a session's guards. They only tighten: every list and every policy
// ever given applies. The zero value allows everything. Rules are immutable.
type Rules struct {
	// Allow holds each allowlist that was given. A host must be on all of them.
	Allow [][]string `json:"allow,omitempty"`
	// Deny holds the hosts that are refused, with their subdomains.
	Deny     []string `json:"deny,omitempty"`
	Policies []Policy `json:"policies,omitempty"`
}

// Load builds rules from an allowlist, a denylist and policy files. An entry of
// either list may hold several hosts, separated by commas or white space.
func Load(allowed, denied []string, policyFiles []string) (Rules, error) {
	var r Rules
	allow, err := parsePatterns(allowed, "allowed")
	if err != nil {
		return Rules{}, err
	}
	if len(allow) > 0 {
		r.Allow = [][]string{allow}
	}
	if r.Deny, err = parsePatterns(denied, "denied"); err != nil {
		return Rules{}, err
	}
	for _, path := range policyFiles {
		policy, err := readPolicy(path)
		if err != nil {
			return Rules{}, err
		}
		r.Policies = union(r.Policies, []Policy{policy}, Policy.equal)
	}
	return r, nil
}

// Tighten returns rules that allow only what both r and other allow.
func (r Rules) Tighten(other Rules) Rules {
	return Rules{
		Allow:    union(r.Allow, other.Allow, slices.Equal),
		Deny:     union(r.Deny, other.Deny, func(a, b string) bool { return a == b }),
		Policies: union(r.Policies, other.Policies, Policy.equal),
	}
}

// IsZero reports whether r allows everything.
func (r Rules) IsZero() bool { return !r.LimitsDomains() && len(r.Policies) == 0 }

// LimitsDomains reports whether r has an allowlist or a denylist.
func (r Rules) LimitsDomains() bool { return len(r.Allow) > 0 || len(r.Deny) > 0 }

// Equal reports whether r and other hold the same lists and policies, in any order.
func (r Rules) Equal(other Rules) bool {
	both := r.Tighten(other).size()
	return both == r.size() && both == other.size()
}

func (r Rules) size() int { return len(r.Allow) + len(r.Deny) + len(r.Policies) }

// union returns a followed by what b adds to it. It changes neither.
func union[T any](a, b []T, equal func(T, T) bool) []T {
	all := slices.Clip(a)
	for _, item := range b {
		if !slices.ContainsFunc(all, func(have T) bool { return equal(have, item) }) {
			all = append(all, item)
		}
	}
	return all
}
