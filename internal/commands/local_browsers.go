package commands

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/urfave/cli/v2"

	"bexec/cdpconn/local"
	"bexec/internal/config"
	"bexec/internal/control"
	"bexec/internal/session"
)

func localCommands() []*cli.Command {
	list := &cli.Command{Name: "list", Usage: "list your browsers and their profiles", Action: localListAction}
	return []*cli.Command{{
		Name: "local", Usage: "prepare your own Chrome, Edge or Brave",
		Subcommands: []*cli.Command{
			{Name: "setup", Usage: "say what is left to do before it can be used", Flags: []cli.Flag{candidateFlag()}, Action: localSetupAction},
			list,
		},
	}, {
		Name: "profile", Usage: "choose a profile of your own browser",
		Subcommands: []*cli.Command{
			{Name: "use", Usage: "act in this profile from now on", ArgsUsage: "ID|NAME", Flags: []cli.Flag{candidateFlag()}, Action: profileUseAction},
			list,
		},
	}, {
		Name: "preference", Usage: "choose where new sessions get their browser",
		Subcommands: []*cli.Command{
			{Name: "use", Usage: "store the choice", ArgsUsage: "local|cloud|managed-headless|managed-headed", Action: preferenceUseAction},
			{Name: "show", Usage: "print it", Action: func(c *cli.Context) error { return showPreference(c, settingsOf(c).Preference) }},
		},
	}}
}

type localResult struct {
	Status     string          `json:"status"`
	Candidates []local.Browser `json:"candidates"`
	NextStep   string          `json:"next_step,omitzero"`
}

func localListAction(c *cli.Context) error {
	session.CarryEnviron(settingsOf(c))
	found, err := session.FindLocal(c.Context, settingsOf(c))
	if err != nil {
		return err
	}
	var lines []string
	for _, b := range found {
		lines = append(lines, fmt.Sprintf("%-14s %-20s %s", b.ID, b.State, b.Name))
		for _, p := range b.Profiles {
			lines = append(lines, fmt.Sprintf("  %-12s %s", p.ID, p.Label))
		}
	}
	return show(c, localResult{Status: "ok", Candidates: found}, cmp.Or(strings.Join(lines, "\n"), "no browser was found"))
}

func localSetupAction(c *cli.Context) error {
	settings := settingsOf(c)
	session.CarryEnviron(settings)
	b, _, err := session.ChooseLocal(c.Context, settings, settings.Home, c.String("candidate"))
	if err == nil {
		const next = "run `bexec connect local`, and click Allow if the browser asks"
		return show(c, localResult{"ok", []local.Browser{b}, next}, b.Name+" is ready: "+next)
	}
	if !settings.JSON {
		return err
	}
	o := obstacleOf(err)
	o.URL, o.Instructions = local.SetupURL, []string{cmp.Or(o.UserPrompt, o.Reason), o.NextStep}
	return alreadyShown(errors.Join(err, printJSON(o)))
}

func profileUseAction(c *cli.Context) error {
	if err := needArgs(c, 1, 1); err != nil {
		return err
	}
	if _, err := control.UseProfile(c.Context, settingsOf(c), c.String("candidate"), c.Args().First()); err != nil {
		return err
	}
	return showPreference(c, settingsOf(c).Preference)
}

func preferenceUseAction(c *cli.Context) error {
	if err := needArgs(c, 1, 1); err != nil {
		return err
	}
	checked, err := config.Load(map[string][]string{"preference": c.Args().Slice()})
	if err == nil {
		err = checked.Home.SetKey("preference", checked.Preference)
	}
	if err != nil {
		return err
	}
	return showPreference(c, checked.Preference)
}

type preferenceResult struct {
	Status     string             `json:"status"`
	Preference control.Preference `json:"preference"`
	NextStep   string             `json:"next_step"`
}

func showPreference(c *cli.Context, mode string) error {
	const next = "an open session keeps its browser until `bexec session close`"
	p, err := control.PreferenceOf(settingsOf(c).Home, cmp.Or(mode, "managed-headless"))
	if err != nil {
		return err
	}
	text := "preference: " + p.Mode
	if p.ProfileID != "" {
		text += fmt.Sprintf("\nlocal profile: %s in %s", p.ProfileID, cmp.Or(p.Browser, "any browser"))
	}
	return show(c, preferenceResult{"ok", p, next}, text+"\n"+next)
}
