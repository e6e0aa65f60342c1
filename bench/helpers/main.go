// Command helpers times each helper through a script, `bexec call`, MCP and a
// batch, on pages of Python's manual (Debian's python3-doc) that nothing was tuned to.
package main

import (
	"context"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

const (
	manual    = "/usr/share/doc/python3/html"
	smallPage = "/library/getpass.html"
	largePage = "/library/stdtypes.html"
	repeats   = 5
)

// timed prints the median time of the statement, in seconds, after one run to warm up.
const timed = `times = []
for _ in range(%d + 1):
    began = time.perf_counter()
    %s
    times.append(time.perf_counter() - began)
median = sorted(times[1:])[len(times) // 2 - 1]
`

type bench struct {
	program, dir, site string
	mcp                *mcp.ClientSession
}

func main() {
	log.SetFlags(0)
	program := flag.String("bexec", "bin/bexec", "the bexec to measure")
	only := flag.String("only", "", "time the helpers whose name matches this `regexp`")
	flag.Parse()
	if err := run(*program, regexp.MustCompile(*only)); err != nil {
		log.Fatal(err)
	}
}

func run(program string, only *regexp.Regexp) (err error) {
	site := httptest.NewServer(http.FileServer(http.Dir(manual)))
	defer site.Close()
	b := &bench{site: site.URL}
	b.program, _ = filepath.Abs(program)
	if b.dir, err = os.MkdirTemp("", "bench"); err != nil {
		return err
	}
	defer os.RemoveAll(b.dir)
	defer func() { err = errors.Join(err, b.command("daemon", "stop").Run()) }()
	client := mcp.NewClient(&mcp.Implementation{Name: "bench"}, nil)
	if b.mcp, err = client.Connect(context.Background(), &mcp.CommandTransport{Command: b.command("mcp")}, nil); err != nil {
		return err
	}
	defer b.mcp.Close()
	fmt.Println("| Milliseconds | In a script | In a batch | `call` | MCP | In a script, large page | `call`, large page |\n|---|--:|--:|--:|--:|--:|--:|")
	rows := make([]string, len(steps))
	for _, column := range []struct {
		page string
		ways []way
	}{
		{smallPage, []way{b.inScript, b.inBatch, b.byCall, b.byMCP}},
		{largePage, []way{b.inScript, b.byCall}},
	} {
		if _, err := b.output("-c", b.opening(column.page)+"\nsnapshot()\nfocus('#b-text')"); err != nil {
			return err
		}
		for i, s := range steps {
			for _, measure := range column.ways {
				if !only.MatchString(s.helper) {
					break
				}
				took, err := measure(s, column.page)
				if err != nil {
					return fmt.Errorf("%s: %w", s.source("PAGE"), err)
				}
				rows[i] += fmt.Sprintf(" %.1f |", took.Seconds()*1000)
			}
		}
	}
	for i, row := range rows {
		if row != "" {
			fmt.Printf("| `%s` |%s\n", steps[i].source("PAGE"), row)
		}
	}
	return nil
}

func (b *bench) command(args ...string) *exec.Cmd {
	cmd := exec.Command(b.program, args...)
	cmd.Dir, cmd.Env = b.dir, append(os.Environ(), "BEXEC_HOME="+b.dir, "BEXEC_BROWSER_ARG=--host-resolver-rules=MAP * 127.0.0.1")
	return cmd
}

func (b *bench) output(args ...string) ([]byte, error) {
	out, err := b.command(args...).Output()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		err = fmt.Errorf("%w: %s", err, exit.Stderr)
	}
	return out, err
}

func (b *bench) opening(page string) string {
	return fmt.Sprintf("goto_url(%q)\njs(%q)", b.site+page, addControls)
}

// source is the step as a statement.
func (s step) source(page string) string {
	args, _ := json.Marshal(append([]any{}, s.args...))
	return s.helper + "(" + strings.ReplaceAll(string(args[1:len(args)-1]), "PAGE", page) + ")"
}

// way times a step on a page through one interface.
type way func(s step, page string) (time.Duration, error)

// inScript and inBatch time the helper alone, from inside a running script.
func (b *bench) inScript(s step, page string) (time.Duration, error) {
	out, err := b.output("-c", fmt.Sprintf(timed, repeats, s.source(b.site+page))+"print(median)")
	seconds, _ := strconv.ParseFloat(strings.TrimSpace(string(out)), 64)
	return time.Duration(seconds * float64(time.Second)), err
}

func (b *bench) inBatch(s step, page string) (time.Duration, error) {
	body := b.opening(page) + "\nsnapshot()\nfocus('#b-text')\n" + fmt.Sprintf(timed, repeats, s.source(b.site+page)) + "return median"
	source := "def run(item):\n    " + strings.ReplaceAll(body, "\n", "\n    ")
	err := errors.Join(os.WriteFile(filepath.Join(b.dir, "job.py"), []byte(source), 0o600), os.WriteFile(filepath.Join(b.dir, "one.txt"), []byte("1"), 0o600))
	out, failed := b.output("batch", "job.py", "--input", "one.txt")
	var line struct{ Value float64 }
	err = errors.Join(err, failed, json.Unmarshal(out, &line))
	return time.Duration(line.Value * float64(time.Second)), err
}

func (b *bench) byCall(s step, page string) (time.Duration, error) {
	args := []string{"call", s.helper}
	for _, arg := range s.args {
		text, isText := arg.(string)
		if !isText {
			encoded, _ := json.Marshal(arg)
			text = string(encoded)
		}
		args = append(args, strings.ReplaceAll(text, "PAGE", b.site+page))
	}
	return median(func() error { _, err := b.output(args...); return err })
}

func (b *bench) byMCP(s step, page string) (time.Duration, error) {
	params := &mcp.CallToolParams{Name: "exec", Arguments: map[string]string{"script": "print(" + s.source(b.site+page) + ")"}}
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
