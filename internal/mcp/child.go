package mcp

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"os"
	"strings"
	"time"

	"bexec/artifacts"
	"bexec/builtins"
	"bexec/internal/clip"
	"bexec/internal/config"
	"bexec/internal/fault"
	"bexec/internal/lenient"
	"bexec/internal/script"
)

// maxTextBytes is far more than a model can read. The rest goes to a file.
const maxTextBytes = 1 << 20

// request is a script, or else a helper with its arguments.
type request struct {
	Script  string         `json:"script,omitzero"`
	Argv    []string       `json:"argv,omitzero"`
	Helper  string         `json:"helper,omitzero"`
	Args    builtins.Args  `json:"args,omitzero"`
	Timeout config.Seconds `json:"timeout"`
}

// RunChild runs the request on the first line of in, and writes its
// script.Result to out. The end of in interrupts it.
func RunChild(ctx context.Context, settings *config.Settings, in io.Reader, out io.Writer) error {
	var r request
	line, err := bufio.NewReader(in).ReadBytes('\n')
	if err == nil {
		err = lenient.Unmarshal(line, &r)
	}
	if err != nil {
		return err
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	settings.Timeout = r.Timeout
	reporter := script.Collect(os.Stderr)
	// Whichever comes first is the result; the process then ends, and the rest with it.
	ended := make(chan error, 2)
	go func() { ended <- r.run(ctx, settings, reporter) }()
	go func() {
		_, _ = io.Copy(io.Discard, in) // any end of it means the same
		cancel()
		time.Sleep(stopGrace / 2)
		ended <- fault.New(fault.Interrupted, "the call was cancelled")
	}()
	result := reporter.Result(<-ended)
	if r.Argv != nil && result.Error != nil { // a bundled module's lines mean nothing to the caller
		result.Error.Traceback, result.Error.Line = "", 0
	}
	shorten(result, settings)
	data, err := lenient.Marshal(result)
	if err == nil {
		_, err = out.Write(data)
	}
	return err
}

func (r *request) run(ctx context.Context, settings *config.Settings, reporter *script.Reporter) error {
	h := builtins.Lookup(r.Helper)
	if h == nil {
		return script.Run(ctx, settings, script.Script{Name: "<exec>", Source: []byte(r.Script), Args: r.Argv, Stdin: strings.NewReader("")}, reporter)
	}
	inv := &builtins.Invocation{Helper: h, Args: builtins.Args{}}
	for name, value := range r.Args {
		p := h.Param(name)
		if p == nil {
			return h.UnknownKeyword(name)
		}
		inv.Args[p.Name] = value
	}
	_, err := script.Call(ctx, settings, inv, reporter)
	return err
}

// shorten moves the emitted values into the text, and a text that is too long into a file.
func shorten(result *script.Result, settings *config.Settings) {
	var text strings.Builder
	text.WriteString(result.Text)
	for _, output := range result.Outputs {
		fmt.Fprintf(&text, "Output: %s\n", output)
	}
	if result.Text, result.Outputs = text.String(), nil; len(result.Text) <= maxTextBytes {
		return
	}
	where, err := artifacts.Open(settings.Home.SessionDir(settings.Session)).Save(artifacts.Outputs, "exec", ".txt", []byte(result.Text))
	if where = "all of it is in " + where; err != nil {
		where = "the rest could not be saved: " + err.Error()
	}
	result.Text = fmt.Sprintf("%s\n[cut at %d of %d bytes; %s]\n", clip.Head(result.Text, maxTextBytes), maxTextBytes, len(result.Text), where)
}
