package vault

import (
	"net/url"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"bexec/internal/fault"
	"bexec/internal/suggest"
)

// MaxValue is the most bytes that a secret may hold.
const MaxValue = 16 << 10

const (
	maxName  = 100
	tagOpen  = "<secret>"
	tagClose = "</secret>"
)

// Secret is a value that may be typed only into the sites it is bound to.
type Secret struct {
	Name   string `json:"name"`
	Domain string `json:"domain"`
	// Allow lists further domains, such as a single sign-on host.
	Allow []string `json:"allow,omitempty"`
	// TOTP says that the value is a seed, and that its current code is what gets typed.
	TOTP  bool   `json:"totp,omitzero"`
	Value string `json:"value,omitzero"`
	// Provider names the credential provider that gives the value of Item, in place of Value.
	Provider string `json:"provider,omitzero"`
	Item     string `json:"item,omitzero"`
}

// Tag is what a script writes, and reads, in place of the secret called name.
func Tag(name string) string { return tagOpen + name + tagClose }

// SetSecret checks s and stores it, in place of any with the same name and domain.
func (c *Contents) SetSecret(s Secret) error {
	if err := s.clean(); err != nil {
		return err
	}
	c.Secrets = slices.DeleteFunc(c.Secrets, func(old Secret) bool { return old.Name == s.Name && old.Domain == s.Domain })
	c.Secrets = append(c.Secrets, s)
	slices.SortFunc(c.Secrets, func(a, b Secret) int { return strings.Compare(a.Domain+" "+a.Name, b.Domain+" "+b.Name) })
	return nil
}

// RemoveSecret removes one secret. The domain may be left out when the name is unique.
func (c *Contents) RemoveSecret(name, domain string) error {
	found, err := c.named(name)
	if err != nil {
		return err
	}
	all := domainsOf(found)
	if domain != "" {
		if domain, err = cleanDomain(domain); err != nil {
			return err
		}
		found = slices.DeleteFunc(found, func(s Secret) bool { return s.Domain != domain })
	}
	if len(found) != 1 {
		return fault.New(fault.Value, "the secret %q is stored for %s", name, all).WithHint("name one with --domain")
	}
	c.Secrets = slices.DeleteFunc(c.Secrets, func(s Secret) bool { return s.Name == name && s.Domain == found[0].Domain })
	return nil
}

// Names lists, in order, the secrets bound to the site at address.
func (c *Contents) Names(address string) []string {
	names := []string{}
	if origin := parseOrigin(address); origin != nil {
		for _, s := range c.Secrets {
			if s.closeness(origin) > 0 {
				names = append(names, s.Name)
			}
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// Has returns an error unless some site has a secret called name.
func (c *Contents) Has(name string) error {
	_, err := c.named(name)
	return err
}

func (c *Contents) named(name string) ([]Secret, error) {
	var found []Secret
	var names []string
	for _, s := range c.Secrets {
		if s.Name == name {
			found = append(found, s)
		}
		names = append(names, s.Name)
	}
	if found == nil {
		return nil, unknown("secret", name, names, "store it with: bexec secrets set --domain HOST --name NAME --stdin")
	}
	return found, nil
}

// bound returns the secret called name that may be typed into a frame of this origin.
func (c *Contents) bound(name, frameOrigin string) (Secret, error) {
	found, err := c.named(name)
	if err != nil {
		return Secret{}, err
	}
	origin := parseOrigin(frameOrigin)
	if origin == nil {
		return Secret{}, fault.New(fault.Policy, "the secret %q is for %s, and this frame belongs to no site", name, domainsOf(found)).
			WithHint("open the site first; blank pages, files and sandboxed frames get no secrets")
	}
	best := slices.MaxFunc(found, func(a, b Secret) int { return a.closeness(origin) - b.closeness(origin) })
	if best.closeness(origin) == 0 {
		return Secret{}, fault.New(fault.Policy, "the secret %q is for %s, not for %s://%s", name, domainsOf(found), origin.Scheme, origin.Host).
			WithHint("if its owner trusts that site with it, they can store it again with --allow %s", origin.Hostname())
	}
	if !isPrivate(origin) {
		return Secret{}, fault.New(fault.Policy, "the secret %q is not typed into http://%s, which is not encrypted", name, origin.Host).
			WithHint("open the page over https")
	}
	return best, nil
}

// closeness is 0 when s is not bound to origin, and higher the more exactly it is.
func (s Secret) closeness(origin *url.URL) int {
	if covers(s.Domain, origin) {
		return 2*len(s.Domain) + 1
	}
	best := 0
	for _, domain := range s.Allow {
		if covers(domain, origin) {
			best = max(best, 2*len(domain))
		}
	}
	return best
}

func (s *Secret) clean() (err error) {
	if err := checkName(s.Name); err != nil {
		return err
	}
	if s.Domain, err = cleanDomain(s.Domain); err != nil {
		return err
	}
	s.Allow = slices.Clone(s.Allow)
	for i := range s.Allow {
		if s.Allow[i], err = cleanDomain(s.Allow[i]); err != nil {
			return err
		}
	}
	if s.Provider != "" {
		return nil
	}
	return s.checkValue()
}

func (s Secret) checkValue() error {
	switch {
	case s.Value == "":
		return fault.New(fault.Value, "the value of %q is empty", s.Name)
	case len(s.Value) < 2:
		return fault.New(fault.Value, "the value of %q is one character, too short to be masked", s.Name)
	case len(s.Value) > MaxValue:
		return fault.New(fault.Value, "the value of %q is longer than %d bytes", s.Name, MaxValue)
	case !utf8.ValidString(s.Value):
		return fault.New(fault.Value, "the value of %q is not UTF-8 text", s.Name)
	case s.TOTP:
		_, err := parseSeed(s.Value)
		return err
	}
	return nil
}

func checkName(name string) error {
	odd := func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("_-.@", r)
	}
	if name == "" || len(name) > maxName || strings.ContainsFunc(name, odd) {
		return fault.New(fault.Usage, "%q cannot be a name", name).WithHint("use up to %d letters, digits and _ - . @", maxName)
	}
	return nil
}

func domainsOf(secrets []Secret) string {
	var domains []string
	for _, s := range secrets {
		domains = append(append(domains, s.Domain), s.Allow...)
	}
	return strings.Join(domains, ", ")
}

// unknown reports a name that is not among names, with the nearest one or else hint.
func unknown(what, name string, names []string, hint string) error {
	if nearest := suggest.DidYouMean(name, names); nearest != "" {
		hint = nearest
	}
	return fault.New(fault.Value, "there is no %s named %q", what, name).WithHint("%s", hint)
}
