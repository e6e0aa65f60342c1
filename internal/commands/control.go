package commands

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"

	"github.com/urfave/cli/v2"

	"bexec/internal/control"
	"bexec/internal/fault"
)

const daemonLogLines = 100

func controlCommands() []*cli.Command {
	return []*cli.Command{{
		Name: "status", Usage: "show the session's browser and current page", Action: sessionInfoAction,
	}, {
		Name: "doctor", Usage: "check that scripts can run, and say what to fix", Action: doctorAction,
		Flags: []cli.Flag{
			&cli.BoolFlag{Name: "quick", Usage: "do not try a browser"},
			&cli.BoolFlag{Name: "offline", Usage: "reach no endpoint"},
			&cli.BoolFlag{Name: "fix", Usage: "repair permissions and remove leftover profiles"},
		},
	}, {
		Name: "daemon", Usage: "manage the background process",
		Subcommands: []*cli.Command{
			{Name: "status", Usage: "say whether it runs", Action: daemonStatusAction},
			{Name: "stop", Usage: "close every session, and end it", Action: daemonStopAction},
			{Name: "logs", Usage: "print the end of its log", Action: daemonLogsAction},
		},
	}}
}

func doctorAction(c *cli.Context) error {
	diagnosis := control.Doctor(c.Context, settingsOf(c), control.DoctorOptions{Quick: c.Bool("quick"), Offline: c.Bool("offline"), Fix: c.Bool("fix")})
	var lines []string
	var failed error
	for _, check := range diagnosis.Checks {
		verdict := "ok  "
		if !check.OK {
			verdict, failed = "FAIL", fault.New(fault.Runtime, "a check failed")
		}
		if lines = append(lines, fmt.Sprintf("%s %-8s %s", verdict, check.Name, check.Detail)); check.NextStep != "" {
			lines = append(lines, "              "+check.NextStep)
		}
	}
	if err := show(c, diagnosis, strings.Join(lines, "\n")); err != nil {
		return err
	}
	return alreadyShown(failed)
}

func daemonStatusAction(c *cli.Context) error {
	status, err := control.Daemon(c.Context, settingsOf(c))
	if err != nil {
		return err
	}
	if !status.Running {
		return show(c, status, "not running")
	}
	return show(c, status, fmt.Sprintf("running: pid %d, since %s, %d sessions", status.PID, status.Started.Format("2006-01-02 15:04:05"), len(status.Sessions)))
}

type stopResult struct {
	Stopped bool `json:"stopped"`
}

func daemonStopAction(c *cli.Context) error {
	stopped, err := control.Stop(c.Context, settingsOf(c))
	if err != nil {
		return err
	}
	if !stopped {
		return show(c, stopResult{}, "not running")
	}
	return show(c, stopResult{true}, "stopped")
}

type daemonLogsResult struct {
	Path  string   `json:"path"`
	Lines []string `json:"lines"`
}

func daemonLogsAction(c *cli.Context) error {
	path := settingsOf(c).Home.DaemonLog()
	data, err := os.ReadFile(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	lines := strings.FieldsFunc(string(data), func(r rune) bool { return r == '\n' })
	lines = lines[max(0, len(lines)-daemonLogLines):]
	return show(c, daemonLogsResult{path, lines}, strings.Join(lines, "\n"))
}
