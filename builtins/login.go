package builtins

import (
	"cmp"
	"context"

	"bexec/internal/config"
	"bexec/internal/guard"
	"bexec/internal/signin"
	"bexec/internal/terminal"
)

func loginHelpers() []*Helper {
	return []*Helper{
		inDaemon(Doc{
			Name: "login", Class: guard.Fill,
			Summary: "Signs in with a login from `bexec auth save`, and raises unless the site shows that it worked.",
			Details: "It opens the login's page and fills one- and two-page forms and a TOTP step, sending nothing twice. " +
				`It returns {status, url, evidence}; status is "logged-in" or "already-logged-in". ` +
				"A CAPTCHA, or a code that it has no seed for, raises NeedsUserAction and leaves the tab on that step.",
			Example: `login("shop")`,
		}, login),
		inDaemon(Doc{
			Name: "is_logged_out", Class: guard.Get,
			Summary: "Returns whether the page asks its user to sign in.",
			Details: "True for HTTP 401, or for a login form, a sign-in link or a login address on a page that offers no way to sign out.",
			Example: "if is_logged_out():\n    login(\"shop\")",
		}, isLoggedOut),
		inCaller(Doc{
			Name: "ask_user", Inert: true,
			Summary: "Asks the person at the terminal, and returns the line that they type.",
			Details: "Without a terminal it raises NeedsUserAction, which ends the script with exit code 3 and the question as user_prompt.",
			Example: `fill("#code", ask_user("Which code did the text message give?"))`,
		}, askUser),
	}
}

type loginArgs struct {
	Name        string         `json:"name" help:"the login's name"`
	Timeout     config.Seconds `json:"timeout" default:"30" help:"seconds for the whole login"`
	SuccessText string         `json:"success_text" default:"None" help:"text that only a signed-in user sees; nothing else then counts as success"`
}

func login(ctx context.Context, c *Call, a loginArgs) (*signin.Result, error) {
	contents, err := c.vault()
	if err != nil {
		return nil, err
	}
	stored, err := contents.Login(a.Name)
	if err != nil {
		return nil, err
	}
	tab, err := c.tabToNavigate(ctx)
	if err != nil {
		return nil, err
	}
	c.Cursor.Frame, stored.SuccessText = "", cmp.Or(a.SuccessText, stored.SuccessText)
	return signin.Run(ctx, tab, contents, stored, a.Timeout.Duration())
}

func isLoggedOut(ctx context.Context, c *Call, _ struct{}) (bool, error) {
	tab, err := c.Tab(ctx)
	if err != nil {
		return false, err
	}
	return signin.LoggedOut(ctx, tab)
}

type askUserArgs struct {
	Prompt string `json:"prompt" alias:"question" help:"what to ask"`
}

func askUser(ctx context.Context, _ *Env, a askUserArgs) (string, error) {
	return terminal.Ask(ctx, a.Prompt)
}
