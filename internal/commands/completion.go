package commands

import (
	"fmt"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"bexec/builtins"
	"bexec/internal/manual"
	"bexec/internal/session"
)

// Each shell asks `bexec complete` with the words so far, and offers files when it has nothing to say.
const (
	bashCompletion = `_bexec() { local IFS=$'\n'; COMPREPLY=($(bexec complete -- "${COMP_WORDS[@]:1:COMP_CWORD}" 2>/dev/null)); }
complete -o default -F _bexec bexec`
	zshCompletion = `_bexec() { local -a found; found=(${(f)"$(bexec complete -- "${(@)words[2,CURRENT]}" 2>/dev/null)"}); compadd -a found || _files; }
compdef _bexec bexec`
	fishCompletion = `complete -c bexec -a '(bexec complete -- (commandline -opc)[2..] (commandline -ct | string collect --allow-empty) 2>/dev/null)'`
)

func completionCommands() []*cli.Command {
	shell := func(name, setUp, code string) *cli.Command {
		return &cli.Command{Name: name, Usage: setUp, Action: func(*cli.Context) error { _, err := fmt.Println(code); return err }}
	}
	return []*cli.Command{{
		Name: "completion", Usage: "print the shell code that completes commands, flags and helpers",
		Subcommands: []*cli.Command{
			shell("bash", `in ~/.bashrc: eval "$(bexec completion bash)"`, bashCompletion),
			shell("zsh", `in ~/.zshrc: eval "$(bexec completion zsh)"`, zshCompletion),
			shell("fish", "in config.fish: bexec completion fish | source", fishCompletion),
		},
	}, {
		Name: "complete", Hidden: true, Action: completeAction,
	}}
}

func completeAction(c *cli.Context) error {
	words := append([]string{""}, c.Args().Slice()...)
	typed, word := words[1:max(1, len(words)-1)], words[len(words)-1]
	line := &commandLine{globals: map[string][]string{}}
	_ = line.read(typed) // an unfinished line is expected
	var names []string
	switch {
	case len(typed) > 0 && typed[len(typed)-1] == "--session":
		names = session.Stored(settingsOf(c).Home)
	case strings.HasPrefix(word, "-"):
		if line.path == nil {
			line.enter("exec")
		}
		names = line.flagNames()
	case len(line.args) > 0:
	case line.path != nil && line.command().Name == "call":
		names = builtins.Names()
	case line.path != nil && line.command().Name == "help":
		names = slices.Concat(builtins.Names(), manual.Topics())
	default:
		names = commandNames(slices.DeleteFunc(slices.Collect(line.choices()), func(c *cli.Command) bool { return c.Hidden }))
	}
	for _, name := range names {
		if strings.HasPrefix(name, word) {
			fmt.Println(name)
		}
	}
	return nil
}
