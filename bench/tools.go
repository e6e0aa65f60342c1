package main

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http/httptest"
	"os"
	"os/exec"
	"runtime"
	"strconv"
	"strings"
	"time"

	"bexec/bench/subject"
)

// tools drives the three contenders.
type tools struct {
	*subject.Subject
	site         *httptest.Server
	browser      string
	agentPath    string
	node         *exec.Cmd
	nodeIn       io.WriteCloser
	nodeOut      *bufio.Reader
	agentWorkers map[string]bool
}

func newTools(program, browser string) (t *tools, err error) {
	t = &tools{site: newSite(), agentWorkers: map[string]bool{"default": true}}
	arch := strings.Replace(runtime.GOARCH, "amd64", "x64", 1)
	// The native binary, not the Node launcher around it.
	native := "bench/node_modules/agent-browser/bin/agent-browser-" + runtime.GOOS + "-" + arch
	if t.browser, err = exec.LookPath(browser); err != nil {
		return nil, err
	}
	if t.Subject, err = subject.New(program); err != nil {
		return nil, err
	}
	if t.agentPath, err = t.Install(native); err != nil {
		return nil, errors.Join(err, t.Close())
	}
	agentArgs := subject.LoopbackOnly
	if os.Geteuid() == 0 {
		agentArgs += "\n--no-sandbox"
	}
	t.Env = append(t.Env, "BEXEC_BROWSER="+t.browser, "AGENT_BROWSER_EXECUTABLE_PATH="+t.browser, "AGENT_BROWSER_ARGS="+agentArgs)
	t.node = exec.Command("node", "bench/playwright.js", t.browser, subject.LoopbackOnly)
	t.node.Stderr = os.Stderr
	t.nodeIn, _ = t.node.StdinPipe()
	out, _ := t.node.StdoutPipe()
	t.nodeOut = bufio.NewReader(out)
	return t, t.node.Start()
}

func (t *tools) close() error {
	for session := range t.agentWorkers {
		_, _ = t.RunPeer(t.agentPath, "", "--session", session, "close")
	}
	err := errors.Join(t.nodeIn.Close(), t.node.Wait(), t.Close())
	t.site.Close()
	return err
}

// expect turns a run into a step that fails unless its output has want.
func expect(want string, run func() (string, error)) func() error {
	return func() error {
		out, err := run()
		if err == nil && !strings.Contains(out, want) {
			err = fmt.Errorf("the output lacks %q: %.500s", want, out)
		}
		return err
	}
}

func (t *tools) bexec(want, script string, args ...string) func() error {
	return expect(want, func() (string, error) { return t.Run(script, args...) })
}

func (t *tools) agent(want string, args ...string) func() error {
	return expect(want, func() (string, error) { return t.RunPeer(t.agentPath, "", args...) })
}

// agentBatch sends several commands in one process, as agent-browser's docs advise.
func (t *tools) agentBatch(want, session, browser string, commands ...[]string) func() error {
	stdin, _ := json.Marshal(commands)
	t.agentWorkers[session] = true
	return expect(want, func() (string, error) {
		return t.RunPeer(t.agentPath, string(stdin), "--session", session, "--executable-path", browser, "batch", "--bail")
	})
}

// inNode runs a job of playwright.js in a Node process that stays up, so
// Playwright pays for no process start.
func (t *tools) inNode(want, job string, args ...any) func() error {
	request, _ := json.Marshal(append([]any{job}, args...))
	return expect(want, func() (string, error) {
		if _, err := fmt.Fprintf(t.nodeIn, "%s\n", request); err != nil {
			return "", err
		}
		return t.nodeOut.ReadString('\n')
	})
}

// printMemory reports the daemon's resident memory once it has rested.
func (t *tools) printMemory() error {
	var status struct{ PID int }
	out, err := t.Run("", "daemon", "status", "--json")
	if err != nil || json.Unmarshal([]byte(out), &status) != nil || status.PID == 0 {
		return err
	}
	time.Sleep(4 * time.Second)
	rss, err := exec.Command("ps", "-o", "rss=", "-p", strconv.Itoa(status.PID)).Output()
	kb, _ := strconv.Atoi(strings.TrimSpace(string(rss)))
	fmt.Printf("\nbexec's daemon at rest after all of the above: %d MB resident (target: under 50).\n", kb/1024)
	return err
}
