package commands

import (
	"iter"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/urfave/cli/v2"

	"bexec/builtins"
	"bexec/internal/config"
	"bexec/internal/fault"
	"bexec/internal/suggest"
)

// commandLine is the arguments, sorted. Flags may stand anywhere before "--",
// which urfave/cli does not allow, and every command takes the global ones.
type commandLine struct {
	// path is the command and its subcommands.
	path    []*cli.Command
	flags   []string
	args    []string
	globals map[string][]string
	// keywords are the --NAME VALUE pairs of `call`.
	keywords [][2]string
	// dashed says that the line has a "--".
	dashed   bool
	settings *config.Settings

	options []config.Option
	rest    []string
}

type lineKey struct{}

func lineOf(c *cli.Context) *commandLine { return c.Context.Value(lineKey{}).(*commandLine) }

// settingsOf returns the settings that a command runs with.
func settingsOf(c *cli.Context) *config.Settings { return lineOf(c).settings }

func (line *commandLine) loadSettings() (err error) {
	line.settings, err = config.Load(line.globals)
	return err
}

// wantsJSON works even where the line could not be parsed.
func (line *commandLine) wantsJSON() bool {
	if line.settings == nil {
		_ = line.loadSettings()
	}
	return line.settings.JSON || slices.Contains(line.rest, "--json")
}

func (line *commandLine) parse(args []string) error {
	if err := line.read(args); err != nil {
		return err
	}
	if line.path == nil {
		line.enter("exec")
	}
	wantsHelp := slices.Contains(line.flags, "--help")
	if h := line.calledHelper(); wantsHelp && h != nil {
		line.path, line.flags, line.args = nil, nil, []string{h.Name}
		line.enter("help")
	} else if wantsHelp {
		line.args = nil // the library would take them for topics
	}
	if last := line.command(); last.Action == nil && !wantsHelp {
		return line.usageError("%s needs one of: %s", line.name(), strings.Join(commandNames(last.Subcommands), ", "))
	}
	return nil
}

func (line *commandLine) read(args []string) error {
	line.options, line.rest = new(config.Settings).Options(), args
	for len(line.rest) > 0 {
		arg := line.next()
		var err error
		if arg == "--" {
			line.dashed = true
			line.takeRest()
		} else if isFlag(arg) {
			err = line.flag(arg)
		} else {
			err = line.word(arg)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func isFlag(arg string) bool {
	if len(arg) < 2 || arg[0] != '-' {
		return false
	}
	_, err := strconv.ParseFloat(arg, 64)
	return err != nil
}

func (line *commandLine) next() (arg string) {
	arg, line.rest = line.rest[0], line.rest[1:]
	return arg
}

func (line *commandLine) takeRest() {
	if line.path == nil {
		line.enter("exec")
	}
	if line.command().Name == "exec" && len(line.args) == 0 {
		line.args = []string{""} // no file: what follows is the script's
	}
	line.args, line.rest = append(line.args, line.rest...), nil
}

func (line *commandLine) command() *cli.Command { return line.path[len(line.path)-1] }

func (line *commandLine) name() string {
	return strings.Join(append([]string{"bexec"}, commandNames(line.path)...), " ")
}

func (line *commandLine) choices() iter.Seq[*cli.Command] {
	if line.path == nil {
		return subcommands
	}
	return slices.Values(line.command().Subcommands)
}

func (line *commandLine) enter(name string) bool {
	for command := range line.choices() {
		if command.HasName(name) {
			line.path = append(line.path, command)
			return true
		}
	}
	return false
}

func (line *commandLine) word(word string) error {
	switch {
	case len(line.args) == 0 && line.enter(word):
	case line.path == nil && isScript(word):
		// As a shebang runs it: the arguments are all the script's.
		line.enter("exec")
		line.args = []string{word}
		line.takeRest()
	case line.path == nil && builtins.Lookup(word) != nil:
		return fault.New(fault.Usage, "%s is a helper, not a command", word).WithHint("run: bexec call %s …", word)
	case line.path == nil || line.command().Action == nil:
		return line.unknown("command", word, commandNames(slices.Collect(line.choices())))
	default:
		line.args = append(line.args, word)
	}
	return nil
}

func isScript(word string) bool {
	info, err := os.Stat(word)
	return word == "-" || err == nil && !info.IsDir() || slices.Contains([]string{".py", ".star"}, filepath.Ext(word))
}

func (line *commandLine) flag(arg string) error {
	name, value, hasValue := strings.Cut(strings.TrimLeft(arg, "-"), "=")
	takesValue, store := line.findFlag(name)
	if store == nil && line.path == nil && line.enterFor(name) {
		if line.command().Name != "exec" {
			return nil
		}
		takesValue, store = line.findFlag(name)
	}
	switch {
	case store == nil:
		return line.unknown("flag", "--"+name, line.flagNames())
	case takesValue && !hasValue && len(line.rest) == 0:
		return line.usageError("%s needs a value", arg)
	case takesValue && !hasValue:
		value = line.next()
	case !hasValue:
		value = "true"
	}
	store(value)
	return nil
}

// enterFor picks the command that a flag in first place implies.
func (line *commandLine) enterFor(flag string) bool {
	switch flag {
	case "h", "help":
		return line.enter("help")
	case "v", "V", "version":
		return line.enter("version")
	}
	return line.enter("exec")
}

// findFlag looks among the command's flags, then the global ones.
func (line *commandLine) findFlag(name string) (takesValue bool, store func(string)) {
	if line.path != nil {
		if name == "h" || name == "help" {
			return false, func(string) { line.flags = append(line.flags, "--help") }
		}
		if takesValue, store := line.findKeyword(name); store != nil {
			return takesValue, store
		}
		for _, flag := range line.command().Flags {
			if slices.Contains(flag.Names(), name) {
				return flag.(cli.DocGenerationFlag).TakesValue(), func(value string) { line.flags = append(line.flags, "--"+name+"="+value) }
			}
		}
	}
	if i := slices.IndexFunc(line.options, func(o config.Option) bool { return o.Name == name }); i >= 0 {
		return line.options[i].Arg != "", func(value string) { line.globals[name] = append(line.globals[name], value) }
	}
	return false, nil
}

func (line *commandLine) flagNames() (names []string) {
	if h := line.calledHelper(); h != nil {
		for _, p := range h.Params() {
			names = append(names, "--"+p.Name)
		}
	}
	for _, flag := range line.command().Flags {
		names = append(names, "--"+flag.Names()[0])
	}
	for _, o := range line.options {
		names = append(names, "--"+o.Name)
	}
	return names
}

func (line *commandLine) unknown(what, name string, known []string) error {
	err := line.usageError("unknown %s %q", what, name)
	return err.WithHint("%s", strings.TrimSpace(suggest.DidYouMean(name, known)+" "+err.Hint))
}

func (line *commandLine) usageError(format string, args ...any) *fault.Error {
	return fault.New(fault.Usage, format, args...).WithHint("see `%s --help`", line.name())
}

// ordered is the line as urfave/cli wants it.
func (line *commandLine) ordered() []string {
	return slices.Concat([]string{"bexec"}, commandNames(line.path), line.flags, []string{"--"}, line.args)
}

func commandNames(commands []*cli.Command) []string {
	var names []string
	for _, c := range commands {
		names = append(names, c.Name)
	}
	return names
}

// needArgs refuses a number of arguments outside least to most; most < 0 is no limit.
func needArgs(c *cli.Context, least, most int) error {
	if n := c.NArg(); n < least || most >= 0 && n > most {
		line := lineOf(c)
		return line.usageError("wrong number of arguments; usage: %s", strings.TrimSpace(line.name()+" "+c.Command.ArgsUsage))
	}
	return nil
}
