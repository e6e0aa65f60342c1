package commands

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/urfave/cli/v2"

	"bexec/builtins"
	"bexec/cdpconn"
	"bexec/cdpconn/cloud"
	"bexec/cdpconn/local"
	"bexec/internal/config"
	"bexec/internal/control"
	"bexec/internal/fault"
	"bexec/internal/session"
)

func connectCommands() []*cli.Command {
	return []*cli.Command{{
		Name: "connect", Usage: "give the session a browser: your own, one of bexec's, or one at an address",
		ArgsUsage: "[local|managed|PORT|URL]", Action: connectAction,
		Flags: []cli.Flag{
			candidateFlag(),
			&cli.BoolFlag{Name: "headless", Usage: "show no window, whatever the preference"},
			&cli.StringFlag{Name: "url", Aliases: []string{"ws"}, Usage: "attach to the browser at `URL`"},
		},
	}, {
		Name: "remote", Usage: "rent a cloud browser for the session",
		Subcommands: []*cli.Command{{
			Name: "start", Usage: "start one and connect to it", Action: remoteStartAction,
			Flags: []cli.Flag{
				&cli.StringFlag{Name: "provider", Usage: "`NAME`: " + strings.Join(cloud.Providers(), ", ")},
				&cli.IntFlag{Name: "minutes", Usage: "the provider ends it after `N` minutes", DefaultText: "15"},
				&cli.StringFlag{Name: "profile-id", Usage: "use and update the provider's stored profile `ID`"},
				&cli.StringFlag{Name: "profile-name", Usage: "the same by `NAME` (Browser Use)"},
				&cli.StringFlag{Name: "proxy-country", Usage: "use the provider's proxy in the country `CODE`"},
				&cli.BoolFlag{Name: "no-keep-alive", Usage: "let the provider end it when the connection drops"},
			},
		}, {
			Name: "stop", Usage: "stop it", Action: stopAction(control.StopRemote),
		}},
	}, {
		Name: "recover", Usage: "mend a session whose browser is stuck or unreachable",
		Subcommands: []*cli.Command{
			{Name: "reconnect-websocket", Usage: "connect again to an attached browser, keeping its tabs", Action: reconnectAction},
			{Name: "stop-owned-browser", Usage: "end the browser that bexec launched", Action: stopAction(control.StopBrowser)},
			{Name: "stop-owned-remote", Usage: "stop the cloud browser that bexec rented", Action: stopAction(control.StopRemote)},
		},
	}}
}

func candidateFlag() cli.Flag {
	return &cli.StringFlag{Name: "candidate", Usage: "which of your own browsers: an `ID` from `bexec local list`"}
}

func connectAction(c *cli.Context) error {
	if err := needArgs(c, 0, 1); err != nil {
		return err
	}
	settings := settingsOf(c)
	launch := &settings.Launch
	if c.Bool("headless") {
		launch.Headed, settings.Preference = false, "managed-headless"
	}
	where := cmp.Or(c.String("url"), c.Args().First())
	if where == "" && c.IsSet("candidate") {
		where = session.Local
	}
	switch where {
	case "":
	case session.Local, session.Managed:
		launch.CDP, launch.Source, launch.Candidate = "", where, c.String("candidate")
	default:
		if _, err := cdpconn.ParseEndpoint(where); err != nil {
			return lineOf(c).usageError("%s is not local, managed, a port or a URL", config.Redact(where))
		}
		launch.CDP = where
	}
	return connect(c, "connected", builtins.ConnectArgs{Switch: where != ""})
}

func remoteStartAction(c *cli.Context) error {
	if err := needArgs(c, 0, 0); err != nil {
		return err
	}
	launch := &settingsOf(c).Launch
	launch.CDP, launch.Source = "", session.Cloud
	return connect(c, "connected", builtins.ConnectArgs{Switch: true, Order: &cloud.Order{
		Provider: c.String("provider"), Minutes: c.Int("minutes"), ProfileID: c.String("profile-id"), ProfileName: c.String("profile-name"),
		ProxyCountry: c.String("proxy-country"), NoKeepAlive: c.Bool("no-keep-alive"),
	}})
}

func reconnectAction(c *cli.Context) error {
	return connect(c, "reconnected", builtins.ConnectArgs{Reconnect: true})
}

type connectResult struct {
	Status  string          `json:"status"`
	Browser *session.Status `json:"browser"`
	Remote  *cloud.Browser  `json:"remote_browser,omitzero"`
	LiveURL string          `json:"live_url,omitzero"`
}

func connect(c *cli.Context, success string, args builtins.ConnectArgs) error {
	session.CarryEnviron(settingsOf(c))
	var reached builtins.Connection
	err := withEnv(c, func(ctx context.Context, e *builtins.Env) error {
		return e.Call(ctx, "browser_connect", args, &reached)
	})
	if reached.Need != nil {
		err = reached.Need
	}
	if err != nil {
		return showObstacle(c, err)
	}
	b := reached.Browser
	result := connectResult{Status: success, Browser: b, LiveURL: b.LiveURL}
	if b.RemoteID != "" {
		result.Remote = &cloud.Browser{Provider: b.Browser, ID: b.RemoteID, LiveURL: b.LiveURL}
	}
	words := strings.Fields(fmt.Sprint(success, ": ", b.Mode, " ", b.Browser, " ", b.Profile, " ", b.RemoteID, " ", b.Endpoint, " ", b.LiveURL))
	return show(c, result, strings.Join(words, " "))
}

// obstacle is why there is no connection, as --json prints it.
type obstacle struct {
	Status     string `json:"status"`
	local.Need `json:",inline"`
	Error      *fault.Error `json:"error"`
	// URL and Instructions are for `local setup`.
	URL          string   `json:"url,omitzero"`
	Instructions []string `json:"instructions,omitzero"`
}

func obstacleOf(err error) obstacle {
	failure := fault.From(err, fault.Lost)
	o := obstacle{Status: "blocked", Error: failure, Need: local.Need{State: "unavailable", Reason: failure.Message, NextStep: failure.Hint, UserPrompt: failure.UserPrompt}}
	if need, ok := errors.AsType[*local.Need](err); ok {
		o.Need = *need
	}
	if failure.Kind == fault.NeedsUser {
		o.Status = "needs-user-action"
	}
	return o
}

func showObstacle(c *cli.Context, err error) error {
	if !settingsOf(c).JSON {
		return err
	}
	return alreadyShown(errors.Join(err, printJSON(obstacleOf(err))))
}

func stopAction(stop func(context.Context, *config.Settings) (session.Stopped, error)) cli.ActionFunc {
	return func(c *cli.Context) error {
		if err := needArgs(c, 0, 0); err != nil {
			return err
		}
		stopped, err := stop(c.Context, settingsOf(c))
		if err != nil {
			return err
		}
		return show(c, stopped, cmp.Or(stopped.Reason, strings.TrimSpace("stopped "+stopped.BrowserID)))
	}
}
