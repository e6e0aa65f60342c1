// Command helpers times each helper through a script, `bexec call`, MCP and a batch, and
// the subcommands, on pages of Python's manual (Debian's python3-doc) that nothing was tuned to.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"log"
	"net/http"
	"net/http/httptest"
	"regexp"
	"strings"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"bexec/bench/subject"
)

const (
	manual    = "/usr/share/doc/python3/html"
	smallPage = "/library/getpass.html"
	largePage = "/library/stdtypes.html"
)

type bench struct {
	*subject.Subject
	only *regexp.Regexp
	mcp  *mcp.ClientSession
	// helpers and commands are the tables' rows so far.
	helpers, commands []string
}

func main() {
	log.SetFlags(0)
	program := flag.String("bexec", "bin/bexec", "the bexec to measure")
	only := flag.String("only", "", "time the helpers and commands whose name matches this `regexp`")
	flag.Parse()
	if err := run(*program, regexp.MustCompile(*only)); err != nil {
		log.Fatal(err)
	}
}

func run(program string, only *regexp.Regexp) (err error) {
	site := httptest.NewServer(http.FileServer(http.Dir(manual)))
	defer site.Close()
	b := &bench{only: only, helpers: make([]string, len(steps)), commands: make([]string, len(commands))}
	if b.Subject, err = subject.New(program); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, b.Close()) }()
	client := mcp.NewClient(&mcp.Implementation{Name: "bench"}, nil)
	if b.mcp, err = client.Connect(context.Background(), &mcp.CommandTransport{Command: b.Command("mcp")}, nil); err != nil {
		return err
	}
	defer b.mcp.Close()
	for _, page := range []string{smallPage, largePage} {
		if err := b.measure(site.URL + page); err != nil {
			return err
		}
	}
	fmt.Println("| Milliseconds | Script | Batch | `call` | MCP | Large page: script | Batch | `call` | MCP |\n|---|--:|--:|--:|--:|--:|--:|--:|--:|")
	printRows(b.helpers, func(i int) string { return steps[i].source("PAGE") })
	fmt.Println("\n| Milliseconds | Small page | Large page |\n|---|--:|--:|")
	printRows(b.commands, func(i int) string { return commands[i] })
	return nil
}

// measure adds a page's columns.
func (b *bench) measure(url string) error {
	if _, err := b.Run(opening(url)); err != nil {
		return err
	}
	if err := b.Write("job.py", "def run(item):\n    return item"); err != nil {
		return err
	}
	for i, s := range steps {
		for _, measure := range []way{b.inScript, b.inBatch, b.byCall, b.byMCP} {
			if !b.only.MatchString(s.helper) {
				break
			}
			took, err := measure(s, url)
			if err != nil {
				return fmt.Errorf("%s: %w", s.source("PAGE"), err)
			}
			b.helpers[i] += cell(took)
		}
	}
	for i, command := range commands {
		if !b.only.MatchString(command) {
			continue
		}
		took, err := b.byCommand(strings.Fields(command), url)
		if err != nil {
			return fmt.Errorf("%s: %w", command, err)
		}
		b.commands[i] += cell(took)
	}
	return nil
}

func cell(took time.Duration) string { return fmt.Sprintf(" %.1f |", took.Seconds()*1000) }

func printRows(rows []string, name func(int) string) {
	for i, row := range rows {
		if row != "" {
			fmt.Printf("| `%s` |%s\n", name(i), row)
		}
	}
}
