//go:build unix

package batch

import (
	"crypto/ed25519"
	"crypto/rand"
	"crypto/x509"
	"encoding/base64"
	"encoding/pem"
	"fmt"
	"math/big"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/nats-io/nkeys"

	"bexec/internal/testkit"
)

const natsVersion = "v2.15.3"

// natsBinary is the nats-server on PATH, or else one that is built once and cached.
var natsBinary = sync.OnceValues(func() (string, error) {
	if path, err := exec.LookPath("nats-server"); err == nil {
		return path, nil
	}
	cache, err := os.UserCacheDir()
	if err != nil {
		return "", err
	}
	path := filepath.Join(cache, "bexec-test", "nats-"+natsVersion, "nats-server")
	if _, err := os.Stat(path); err == nil {
		return path, nil
	}
	install := exec.Command("go", "install", "github.com/nats-io/nats-server/v2@"+natsVersion)
	install.Env = append(os.Environ(), "GOBIN="+filepath.Dir(path))
	if out, err := install.CombinedOutput(); err != nil {
		return "", fmt.Errorf("building nats-server: %w\n%s", err, out)
	}
	return path, nil
})

type natsServer struct {
	*process
	port, store string
	flags       []string
}

func startNATS(t *testing.T, flags ...string) *natsServer {
	n := &natsServer{port: "-1", store: t.TempDir(), flags: flags}
	n.start(t)
	return n
}

// start keeps the port and the store of the last start.
func (n *natsServer) start(t *testing.T) {
	t.Helper()
	path, err := natsBinary()
	if err != nil {
		t.Fatal(err)
	}
	n.process = start(t, exec.Command(path, append([]string{"--jetstream", "--addr", "127.0.0.1", "--port", n.port, "--store_dir", n.store}, n.flags...)...))
	n.awaitOutput(t, "Server is ready")
	n.port = regexp.MustCompile(`client connections on 127.0.0.1:(\d+)`).FindStringSubmatch(n.output())[1]
}

func (n *natsServer) url() string { return "nats://127.0.0.1:" + n.port }

func startWorker(t *testing.T, u *testkit.User, flags ...string) *process {
	t.Helper()
	p := start(t, u.Command(append([]string{"worker"}, flags...)...))
	p.awaitOutput(t, "Taking items")
	return p
}

func TestAJobOutlivesAWorkerTheSubmitterAndTheServer(t *testing.T) {
	t.Parallel()
	u, s, server := testkit.New(t), newSite(t, nil), startNATS(t)
	items := s.items(200)
	args := job(u, fetchScript, items, "--queue", server.url())
	reopen := s.shutAfter(30)
	submitter := start(t, u.Command(args...))
	submitter.awaitOutput(t, "Waiting for a worker")
	doomed := startWorker(t, testkit.New(t), "--queue", server.url())
	s.awaitHeld(t, 4)
	doomed.kill()
	reopen()

	reopen = s.shutAfter(30)
	worker := startWorker(t, testkit.New(t), "--queue", server.url())
	s.awaitHeld(t, 4)
	submitter.kill()
	// With no submitter, the worker goes on and its results wait in the queue.
	next := s.shutAfter(30)
	reopen()
	s.awaitHeld(t, 4)
	submitter = start(t, u.Command(args...))
	testkit.Eventually(t, "the waiting results are written", func() bool { return linesIn(u, "out.jsonl") == 94 })

	server.kill()
	next()
	worker.awaitOutput(t, "Lost the connection")
	server.start(t)
	submitter.exits(t, 0)
	allSucceeded(t, u, items)
	if asked, _ := s.served(); asked > 200+3*4 {
		t.Errorf("%d requests: only items in flight should run again", asked)
	}
	_ = worker.Process.Signal(syscall.SIGTERM)
	worker.exits(t, 0)
}

func TestAJobOutlivesTheLossOfTheServersData(t *testing.T) {
	t.Parallel()
	u, s, server := testkit.New(t), newSite(t, nil), startNATS(t)
	startWorker(t, testkit.New(t), "--queue", server.url())
	reopen := s.shutAfter(10)
	submitter := start(t, u.Command(job(u, fetchScript, s.items(60), "--queue", server.url())...))
	s.awaitHeld(t, 4)
	server.kill()
	server.store = t.TempDir()
	server.start(t)
	reopen()
	submitter.exits(t, 0)
	allSucceeded(t, u, s.items(60))
}

func TestWorkersShareACrawlAndItsRate(t *testing.T) {
	t.Parallel()
	u, s, server := testkit.New(t), newSite(t, nil), startNATS(t)
	for _, name := range []string{"a", "b"} {
		machine := testkit.New(t)
		machine.Env = []string{"MACHINE=" + name}
		startWorker(t, machine, "--queue", server.url()+"/crawls", "--workers", "2")
	}
	began := time.Now()
	u.Cmd(job(u, `
import os
def run(url):
    goto_url(url)
    base, n = url.rsplit("/", 1)
    for link in range(20):
        enqueue(base + "/" + str(link))
    return [os.environ["MACHINE"], "x" * 3000000 if n == "7" else js("document.body.innerText")]
`, s.items(1), "--queue", server.url()+"/crawls", "--rate", "5")...).Exit(0)
	all, out := results(t, u), u.Read("out.jsonl")
	if len(all) != 20 || len(fmt.Sprint(all[s.URL+"/p/7"].Value)) < 3e6 || !strings.Contains(out, `["a","page`) || !strings.Contains(out, `["b","page`) {
		t.Fatalf("%.3000s", out)
	}
	if took := time.Since(began); took < 19*200*time.Millisecond {
		t.Errorf("20 pages at 5 a second took %v", took)
	}
}

func TestAWorkerAppliesItsOwnGuards(t *testing.T) {
	t.Parallel()
	u, s, server := testkit.New(t), newSite(t, nil), startNATS(t)
	startWorker(t, testkit.New(t), "--queue", server.url(), "--allowed-domains", "a.test")
	u.Cmd(job(u, fetchScript, s.items(2), "--queue", server.url())...).Exit(1).Err("2 × PolicyError")
	u.Cmd(job(u, "x = 1", s.items(2), "--queue", server.url())...).Exit(1).Err("no function named run")
	if asked := s.Requests(""); len(asked) > 0 {
		t.Fatal(asked)
	}
}

func TestAWorkerUsesItsOwnVault(t *testing.T) {
	t.Parallel()
	u, machine, server := testkit.New(t), testkit.Alone(t), startNATS(t)
	s := testkit.Serve(t, testkit.Pages{"/": `<form action="/in"><input name="key"><button>Go</button></form>`})
	s.Handle("/in", refuseFirst(99, 500, ""))
	machine.Run("open-sesame", "secrets", "set", "--domain", "127.0.0.1", "--name", "key", "--stdin").Exit(0)
	startWorker(t, machine, "--queue", server.url())
	u.Cmd(job(u, "def run(url):\n    goto_url(url)\n    fill('input', secret('key'))\n    click('button')\n", []string{s.URL}, "--queue", server.url(), "--retries", "0")...).
		Exit(1).Err("HTTP Error 500").Lacks("open-sesame")
	if sent := s.Requests("/in"); len(sent) != 1 || sent[0].Query != "key=open-sesame" || strings.Contains(u.Read("out.jsonl"), "open-sesame") {
		t.Fatal(sent, u.Read("out.jsonl"))
	}
}

func TestACredentialsFile(t *testing.T) {
	t.Parallel()
	u := testkit.New(t)
	operator, _ := nkeys.CreateOperator()
	system, _ := nkeys.CreateAccount()
	account, _ := nkeys.CreateAccount()
	user, _ := nkeys.CreateUser()
	name := func(key nkeys.KeyPair) string {
		public, _ := key.PublicKey()
		return public
	}
	token := func(issuer, subject nkeys.KeyPair, claims string) string {
		encode := base64.RawURLEncoding.EncodeToString
		text := encode([]byte(`{"typ":"JWT","alg":"ed25519-nkey"}`)) + "." + encode(fmt.Appendf(nil, `{"iss":%q,"sub":%q,"nats":{"version":2,%s}}`, name(issuer), name(subject), claims))
		signature, _ := issuer.Sign([]byte(text))
		return text + "." + encode(signature)
	}
	const unlimited = `"subs":-1,"data":-1,"payload":-1`
	server := startNATS(t, "--config", u.Write("nats.conf", fmt.Sprintf("operator: %q\nsystem_account: %q\nresolver: MEMORY\nresolver_preload: {%[2]q: %q, %q: %q}",
		token(operator, operator, `"type":"operator"`), name(system), token(operator, system, `"type":"account"`), name(account),
		token(operator, account, `"type":"account","limits":{"conn":-1,"disk_storage":-1,"streams":-1,"consumer":-1,`+unlimited+`}`))))
	seed, _ := user.Seed()
	creds := u.Write("user.creds", fmt.Sprintf("-----BEGIN NATS USER JWT-----\n%s\n------END NATS USER JWT------\n\n-----BEGIN USER NKEY SEED-----\n%s\n------END USER NKEY SEED------\n",
		token(account, user, `"type":"user",`+unlimited), seed))

	u.Cmd("worker", "--queue", server.url()).Exit(1).Err("--queue-creds")
	startWorker(t, u, "--queue", server.url(), "--queue-creds", creds)
	u.Cmd(job(u, "def run(item):\n    return 1\n", []string{"a"}, "--queue", server.url(), "--queue-creds", creds)...).Exit(0).Err("1 succeeded")
}

func TestPasswordAndMutualTLS(t *testing.T) {
	t.Parallel()
	u := testkit.New(t)
	public, private, _ := ed25519.GenerateKey(rand.Reader)
	template := &x509.Certificate{
		SerialNumber: big.NewInt(1), NotAfter: time.Now().Add(time.Hour), IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)},
		IsCA: true, BasicConstraintsValid: true, ExtKeyUsage: []x509.ExtKeyUsage{x509.ExtKeyUsageServerAuth, x509.ExtKeyUsageClientAuth},
	}
	certDER, _ := x509.CreateCertificate(rand.Reader, template, template, public, private)
	keyDER, _ := x509.MarshalPKCS8PrivateKey(private)
	cert := u.Write("cert.pem", string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certDER})))
	key := u.Write("key.pem", string(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: keyDER})))
	server := startNATS(t, "--user", "ann", "--pass", "hunter2", "--tlsverify", "--tlscert", cert, "--tlskey", key, "--tlscacert", cert)
	at, tls := "@127.0.0.1:"+server.port, []string{"--queue-ca", cert, "--queue-cert", cert, "--queue-key", key}

	u.Cmd("worker", "--queue", "tls://ann:hunter2"+at).Exit(1).Err("--queue-ca").Lacks("hunter2")
	u.Cmd(append([]string{"worker", "--queue", "tls://ann:wrongword" + at}, tls...)...).Exit(1).Err("Authorization").Lacks("wrongword")
	u.Env = []string{"BEXEC_QUEUE=tls://ann:hunter2" + at}
	worker := startWorker(t, u, tls...)
	u.Cmd(job(u, "def run(item):\n    return item * 2\n", []string{"a"}, tls...)...).Exit(0).Lacks("hunter2")
	if results(t, u)["a"].Value != "aa" || !strings.Contains(worker.output(), "Running job.py") || strings.Contains(worker.output(), "hunter2") {
		t.Fatal(worker.output())
	}
}
