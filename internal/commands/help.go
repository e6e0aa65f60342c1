package commands

import (
	"cmp"
	"fmt"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"bexec/builtins"
	"bexec/internal/fault"
	"bexec/internal/manual"
	"bexec/internal/suggest"
	"bexec/internal/wire"
)

// version is set by the linker in a release.
var version string

// helpCommands run even when the settings cannot be read, which HideHelp marks.
func helpCommands() []*cli.Command {
	ignored := []cli.Flag{&cli.BoolFlag{Name: "help", Hidden: true}}
	return []*cli.Command{{
		Name: "help", Usage: "explain a helper, a command or a topic", ArgsUsage: "[HELPER|COMMAND|TOPIC]", HideHelp: true,
		Flags:  append(ignored, &cli.BoolFlag{Name: "markdown", Usage: "print the whole helper reference"}),
		Action: helpAction,
	}, {
		Name: "version", Usage: "print the version", HideHelp: true, Flags: ignored,
		Action: versionAction,
	}}
}

type helpResult struct {
	Text string `json:"text"`
}

func helpAction(c *cli.Context) error {
	text, err := helpText(c)
	if err != nil || text == "" {
		return err
	}
	return show(c, helpResult{text}, strings.TrimRight(text, "\n"))
}

func helpText(c *cli.Context) (string, error) {
	name, all := strings.TrimSuffix(c.Args().First(), "()"), slices.Collect(subcommands)
	isCommand := slices.Contains(commandNames(all), name)
	switch h := builtins.Lookup(name); {
	case c.Bool("markdown"):
		return manual.Reference(), nil
	case name == "":
		var rows [][2]string
		for _, command := range all {
			if !command.Hidden {
				rows = append(rows, [2]string{strings.TrimSpace(command.Name + " " + strings.Join(commandNames(command.Subcommands), "|")), command.Usage})
			}
		}
		return manual.Overview(rows), nil
	case h != nil && isCommand:
		return manual.Helper(h) + "\nFor the command, see `bexec " + name + " --help`.", nil
	case h != nil:
		return manual.Helper(h), nil
	case manual.Topic(name) != "":
		return manual.Topic(name), nil
	case isCommand && name != "help":
		Main(append(c.Args().Slice(), "--help"))
		return "", nil
	}
	known := slices.Concat(builtins.Names(), manual.Topics(), commandNames(all))
	return "", fault.New(fault.Usage, "there is no helper, command or topic %q", name).
		WithHint("%s", strings.TrimSpace(suggest.DidYouMean(name, known)+" `bexec help` lists them"))
}

type versionResult struct {
	Version  string `json:"version"`
	Build    string `json:"build"`
	Go       string `json:"go"`
	Platform string `json:"platform"`
}

// productVersion is the release's version, or what the Go toolchain knows.
func productVersion() string {
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "(devel)" {
		return cmp.Or(version, info.Main.Version, "dev")
	}
	return cmp.Or(version, "dev")
}

func versionAction(c *cli.Context) error {
	v := versionResult{productVersion(), wire.Build(), runtime.Version(), runtime.GOOS + "/" + runtime.GOARCH}
	return show(c, v, fmt.Sprintf("bexec %s (%s, %s)", v.Version, v.Platform, v.Go))
}
