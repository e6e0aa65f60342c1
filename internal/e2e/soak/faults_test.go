//go:build soak && linux

package soak

import (
	"encoding/json"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"bexec/artifacts"
	"bexec/internal/testkit"
)

// hangAfter is how long a command may go on after a fault.
const hangAfter = 90 * time.Second

// causes says what a command that a fault has hit must mention.
var causes = map[string]string{
	"client":   `^$`,
	"daemon":   `lost the daemon|went away while the script ran|daemon .*(died|was lost)`,
	"browser":  `browser .*went away|browser .*was lost`,
	"renderer": `crashed`,
	"socket":   `connection to the browser dropped`,
	"disk":     `(?s)[Nn]o space left on device.*Hint: .*(room|space)`,
}

// round is a fault, the job that it hits, and the kind of browser that the job uses.
type round struct{ fault, job, browser string }

func allRounds() (all []round) {
	for _, row := range []struct{ job, browser, faults string }{
		{"orders", "managed", "client daemon renderer browser disk"},
		{"orders", "attached", "socket socket socket daemon"},
		{"orders", "profile", "daemon browser"},
		{"save_state", "managed", "client daemon renderer browser disk"},
		{"restore", "restored", "daemon disk"},
		{"vault", "managed", "disk"},
		{"slow_vault", "managed", "client client"},
		{"batch", "managed", "client daemon renderer browser disk"},
		{"batch", "attached", "socket"},
	} {
		for fault := range strings.FieldsSeq(row.faults) {
			all = append(all, round{fault, row.job, row.browser})
		}
	}
	return all
}

func TestFaults(t *testing.T) {
	total, seed := setting(t, "SOAK_FAULTS", 200), setting(t, "SOAK_SEED", 1)
	if total == 0 {
		t.Skip("SOAK_FAULTS=0")
	}
	r := &rig{t: t, random: rand.New(rand.NewPCG(uint64(seed), 0)), site: openShop(t), tally: map[string]int{}}
	r.keeper, r.secrets = testkit.Alone(t), map[string][]string{}
	outside := testkit.StartBrowser(t, "")
	own := below(os.Getpid())
	r.relay = startRelay(t, "127.0.0.1:"+outside.Port)
	if dir := scratch(t); smallDisk(t, dir) {
		r.disk = dir
	}
	u := testkit.Alone(t)
	u.Dir, _ = os.MkdirTemp("", "work")
	u.Env = []string{"BEXEC_ACTION_TIMEOUT=60"}
	r.users = map[string]*testkit.User{
		"managed":  in(u, "managed"),
		"restored": in(u, "restored", "BEXEC_RESTORE=1"),
		"profile":  in(u, "profile", "BEXEC_PROFILE="+filepath.Join(u.Dir, "profile")),
		"attached": in(u, "attached", "BEXEC_CDP="+strings.Replace(outside.Socket, "127.0.0.1:"+outside.Port, r.relay.address, 1)),
	}
	only := regexp.MustCompile(os.Getenv("SOAK_ONLY"))
	rounds := slices.DeleteFunc(allRounds(), func(c round) bool { return c.fault == "disk" && r.disk == "" || !only.MatchString(fmt.Sprint(c)) })
	began := time.Now()
	for n := 0; n < total && len(rounds) > 0; n++ {
		if n%len(rounds) == 0 {
			r.random.Shuffle(len(rounds), func(i, j int) { rounds[i], rounds[j] = rounds[j], rounds[i] })
		}
		r.play(n+1, rounds[n%len(rounds)])
		daemon := u.Daemon().PID
		noStrays(t, func(p process) bool {
			// The full build's crash handler leaves its parent; it is held to account at the end.
			return p.pid == daemon || strings.Contains(p.command, "crashpad_handler") ||
				slices.ContainsFunc(slices.Concat(own, below(daemon), below(outside.Conn.PID())), func(kin process) bool { return kin.pid == p.pid })
		})
	}
	t.Logf("%d faults in %v", total, time.Since(began).Round(time.Second))
	for _, what := range slices.Sorted(maps.Keys(r.tally)) {
		t.Logf("%4d %s", r.tally[what], what)
	}
	r.site.nothingTwice(t)
	u.Cmd("daemon", "stop").Exit(0)
	_ = outside.Conn.Close()
	stopsClean(t, u)
}

// play injects one fault, and checks the command that it hit, the next one, and the files.
func (r *rig) play(number int, c round) {
	u := r.users[c.browser]
	visit := fmt.Sprintf("goto_url('%s/plain?who=next%d')\nprint(get_text('h1'))", r.site.url, number)
	u.OK(visit)
	inject := r.aim(c, u)
	r.t.Logf("%d: %s fault, %s job, %s browser", number, c.fault, c.job, c.browser)
	work, check := jobs[c.job](r, u, number)
	inject(work)
	r.tally["faults: "+c.fault]++
	if c.fault == "daemon" {
		// The job may start a new daemon meanwhile. One that status started would inherit the mark.
		const mark = "STARTED_BY=status"
		environ, _ := os.ReadFile(fmt.Sprintf("/proc/%d/environ", in(u, u.Session, mark).Daemon().PID))
		if strings.Contains(string(environ), mark) {
			r.t.Error("`daemon status` started a daemon")
		}
	}
	select {
	case <-work.ended:
	case <-time.After(hangAfter):
		r.t.Errorf("the command hangs: %s", work.stderr.String())
		_ = work.cmd.Process.Kill()
	}
	if hit := work.result(); c.fault != "client" {
		r.judge("the command that was hit", c, hit)
	}
	if c.fault == "disk" {
		const what = "a command on the full disk"
		r.judge(what, c, u.Run(visit))
		r.judge(what, c, u.Run("a value", "secrets", "set", "--domain", "shop.test", "--name", "late", "--stdin"))
		if number%2 == 0 { // and from cold
			r.judge(what, c, u.Cmd("daemon", "stop"))
			r.fillDisk()
			r.judge(what, c, u.Run(visit))
		}
		_ = os.Remove(r.ballast())
	}
	if next := u.Run(visit); next.Code != 0 || next.Stdout != fmt.Sprintf("next%d\n", number) {
		r.t.Errorf("the next command: %s", next)
	}
	check()
	r.logIsWhole(u, c)
}

// aim finds the fault's victims beforehand, so that it can strike within a short save.
func (r *rig) aim(c round, u *testkit.User) (inject func(*running)) {
	daemon, browser := u.Daemon(), 0
	for _, s := range daemon.Sessions {
		if s.Session == u.Session {
			browser = s.BrowserPID
		}
	}
	killBelow := func(matches func(command string) bool) {
		for _, p := range below(browser) {
			if matches(p.command) {
				kill(p.pid)
			}
		}
	}
	return func(work *running) {
		switch c.fault {
		case "client":
			_ = work.cmd.Process.Kill()
		case "daemon":
			kill(daemon.PID)
		case "renderer":
			killBelow(func(command string) bool { return strings.Contains(command, "--type=renderer") })
		case "browser":
			// The main process alone, be it behind a wrapper or not: its helpers are for bexec to end.
			killBelow(func(command string) bool { return !strings.Contains(command, "--type=") })
			kill(browser)
		case "socket":
			r.relay.cut()
		case "disk":
			r.fillDisk()
		}
	}
}

// judge accepts a success, or a failure that names the fault.
func (r *rig) judge(what string, c round, result testkit.Result) {
	switch {
	case result.Code == 0:
		r.tally[what+" succeeded"]++
	case result.Code > 0 && regexp.MustCompile(causes[c.fault]).MatchString(result.Stderr):
		r.tally[what+" named the cause"]++
	default:
		r.t.Errorf("%s does not name the cause: %s", what, result)
	}
}

// logIsWhole wants every line of the event log to parse, and then empties it for the next round.
func (r *rig) logIsWhole(u *testkit.User, c round) {
	torn := 0
	for line := range strings.Lines(u.Read(filepath.Join(u.SessionDir(), artifacts.EventsFile))) {
		if strings.TrimSpace(line) != "" && !json.Valid([]byte(line)) {
			torn++
		}
	}
	// The system may cut a write short at a kill; bexec's own readers pass over that line.
	if torn > 1 || torn == 1 && c.fault != "client" {
		r.t.Errorf("the event log has %d torn lines", torn)
	}
	r.tally["torn lines in event logs"] += torn
	u.Cmd("logs").Exit(0).Out("goto_url")
	u.Cmd("session", "prune", u.Session).Exit(0)
}
