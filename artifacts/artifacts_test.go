package artifacts

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
)

func texts(t *testing.T, d *Dir) (all []string) {
	t.Helper()
	if err := d.Events(func(e Event) error { all = append(all, e.Text); return nil }); err != nil {
		t.Fatal(err)
	}
	return all
}

func TestWritersNeverMixLines(t *testing.T) {
	path := t.TempDir()
	var writers sync.WaitGroup
	for w := range 8 {
		writers.Go(func() {
			d := Open(path)
			defer d.Close()
			for range 100 {
				if err := d.Append(Event{Type: Note, Text: strings.Repeat(fmt.Sprint(w), 5000)}); err != nil {
					t.Error(err)
				}
			}
		})
	}
	writers.Wait()
	if n := len(texts(t, Open(path))); n != 800 {
		t.Errorf("%d whole events, want 800", n)
	}
}

func TestTornLineLosesOnlyItself(t *testing.T) {
	d := Open(t.TempDir())
	defer d.Close()
	if err := os.WriteFile(filepath.Join(d.Path, EventsFile), []byte(`{"v":1,"text":"whole"}`+"\n"+`{"v":1,"te`), 0o600); err != nil {
		t.Fatal(err)
	}
	if err := d.Append(Event{Text: "next"}); err != nil {
		t.Fatal(err)
	}
	if got := texts(t, d); !slices.Equal(got, []string{"whole", "next"}) {
		t.Errorf("got %q", got)
	}
}

func TestAnotherWritersTornLineLosesOnlyItself(t *testing.T) {
	d := Open(t.TempDir())
	defer d.Close()
	_ = d.Append(Event{Text: "whole"})
	_, _ = d.log.WriteString(`{"v":1,"ts_ms":1,"te`)
	_ = d.Append(Event{Text: "next"})
	if got := texts(t, d); !slices.Equal(got, []string{"whole", "next"}) {
		t.Errorf("got %q", got)
	}
}

func TestLaterFormatIsRefused(t *testing.T) {
	d := Open(t.TempDir())
	_ = os.WriteFile(filepath.Join(d.Path, EventsFile), []byte(`{"v":2}`+"\n"), 0o600)
	if err := d.Events(func(Event) error { return nil }); err == nil || !strings.Contains(err.Error(), "later bexec") {
		t.Errorf("got %v", err)
	}
}

func TestLogIsBoundedAndFollowedAcrossRotation(t *testing.T) {
	d := Open(t.TempDir())
	defer d.Close()
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	followed := make(chan string)
	go func() { _ = d.Follow(ctx, func(e Event) error { followed <- e.Name; return nil }) }()
	megabyte := strings.Repeat("x", 1<<20)
	for i := range 3 * maxLogBytes >> 20 {
		if err := d.Append(Event{Name: fmt.Sprint(i), Text: megabyte}); err != nil {
			t.Fatal(err)
		}
		if got := <-followed; got != fmt.Sprint(i) {
			t.Fatalf("followed %s, want %d", got, i)
		}
	}
	if size := Size(d.Path); size > 2*(maxLogBytes+2<<20) {
		t.Errorf("%d bytes on disk", size)
	}
}

func TestScreenshotsAndTracesAreBounded(t *testing.T) {
	d := Open(t.TempDir())
	var last string
	for range maxTraces + 10 {
		last, _ = d.NewTrace()
	}
	traces, _ := filepath.Glob(filepath.Join(d.Path, Traces, "*"))
	if len(traces) != maxTraces || !slices.Contains(traces, last) {
		t.Errorf("%d traces; the newest is %s", len(traces), last)
	}
	dir, _ := d.Folder(Screenshots)
	for i := range maxFiles + 100 {
		_ = os.WriteFile(filepath.Join(dir, fmt.Sprintf("%013d_old.png", i)), nil, 0o600)
	}
	path, err := d.Save(Screenshots, "../../up", ".png", []byte("new"))
	shots, _ := filepath.Glob(filepath.Join(dir, "*"))
	if err != nil || len(shots) > maxFiles || !slices.Contains(shots, path) {
		t.Errorf("%d screenshots; the newest is %s, %v", len(shots), path, err)
	}
}
