// Command bench times bexec beside agent-browser and Playwright, on the same
// Chromium and the same loopback pages, and prints the ratios.
//
// Contenders take turns within each round, so that noise meets them all alike.
// Every run's result is checked; a wrong one ends the benchmark.
package main

import (
	"errors"
	"flag"
	"fmt"
	"log"
	"maps"
	"os"
	"os/exec"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"time"
)

// The two builds of Chromium.
const (
	headlessShell = "chromium-headless-shell"
	fullBrowser   = "chromium"
)

// The table's columns.
const (
	ours         = "bexec"
	agentBrowser = "agent-browser"
	playwright   = "Playwright"
)

// row is one kind of work.
type row struct {
	name   string
	rounds int
	// per divides each time, where a run does that many items.
	per    int
	target string
	// need is the least ratio, fastest peer over bexec, that meets the target.
	need       float64
	contenders map[string]contender
}

// contender is one tool's way to do a row's work.
type contender struct {
	// once and before are not timed.
	once, before func() error
	run          func() error
}

func main() {
	log.SetFlags(0)
	program := flag.String("bexec", "bin/bexec", "the bexec to measure")
	browser := flag.String("browser", headlessShell, "the browser that every tool uses")
	only := flag.String("only", "", "run the rows whose name matches this `regexp`")
	flag.Parse()
	if err := run(*program, *browser, regexp.MustCompile("(?i)"+*only)); err != nil {
		log.Fatal(err)
	}
}

func run(program, browser string, only *regexp.Regexp) (err error) {
	t, err := newTools(program, browser)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, t.close()) }()
	version, _ := exec.Command(t.browser, "--version").Output()
	fmt.Printf("%s (%s), %d cores, medians\n\n", browser, strings.TrimSpace(string(version)), runtime.NumCPU())
	fmt.Printf("| Work | %s | %s | %s | Fastest peer ÷ bexec | Target |\n|---|--:|--:|--:|--:|---|\n", ours, agentBrowser, playwright)
	for _, r := range t.rows() {
		if !only.MatchString(r.name) {
			continue
		}
		medians, err := r.measure()
		if err != nil {
			return fmt.Errorf("%s: %w", r.name, err)
		}
		r.print(medians)
	}
	if only.MatchString("Guards") {
		if err := t.printGuardCost(); err != nil {
			return err
		}
	}
	return t.printMemory()
}

func (r row) measure() (map[string]time.Duration, error) {
	times := map[string][]time.Duration{}
	warmUps := max(1, r.rounds/10)
	for round := range warmUps + r.rounds {
		for _, name := range slices.Sorted(maps.Keys(r.contenders)) {
			took, err := r.contenders[name].time(round == 0)
			if err != nil {
				return nil, fmt.Errorf("%s: %w", name, err)
			}
			if round >= warmUps {
				times[name] = append(times[name], took/time.Duration(max(1, r.per)))
			}
		}
	}
	medians := map[string]time.Duration{}
	for name, all := range times {
		slices.Sort(all)
		medians[name] = all[len(all)/2]
		fmt.Fprintf(os.Stderr, "  %s, %s: %v to %v\n", r.name, name, all[0], all[len(all)-1])
	}
	return medians, nil
}

func (c contender) time(first bool) (time.Duration, error) {
	if first && c.once != nil {
		if err := c.once(); err != nil {
			return 0, err
		}
	}
	if c.before != nil {
		if err := c.before(); err != nil {
			return 0, err
		}
	}
	start := time.Now()
	err := c.run()
	return time.Since(start), err
}

func (r row) print(medians map[string]time.Duration) {
	cells, fastest := []string{r.name}, time.Hour
	for _, name := range []string{ours, agentBrowser, playwright} {
		took, ran := medians[name]
		if !ran {
			cells = append(cells, "")
			continue
		}
		cells = append(cells, fmt.Sprintf("%.1f ms", took.Seconds()*1000))
		if name != ours {
			fastest = min(fastest, took)
		}
	}
	ratio, verdict := float64(fastest)/float64(medians[ours]), "met"
	if ratio < r.need {
		verdict = "**missed**"
	}
	fmt.Printf("| %s | %.2f | %s: %s |\n", strings.Join(cells, " | "), ratio, r.target, verdict)
}
