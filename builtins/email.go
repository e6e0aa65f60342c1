package builtins

import (
	"context"
	"errors"
	"time"

	"bexec/internal/config"
	"bexec/internal/fault"
	"bexec/internal/guard"
	"bexec/internal/mail"
	"bexec/internal/notice"
	"bexec/internal/session"
)

// recentMail is how far back wait_for_email looks unless it is told.
const recentMail = 5 * time.Minute

func emailHelpers() []*Helper {
	return []*Helper{
		inDaemon(Doc{
			Name: "email_address", Class: guard.Get,
			Summary: "Returns the address of the inbox from `bexec email setup`.",
			Example: `fill("#email", email_address())`,
		}, emailAddress),
		inDaemon(Doc{
			Name: "email_inbox", Class: guard.Read, PageText: true,
			Summary: "Lists the latest messages, newest first.",
			Details: "Each is {message_id, from, to, subject, preview, timestamp}. None is marked as read.",
			Example: `print([m["subject"] for m in email_inbox(limit=5)])`,
		}, emailInbox),
		inDaemon(Doc{
			Name: "email_message", Class: guard.Read, PageText: true,
			Summary: "Returns one message, with its text and html.",
			Details: "A message with only HTML gets its text from that, with each link's address. The first 10 MB are read.",
			Example: `print(email_message(email_inbox()[0]["message_id"])["text"])`,
		}, emailMessage),
		inDaemon(Doc{
			Name: "wait_for_email", Class: guard.Read, PageText: true,
			Summary: "Waits for a matching message and returns it as email_message does, or False.",
			Details: "Without since, it takes mail from the last five minutes that it has not returned in this session before.",
			Example: "sent = current_datetime()[\"unix\"]\nclick(\"text=Send code\")\nprint(wait_for_email(\"your code\", since=sent, timeout=60))",
		}, waitForEmail),
	}
}

func (c *Call) mailAccount() (*mail.Account, error) {
	contents, err := c.vault()
	if err != nil {
		return nil, err
	}
	if contents.Mail == nil {
		return nil, fault.New(fault.Runtime, "no inbox is set up").
			WithHint("run `bexec email setup --imap SERVER --address YOU`, or `bexec email setup --agentmail`")
	}
	return contents.Mail, nil
}

// withInbox opens the inbox for the length of read.
func withInbox[R any](ctx context.Context, c *Call, read func(*mail.Inbox) (R, error)) (result R, err error) {
	account, err := c.mailAccount()
	if err != nil {
		return result, err
	}
	box, err := account.Open(ctx, mail.Route{Proxy: c.Settings.Launch.Proxy, Rules: c.Session.Rules()})
	if err != nil {
		return result, err
	}
	defer box.Close()
	return read(box)
}

func emailAddress(_ context.Context, c *Call, _ struct{}) (string, error) {
	account, err := c.mailAccount()
	if err != nil {
		return "", err
	}
	return account.Address, nil
}

type emailInboxArgs struct {
	Limit int         `json:"limit" default:"20" help:"how many, up to 50"`
	Since mail.Moment `json:"sent_after" alias:"since" default:"None" help:"Unix seconds, or an ISO time (UTC unless it says)"`
}

func emailInbox(ctx context.Context, c *Call, a emailInboxArgs) ([]mail.Summary, error) {
	return withInbox(ctx, c, func(box *mail.Inbox) ([]mail.Summary, error) { return box.List(ctx, a.Limit, time.Time(a.Since)) })
}

type emailMessageArgs struct {
	ID string `json:"message_id" help:"from email_inbox"`
}

func emailMessage(ctx context.Context, c *Call, a emailMessageArgs) (*mail.Message, error) {
	return withInbox(ctx, c, func(box *mail.Inbox) (*mail.Message, error) { return box.Get(ctx, a.ID) })
}

type waitForEmailArgs struct {
	Match   pattern        `json:"match" default:"" help:"text or a regular expression in the sender, subject or text, in any letter case; a compiled one keeps its own flags"`
	Since   *mail.Moment   `json:"since" alias:"sent_after" default:"None" help:"Unix seconds, or an ISO time (UTC unless it says)"`
	Timeout config.Seconds `json:"timeout" default:"10" help:"seconds"`
}

func waitForEmail(ctx context.Context, c *Call, a waitForEmailArgs) (any, error) {
	since, taken := time.Now().Add(-recentMail), session.Shared(c.Session, func() *mail.Taken { return &mail.Taken{} })
	if a.Since != nil {
		since = time.Time(*a.Since)
	}
	var failure error
	matches := a.Match.matcher(mail.Matches, &failure)
	m, err := withInbox(ctx, c, func(box *mail.Inbox) (*mail.Message, error) {
		return box.Wait(ctx, since, a.Timeout.Duration(), func(m *mail.Message) bool {
			return matches(m.Searchable()) && (taken.Take(m.ID) || a.Since != nil) || failure != nil
		})
	})
	if failure != nil {
		return nil, failure
	}
	if errors.Is(err, mail.ErrNoMatch) {
		notice.Add(ctx, "wait_for_email: no new message since %s matched %q within %g s", since.UTC().Format(time.RFC3339), a.Match.text, a.Timeout)
		return false, nil
	}
	return m, err
}
