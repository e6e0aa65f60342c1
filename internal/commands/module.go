package commands

import (
	"cmp"
	"os"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/urfave/cli/v2"

	"bexec/internal/bundled"
	"bexec/internal/fault"
	"bexec/internal/lenient"
	"bexec/internal/script"
)

func textFlag(name, usage string, aliases ...string) cli.Flag {
	return &cli.StringFlag{Name: name, Usage: usage, Aliases: aliases}
}

func switchFlag(name, usage string, aliases ...string) cli.Flag {
	return &cli.BoolFlag{Name: name, Usage: usage, Aliases: aliases}
}

func listFlag(name, usage string) cli.Flag {
	return &cli.StringSliceFlag{Name: name, Usage: usage + " (repeatable)", KeepSpace: true}
}

// moduleCommand gathers a call of a bundled module: the flags that were given are its keyword arguments.
// A word in ArgsUsage, such as SESSION, names the option that the arguments stand for.
func moduleCommand(c *cli.Context) (bundled.Command, error) {
	line := lineOf(c)
	command := bundled.Command{Name: strings.Join(commandNames(line.path[1:]), " "), Options: map[string]any{}}
	for _, flag := range c.Command.Flags {
		name := flag.Names()[0]
		key := strings.ReplaceAll(name, "-", "_")
		if _, isList := flag.(*cli.StringSliceFlag); isList && c.IsSet(name) {
			command.Options[key] = c.StringSlice(name)
		} else if c.IsSet(name) {
			command.Options[key] = c.Value(name)
		} else if given := line.globals[name]; name == "timeout" && given != nil {
			command.Options[key] = given[len(given)-1]
		}
	}
	if c.NArg() > 0 {
		key := strings.ToLower(strings.Trim(c.Command.ArgsUsage, "[]"))
		if _, given := command.Options[key]; key == "" || given {
			return command, line.usageError("unexpected argument %q", c.Args().First())
		}
		command.Options[key] = strings.Join(c.Args().Slice(), " ")
	}
	return command, nil
}

// runModule runs the command as one script of the session, and prints its outcome.
func runModule(c *cli.Context, module string, command bundled.Command) error {
	settings, reporter := settingsOf(c), newReporter(c)
	settings.Timeout, command.Format = bundled.Patience, "text"
	if settings.JSON && command.Name == "watch" {
		command.Format, reporter = "lines", script.Stream(os.Stdout, os.Stderr)
	} else if settings.JSON {
		command.Format = "emit"
	}
	source, argv, err := command.Script(module)
	if err != nil {
		return err
	}
	if err = script.Run(c.Context, settings, script.Script{Name: "<" + module + ">", Source: []byte(source), Args: argv, Stdin: os.Stdin}, reporter); err != nil {
		failure := fault.From(err, fault.Runtime)
		if failure.Traceback, failure.Line = "", 0; failure.Kind == fault.Timeout {
			failure.Exit = fault.ExitTimeout
		} else if failure.Kind == fault.Value {
			failure.Exit = fault.ExitUsage
		}
		err = failure
	}
	switch command.Format {
	case "lines":
		return alreadyShown(err)
	case "emit":
		return cmp.Or(printModuleResult(reporter.Result(err), settings.Guards.MaxOutput), alreadyShown(err))
	}
	return err
}

// printModuleResult prints the value that the module emitted. Without one, or
// over --max-output, it prints what exec would.
func printModuleResult(result *script.Result, limit int) error {
	if len(result.Outputs) == 0 || result.OK && limit > 0 && len([]rune(string(result.Outputs[0]))) > limit {
		result.Outputs = nil
		return printJSON(result)
	}
	if result.OK {
		return printJSON(struct {
			Value jsontext.Value `json:",inline"`
			asides
		}{result.Outputs[0], asides{result.Notices, result.Boundary}})
	}
	var failure struct {
		Code      string `json:"errorCode"`
		Stage     string `json:"stage"`
		RetryHint string `json:"retryHint"`
		SessionID string `json:"sessionId,omitzero"`
		// Partial is the text of an answer that is not whole.
		Partial *string `json:"partialText,omitzero"`
		*fault.Error
	}
	if err := lenient.Unmarshal(result.Outputs[0], &failure); err != nil {
		return err
	}
	if failure.Code == "" { // a report, such as doctor's, that says itself what is wrong
		return printJSON(struct {
			Value jsontext.Value `json:",inline"`
			Error *fault.Error   `json:"error"`
			asides
		}{result.Outputs[0], result.Error, asides{result.Notices, result.Boundary}})
	}
	failure.Error, failure.RetryHint = result.Error, result.Error.Hint
	return printJSON(struct {
		OK         bool   `json:"ok"`
		Status     string `json:"status"`
		UserPrompt string `json:"user_prompt,omitzero"`
		SessionID  string `json:"sessionId,omitzero"`
		Error      any    `json:"error"`
		asides
	}{false, cmp.Or(result.Status, "error"), result.UserPrompt, failure.SessionID, failure, asides{result.Notices, result.Boundary}})
}

// moduleLeaf declares a subcommand that a bundled module carries out.
func moduleLeaf(action cli.ActionFunc, name, argument, usage string, flags ...[]cli.Flag) *cli.Command {
	return &cli.Command{Name: name, ArgsUsage: argument, Usage: usage, Flags: slices.Concat(flags...), Action: action}
}
