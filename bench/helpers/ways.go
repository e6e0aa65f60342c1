package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

const repeats = 5

// timed prints the median time of the statement, in seconds, after one run to warm up.
const timed = `times = []
for _ in range(%d + 1):
    began = time.perf_counter()
    %s
    times.append(time.perf_counter() - began)
median = sorted(times[1:])[len(times) // 2 - 1]
`

// way times a step on the page at an address, through one interface.
type way func(s step, url string) (time.Duration, error)

// inScript and inBatch time the helper alone, from inside a running script.
func (b *bench) inScript(s step, url string) (time.Duration, error) {
	out, err := b.Run(fmt.Sprintf(timed, repeats, s.source(url)) + "print(median)")
	seconds, _ := strconv.ParseFloat(strings.TrimSpace(out), 64)
	return time.Duration(seconds * float64(time.Second)), err
}

func (b *bench) inBatch(s step, url string) (time.Duration, error) {
	body := opening(url) + fmt.Sprintf(timed, repeats, s.source(url)) + "return median"
	err := b.Write("job.py", "def run(item):\n    "+strings.ReplaceAll(body, "\n", "\n    "))
	out, failed := b.Run("1", "batch", "job.py")
	var line struct{ Value float64 }
	err = errors.Join(err, failed, json.Unmarshal([]byte(out), &line))
	return time.Duration(line.Value * float64(time.Second)), err
}

func (b *bench) byCall(s step, url string) (time.Duration, error) {
	args := []string{"call", s.helper}
	for _, arg := range s.args {
		text, isText := arg.(string)
		if !isText {
			encoded, _ := json.Marshal(arg)
			text = string(encoded)
		}
		args = append(args, text)
	}
	return b.byCommand(args, url)
}

func (b *bench) byCommand(args []string, url string) (time.Duration, error) {
	args = slices.Clone(args)
	for i, arg := range args {
		args[i] = strings.ReplaceAll(arg, "PAGE", url)
	}
	return median(func() error { _, err := b.Run(commandInput, args...); return err })
}

func (b *bench) byMCP(s step, url string) (time.Duration, error) {
	params := &mcp.CallToolParams{Name: "exec", Arguments: map[string]string{"script": "print(" + s.source(url) + ")"}}
	return median(func() error {
		result, err := b.mcp.CallTool(context.Background(), params)
		if err == nil && result.IsError {
			err = fmt.Errorf("%v", result.Content[0])
		}
		return err
	})
}

func median(work func() error) (time.Duration, error) {
	times := make([]time.Duration, repeats)
	for i := range times {
		began := time.Now()
		if err := work(); err != nil {
			return 0, err
		}
		times[i] = time.Since(began)
	}
	slices.Sort(times)
	return times[repeats/2], nil
}
