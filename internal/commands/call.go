package commands

import (
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"bexec/builtins"
	"bexec/internal/config"
	"bexec/internal/fault"
	"bexec/internal/script"
	"bexec/internal/suggest"
)

func callCommands() []*cli.Command {
	return []*cli.Command{{
		Name: "call", Usage: "run one helper, with no script", ArgsUsage: "HELPER [ARG…] [--NAME VALUE]",
		Description: "Each argument is read as its parameter's type; lists and dicts are JSON.\n" +
			"After HELPER, a flag that it has (such as --timeout) is the helper's own.",
		Action: callAction,
	}}
}

// calledHelper is the helper of a `call` line, once it has been read.
func (line *commandLine) calledHelper() *builtins.Helper {
	if line.path[0].Name != "call" || len(line.args) == 0 {
		return nil
	}
	return builtins.Lookup(strings.ReplaceAll(line.args[0], "-", "_"))
}

// findKeyword is findFlag among the called helper's parameters.
func (line *commandLine) findKeyword(flag string) (takesValue bool, store func(string)) {
	h := line.calledHelper()
	if h == nil {
		return false, nil
	}
	name := strings.ReplaceAll(flag, "-", "_")
	store = func(value string) { line.keywords = append(line.keywords, [2]string{name, value}) }
	switch p := h.Param(name); {
	case p != nil && p.JSONType() == "boolean":
		return len(line.rest) > 0 && slices.Contains([]string{"true", "false"}, strings.ToLower(line.rest[0])), store
	case p != nil && flag == "json":
		// A helper's json= takes a document; the bare flag still asks for JSON output.
		if len(line.rest) > 0 && strings.IndexAny(line.rest[0], "{[") == 0 {
			return true, store
		}
	case p != nil:
		return true, store
	case slices.ContainsFunc(h.Params(), func(p builtins.Param) bool { return p.Keywords }) &&
		!slices.ContainsFunc(line.options, func(o config.Option) bool { return o.Name == flag }):
		return true, store
	}
	return false, nil
}

type callResult struct {
	script.Result
	Value builtins.Output `json:"value"`
}

func callAction(c *cli.Context) error {
	if err := needArgs(c, 1, -1); err != nil {
		return err
	}
	line := lineOf(c)
	h := line.calledHelper()
	if h == nil {
		return unknownHelper(c.Args().First())
	}
	inv, err := h.BindText(c.Args().Tail(), line.keywords)
	if err != nil {
		failure := fault.From(err, fault.Usage)
		failure.Kind = fault.Usage
		return failure
	}
	reporter := newReporter(c)
	value, err := script.Call(c.Context, line.settings, inv, reporter)
	if !line.settings.JSON {
		return err
	}
	if failed := printJSON(callResult{*reporter.Result(err), value}); failed != nil {
		return failed
	}
	return alreadyShown(err)
}

func unknownHelper(name string) error {
	return fault.New(fault.Usage, "there is no helper %q", name).
		WithHint("%s", strings.TrimSpace(suggest.DidYouMean(name, builtins.Names())+" `bexec help` lists them"))
}
