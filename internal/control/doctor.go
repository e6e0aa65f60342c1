package control

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"time"

	"bexec/builtins"
	"bexec/cdpconn"
	"bexec/internal/client"
	"bexec/internal/config"
	"bexec/internal/fault"
	"bexec/internal/guard"
	"bexec/internal/notice"
	"bexec/internal/safefile"
	"bexec/internal/session"
	"bexec/internal/wire"
)

const trialWait = time.Minute

// DoctorOptions say how far Doctor goes.
type DoctorOptions struct {
	// Quick skips the trial with a real browser. Offline skips it unless the browser is a managed one.
	Quick, Offline bool
	// Fix repairs what can be repaired without losing anything.
	Fix bool
}

// Check is one finding.
type Check struct {
	Name     string `json:"name"`
	OK       bool   `json:"ok"`
	Detail   string `json:"detail"`
	NextStep string `json:"next_step,omitzero"`
}

// Diagnosis is all of Doctor's findings.
type Diagnosis struct {
	// Status is "ok" or "needs-action".
	Status  string         `json:"status"`
	Checks  []Check        `json:"checks"`
	Browser session.Status `json:"browser"`
}

type doctor struct {
	DoctorOptions
	settings *config.Settings
}

// Doctor checks that scripts can run with these settings.
func Doctor(ctx context.Context, settings *config.Settings, options DoctorOptions) Diagnosis {
	d, diagnosis := doctor{options, settings}, Diagnosis{Status: "ok"}
	for _, step := range []struct {
		name string
		run  func(context.Context) (string, error)
	}{{"state", d.state}, {"guards", d.guards}, {"daemon", d.daemon}, {"browser", d.browser}, {"trial", d.trial}, {"ffmpeg", ffmpeg}} {
		detail, err := step.run(ctx)
		check := Check{Name: step.name, OK: err == nil, Detail: detail}
		if err != nil {
			check.Detail, check.NextStep, diagnosis.Status = err.Error(), fault.From(err, fault.OS).Hint, "needs-action"
		}
		diagnosis.Checks = append(diagnosis.Checks, check)
	}
	diagnosis.Browser, _ = Session(ctx, settings) // the daemon check has said why not
	return diagnosis
}

func (d doctor) state(context.Context) (string, error) {
	home := d.settings.Home
	probe := home.Path("run", "doctor")
	if err := safefile.Write(probe, make([]byte, 1<<20)); err != nil {
		return "", fault.From(err, fault.OS).WithHint("free some space, or set BEXEC_HOME to a folder that you can write")
	}
	_ = os.Remove(probe)
	if d.Fix {
		_ = os.Chmod(home.Path("run"), 0o700)
		return fmt.Sprintf("%s is writable; removed %d leftover browser profiles", home, cdpconn.Sweep("")), nil
	}
	return string(home) + " is writable", wire.CheckPrivate(home.Path("run"))
}

func (d doctor) guards(context.Context) (string, error) {
	rules, err := session.LoadRules(d.settings.Guards)
	if err != nil || rules.IsZero() {
		return "none are configured", err
	}
	return fmt.Sprintf("%d allowlists, %d denied hosts, %d policies", len(rules.Allow), len(rules.Deny), len(rules.Policies)), rules.CheckNames(builtins.Names())
}

func (d doctor) daemon(ctx context.Context) (string, error) {
	status, err := Daemon(ctx, d.settings)
	switch {
	case err != nil || !status.Running:
		return "not running; it starts when a script needs it", err
	case status.Build != wire.Build():
		return "", fault.New(fault.Lost, "process %d is another build of bexec", status.PID).WithHint("run `bexec daemon stop`")
	}
	return fmt.Sprintf("process %d, %d sessions", status.PID, len(status.Sessions)), nil
}

func (d doctor) managed() bool {
	return d.settings.Launch.CDP == "" && d.settings.Preference != "local" && d.settings.Preference != "cloud"
}

func (d doctor) browser(context.Context) (string, error) {
	if !d.managed() {
		return "an existing browser is asked for; none is launched", nil
	}
	return cdpconn.Find(d.settings.Launch.Browser, d.settings.Launch.Headed, d.settings.Home.BrowsersDir())
}

// trial runs JavaScript in a session of its own, as a script would.
func (d doctor) trial(ctx context.Context) (string, error) {
	// A cloud browser is billed, and the user's own asks for consent.
	if d.Quick || !d.managed() && (d.Offline || d.settings.Launch.CDP == "") {
		return "skipped", nil
	}
	ctx, cancel := context.WithTimeout(ctx, trialWait)
	defer cancel()
	settings := *d.settings
	settings.Session = fmt.Sprint("doctor-", os.Getpid())
	settings.Guards, settings.State, settings.Restore, settings.Launch.Profile = config.Guards{}, "", config.Restore{}, ""
	daemon := client.New(settings.Home)
	defer daemon.Close()
	e, err := builtins.NewEnv(ctx, &builtins.Host{Daemon: daemon, Notify: func(notice.Note) {}}, &settings, guard.Rules{})
	if err != nil {
		return "", err
	}
	defer os.RemoveAll(e.Dir.Path)
	defer e.Dir.Close()
	defer func() { _, _ = Close(ctx, &settings, settings.Session) }()
	var agent string
	err = e.Call(e.Attach(ctx), "js", builtins.Args{"expression": []byte(`"navigator.userAgent"`)}, &agent)
	return "a page ran JavaScript: " + agent, err
}

func ffmpeg(context.Context) (string, error) {
	if path, err := exec.LookPath("ffmpeg"); err == nil {
		return path, nil
	}
	return "not found; only start_recording needs it", nil
}
