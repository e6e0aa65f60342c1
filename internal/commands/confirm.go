package commands

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/urfave/cli/v2"

	"bexec/builtins"
	"bexec/internal/guard"
)

func confirmCommands() []*cli.Command {
	return []*cli.Command{
		{Name: "confirm", Usage: "allow an action that a policy holds; with no ID, list them", ArgsUsage: "[ID]", Action: confirmAction},
		{Name: "deny", Usage: "refuse such an action", ArgsUsage: "ID", Action: func(c *cli.Context) error { return settle(c, "denied") }},
	}
}

type pendingResult struct {
	Pending []guard.Pending `json:"pending"`
}

func confirmAction(c *cli.Context) error {
	if c.NArg() > 0 {
		return settle(c, "confirmed")
	}
	pending := builtins.Confirmations(settingsOf(c)).List()
	var lines []string
	for _, p := range pending {
		lines = append(lines, fmt.Sprintf("%s  %s  %s", p.ID, p.Session, p.Action))
	}
	return show(c, pendingResult{pending}, cmp.Or(strings.Join(lines, "\n"), "nothing is pending"))
}

type settled struct {
	Status string `json:"status"`
	ID     string `json:"id"`
	Action string `json:"action"`
	// Waiting is false if the script has given up.
	Waiting bool `json:"waiting"`
}

func settle(c *cli.Context, answer string) error {
	if err := needArgs(c, 1, 1); err != nil {
		return err
	}
	p, err := builtins.Confirmations(settingsOf(c)).Settle(c.Args().First(), answer == "confirmed")
	if err != nil {
		return err
	}
	text := answer + " " + p.Action
	if answer == "confirmed" && !p.Waiting() {
		text += "\nIt has not run: the script had stopped waiting. The same call will now be let through once."
	}
	return show(c, settled{answer, p.ID, p.Action, p.Waiting()}, text)
}
