package builtins

import (
	"bytes"
	"context"

	"bexec/internal/guard"
	"bexec/internal/lenient"
	"bexec/internal/savedstate"
	"bexec/internal/vault"
	"bexec/internal/web/fetch"
)

func secretHelpers() []*Helper {
	return []*Helper{
		inDaemon(Doc{
			Name: "available_secrets", Class: guard.Get,
			Summary: "Returns the names of the secrets that are bound to the current page's site.",
			Example: `print(available_secrets())`,
		}, availableSecrets),
		inDaemon(Doc{
			Name: "secret", Class: guard.Fill,
			Summary: "Returns the tag <secret>name</secret>, which typing helpers replace with the value.",
			Details: "The value is typed only into a frame of a site that it is bound to, over HTTPS or loopback, and comes back masked. " +
				"The tag of a TOTP seed types the current code. An unknown name raises.",
			Example: `fill("#password", secret("password"))`,
		}, secret),
		inDaemon(Doc{
			Name: "totp", Class: guard.Fill,
			Summary: "Returns the current code of a stored TOTP seed, as a string.",
			Details: "A code with under 3 s left is waited out. On a site's page, the seed must be bound to that site.",
			Example: `fill("#code", totp("otp"))`,
		}, totpCode),
		inDaemon(Doc{Name: "mask_response", Hidden: true}, maskResponse),
	}
}

func (c *Call) vault() (*vault.Contents, error) {
	return c.Session.Vault().Open(vault.AccessFor(c.Settings))
}

type availableSecretsArgs struct {
	URL string `json:"url" default:"None" help:"another site to ask about"`
}

func availableSecrets(_ context.Context, c *Call, a availableSecretsArgs) ([]string, error) {
	contents, err := c.vault()
	if err != nil {
		return nil, err
	}
	if a.URL == "" {
		return contents.Names(c.urlOrCurrent("")), nil
	}
	site, err := savedstate.ParseSite(a.URL)
	if err != nil {
		return nil, err
	}
	return contents.Names(site.String()), nil
}

type secretArgs struct {
	Name string `json:"name" help:"its name in the vault"`
}

func secret(_ context.Context, c *Call, a secretArgs) (string, error) {
	contents, err := c.vault()
	if err != nil {
		return "", err
	}
	return vault.Tag(a.Name), contents.Has(a.Name)
}

func totpCode(ctx context.Context, c *Call, a secretArgs) (string, error) {
	caller, err := vault.CallerFor(c.Settings)
	if err != nil {
		return "", err
	}
	return c.Session.Vault().Code(ctx, caller, a.Name, c.urlOrCurrent(""))
}

type maskResponseArgs struct {
	Response fetch.Response `json:"response"`
}

// maskResponse has a running daemon, which alone holds the secrets, mask a text answer that this process fetched.
func (e *Env) maskResponse(ctx context.Context, r *fetch.Response) error {
	if !vault.AccessFor(e.Settings).Exists() || !r.IsText() || !e.Daemon.Running() {
		return nil
	}
	var masked *fetch.Response
	err := e.Call(ctx, "mask_response", maskResponseArgs{*r}, &masked)
	if masked != nil {
		*r = *masked
	}
	return err
}

// maskResponse returns nil for an answer with no secret in it. The headers are masked as any reply is.
func maskResponse(_ context.Context, c *Call, a maskResponseArgs) (*fetch.Response, error) {
	body := a.Response.Body
	a.Response.Body = nil
	head, err := lenient.Marshal(a.Response)
	if a.Response.Body = c.Session.Mask(body); err != nil || bytes.Equal(body, a.Response.Body) && bytes.Equal(head, c.Session.Mask(head)) {
		return nil, err
	}
	return &a.Response, nil
}
