package mcp

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"bexec/internal/config"
	"bexec/internal/fault"
	"bexec/internal/lenient"
	"bexec/internal/script"
)

// ChildFlag makes `bexec mcp` run one call from standard input: see RunChild.
const ChildFlag = "one-call"

const (
	maxChildren = 8
	// stopGrace is how long a child gets to clean up, after its time limit or a cancellation.
	stopGrace      = 8 * time.Second
	maxResultBytes = 32 << 20
	maxStderrBytes = 16 << 10
)

// children runs the calls, a process each.
type children struct {
	Options
	slots   chan struct{}
	running sync.WaitGroup
}

func newChildren(o Options) *children {
	return &children{Options: o, slots: make(chan struct{}, maxChildren)}
}

func (c *children) wait() { c.running.Wait() }

type execArgs struct {
	Script  *string        `json:"script"`
	Code    *string        `json:"code"` // what models often call it
	Timeout config.Seconds `json:"timeout"`
}

func (c *children) exec(ctx context.Context, a execArgs) *sdk.CallToolResult {
	source := cmp.Or(a.Script, a.Code)
	if source == nil || a.Timeout < 0 {
		return failed(fault.New(fault.Usage, "exec takes a script, and optionally a timeout in seconds"))
	}
	return c.run(ctx, request{Script: *source, Timeout: a.Timeout})
}

type helpArgs struct {
	Topic string `json:"topic"`
}

func (c *children) help(ctx context.Context, a helpArgs) *sdk.CallToolResult {
	stdout, stderr, err := c.spawn(ctx, time.Minute, nil, append([]string{"help", "--json=false", "--"}, strings.Fields(a.Topic)...))
	return &sdk.CallToolResult{IsError: err != nil, Content: []sdk.Content{&sdk.TextContent{Text: string(stdout) + stderr}}}
}

func (c *children) run(ctx context.Context, r request) *sdk.CallToolResult {
	r.Timeout = cmp.Or(r.Timeout, c.Settings.Timeout)
	line, err := lenient.Marshal(r)
	if err != nil {
		return failed(err)
	}
	stdout, stderr, err := c.spawn(ctx, r.Timeout.Duration(), append(line, '\n'), slices.Concat([]string{"mcp", "--" + ChildFlag}, c.Flags))
	var result script.Result
	if lenient.Unmarshal(stdout, &result) != nil || !result.OK && result.Error == nil {
		result = script.Result{Error: fault.New(fault.Runtime, "the script's process ended without a result: %v", err)}
	}
	return present(&result, stderr)
}

// spawn keeps the child's standard input open: its end is the signal to stop,
// and comes by itself if the server is killed.
func (c *children) spawn(ctx context.Context, limit time.Duration, input []byte, args []string) (stdout []byte, stderr string, err error) {
	select {
	case c.slots <- struct{}{}:
		defer func() { <-c.slots }()
	case <-ctx.Done():
		return nil, "", ctx.Err()
	}
	c.running.Add(1)
	defer c.running.Done()
	self, err := os.Executable()
	if err != nil {
		return nil, "", err
	}
	ctx, cancel := context.WithTimeout(ctx, limit+stopGrace)
	defer cancel()
	cmd := exec.CommandContext(ctx, self, args...)
	out, errs := &capped{limit: maxResultBytes}, &capped{limit: maxStderrBytes}
	stdin, err := cmd.StdinPipe()
	if err != nil {
		return nil, "", err
	}
	cmd.Stdout, cmd.Stderr, cmd.Cancel, cmd.WaitDelay = out, errs, stdin.Close, stopGrace
	if err := cmd.Start(); err != nil {
		return nil, "", err
	}
	_, _ = stdin.Write(input) // a child that does not read it has failed, and Wait says how
	err = cmd.Wait()
	if stderr = errs.kept.String(); errs.dropped > 0 {
		stderr += fmt.Sprintf("\n[%d more bytes of standard error were dropped]", errs.dropped)
	}
	return out.kept.Bytes(), stderr, err
}

// capped keeps the first bytes that are written to it, and counts the rest.
type capped struct {
	kept           bytes.Buffer
	limit, dropped int
}

func (c *capped) Write(p []byte) (int, error) {
	n := min(len(p), c.limit-c.kept.Len())
	c.kept.Write(p[:n])
	c.dropped += len(p) - n
	return len(p), nil
}
