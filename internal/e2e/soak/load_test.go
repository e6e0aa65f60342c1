//go:build soak && linux

package soak

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"bexec/artifacts"
	"bexec/internal/testkit"
)

const (
	scriptsAtOnce  = 16
	sessionsAtOnce = 4
	callsPerScript = 315
	stages         = 10
	// The bounds of a session's folder, as docs/reliability.md states them.
	logBytes, screenshots = 32 << 20, 2000
)

// gauges names what is measured between stages, with the growth that is still noise.
var gauges = []struct {
	name  string
	slack float64
}{{"heap MB", 4}, {"resident MB", 15}, {"goroutines", 4}, {"descriptors", 2}, {"processes", 2}, {"browser MB", 100}, {"other disk MB", 2}}

func TestLoad(t *testing.T) {
	total, seed := setting(t, "SOAK_CALLS", 100_000), setting(t, "SOAK_SEED", 1)
	if total == 0 {
		t.Skip("SOAK_CALLS=0")
	}
	site := openShop(t)
	scratch(t)
	u := testkit.Alone(t)
	var users []*testkit.User
	for i := range sessionsAtOnce {
		users = append(users, in(u, fmt.Sprint("load-", i)))
		nearlyFill(t, users[i])
	}
	var calls, scripts atomic.Int64
	var samples [][]float64
	var busy time.Duration
	for stage := 1; stage <= stages && !t.Failed(); stage++ {
		began := time.Now()
		var workers sync.WaitGroup
		for worker := range scriptsAtOnce {
			workers.Go(func() {
				for n := 0; n == 0 || n*callsPerScript*scriptsAtOnce*stages < total; n++ {
					who := fmt.Sprintf("s%d.%d.%d.%d", seed, stage, worker, n)
					calls.Add(runMix(t, users[worker%sessionsAtOnce], site, who, min(callsPerScript, total/scriptsAtOnce/stages+1)))
					scripts.Add(1)
				}
			})
		}
		workers.Wait()
		busy += time.Since(began)
		samples = append(samples, measure(users))
		line := fmt.Sprintf("%6d calls:", calls.Load())
		for i, gauge := range gauges {
			line += fmt.Sprintf("  %.4g %s", samples[stage-1][i], gauge.name)
		}
		t.Log(line)
	}
	t.Logf("%d calls by %d scripts in %v", calls.Load(), scripts.Load(), busy.Round(time.Second))
	site.nothingTwice(t)
	if !t.Failed() {
		levelsOff(t, samples)
		var logged int64
		for _, user := range users {
			logged += withinBounds(t, user)
		}
		if logged != calls.Load() {
			t.Errorf("the event logs hold %d calls of %d", logged, calls.Load())
		}
	}
	stopsClean(t, u)
}

// runMix runs one script, and returns how many helpers it called.
func runMix(t *testing.T, u *testkit.User, site *shop, who string, calls int) int64 {
	r := u.Cmd("exec", "--timeout", "150", "--action-timeout", "60", script("mix.py"), "--", site.url, who, strconv.Itoa(calls))
	_, last, _ := strings.Cut(r.Stdout, "calls ")
	made, err := strconv.ParseInt(strings.TrimSpace(last), 10, 64)
	if r.Code != 0 || err != nil {
		t.Errorf("%s: %s", who, r)
	}
	site.soldOnce(t, r.Stdout)
	return made
}

// nearlyFill brings a session's folder close to its bounds, so that the run has to cross them.
func nearlyFill(t *testing.T, u *testkit.User) {
	dir := artifacts.Open(u.SessionDir())
	defer dir.Close()
	for artifacts.Size(dir.Path) < logBytes-100<<10 {
		if err := dir.Append(artifacts.Event{Type: artifacts.Note, Text: strings.Repeat("x", 50<<10)}); err != nil {
			t.Fatal(err)
		}
	}
	folder, _ := dir.Folder(artifacts.Screenshots)
	for i := range screenshots {
		if err := os.WriteFile(filepath.Join(folder, fmt.Sprintf("1000000%06d_old.png", i)), nil, 0o600); err != nil {
			t.Fatal(err)
		}
	}
}

// measure reads the gauges once the daemon has rested, which is when it gives memory back.
func measure(users []*testkit.User) []float64 {
	time.Sleep(3 * time.Second)
	daemon := users[0].Daemon()
	resident := megabytes(daemon.PID, "status", "VmRSS")
	descriptors, _ := os.ReadDir(fmt.Sprintf("/proc/%d/fd", daemon.PID))
	processes, browser := below(daemon.PID), 0.0
	for _, p := range processes {
		browser += megabytes(p.pid, "smaps_rollup", "Pss")
	}
	disk := artifacts.Size(os.TempDir())
	for _, u := range users {
		for _, bounded := range []string{artifacts.EventsFile, "events.1.jsonl", artifacts.Screenshots} {
			disk -= artifacts.Size(filepath.Join(u.SessionDir(), bounded))
		}
	}
	return []float64{float64(daemon.HeapBytes) / (1 << 20), resident, float64(daemon.Goroutines), float64(len(descriptors)),
		float64(len(processes)), browser, float64(disk) / (1 << 20)}
}

// levelsOff compares the lower of the last two stages with the highest of the first half.
func levelsOff(t *testing.T, samples [][]float64) {
	for i, gauge := range gauges {
		early, late := 0.0, min(samples[stages-2][i], samples[stages-1][i])
		for _, sample := range samples[:stages/2] {
			early = max(early, sample[i])
		}
		if late > early+gauge.slack {
			t.Errorf("%s keeps growing: %.4g in the first half, %.4g at the end", gauge.name, early, late)
		}
	}
}

// withinBounds checks a session's log and screenshots, and returns how many calls the log holds.
func withinBounds(t *testing.T, u *testkit.User) (calls int64) {
	if size := artifacts.Size(filepath.Join(u.SessionDir(), artifacts.EventsFile)); size > logBytes {
		t.Errorf("the log of %s has %d bytes", u.Session, size)
	}
	if files, _ := os.ReadDir(filepath.Join(u.SessionDir(), artifacts.Screenshots)); len(files) > screenshots {
		t.Errorf("%s has %d screenshots", u.Session, len(files))
	}
	for _, e := range u.Events() {
		if e.Type == artifacts.Call {
			calls++
		}
	}
	return calls
}
