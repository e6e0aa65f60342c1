package commands

import (
	"cmp"
	"os"
	"path/filepath"
	"strings"

	"github.com/urfave/cli/v2"
	"golang.org/x/term"

	"bexec/internal/textfile"
	"bexec/internal/vault"
)

func authCommands() []*cli.Command {
	return []*cli.Command{{
		Name: "auth", Usage: "keep logins for login(name)",
		Subcommands: []*cli.Command{
			{Name: "save", Usage: "store a login; its password is read from standard input", ArgsUsage: "NAME", Action: authSave, Flags: append([]cli.Flag{
				&cli.StringFlag{Name: "url", Usage: "the `URL` of the login page"},
				&cli.StringFlag{Name: "username", Aliases: []string{"user"}, Usage: "the user name or email address"},
				&cli.BoolFlag{Name: "password-stdin", Aliases: []string{"stdin"}, Usage: "read the password from standard input; a terminal is asked without echo"},
				&cli.BoolFlag{Name: "totp", Usage: "read a TOTP seed too, from the second line"},
				&cli.StringFlag{Name: "totp-item", Usage: "what to ask the provider for to get a TOTP seed or code"},
				&cli.StringFlag{Name: "success-text", Usage: "`TEXT` that only a signed-in user sees"},
				&cli.StringFlag{Name: "username-selector", Usage: "the user name's field, as `CSS`"},
				&cli.StringFlag{Name: "password-selector", Usage: "the password's field, as `CSS`"},
				&cli.StringFlag{Name: "submit-selector", Usage: "the button that sends the form, as `CSS`"},
			}, sourceFlags()...)},
			{Name: "list", Usage: "list the logins, never their passwords", Action: authList},
			{Name: "remove", Usage: "remove a login with its password and seed", ArgsUsage: "NAME", Action: authRemove},
			{Name: "import", Usage: "store logins from agent-browser's auth folder", ArgsUsage: "FILE…", Action: authImport},
		},
	}}
}

func authSave(c *cli.Context) error {
	if err := cmp.Or(needArgs(c, 1, 1), needFlags(c, "url", "username")); err != nil {
		return err
	}
	password, err := secretSource(c, "Password")
	if err != nil {
		return err
	}
	seed, err := seedSource(c, &password)
	if err != nil {
		return err
	}
	l := vault.Login{
		Name: c.Args().First(), URL: c.String("url"), Username: c.String("username"), Allow: allowedHosts(c), SuccessText: c.String("success-text"),
		UsernameSelector: c.String("username-selector"), PasswordSelector: c.String("password-selector"), SubmitSelector: c.String("submit-selector"),
	}
	return changeVault(c, "Stored the login "+l.Name, func(v *vault.Contents) error { return v.SetLogin(l, password, seed) })
}

// seedSource returns the login's TOTP seed, or nil. A piped one is the line after the password.
func seedSource(c *cli.Context, password *vault.Secret) (*vault.Secret, error) {
	first, second, twoLines := strings.Cut(password.Value, "\n")
	password.Value = strings.TrimSuffix(first, "\r")
	switch {
	case c.IsSet("totp-item"):
		return &vault.Secret{Provider: password.Provider, Item: c.String("totp-item")}, needFlags(c, "provider")
	case twoLines && !c.Bool("totp"):
		return nil, lineOf(c).usageError("the password has more than one line; if the second is a TOTP seed, add --totp")
	case twoLines:
		return &vault.Secret{Value: second}, nil
	case !c.Bool("totp"):
		return nil, nil
	case password.Provider == "" && !term.IsTerminal(int(os.Stdin.Fd())):
		return nil, lineOf(c).usageError("--totp needs two lines on standard input: the password, then the seed")
	}
	value, err := readSecret("TOTP seed")
	return &vault.Secret{Value: value}, err
}

func authList(c *cli.Context) error {
	v, err := vaultOf(c).Read()
	if err = cmp.Or(needArgs(c, 0, 0), err); err != nil {
		return err
	}
	var rows []string
	for _, l := range v.Logins {
		seed, _ := v.SeedFor(l)
		rows = append(rows, strings.Join([]string{l.Name, l.URL, l.Username, seed}, "\t"))
	}
	return show(c, map[string][]vault.Login{"logins": v.Logins}, aligned("NAME\tURL\tUSER\tTOTP", rows, "No logins. Store one with `bexec auth save`."))
}

func authRemove(c *cli.Context) error {
	if err := needArgs(c, 1, 1); err != nil {
		return err
	}
	return changeVault(c, "Removed the login "+c.Args().First(), func(v *vault.Contents) error { return v.RemoveLogin(c.Args().First()) })
}

func authImport(c *cli.Context) error {
	if err := needArgs(c, 1, -1); err != nil {
		return err
	}
	return changeVault(c, "Stored the logins in "+strings.Join(c.Args().Slice(), ", "), func(v *vault.Contents) error {
		for _, path := range c.Args().Slice() {
			data, err := textfile.Read(path)
			if err != nil {
				return err
			}
			// Where the variable is not set, agent-browser keeps a key beside its auth folder.
			generated, _ := textfile.Read(filepath.Join(filepath.Dir(path), "..", ".encryption-key"))
			l, password, err := vault.ReadAgentBrowserLogin(data, cmp.Or(settingsOf(c).Vault.AgentBrowserKey, string(generated)), path)
			if err == nil {
				err = v.SetLogin(l, vault.Secret{Value: password}, nil)
			}
			if err != nil {
				return err
			}
		}
		return nil
	})
}
