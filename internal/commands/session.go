package commands

import (
	"fmt"
	"strings"

	"github.com/urfave/cli/v2"

	"bexec/internal/control"
	"bexec/internal/session"
)

func sessionCommands() []*cli.Command {
	return []*cli.Command{{
		Name: "session", Usage: "manage sessions",
		Subcommands: []*cli.Command{
			{Name: "list", Usage: "list the sessions that are open or have files", Action: sessionListAction},
			{Name: "info", Usage: "describe a session", ArgsUsage: "[NAME]", Action: sessionInfoAction},
			{Name: "id", Usage: "print a session name that is stable for this folder", Action: sessionIDAction, Flags: []cli.Flag{
				&cli.StringFlag{Name: "scope", Value: "worktree", Usage: "worktree or cwd"},
				&cli.StringFlag{Name: "prefix", Usage: "begin the name with `TEXT`"},
			}},
			{Name: "close", Usage: "close its tabs, and drop its cookies, options and guards", ArgsUsage: "[NAME…]", Action: sessionCloseAction,
				Flags: []cli.Flag{&cli.BoolFlag{Name: "all", Usage: "close every session"}}},
			{Name: "prune", Usage: "delete logs, screenshots and traces; downloads stay", ArgsUsage: "[NAME…]", Action: sessionPruneAction,
				Description: "With no NAME and no --session, it prunes every session."},
		},
	}}
}

type sessionList struct {
	Sessions []session.Status `json:"sessions"`
}

func sessionListAction(c *cli.Context) error {
	all, err := control.Sessions(c.Context, settingsOf(c))
	if err != nil {
		return err
	}
	var lines []string
	for _, s := range all {
		state := "closed"
		if s.Mode != "none" {
			state = fmt.Sprintf("%s, %s, %d tabs", s.Mode, s.Connection, s.Tabs)
		}
		lines = append(lines, fmt.Sprintf("%-24s %s", s.Session, state))
	}
	if lines == nil {
		lines = []string{"no sessions"}
	}
	return show(c, sessionList{all}, strings.Join(lines, "\n"))
}

func sessionInfoAction(c *cli.Context) error {
	if err := needArgs(c, 0, 1); err != nil {
		return err
	}
	settings := *settingsOf(c)
	if c.NArg() > 0 {
		settings.Session = c.Args().First()
	}
	status, err := control.Session(c.Context, &settings)
	if err != nil {
		return err
	}
	return show(c, status, statusText(status))
}

func statusText(s session.Status) string {
	rows := [][2]string{
		{"session", s.Session}, {"connection", s.Connection}, {"reason", s.Reason}, {"mode", s.Mode}, {"browser", s.Browser},
		{"profile", s.Profile}, {"endpoint", s.Endpoint}, {"proxy", s.Proxy}, {"live view", s.LiveURL},
	}
	if s.Page != nil {
		rows = append(rows, [2]string{"tabs", fmt.Sprint(s.Tabs)}, [2]string{"page", s.Page.URL}, [2]string{"title", s.Page.Title})
	}
	var lines []string
	for _, row := range append(rows, [2]string{"dir", s.Dir}, [2]string{"next step", s.NextStep}) {
		if row[1] != "" {
			lines = append(lines, fmt.Sprintf("%-11s %s", row[0]+":", row[1]))
		}
	}
	return strings.Join(lines, "\n")
}

type sessionID struct {
	Session string `json:"session"`
}

func sessionIDAction(c *cli.Context) error {
	scope := c.String("scope")
	if scope != "worktree" && scope != "cwd" {
		return lineOf(c).usageError("--scope is worktree or cwd, not %q", scope)
	}
	id, err := control.SessionID(".", scope, c.String("prefix"))
	if err != nil {
		return err
	}
	return show(c, sessionID{id}, id)
}

type closedSessions struct {
	Closed []string `json:"closed"`
}

func sessionCloseAction(c *cli.Context) error {
	settings, names := settingsOf(c), c.Args().Slice()
	if c.Bool("all") {
		all, err := control.Sessions(c.Context, settings)
		if err != nil {
			return err
		}
		for _, s := range all {
			names = append(names, s.Session)
		}
	} else if len(names) == 0 {
		names = []string{settings.Session}
	}
	var result closedSessions
	for _, name := range names {
		wasOpen, err := control.Close(c.Context, settings, name)
		if err != nil {
			return err
		}
		if wasOpen {
			result.Closed = append(result.Closed, name)
		}
	}
	if result.Closed == nil {
		return show(c, result, "nothing to close")
	}
	return show(c, result, "closed "+strings.Join(result.Closed, ", "))
}

func sessionPruneAction(c *cli.Context) error {
	names := c.Args().Slice()
	if len(names) == 0 && settingsOf(c).Session != "default" || lineOf(c).globals["session"] != nil {
		names = append(names, settingsOf(c).Session)
	}
	pruned, err := control.Prune(settingsOf(c), names)
	if err != nil {
		return err
	}
	return show(c, pruned, fmt.Sprintf("pruned %d sessions, freeing %.1f MB; downloads were kept", len(pruned.Sessions), float64(pruned.Bytes)/1e6))
}
