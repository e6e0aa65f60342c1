package script

import (
	"fmt"
	"io"
	"strings"
	"sync"

	"bexec/builtins"
	"bexec/internal/config"
	"bexec/internal/fault"
	"bexec/internal/guard"
	"bexec/internal/notice"
)

// What a collecting Reporter holds at most.
const (
	maxCollectedBytes = 256 << 20
	maxCollectedNotes = 10_000
)

// Result is a whole run, as --json prints it.
type Result struct {
	OK bool `json:"ok"`
	// Status and UserPrompt are set when a person must act.
	Status     string            `json:"status,omitzero"`
	UserPrompt string            `json:"user_prompt,omitzero"`
	Text       string            `json:"text"`
	Error      *fault.Error      `json:"error"`
	Outputs    []builtins.Output `json:"outputs"`
	Artifacts  []Artifact        `json:"artifacts"`
	Notices    []string          `json:"notices"`
	// Boundary is set under --content-boundaries.
	Boundary *guard.Boundary `json:"_boundary,omitzero"`
}

// Artifact is a file that a helper saved.
type Artifact struct {
	Kind string `json:"kind"`
	Path string `json:"path"`
}

// Reporter takes what a script has to say. It either streams it or collects it
// for a Result.
type Reporter struct {
	// stdout is nil when collecting.
	stdout, stderr io.Writer
	// guarded is set when the session limits or marks its output.
	guarded *guard.Output

	mu      sync.Mutex
	text    strings.Builder
	size    int
	dropped int
	result  Result
}

// Stream returns a Reporter that writes prints to stdout and the rest to stderr.
func Stream(stdout, stderr io.Writer) *Reporter { return &Reporter{stdout: stdout, stderr: stderr} }

// Collect returns a Reporter that keeps everything for Result, except what the
// script itself writes to its standard error.
func Collect(stderr io.Writer) *Reporter { return &Reporter{stderr: stderr} }

// Write takes what the script prints.
func (r *Reporter) Write(p []byte) (int, error) {
	if r.guarded != nil {
		return r.guarded.Write(p)
	}
	return r.write(p)
}

type writerFunc func([]byte) (int, error)

func (write writerFunc) Write(p []byte) (int, error) { return write(p) }

// guard applies --max-output and --content-boundaries to what the host's script prints.
func (r *Reporter) guard(host *builtins.Host, g config.Guards) {
	if g.MaxOutput > 0 || g.ContentBoundaries {
		r.guarded = guard.NewOutput(writerFunc(r.write), g.MaxOutput, g.ContentBoundaries)
		host.Saw = r.guarded.From
	}
}

func (r *Reporter) write(p []byte) (int, error) {
	if r.stdout != nil {
		return r.stdout.Write(p)
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if err := r.reserve(len(p)); err != nil {
		return 0, err
	}
	return r.text.Write(p)
}

func (r *Reporter) reserve(size int) error {
	if r.size += size; r.size > maxCollectedBytes {
		return fault.New(fault.OS, "the script's output is over the limit of %d MB for one result", maxCollectedBytes>>20).
			WithHint("write it to a file, or run without --json")
	}
	return nil
}

// Notify takes a notice or a saved file.
func (r *Reporter) Notify(n notice.Note) {
	text := n.Text
	if n.Path != "" {
		text = savedAs(n.Kind) + " saved to " + n.Path
	}
	text = guard.Printable(text)
	r.mu.Lock()
	defer r.mu.Unlock()
	if n.Urgent && r.stdout == nil && r.stderr != nil {
		fmt.Fprintln(r.stderr, text)
	}
	switch {
	case r.stdout != nil:
		fmt.Fprintln(r.stderr, text)
	case len(r.result.Notices) >= maxCollectedNotes:
		r.dropped++
	default:
		r.result.Notices = append(r.result.Notices, text)
		if n.Path != "" {
			r.result.Artifacts = append(r.result.Artifacts, Artifact{n.Kind, n.Path})
		}
	}
}

func savedAs(kind string) string {
	switch kind {
	case "":
		return "Artifact"
	case "pdf", "har":
		return strings.ToUpper(kind)
	}
	return strings.ToUpper(kind[:1]) + kind[1:]
}

func (r *Reporter) emit(output builtins.Output) error {
	if r.stdout != nil {
		r.Notify(notice.Note{Text: "Output: " + string(output)})
		return nil
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if err := r.reserve(len(output)); err != nil {
		return err
	}
	r.result.Outputs = append(r.result.Outputs, output)
	return nil
}

// Result returns what was collected, for a run that ended with err.
func (r *Reporter) Result(err error) *Result {
	var boundary *guard.Boundary
	if r.guarded != nil {
		boundary = r.guarded.Boundary()
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	result := r.result
	result.OK, result.Text, result.Boundary = err == nil, r.text.String(), boundary
	if r.dropped > 0 {
		result.Notices = append(result.Notices, fmt.Sprintf("%d more notices are in the event log only.", r.dropped))
	}
	if err != nil {
		result.Error = fault.From(err, fault.Runtime)
		if result.Error.Kind == fault.NeedsUser {
			result.Status, result.UserPrompt = "needs-user-action", result.Error.UserPrompt
		}
	}
	return &result
}

// Describe words an error for a terminal: where, what, and what to do next.
func Describe(err error) string {
	e := fault.From(err, fault.Runtime)
	var lines []string
	add := func(label, text string) {
		if text != "" {
			lines = append(lines, label+strings.TrimRight(text, "\n"))
		}
	}
	add("", e.Traceback)
	switch {
	case e.Kind == fault.SystemExit:
		lines = nil
		add("", e.Message)
	case e.Kind == fault.Usage:
		add("bexec: ", e.Message)
	case e.Message == "":
		add("", string(e.Kind))
	default:
		add(string(e.Kind)+": ", e.Message)
	}
	add("Hint: ", e.Hint)
	if e.Kind == fault.NeedsUser {
		add("status: ", "needs-user-action")
		add("user_prompt: ", e.UserPrompt)
	}
	add("Trace: ", e.Trace)
	return guard.Printable(strings.Join(lines, "\n"))
}
