package commands

import (
	"cmp"
	"fmt"
	"os"
	"strings"

	"github.com/urfave/cli/v2"

	"bexec/cdpconn"
	"bexec/cdpconn/install"
)

func installCommands() []*cli.Command {
	return []*cli.Command{{
		Name: "install", Usage: "download Chrome for Testing: a channel (default: stable), a milestone or a version", ArgsUsage: "[VERSION]",
		Flags: []cli.Flag{
			&cli.BoolFlag{Name: "only-shell", Usage: "leave out the full browser, which --headed needs"},
			&cli.StringFlag{Name: "index", Value: install.Index, EnvVars: []string{"BEXEC_INSTALL_INDEX"}, Usage: "the `URL` of the version index, for a mirror"},
		},
		Action: installAction,
	}}
}

func installAction(c *cli.Context) error {
	if err := needArgs(c, 0, 1); err != nil {
		return err
	}
	release, err := install.Look(c.Context, c.String("index"), cmp.Or(c.Args().First(), "stable"))
	if err != nil {
		return err
	}
	dir := settingsOf(c).Home.BrowsersDir()
	products := []string{install.HeadlessShell, install.Chrome}
	if c.Bool("only-shell") {
		products = products[:1]
	}
	var browsers []install.Browser
	var lines []string
	for _, product := range products {
		fmt.Fprintf(os.Stderr, "Installing %s %s for %s…\n", product, release.Version, install.Platform())
		b, err := release.Install(c.Context, product, dir)
		if err != nil {
			return err
		}
		if used, _ := cdpconn.Find("", product == install.Chrome, dir); used != b.Path && used != "" {
			fmt.Fprintf(os.Stderr, "%s is found first; choose the new one with --browser.\n", used)
		}
		browsers, lines = append(browsers, b), append(lines, b.Path)
	}
	return show(c, browsers, strings.Join(lines, "\n"))
}
