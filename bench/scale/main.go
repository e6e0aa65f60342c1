//go:build linux

// Command scale runs one large batch against a loopback site, and prints its
// rate, its processor time and its memory as it goes. It needs Linux's /proc.
//
//	go run ./bench/scale -items 1000000
//	go run ./bench/scale -items 5000 -browser
//	go run ./bench/scale -items 100000 -queue nats://127.0.0.1:4222
package main

import (
	"bufio"
	"bytes"
	"errors"
	"flag"
	"fmt"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync/atomic"
	"time"

	"bexec/bench/subject"
)

const (
	httpScript    = "def run(url):\n    return http_get(url).text[:40].split('|')[1]\n"
	browserScript = "def run(url):\n    goto_url(url)\n    return get_text('#title')\n"
	renderedPage  = `<!doctype html><title>Item</title><div id="app">Loading</div><script>
fetch("/static" + location.search).then(r => r.text()).then(text => {
  document.getElementById("app").replaceChildren(Object.assign(document.createElement("h1"), {id: "title", textContent: text.split("|")[1]}));
});</script>`
)

type options struct {
	*subject.Subject
	program, queue string
	items, workers int
	browser        bool
}

func main() {
	log.SetFlags(0)
	var o options
	flag.StringVar(&o.program, "bexec", "bin/bexec", "the bexec to measure")
	flag.StringVar(&o.queue, "queue", "", "send the items through this NATS `URL` to one worker")
	flag.IntVar(&o.items, "items", 100_000, "how many items")
	flag.IntVar(&o.workers, "workers", 8, "how many at once")
	flag.BoolVar(&o.browser, "browser", false, "load script-rendered pages in the browser, not 11 KB pages over HTTP")
	flag.Parse()
	if err := o.run(); err != nil {
		log.Fatal(err)
	}
}

func (o *options) run() (err error) {
	if o.Subject, err = subject.New(o.program); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, o.Close()) }()
	var served atomic.Int64
	site := newSite(&served)
	defer site.Close()
	if err := o.writeJob(site.URL); err != nil {
		return err
	}

	shared := []string{"--workers", fmt.Sprint(o.workers), "--queue", o.queue}
	if o.queue != "" {
		worker := o.Command(append([]string{"worker"}, shared...)...)
		if err := worker.Start(); err != nil {
			return err
		}
		defer func() {
			_ = worker.Process.Signal(os.Interrupt)
			_ = worker.Wait()
			report("worker", worker.ProcessState, o.items)
		}()
	}
	batch, start := o.Command(append([]string{"batch", "job.py", "--input", "in.txt", "--output", "out.jsonl"}, shared...)...), time.Now()
	if err := o.watch(batch, &served); err != nil {
		return err
	}
	took := time.Since(start)
	fmt.Printf("%d items in %.1f s: %.0f a second\n", o.items, took.Seconds(), float64(o.items)/took.Seconds())
	report("batch", batch.ProcessState, o.items)
	return o.check()
}

func newSite(served *atomic.Int64) *httptest.Server {
	filler := strings.Repeat("eleven kb. ", 1000)
	mux := http.NewServeMux()
	mux.HandleFunc("/rendered", func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, renderedPage) })
	mux.HandleFunc("/static", func(w http.ResponseWriter, r *http.Request) {
		served.Add(1)
		fmt.Fprint(w, "<p>|Item ", r.URL.RawQuery, "|", filler)
	})
	return httptest.NewServer(mux)
}

func (o *options) writeJob(site string) error {
	script, path := httpScript, "static"
	if o.browser {
		script, path = browserScript, "rendered"
	}
	var items bytes.Buffer
	for n := range o.items {
		fmt.Fprintf(&items, "%s/%s?%d\n", site, path, n)
	}
	return errors.Join(o.Write("job.py", script), o.Write("in.txt", items.String()))
}

// watch runs the batch, and prints the memory in use after each tenth of it.
func (o *options) watch(batch *exec.Cmd, served *atomic.Int64) error {
	var said bytes.Buffer
	batch.Stderr = &said
	if err := batch.Start(); err != nil {
		return err
	}
	ended := make(chan error)
	go func() { ended <- batch.Wait() }()
	for next, tick := o.items/10, time.Tick(100*time.Millisecond); ; {
		select {
		case err := <-ended:
			if err != nil {
				return fmt.Errorf("%w\n%s", err, said.Bytes())
			}
			return nil
		case <-tick:
		}
		if done := int(served.Load()); done >= next && done < o.items {
			next += o.items / 10
			fmt.Printf("%8d items: batch %d MB", done, memoryMB(batch.Process.Pid))
			if o.browser {
				printBrowserUse(o.Command("daemon", "status", "--json"), done)
			}
			fmt.Println()
		}
	}
}

// check demands each item once, with its own page's text.
func (o *options) check() error {
	out, err := os.Open(filepath.Join(o.Dir, "out.jsonl"))
	if err != nil {
		return err
	}
	defer out.Close()
	seen := map[string]bool{}
	for lines := bufio.NewScanner(out); lines.Scan(); {
		_, rest, _ := strings.Cut(lines.Text(), "?")
		n, rest, _ := strings.Cut(rest, `"`)
		if seen[n] || rest != `,"ok":true,"value":"Item `+n+`"}` {
			return fmt.Errorf("a wrong or repeated result: %s", lines.Text())
		}
		seen[n] = true
	}
	if len(seen) != o.items {
		return fmt.Errorf("%d results for %d items", len(seen), o.items)
	}
	return nil
}
