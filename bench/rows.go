package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"
)

const getCount = 2000

func (t *tools) rows() []row {
	rows := []row{t.coldStart(), t.warmCall(), t.formFlow(), t.snapshot(), t.screenshot(), t.gets(), t.batch(0), t.batch(50)}
	if filepath.Base(t.browser) == headlessShell {
		rows = append(rows, t.batchByDefault(0), t.batchByDefault(50))
	}
	return rows
}

// opened is each contender's step that shows a page.
func (t *tools) opened(path string) (bexec, agent, node func() error) {
	url := t.site.URL + path
	return t.bexec("", fmt.Sprintf("goto_url(%q)", url)), t.agent("", "open", url), t.inNode("ok", "open", url)
}

func (t *tools) coldStart() row {
	url := t.site.URL + "/form"
	settled := func(stop func() error) func() error {
		return func() error { defer time.Sleep(700 * time.Millisecond); return stop() }
	}
	stopAll := settled(func() error { return errors.Join(t.bexec("", "", "daemon", "stop")(), t.agent("", "close")()) })
	return row{name: "Cold start to first page", rounds: 9, target: "1.5× faster", need: 1.5, contenders: map[string]contender{
		ours:         {before: stopAll, run: t.bexec("Sign up", fmt.Sprintf("print(goto_url(%q)['title'])", url))},
		agentBrowser: {before: stopAll, run: t.agent("Sign up", "open", url)},
	}}
}

func (t *tools) warmCall() row {
	bexec, agent, _ := t.opened("/form")
	return row{name: "Warm call, `1+1`, whole process", rounds: 400, target: "at most 1.5× its time", need: 1 / 1.5, contenders: map[string]contender{
		ours:         {once: bexec, run: t.bexec("2", `print(js("1+1"))`)},
		agentBrowser: {once: agent, run: t.agent("2", "eval", "1+1")},
	}}
}

const formScript = `goto_url(%q)
print(snapshot())
fill("#name", "Ada Lovelace")
fill("#email", "ada@example.com")
fill("#city", "London")
select("#plan", "pro")
check("#terms")
click("#go")
expect_element("#receipt")
print(get_text("#receipt"))`

func (t *tools) formFlow() row {
	url := t.site.URL + "/form"
	return row{name: "Form flow", rounds: 31, target: "2× faster", need: 2, contenders: map[string]contender{
		ours: {run: t.bexec(formReceipt, fmt.Sprintf(formScript, url))},
		agentBrowser: {run: t.agentBatch(formReceipt, "default", t.browser, []string{"open", url}, []string{"snapshot", "-i"},
			[]string{"fill", "#name", "Ada Lovelace"}, []string{"fill", "#email", "ada@example.com"}, []string{"fill", "#city", "London"},
			[]string{"select", "#plan", "pro"}, []string{"check", "#terms"}, []string{"click", "#go"},
			[]string{"wait", "#receipt"}, []string{"get", "text", "#receipt"})},
		playwright: {run: t.inNode(formReceipt, "form", url)},
	}}
}

// printGuardCost times the form flow with every guard on, beside itself with none.
func (t *tools) printGuardCost() error {
	const policy = "policy.json"
	if err := t.Write(policy, `{"deny": ["eval", "download", "upload"]}`); err != nil {
		return err
	}
	script := fmt.Sprintf(formScript, t.site.URL+"/form")
	medians, err := row{name: "Guards", rounds: 101, contenders: map[string]contender{
		"off": {run: t.bexec(formReceipt, script, "--session", "free")},
		"on": {run: t.bexec(formReceipt, script, "--session", "guarded",
			"--allowed-domains", "127.0.0.1", "--policy", policy, "--content-boundaries", "--max-output", "20000")},
	}}.measure()
	if err == nil {
		fmt.Printf("\nGuards add %.1f%% to the form flow (target: under 5).\n", 100*(float64(medians["on"])/float64(medians["off"])-1))
	}
	return err
}

func (t *tools) snapshot() row {
	bexec, agent, node := t.opened("/cards")
	last := fmt.Sprint("Add product ", cardCount-1)
	return row{name: "Complete snapshot, 1,000 cards", rounds: 11, target: "4× faster", need: 4, contenders: map[string]contender{
		ours:         {once: bexec, run: t.bexec(last, "print(snapshot(max_chars=0))")},
		agentBrowser: {once: agent, run: t.agent(last, "snapshot", "-i")},
		playwright:   {once: node, run: t.inNode(last, "snapshot")},
	}}
}

func (t *tools) screenshot() row {
	bexec, agent, node := t.opened("/shop")
	path := filepath.Join(t.Dir, "shot.png")
	// Frames come every 16.7 ms; starting at an uneven time keeps a contender from locking onto them.
	clear := func() error { time.Sleep(time.Duration(time.Now().UnixNano() % 17e6)); return os.RemoveAll(path) }
	saved := func(run func() error) func() error {
		return func() error {
			err := run()
			_, missing := os.Stat(path)
			return errors.Join(err, missing)
		}
	}
	return row{name: "Viewport screenshot", rounds: 41, target: "no slower", need: 1, contenders: map[string]contender{
		ours:         {once: bexec, before: clear, run: saved(t.bexec("", fmt.Sprintf("capture_screenshot(path=%q)", path)))},
		agentBrowser: {once: agent, before: clear, run: saved(t.agent("", "screenshot", path))},
		playwright:   {once: node, before: clear, run: saved(t.inNode("ok", "screenshot", path))},
	}}
}

func (t *tools) gets() row {
	base, want := t.site.URL+"/static/", fmt.Sprint(getCount*11018)
	script := fmt.Sprintf("print(sum(len(r) for r in http_get_many([%q + str(i) for i in range(%d)], max_workers=8)))", base, getCount)
	return row{name: "2,000 GETs of 11 KB (peer: Node's fetch)", rounds: 11, target: "3× faster", need: 3, contenders: map[string]contender{
		ours:       {run: t.bexec(want, script)},
		playwright: {run: t.inNode(want, "gets", base, getCount, 8)},
	}}
}
