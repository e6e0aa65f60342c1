package vault

import (
	"slices"
	"strings"

	"bexec/internal/fault"
)

// Login says how to sign in to one site. Its password and TOTP seed are
// ordinary secrets, named NAME.password and NAME.totp.
type Login struct {
	Name     string `json:"name"`
	URL      string `json:"url"`
	Username string `json:"username"`
	// Allow lists other hosts that may show the form, such as a single sign-on host.
	Allow []string `json:"allow,omitempty"`
	// The selectors name the fields of a form that is not recognised without them.
	UsernameSelector string `json:"username_selector,omitzero"`
	PasswordSelector string `json:"password_selector,omitzero"`
	SubmitSelector   string `json:"submit_selector,omitzero"`
	// SuccessText is text that only a signed-in user sees.
	SuccessText string `json:"success_text,omitzero"`
}

// PasswordName is the name of the secret that holds l's password.
func (l Login) PasswordName() string { return l.Name + ".password" }

// totpName is the name of the secret that holds l's TOTP seed.
func (l Login) totpName() string { return l.Name + ".totp" }

// SetLogin checks l and stores it with its password and, unless it is nil, its seed.
// Saving a login again for the same site keeps the seed that it had.
func (c *Contents) SetLogin(l Login, password Secret, seed *Secret) error {
	if err := checkName(l.Name); err != nil {
		return err
	}
	if !strings.Contains(l.URL, "://") {
		l.URL = "https://" + l.URL
	}
	if origin := parseOrigin(l.URL); origin == nil || !isPrivate(origin) {
		return fault.New(fault.Usage, "%q is not an https address", l.URL).WithHint("passwords are typed only over https, or on this machine's loopback")
	}
	domain, err := cleanDomain(l.URL)
	if err != nil {
		return err
	}
	if i := slices.IndexFunc(c.Secrets, func(s Secret) bool { return s.Name == l.totpName() && s.Domain == domain }); seed == nil && i >= 0 {
		seed = new(c.Secrets[i])
	}
	c.dropLogin(l)
	password.Name, password.Domain, password.Allow = l.PasswordName(), domain, l.Allow
	if err := c.SetSecret(password); err != nil {
		return err
	}
	if seed != nil {
		seed.Name, seed.Domain, seed.Allow, seed.TOTP = l.totpName(), domain, l.Allow, true
		if err := c.SetSecret(*seed); err != nil {
			return err
		}
	}
	c.Logins = append(c.Logins, l)
	slices.SortFunc(c.Logins, func(a, b Login) int { return strings.Compare(a.Name, b.Name) })
	return nil
}

// Login returns the login called name.
func (c *Contents) Login(name string) (Login, error) {
	var names []string
	for _, l := range c.Logins {
		if l.Name == name {
			return l, nil
		}
		names = append(names, l.Name)
	}
	return Login{}, unknown("login", name, names, "store it with: bexec auth save NAME --url URL --username USER --password-stdin")
}

// RemoveLogin removes a login with its password and seed.
func (c *Contents) RemoveLogin(name string) error {
	l, err := c.Login(name)
	if err == nil {
		c.dropLogin(l)
	}
	return err
}

func (c *Contents) dropLogin(l Login) {
	c.Logins = slices.DeleteFunc(c.Logins, func(old Login) bool { return old.Name == l.Name })
	c.Secrets = slices.DeleteFunc(c.Secrets, func(s Secret) bool { return s.Name == l.PasswordName() || s.Name == l.totpName() })
}

// SeedFor names the TOTP secret for l's second step: its own, or else the only one bound to its site.
func (c *Contents) SeedFor(l Login) (name string, ok bool) {
	if c.Has(l.totpName()) == nil {
		return l.totpName(), true
	}
	var names []string
	for _, s := range c.Secrets {
		ownedByAnother := slices.ContainsFunc(c.Logins, func(other Login) bool { return other.totpName() == s.Name })
		if s.TOTP && !ownedByAnother && s.closeness(parseOrigin(l.URL)) > 0 {
			names = append(names, s.Name)
		}
	}
	if len(names) != 1 {
		return "", false
	}
	return names[0], true
}

// MayType returns an error unless the secret called name may be typed into a frame of this origin.
func (c *Contents) MayType(name, frameOrigin string) error {
	_, err := c.bound(name, frameOrigin)
	return err
}

// SharesSite reports whether another user's login is stored for l's site.
func (c *Contents) SharesSite(l Login) bool {
	return slices.ContainsFunc(c.Logins, func(other Login) bool {
		return other.Username != l.Username && c.MayType(other.PasswordName(), l.URL) == nil
	})
}
