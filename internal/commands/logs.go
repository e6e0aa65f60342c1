package commands

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/urfave/cli/v2"

	"bexec/artifacts"
)

func logCommands() []*cli.Command {
	return []*cli.Command{{
		Name: "logs", Usage: "print the session's event log",
		Flags:  []cli.Flag{&cli.BoolFlag{Name: "follow", Aliases: []string{"f"}, Usage: "keep printing new events"}},
		Action: logsAction,
	}}
}

// sessionDir is the folder of the command's session.
func sessionDir(c *cli.Context) *artifacts.Dir {
	return artifacts.Open(settingsOf(c).Home.SessionDir(settingsOf(c).Session))
}

func logsAction(c *cli.Context) error {
	if err := needArgs(c, 0, 0); err != nil {
		return err
	}
	visit := func(e artifacts.Event) error { return show(c, e, eventLine(e)) }
	if !c.Bool("follow") {
		return sessionDir(c).Events(visit)
	}
	err := sessionDir(c).Follow(c.Context, visit)
	if errors.Is(err, context.Canceled) {
		return alreadyShown(err)
	}
	return err
}

func eventLine(e artifacts.Event) string {
	line := fmt.Sprintf("%s  %-12s %s", time.UnixMilli(e.Time).Format("15:04:05.000"), e.Type,
		strings.TrimSpace(e.Name+" "+cmp.Or(string(e.Args), e.Text, e.Path)))
	switch {
	case e.Error != nil:
		line += fmt.Sprintf("  failed after %.1f ms: %s: %s", e.Duration, e.Error.Kind, e.Error.Message)
	case e.OK != nil:
		line += fmt.Sprintf("  ok in %.1f ms", e.Duration)
	}
	return strings.ReplaceAll(line, "\n", `\n`)
}
