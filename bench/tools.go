package main

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"time"
)

// loopbackOnly keeps the browsers' own background lookups off the network.
const loopbackOnly = "--host-resolver-rules=MAP * 127.0.0.1"

// tools drives the three contenders.
type tools struct {
	site         *httptest.Server
	dir          string
	env          []string
	browser      string
	bexecPath    string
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
	var errs [4]error
	t.dir, errs[0] = os.MkdirTemp("", "bench")
	t.browser, errs[1] = exec.LookPath(browser)
	t.agentPath, errs[2] = t.install(native)
	t.bexecPath, errs[3] = t.install(program)
	if err := errors.Join(errs[:]...); err != nil {
		return nil, err
	}
	agentArgs := loopbackOnly
	if os.Geteuid() == 0 {
		agentArgs += "\n--no-sandbox"
	}
	t.env = append(os.Environ(), "HOME="+t.dir, "XDG_RUNTIME_DIR="+t.dir, "BEXEC_HOME="+t.dir,
		"BEXEC_BROWSER="+t.browser, "BEXEC_BROWSER_ARG="+loopbackOnly,
		"AGENT_BROWSER_EXECUTABLE_PATH="+t.browser, "AGENT_BROWSER_ARGS="+agentArgs)
	t.node = exec.Command("node", "bench/playwright.js", t.browser, loopbackOnly)
	t.node.Stderr = os.Stderr
	t.nodeIn, _ = t.node.StdinPipe()
	out, _ := t.node.StdoutPipe()
	t.nodeOut = bufio.NewReader(out)
	return t, t.node.Start()
}

// install copies a program, since how its file was written changes how fast it starts.
func (t *tools) install(program string) (string, error) {
	content, err := os.ReadFile(program)
	if err != nil {
		return "", err
	}
	path := filepath.Join(t.dir, filepath.Base(program))
	return path, os.WriteFile(path, content, 0o700)
}

func (t *tools) close() error {
	for session := range t.agentWorkers {
		_, _ = t.process(t.agentPath, "", "--session", session, "close")
	}
	_, err := t.process(t.bexecPath, "", "daemon", "stop")
	err = errors.Join(err, t.nodeIn.Close(), t.node.Wait())
	t.site.Close()
	_ = os.RemoveAll(t.dir)
	return err
}

// process runs a whole process, as an agent's shell would.
func (t *tools) process(program, stdin string, args ...string) (string, error) {
	cmd := exec.Command(program, args...)
	var stdout, stderr bytes.Buffer
	cmd.Dir, cmd.Env, cmd.Stdin, cmd.Stdout, cmd.Stderr = t.dir, t.env, strings.NewReader(stdin), &stdout, &stderr
	if err := cmd.Run(); err != nil {
		return "", fmt.Errorf("%w: %.500s %.500s", err, &stderr, &stdout)
	}
	return stdout.String(), nil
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
	return expect(want, func() (string, error) { return t.process(t.bexecPath, script, args...) })
}

func (t *tools) agent(want string, args ...string) func() error {
	return expect(want, func() (string, error) { return t.process(t.agentPath, "", args...) })
}

// agentBatch sends several commands in one process, as agent-browser's docs advise.
func (t *tools) agentBatch(want, session, browser string, commands ...[]string) func() error {
	stdin, _ := json.Marshal(commands)
	t.agentWorkers[session] = true
	return expect(want, func() (string, error) {
		return t.process(t.agentPath, string(stdin), "--session", session, "--executable-path", browser, "batch", "--bail")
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
	out, err := t.process(t.bexecPath, "", "daemon", "status", "--json")
	if err != nil || json.Unmarshal([]byte(out), &status) != nil || status.PID == 0 {
		return err
	}
	time.Sleep(4 * time.Second)
	rss, err := exec.Command("ps", "-o", "rss=", "-p", strconv.Itoa(status.PID)).Output()
	kb, _ := strconv.Atoi(strings.TrimSpace(string(rss)))
	fmt.Printf("\nbexec's daemon at rest after all of the above: %d MB resident (target: under 50).\n", kb/1024)
	return err
}
