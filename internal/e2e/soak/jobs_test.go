//go:build soak && linux

package soak

import (
	"encoding/csv"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/fsnotify/fsnotify"

	"bexec/internal/config"
	"bexec/internal/savedstate"
	"bexec/internal/session"
	"bexec/internal/testkit"
)

// A job starts work, and returns at the moment for the fault. Its check runs
// once the work has ended and the fault is over.
type job func(r *rig, u *testkit.User, round int) (work *running, check func())

var jobs = map[string]job{"orders": orders, "save_state": saves, "restore": restores, "vault": secrets, "slow_vault": slowSecrets, "batch": batch}

// jitter moves the fault to another point of a helper call.
func (r *rig) jitter() { time.Sleep(time.Duration(r.random.IntN(40_000)) * time.Microsecond) }

// watchSave returns a function that waits until a new copy of the file at path is being written.
func (r *rig) watchSave(path string) (await func(*running)) {
	watcher, err := fsnotify.NewWatcher()
	if err == nil {
		err = watcher.Add(filepath.Dir(path))
	}
	if err != nil {
		r.t.Fatal(err)
	}
	return func(p *running) {
		defer func() { go watcher.Close() }()
		for {
			select {
			case e := <-watcher.Events:
				if e.Has(fsnotify.Create) && strings.Contains(filepath.Base(e.Name), filepath.Base(path)) {
					return
				}
			case <-p.ended:
				return
			}
		}
	}
}

// countCutShort tallies a save that the fault caught halfway, which its temporary file shows.
func (r *rig) countCutShort(path string, since time.Time) {
	drafts, _ := filepath.Glob(filepath.Join(filepath.Dir(path), "."+filepath.Base(path)+".*"))
	for _, draft := range drafts {
		if info, err := os.Stat(draft); err == nil && info.ModTime().After(since) {
			r.tally["saves cut short: "+filepath.Base(path)]++
		}
	}
}

func orders(r *rig, u *testkit.User, round int) (*running, func()) {
	p := start(r.t, u, "", "exec", script("orders.py"), "--", r.site.url, fmt.Sprint("round", round))
	after := 1 + r.random.IntN(6)
	p.until(r.t, func() bool { return strings.Count(p.stdout.String(), "\n") >= after })
	r.jitter()
	return p, func() { r.site.soldOnce(r.t, p.stdout.String()) }
}

func saves(r *rig, u *testkit.User, round int) (*running, func()) {
	path, began := filepath.Join(u.Dir, "state.json"), time.Now()
	p := start(r.t, u, "", "exec", script("saves.py"), "--", r.site.url, strconv.Itoa(round*100))
	p.until(r.t, func() bool { return p.stdout.String() != "" })
	r.watchSave(path)(p)
	return p, func() {
		r.countCutShort(path, began)
		words := strings.Fields("saved 0 " + p.stdout.String())
		reported, _ := strconv.Atoi(words[len(words)-1])
		state, err := savedstate.Parse([]byte(u.Read(path)), path)
		if err != nil {
			r.t.Fatal(err)
		}
		stored := map[string]string{}
		for _, cookie := range state.Cookies {
			stored["cookie "+cookie.Name] = cookie.Value
		}
		for _, origin := range state.Origins {
			for _, item := range origin.LocalStorage {
				stored[strings.Trim(string(item.Name), `"`)] = strings.Trim(string(item.Value), `"`)
			}
		}
		if n, _ := strconv.Atoi(stored["n"]); n < reported || stored["cookie n"] != stored["n"] || len(stored["filler"]) != 1e6 {
			r.t.Errorf("after save %d, the file has cookie %q, storage %q and %d bytes of filler", reported, stored["cookie n"], stored["n"], len(stored["filler"]))
		}
		in(u, "loader").Cmd("-c", "load_state('state.json')").Exit(0)
	}
}

// restores changes a session with --restore, which the daemon saves a second later.
func restores(r *rig, u *testkit.User, round int) (*running, func()) {
	path, began := session.RestoreFile(config.Home(u.Home), u.Session), time.Now()
	visit := fmt.Sprintf("goto_url('%s/plain?who=restorer')\n", r.site.url)
	change := visit + `js("localStorage.n = '%d'; localStorage.filler = 'x'.repeat(1e6); 0")` + "\n"
	u.OK(fmt.Sprintf(change, round*100))
	u.Cmd("session", "close").Exit(0)
	u.OK(visit)
	await := r.watchSave(path)
	p := start(r.t, u, fmt.Sprintf(change, round*100+1)+"wait(2)\njs('0')")
	await(p)
	return p, func() {
		r.countCutShort(path, began)
		u.Cmd("session", "close").Exit(0)
		got := u.OK(visit + `print(js("Math.floor(localStorage.n / 100) + ' ' + localStorage.filler?.length"))`)
		if want := fmt.Sprint(round, " 1000000"); got != want {
			r.t.Errorf("the restored storage is %q, want %q", got, want)
		}
		u.Cmd("session", "close").Exit(0)
	}
}

// slowSecrets uses a vault on the real disk, where a save takes long enough to be hit.
func slowSecrets(r *rig, _ *testkit.User, round int) (*running, func()) {
	return secrets(r, r.keeper, round)
}

func secrets(r *rig, u *testkit.User, round int) (*running, func()) {
	path, began := filepath.Join(config.Home(u.Home).VaultDir(), "vault.age"), time.Now()
	set := func(name string) []string {
		return []string{"secrets", "set", "--domain", "shop.test", "--name", name, "--stdin"}
	}
	kept, risked := fmt.Sprint("kept", round), fmt.Sprint("risked", round)
	u.Run("value-of-"+kept, set(kept)...).Exit(0)
	r.secrets[u.Home] = append(r.secrets[u.Home], kept)
	await := r.watchSave(path)
	p := start(r.t, u, "value-of-"+risked, set(risked)...)
	await(p)
	return p, func() {
		r.countCutShort(path, began)
		if p.result().Code == 0 {
			r.secrets[u.Home] = append(r.secrets[u.Home], risked)
		}
		u.Cmd("secrets", "list").Exit(0).Out(r.secrets[u.Home]...)
	}
}

func batch(r *rig, u *testkit.User, round int) (*running, func()) {
	var items []string
	for i := range 40 {
		items = append(items, fmt.Sprintf("round%d-%d", round, i))
	}
	path := filepath.Join(u.Dir, fmt.Sprint("out", round, []string{".jsonl", ".csv"}[r.random.IntN(2)]))
	args := []string{"batch", script("items.py"), "--input", u.Write("items.txt", strings.Join(items, "\n")), "--output", path, "--", r.site.url}
	p := start(r.t, u, "", args...)
	trigger := items[5+r.random.IntN(15)]
	p.until(r.t, func() bool { return r.site.times(r.site.visits, trigger) > 0 })
	r.jitter()
	return p, func() {
		finished := map[string]int{}
		for who := range r.results(path) {
			finished[who] = r.site.times(r.site.visits, who)
		}
		if p.result().Code == 0 && len(finished) != len(items) {
			r.t.Errorf("the batch succeeded with %d results of %d", len(finished), len(items))
		}
		u.Cmd(args...).Exit(0)
		results := r.results(path)
		for _, who := range items {
			if visits, was := finished[who]; results[who] != 1 || was && r.site.times(r.site.visits, who) != visits {
				r.t.Errorf("%s has %d results; it was finished before: %v", who, results[who], was)
			}
		}
	}
}

// results counts each item's successes in a batch's output, all of which must parse.
func (r *rig) results(path string) map[string]int {
	data, _ := os.ReadFile(path)
	var rows [][]string
	var err error
	if filepath.Ext(path) == ".csv" {
		rows, err = csv.NewReader(strings.NewReader(string(data))).ReadAll()
		rows = rows[min(1, len(rows)):]
	} else {
		for line := range strings.Lines(string(data)) {
			var result struct {
				OK    bool
				Value struct{ Who, Title, Filler string }
			}
			if err = json.Unmarshal([]byte(line), &result); err != nil {
				break
			} else if result.OK {
				rows = append(rows, []string{result.Value.Who, result.Value.Title, result.Value.Filler})
			}
		}
	}
	if err != nil {
		r.t.Fatalf("%s is not whole: %v", path, err)
	}
	counts := map[string]int{}
	for _, row := range rows {
		if counts[row[0]]++; row[1] != row[0] || len(row[2]) != 1500 {
			r.t.Errorf("%s has the wrong result %.60q", path, row)
		}
	}
	return counts
}
