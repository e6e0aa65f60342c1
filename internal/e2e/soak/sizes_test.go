//go:build soak && linux

package soak

import (
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"bexec/artifacts"
	"bexec/internal/testkit"
)

// cost is what a job took. Processor time stands for time, since it depends little on what else runs.
type cost struct {
	// own is the time of bexec's processes; the memory is each one's peak.
	own, browser       time.Duration
	clientMB, daemonMB float64
}

func (c cost) String() string {
	return fmt.Sprintf("bexec %.2f s, browser %.2f s, command %.0f MB, daemon %.0f MB", c.own.Seconds(), c.browser.Seconds(), c.clientMB, c.daemonMB)
}

// meter runs commands, and adds up what they cost.
type meter struct {
	t *testing.T
	u *testkit.User
	cost
}

func (m *meter) run(code int, stdin string, args ...string) testkit.Result {
	m.t.Helper()
	p := start(m.t, m.u, stdin, args...)
	for running := true; running; {
		select {
		case <-p.ended:
			running = false
		case <-time.After(2 * time.Millisecond):
			m.clientMB = max(m.clientMB, megabytes(p.cmd.Process.Pid, "status", "VmHWM"))
		}
	}
	m.own += p.cmd.ProcessState.UserTime() + p.cmd.ProcessState.SystemTime()
	result := p.result()
	if result.Code != code {
		m.t.Fatalf("want exit %d, got %s", code, result)
	}
	return result
}

// prints runs a script whose output shows that the whole job was done.
func (m *meter) prints(script string, want any) {
	m.t.Helper()
	if got := strings.TrimSpace(m.run(0, script).Stdout); got != fmt.Sprint(want) {
		m.t.Fatalf("printed %.200q, want %v", got, want)
	}
}

// costOf runs a job against a daemon and browser of its own, which have started.
func costOf(t *testing.T, job func(*meter)) cost {
	m := &meter{t: t, u: testkit.Alone(t)}
	m.u.OK(`js("0")`)
	daemon := m.u.Daemon().PID
	used := func() (own, browser time.Duration) {
		for _, p := range below(os.Getpid()) {
			if p.pid == daemon {
				own += p.cpu
			} else {
				browser += p.cpu
			}
		}
		return own, browser
	}
	ownBefore, browserBefore := used()
	job(m)
	own, browser := used()
	m.own, m.browser = m.own+own-ownBefore, browser-browserBefore
	m.daemonMB = megabytes(daemon, "status", "VmHWM")
	stopsClean(t, m.u)
	return m.cost
}

func TestSizes(t *testing.T) {
	scale := setting(t, "SOAK_SCALE", 10)
	if scale == 0 {
		t.Skip("SOAK_SCALE=0")
	}
	site := openShop(t)
	scratch(t)
	for _, size := range []struct {
		name  string
		usual int
		job   func(m *meter, n int)
	}{
		{"result rows", 20_000, func(m *meter, n int) {
			m.prints(fmt.Sprintf(`print(js("Array.from({length: %d}, (_, id) => ({id, text: 'x'.repeat(80)}))")[-1]["id"])`, n), n-1)
		}},
		{"script lines", 3_000, func(m *meter, n int) {
			var source strings.Builder
			for i := range n / 3 {
				fmt.Fprintf(&source, "def f%[1]d(x):\n    return len(f'{x}') - len(str(x)) + %[1]d\nlast = f%[1]d(last)\n", i)
			}
			m.prints("last = 0\n"+source.String()+"print(last)", n/3-1)
		}},
		{"log events", 20_000, func(m *meter, n int) {
			m.prints(fmt.Sprintf("for i in range(%d):\n    note(f'step {i}')\nprint('done')", n/2), "done")
			if lines := strings.Count(m.run(0, "", "logs").Stdout, "step "); lines < n {
				m.t.Errorf("`logs` shows %d events of %d", lines, n)
			}
			m.t.Logf("the report has %d kB", artifacts.Size(strings.TrimSpace(m.run(0, "", "report").Stdout))>>10)
		}},
		{"tabs", 20, func(m *meter, n int) {
			m.prints(fmt.Sprintf(`
tabs = [new_tab(f"%s/plain?who={i}") for i in range(%d)]
right = 0
for i, tab in enumerate(tabs):
    switch_tab(tab)
    right += get_text("h1") == str(i)
print(right)`, site.url, n), n)
			m.run(0, "", "session", "close")
		}},
		{"sessions", 10, func(m *meter, n int) {
			m.prints(fmt.Sprintf(`
right = 0
for i in range(%[2]d):
    with session(f"s{i}"):
        goto_url(f"%[1]s/plain?who={i}")
for i in range(%[2]d):
    with session(f"s{i}"):
        right += get_text("h1") == str(i)
print(right)`, site.url, n), n)
			m.run(0, "", "session", "list")
			m.run(0, "", "session", "close", "--all")
		}},
	} {
		t.Run(size.name, func(t *testing.T) {
			usual := costOf(t, func(m *meter) { size.job(m, size.usual) })
			large := costOf(t, func(m *meter) { size.job(m, size.usual*scale) })
			t.Logf("%d: %v", size.usual, usual)
			t.Logf("%d: %v", size.usual*scale, large)
			// Twice the job's growth allows for caches and the clock's steps, and is far below its square.
			allowed := 2 * float64(scale)
			if large.own.Seconds() > allowed*max(usual.own.Seconds(), 0.05) ||
				large.clientMB+large.daemonMB > float64(scale)*(usual.clientMB+usual.daemonMB) {
				t.Error("the cost grows faster than the job")
			}
		})
	}
}

func TestLimits(t *testing.T) {
	if setting(t, "SOAK_SCALE", 10) == 0 {
		t.Skip("SOAK_SCALE=0")
	}
	scratch(t)
	for _, limit := range []struct {
		name, script, says string
		code               int
	}{
		{"result", `js("'x'.repeat(270 << 20)")`, "256 MB", 1},
		{"escaped result", `js("'é'.repeat(100 << 20)")`, "512 MB", 1},
		{"argument", `js("s => s.length", "x" * (110 << 20))`, "100 MB", 1},
		{"script", strings.Repeat("x = 1\n", 12<<20), "8 MiB", 2},
		{"sessions", "for i in range(1001):\n    with session(f's{i}'):\n        available_secrets()", "the limit", 1},
	} {
		t.Run(limit.name, func(t *testing.T) {
			t.Log(costOf(t, func(m *meter) {
				m.u.OK(`js("window.kept = 1")`)
				if said := m.run(limit.code, limit.script).Stderr; !strings.Contains(said, limit.says) {
					t.Errorf("the refusal lacks %q: %.1000s", limit.says, said)
				}
				m.prints(`print(js("window.kept"))`, 1)
			}))
		})
	}
}
