package local

import (
	"fmt"
	"slices"
	"strings"

	"bexec/internal/fault"
)

// SetupURL is the page on which a user turns remote debugging on.
const SetupURL = "chrome://inspect/#remote-debugging"

// Choice is which browser and profile the user wants. Either may be open.
type Choice struct {
	Browser string `json:"browser,omitzero"`
	Profile string `json:"profile,omitzero"`
}

// Need is what a person must do before their browser can be used.
type Need struct {
	State          State     `json:"state"`
	Reason         string    `json:"reason"`
	UserPrompt     string    `json:"user_prompt,omitzero"`
	NextStep       string    `json:"next_step"`
	Candidates     []Browser `json:"candidates,omitzero"`
	ProfileChoices []Profile `json:"profile_choices,omitzero"`
}

func (n *Need) Error() string { return n.Reason }

// Unwrap gives the need as the error that a script sees.
func (n *Need) Unwrap() error {
	return &fault.Error{Kind: fault.NeedsUser, Message: n.Reason, Hint: n.NextStep, UserPrompt: n.UserPrompt}
}

// Choose picks the browser and profile to attach to. It never guesses between
// several: acting as the wrong person is worse than asking. The profile is zero
// when there is no choice to make. An error that a person can mend is a *Need.
func Choose(found []Browser, choice Choice) (Browser, Profile, error) {
	b, err := chooseBrowser(found, choice.Browser)
	switch {
	case err != nil:
		return b, Profile{}, err
	case choice.Profile != "":
		p, err := b.Profile(choice.Profile)
		return b, p, err
	case len(b.Profiles) > 1:
		return b, Profile{}, &Need{
			State: WrongProfile, ProfileChoices: b.Profiles,
			Reason:     fmt.Sprintf("%s has %d profiles, and none is chosen", b.Name, len(b.Profiles)),
			UserPrompt: fmt.Sprintf("Which %s profile should be used? %s.", b.Name, listProfiles(b.Profiles)),
			NextStep:   "run `bexec profile use ID`, then try again",
		}
	}
	return b, Profile{}, nil
}

func chooseBrowser(found []Browser, id string) (Browser, error) {
	if id != "" {
		i := slices.IndexFunc(found, func(b Browser) bool { return strings.EqualFold(b.ID, id) })
		if i < 0 {
			return Browser{}, fault.New(fault.Lost, "no local browser has the id %q", id).WithHint("`bexec local list` shows those that were found")
		}
		found = found[i : i+1]
	}
	ready := slices.DeleteFunc(slices.Clone(found), func(b Browser) bool { return b.State != Ready })
	switch len(ready) {
	case 0:
		return Browser{}, notReady(found)
	case 1:
		return ready[0], nil
	}
	var names []string
	for _, b := range ready {
		names = append(names, fmt.Sprintf("%s (%s)", b.Name, b.ID))
	}
	return Browser{}, &Need{
		State: Several, Candidates: ready,
		Reason:     fmt.Sprintf("%d browsers are ready, and none is chosen", len(ready)),
		UserPrompt: "Which browser should be used: " + strings.Join(names, ", ") + "?",
		NextStep:   "run `bexec connect local --candidate ID`",
	}
}

func notReady(found []Browser) *Need {
	need := &Need{State: NotRunning, Candidates: found, Reason: "no Chrome, Edge or Brave is running with remote debugging"}
	name := "Chrome, Edge or Brave"
	for _, b := range found {
		switch {
		case b.State == Disabled:
			name, need.State, need.Reason = b.Name, b.State, b.Name+" is running without remote debugging"
		case b.State == StalePort && need.State != Disabled:
			name, need.State, need.Reason = b.Name, b.State, b.Name+" no longer answers on its debugging port"
		}
	}
	need.UserPrompt = fmt.Sprintf("Please open %s, go to %s and turn on remote debugging.", name, SetupURL)
	need.NextStep = "then try again; or use a browser of bexec's own with `bexec connect managed`"
	return need
}

// NeedConsent is the need of a browser whose consent prompt was refused or is unanswered.
func NeedConsent(b Browser, refused bool) *Need {
	need := &Need{
		State:      PermissionBlocked,
		Reason:     b.Name + " is waiting for permission to be controlled",
		UserPrompt: "Please click Allow in " + b.Name + "'s remote debugging prompt.",
		NextStep:   "then try again",
	}
	if refused {
		need.Reason = b.Name + " refused permission to be controlled"
		need.NextStep = "try again, and the prompt will be shown again"
	}
	return need
}

// NeedProfile is the need of a browser that would open tabs in another profile than p.
func NeedProfile(b Browser, p Profile) *Need {
	return &Need{
		State: WrongProfile, ProfileChoices: b.Profiles,
		Reason:     fmt.Sprintf("%s opens new tabs in the profile that was used last, and that is not %s", b.Name, p.Label),
		UserPrompt: fmt.Sprintf("Please open or click a %s window of the profile %s.", b.Name, p.Label),
		NextStep:   "then try again; or choose another with `bexec profile use ID`",
	}
}
