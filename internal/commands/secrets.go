package commands

import (
	"cmp"
	"fmt"
	"io"
	"os"
	"strings"
	"text/tabwriter"

	"github.com/urfave/cli/v2"
	"golang.org/x/term"

	"bexec/internal/fault"
	"bexec/internal/textfile"
	"bexec/internal/vault"
)

func secretCommands() []*cli.Command {
	name := &cli.StringFlag{Name: "name", Usage: "what scripts call it"}
	domain := &cli.StringFlag{Name: "domain", Usage: "the `HOST` that it may be typed into, subdomains included"}
	return []*cli.Command{{
		Name: "secrets", Usage: "keep passwords and TOTP seeds that scripts can type but not read",
		Subcommands: []*cli.Command{
			{Name: "set", Usage: "store a secret, read from standard input", Action: secretsSet, Flags: append([]cli.Flag{
				domain, name,
				&cli.BoolFlag{Name: "totp", Usage: "the value is a TOTP seed or an otpauth:// address"},
				&cli.BoolFlag{Name: "stdin", Usage: "read the value from standard input; a terminal is asked without echo"},
			}, sourceFlags()...)},
			{Name: "list", Usage: "list the secrets, never their values", Action: secretsList},
			{Name: "remove", Usage: "remove a secret", ArgsUsage: "[NAME]", Action: secretsRemove, Flags: []cli.Flag{domain, name}},
			{Name: "key", Usage: "print the vault's key, to set as BEXEC_VAULT_KEY where there is no keyring", Action: secretsKey},
		},
	}}
}

func sourceFlags() []cli.Flag {
	return []cli.Flag{
		&cli.StringSliceFlag{Name: "allow", Usage: "other `HOSTS` that it may be typed into (a.com,b.com)"},
		&cli.StringFlag{Name: "provider", Usage: "ask the credential provider `NAME` at each use, and store no value"},
		&cli.StringFlag{Name: "item", Usage: "what to ask the provider for"},
	}
}

func vaultOf(c *cli.Context) vault.Access { return vault.AccessFor(settingsOf(c)) }

// needFlags refuses a command that lacks one of these flags.
func needFlags(c *cli.Context, names ...string) error {
	for _, name := range names {
		if c.String(name) == "" {
			return lineOf(c).usageError("%s needs --%s", lineOf(c).name(), name)
		}
	}
	return nil
}

func allowedHosts(c *cli.Context) []string {
	return strings.FieldsFunc(strings.Join(c.StringSlice("allow"), ","), func(r rune) bool { return r == ',' || r == ' ' })
}

// readSecret reads standard input, less its final line end. A terminal does not show what is typed.
func readSecret(prompt string) (string, error) {
	if fd := int(os.Stdin.Fd()); term.IsTerminal(fd) {
		fmt.Fprint(os.Stderr, prompt+": ")
		defer fmt.Fprintln(os.Stderr)
		value, err := term.ReadPassword(fd)
		return string(value), err
	}
	value, err := io.ReadAll(io.LimitReader(textfile.NewReader(os.Stdin), 2*vault.MaxValue))
	if err != nil {
		return "", fault.New(fault.Value, "cannot read standard input: %v", err).WithHint("send it as UTF-8")
	}
	if text := strings.TrimRight(string(value), "\r\n"); text != "" {
		return text, nil
	}
	return "", fault.New(fault.Usage, "standard input is empty").WithHint(`pipe the value in: printf %%s "$VALUE" | bexec …`)
}

// secretSource returns a secret that has only its value, or only the provider that gives it.
func secretSource(c *cli.Context, prompt string) (s vault.Secret, err error) {
	if s.Provider, s.Item = c.String("provider"), c.String("item"); s.Provider == "" && s.Item == "" {
		s.Value, err = readSecret(prompt)
		return s, err
	}
	if err := needFlags(c, "provider"); err != nil {
		return s, err
	}
	caller, err := vault.CallerFor(settingsOf(c))
	return s, cmp.Or(err, caller.Check(s.Provider))
}

// changeVault applies change, then prints done and where the key is.
func changeVault(c *cli.Context, done string, change func(*vault.Contents) error) error {
	keySource, err := vaultOf(c).Update(change)
	if err != nil {
		return err
	}
	return show(c, struct {
		OK  bool   `json:"ok"`
		Key string `json:"key"`
	}{true, keySource}, fmt.Sprintf("%s. The vault's key is in %s.", done, keySource))
}

func secretsSet(c *cli.Context) error {
	if c.NArg() > 0 {
		return lineOf(c).usageError("the value goes on standard input, where other users and the shell's history cannot see it")
	}
	if err := needFlags(c, "domain", "name"); err != nil {
		return err
	}
	s, err := secretSource(c, "Value")
	if err != nil {
		return err
	}
	s.Name, s.Domain, s.Allow, s.TOTP = c.String("name"), c.String("domain"), allowedHosts(c), c.Bool("totp")
	err = changeVault(c, "Stored "+vault.Tag(s.Name), func(v *vault.Contents) error { return v.SetSecret(s) })
	if err == nil && s.Provider == "" && len(s.Value) < vault.ShortValue {
		fmt.Fprintln(os.Stderr, "The value is short: the same word or number on any page will be masked too.")
	}
	return err
}

func secretsList(c *cli.Context) error {
	v, err := vaultOf(c).Read()
	if err = cmp.Or(needArgs(c, 0, 0), err); err != nil {
		return err
	}
	var rows []string
	for i, s := range v.Secrets {
		v.Secrets[i].Value = ""
		kind := "text"
		if s.TOTP {
			kind = "totp"
		}
		rows = append(rows, strings.Join([]string{s.Name, strings.Join(append([]string{s.Domain}, s.Allow...), ","), kind, s.Provider}, "\t"))
	}
	return show(c, map[string][]vault.Secret{"secrets": v.Secrets}, aligned("NAME\tDOMAINS\tKIND\tPROVIDER", rows, "No secrets. Store one with `bexec secrets set`."))
}

// aligned lays tab-separated rows out under a heading, or gives empty if there are none.
func aligned(heading string, rows []string, empty string) string {
	if len(rows) == 0 {
		return empty
	}
	var text strings.Builder
	w := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	fmt.Fprint(w, heading+"\n"+strings.Join(rows, "\n"))
	_ = w.Flush() // a Builder cannot fail
	return text.String()
}

func secretsRemove(c *cli.Context) error {
	name := cmp.Or(c.Args().First(), c.String("name"))
	if name == "" || c.NArg() > 1 {
		return needArgs(c, 1, 1)
	}
	return changeVault(c, "Removed "+name, func(v *vault.Contents) error { return v.RemoveSecret(name, c.String("domain")) })
}

func secretsKey(c *cli.Context) error {
	if err := needArgs(c, 0, 0); err != nil {
		return err
	}
	key, err := vaultOf(c).FindKey()
	if err != nil {
		return err
	}
	text, err := key.Export()
	if err != nil {
		return err
	}
	return show(c, text, text)
}
