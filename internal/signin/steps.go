package signin

import (
	"context"
	"slices"
	"time"

	"bexec/internal/fault"
	"bexec/internal/page"
	"bexec/internal/vault"
)

// controlWait is how long a control may stay disabled or covered before the keyboard is used instead.
const controlWait = 1500 * time.Millisecond

func (a *attempt) sendUser(ctx context.Context) error {
	form := a.now.form
	if err := a.vault.MayType(a.login.PasswordName(), form.World.Frame.Origin()); err != nil {
		return err
	}
	if err := a.fill(ctx, form, form.Username, a.login.Username); err != nil {
		return err
	}
	a.sentUser = true
	return a.submit(ctx, form, form.Username)
}

// sendPassword fills the user name and a code too, where the same form asks for them.
func (a *attempt) sendPassword(ctx context.Context) (err error) {
	form := a.now.form
	if err := a.vault.MayType(a.login.PasswordName(), form.World.Frame.Origin()); err != nil {
		return err
	}
	if a.proofs, err = a.readProofs(ctx); err != nil {
		return err
	}
	if form.Username != 0 {
		if err := a.fill(ctx, form, form.Username, a.login.Username); err != nil {
			return err
		}
	}
	if err := a.fill(ctx, form, form.Password, vault.Tag(a.login.PasswordName())); err != nil {
		return err
	}
	_, hasSeed := a.vault.SeedFor(a.login)
	if a.sentCode = hasSeed && len(form.Code) > 0; a.sentCode {
		if err := a.fillCode(ctx, form); err != nil {
			return err
		}
	}
	a.sentPassword = true
	return a.submit(ctx, form, form.Password)
}

func (a *attempt) sendCode(ctx context.Context) error {
	form := a.now.form
	if _, ok := a.vault.SeedFor(a.login); !ok {
		return a.needsUser("the site asks for a code").
			WithHint("store the TOTP seed with `bexec auth save --totp`, or catch this and fill in a code from wait_for_email or ask_user")
	}
	if form.CodeIsSent {
		return a.needsUser("the site asks for a code that it has sent").WithHint("catch this, and fill in the code from wait_for_email or ask_user")
	}
	a.noteStep()
	if err := a.fillCode(ctx, form); err != nil {
		return err
	}
	a.sentCode = true
	// Many forms send themselves at the last digit, and a code works only once.
	if _, err := a.tab.WaitForNetworkIdle(ctx, a.patience(), glance); err != nil {
		return err
	}
	if err := a.look(ctx); err != nil {
		return err
	}
	if now := a.now.form; now.World != form.World || !slices.Equal(now.Code, form.Code) || now.Refusal != form.Refusal {
		return nil
	}
	return a.submit(ctx, form, form.Code[len(form.Code)-1])
}

// fillCode types the current code into one field, or a digit into each of several.
func (a *attempt) fillCode(ctx context.Context, form page.LoginView) error {
	name, _ := a.vault.SeedFor(a.login)
	code, err := a.tab.Context.Hooks.Expand(ctx, vault.Tag(name), form.World.Frame.Origin())
	switch {
	case err != nil:
		return err
	case len(form.Code) == 1:
		return a.fill(ctx, form, form.Code[0], code)
	case len(form.Code) != len(code):
		return a.failed(fault.Browser, "the site wants a code of %d characters, and the seed gives %d", len(form.Code), len(code))
	}
	for i, box := range form.Code {
		if err := a.fill(ctx, form, box, code[i:i+1]); err != nil {
			return err
		}
	}
	return nil
}

func (a *attempt) aim(view page.LoginView, number int) page.Aim {
	return page.Aim{Frame: view.World.Frame, Target: view.Target(number), Timeout: min(controlWait, a.patience())}
}

// fill returns errRedrawn if the page replaced the field meanwhile, as a framework does when it starts.
func (a *attempt) fill(ctx context.Context, form page.LoginView, field int, text string) error {
	_, err := a.aim(form, field).Fill(ctx, text, page.FillOptions{})
	if !fault.Is(err, fault.Element) || a.look(ctx) != nil {
		return err
	}
	now := a.now.form
	if now.World != form.World || field != now.Username && field != now.Password && !slices.Contains(now.Code, field) {
		return errRedrawn
	}
	// A consent banner may cover the form, yet the keyboard still reaches it.
	if form.Select(ctx, field) && a.tab.TypeText(ctx, text) == nil {
		return nil
	}
	return err
}

// submit sends the form that field is in. Its button may have come or changed with the typing.
func (a *attempt) submit(ctx context.Context, form page.LoginView, field int) error {
	// Some forms enable their button only on a key event, which filling does not send.
	if err := a.tab.PressKey(ctx, "End", 0); err != nil {
		return err
	}
	if err := a.look(ctx); err != nil || a.now.form.World != form.World {
		return err
	}
	a.noteStep()
	if button := a.now.form.Submit; button != 0 {
		if err := a.click(ctx, form, button); !fault.Is(err, fault.Element) {
			return err
		}
	}
	if err := a.aim(form, field).Focus(ctx); err != nil {
		if fault.Is(err, fault.Element) {
			return nil // the form has gone; what came instead is judged next
		}
		return err
	}
	return a.tab.PressKey(ctx, "Enter", 0)
}

func (a *attempt) click(ctx context.Context, view page.LoginView, number int) error {
	defer func() { a.changedAt = time.Now() }()
	return a.aim(view, number).Click(ctx, page.Press{Button: "left", Clicks: 1})
}

func (a *attempt) noteStep() { a.sent, a.sentAt, a.changedAt = a.now, time.Now(), time.Now() }
