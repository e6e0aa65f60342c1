package builtins

import (
	"context"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"bexec/artifacts"
	"bexec/internal/lenient"
)

func outputHelpers() []*Helper {
	return []*Helper{
		inCaller(Doc{
			Name: "emit_output", Inert: true,
			Summary: "Hands a JSON value to whoever ran the script.",
			Details: "It appears in `outputs` under --json, otherwise as a notice, and in the event log. With a label it is {label, value}.",
			Example: `emit_output({"price": 12.5})`,
		}, emitOutput),
		inCaller(Doc{
			Name: "note", Inert: true,
			Summary: "Adds a caption to the session's event log and report.",
			Details: "Returns {ts_ms, caption}.",
			Example: `note("cart is full")`,
		}, note),
		inCaller(Doc{
			Name: "artifact_root", Inert: true,
			Summary: "Returns the session's folder.",
			Example: `print(artifact_root())`,
		}, func(_ context.Context, e *Env, _ struct{}) (string, error) { return e.Dir.Folder("") }),
		inCaller(Doc{
			Name: "outputs_dir", Inert: true,
			Summary: "Returns a folder in the session for the script's own files.",
			Details: "bexec never removes what is saved there.",
			Example: `print(outputs_dir())`,
		}, func(_ context.Context, e *Env, _ struct{}) (string, error) { return e.Dir.Folder(artifacts.Outputs) }),
		inCaller(Doc{
			Name: "current_datetime", Inert: true,
			Summary: "Returns the time as {utc, unix}.",
			Example: `print(current_datetime()["utc"])`,
		}, currentDatetime),
	}
}

// Output is one value from emit_output.
type Output = jsontext.Value

type emitArgs struct {
	Value jsontext.Value `json:"value" help:"anything that JSON can hold"`
	Label string         `json:"label,omitzero" default:"None" help:"a name for it"`
}

func emitOutput(_ context.Context, e *Env, a emitArgs) (_ None, err error) {
	output := a.Value
	if a.Label != "" {
		if output, err = lenient.Marshal(a); err != nil {
			return None{}, err
		}
	}
	e.Log.Append(artifacts.Event{Type: artifacts.Output, Name: a.Label, Text: string(a.Value)})
	return None{}, e.Emit(output)
}

type noteArgs struct {
	Caption string `json:"caption" help:"what to record"`
}

type noteResult struct {
	Time    int64  `json:"ts_ms"`
	Caption string `json:"caption"`
}

func note(_ context.Context, e *Env, a noteArgs) (noteResult, error) {
	e.Log.Append(artifacts.Event{Type: artifacts.Note, Text: a.Caption})
	return noteResult{time.Now().UnixMilli(), a.Caption}, nil
}

type datetimeResult struct {
	UTC  string  `json:"utc"`
	Unix float64 `json:"unix"`
}

func currentDatetime(context.Context, *Env, struct{}) (datetimeResult, error) {
	now := time.Now()
	return datetimeResult{now.UTC().Format("2006-01-02T15:04:05.000Z"), float64(now.UnixMilli()) / 1000}, nil
}
