//go:build unix

package batch

import (
	"fmt"
	"strings"
	"syscall"
	"testing"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"bexec/internal/testkit"
)

func TestAJobFitsTheLimitsOfItsServer(t *testing.T) {
	t.Parallel()
	for name, config := range map[string]string{
		"small messages": "max_payload: 16KB",
		"small pulls":    "jetstream { limits { max_request_batch: 5 } }",
		"sized streams":  "no_auth_user: u\naccounts { A { users: [{user: u, password: p}], jetstream { max_file: 20MB, max_bytes_required: true } } }",
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			u := testkit.New(t)
			server := startNATS(t, "--config", u.Write("nats.conf", config))
			startWorker(t, u, "--queue", server.url())
			script := "#" + strings.Repeat("-", 40_000) + "\ndef run(item):\n    return item * 300000\n"
			u.Cmd(job(u, script, []string{"a", "b"}, "--queue", server.url())...).Exit(0)
			if got := fmt.Sprint(results(t, u)["b"].Value); got != strings.Repeat("b", 300_000) {
				t.Errorf("%d bytes: %.50s", len(got), got)
			}
		})
	}
}

func TestAListOfServersAndAPasswordWithAComma(t *testing.T) {
	t.Parallel()
	u, server := testkit.New(t), startNATS(t, "--user", "ann", "--pass", "hunter,two")
	up, down := "nats://ann:hunter,two@127.0.0.1:"+server.port, startNATS(t)
	down.kill()
	startWorker(t, u, "--queue", up+"/mine")
	u.Cmd(job(u, "def run(item):\n    return 1\n", []string{"a"}, "--queue", down.url()+", "+up+"/mine")...).Exit(0).Err("1 succeeded").Lacks("hunter", "two@")
	u.Cmd("worker", "--queue", up+"/one,"+up+"/other").Exit(2).Err("not a queue's address").Lacks("hunter")
}

func TestAWorkerTakesUpAJobWhoseScriptWasMissing(t *testing.T) {
	t.Parallel()
	u, server := testkit.New(t), startNATS(t)
	submitter := start(t, u.Command(job(u, "def run(item):\n    return 1\n", []string{"a"}, "--queue", server.url())...))
	submitter.awaitOutput(t, "Waiting for a worker")
	_ = submitter.Process.Signal(syscall.SIGSTOP)

	conn, err := nats.Connect(server.url())
	if err != nil {
		t.Fatal(err)
	}
	defer conn.Close()
	js, _ := jetstream.New(conn)
	if err := js.DeleteObjectStore(t.Context(), "bexec_blobs"); err != nil {
		t.Fatal(err)
	}
	startWorker(t, u, "--queue", server.url())
	testkit.Eventually(t, "the worker has dropped the item", func() bool {
		items, err := js.Stream(t.Context(), "bexec_items")
		return err == nil && items.CachedInfo().State.Msgs == 0
	})
	_ = submitter.Process.Signal(syscall.SIGCONT)
	submitter.awaitOutput(t, "1 succeeded")
}
