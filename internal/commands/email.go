package commands

import (
	"cmp"
	"context"
	"os"

	"github.com/urfave/cli/v2"

	"bexec/builtins"
	"bexec/internal/mail"
	"bexec/internal/vault"
)

func emailCommands() []*cli.Command {
	return []*cli.Command{{
		Name: "email", Usage: "choose the inbox that scripts read codes and links from",
		Subcommands: []*cli.Command{
			{Name: "setup", Usage: "try an inbox and store it; its password or API key is read from standard input", Action: emailSetup, Flags: []cli.Flag{
				&cli.StringFlag{Name: "imap", Usage: "the IMAP `SERVER`: HOST, imaps://HOST:PORT, or imap://HOST:PORT for STARTTLS"},
				&cli.StringFlag{Name: "username", Aliases: []string{"user"}, Usage: "the IMAP user name (default: the address)"},
				&cli.StringFlag{Name: "folder", Usage: "the IMAP folder (default: INBOX)"},
				&cli.BoolFlag{Name: "agentmail", Usage: "use AgentMail, with the key in AGENTMAIL_API_KEY or on standard input"},
				&cli.StringFlag{Name: "api", Usage: "AgentMail's `URL`, for another region"},
				&cli.StringFlag{Name: "address", Usage: "the inbox's address (default: the user name; AgentMail makes one)"},
				&cli.BoolFlag{Name: "stdin", Aliases: []string{"password-stdin"}, Usage: "read the password or key from standard input; a terminal is asked without echo"},
			}},
			{Name: "remove", Usage: "forget the inbox", Action: func(c *cli.Context) error {
				return changeVault(c, "No inbox is set up now", func(v *vault.Contents) error { v.Mail = nil; return needArgs(c, 0, 0) })
			}},
		},
	}}
}

func emailSetup(c *cli.Context) error {
	if err := needArgs(c, 0, 0); err != nil {
		return err
	}
	account, err := mailAccount(c)
	if err != nil {
		return err
	}
	err = withEnv(c, func(ctx context.Context, e *builtins.Env) error {
		return account.Try(ctx, mail.Route{Proxy: e.Settings.Launch.Proxy, Rules: e.Rules})
	})
	if err != nil {
		return err
	}
	return changeVault(c, "Scripts now read "+account.Address, func(v *vault.Contents) error { v.Mail = account; return nil })
}

func mailAccount(c *cli.Context) (a *mail.Account, err error) {
	address, username := cmp.Or(c.String("address"), c.String("username")), cmp.Or(c.String("username"), c.String("address"))
	switch {
	case c.Bool("agentmail") == c.IsSet("imap"):
		return nil, lineOf(c).usageError("email setup needs either --imap SERVER or --agentmail")
	case c.Bool("agentmail"):
		a = &mail.Account{Kind: mail.AgentMail, Server: c.String("api"), Address: address, Password: os.Getenv("AGENTMAIL_API_KEY")}
		if a.Password == "" || c.Bool("stdin") {
			a.Password, err = readSecret("API key")
		}
	case address == "":
		return nil, needFlags(c, "address")
	default:
		a = &mail.Account{Kind: mail.IMAP, Server: c.String("imap"), Address: address, Username: username, Folder: c.String("folder")}
		a.Password, err = readSecret("Password")
	}
	return a, err
}
