package commands

import "github.com/urfave/cli/v2"

func runwayCommands() []*cli.Command {
	surface := []cli.Flag{textFlag("surface", "the `PAGE`: apps, custom-tools or recents")}
	timeout := []cli.Flag{textFlag("timeout", "how `LONG` to wait: seconds, or a number with ms, s, m or h")}
	return []*cli.Command{{
		Name: "runway", Usage: "look at Runway in your browser; it cannot click, type or pay",
		Subcommands: []*cli.Command{
			moduleLeaf(runwayAction, "selectors", "", "print the addresses and selectors in use", surface),
			moduleLeaf(runwayAction, "status", "", "describe the open Runway tab", surface),
			moduleLeaf(runwayAction, "open", "", "open a page of Runway and describe it", surface, timeout),
			moduleLeaf(runwayAction, "preflight", "", "open a page, and fail unless it is signed in and has all its controls", surface, timeout),
			moduleLeaf(runwayAction, "recents", "", "list the recent assets", timeout, []cli.Flag{textFlag("limit", "list at most `N` (20)")}),
			moduleLeaf(runwayAction, "poll", "", "wait until no generation is running", timeout, []cli.Flag{
				textFlag("interval", "how `LONG` between looks (5 s)"),
				textFlag("queue-limit", "the queue is full at `N` jobs (2)"),
				textFlag("after-count", "also wait until there are more than `N` assets"),
				textFlag("expected-item", "also wait for an asset that mentions `TEXT`"),
			}),
		},
	}}
}

func runwayAction(c *cli.Context) error {
	command, err := moduleCommand(c)
	if err != nil {
		return err
	}
	return runModule(c, "runway", command)
}
