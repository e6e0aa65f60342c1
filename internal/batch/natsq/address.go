package natsq

import (
	"cmp"
	"net/url"
	"regexp"
	"strings"

	"github.com/nats-io/nats.go"

	"bexec/internal/fault"
)

const defaultName = "bexec"

// Address says how to reach a queue.
type Address struct {
	// URL is nats://[USER:PASSWORD@|TOKEN@]HOST[:PORT][/NAME], or tls://…, or several with commas between.
	URL string
	// Creds, CA, Cert and Key name files.
	Creds, CA, Cert, Key string
}

// parse takes the queue's name from the address, and returns the servers as nats.Connect takes them.
func (q *Queue) parse(address string) (string, error) {
	invalid := fault.New(fault.Usage, "%s is not a queue's address", q.shown).
		WithHint("write nats://[USER:PASSWORD@]HOST[:PORT][/NAME] or tls://…, with commas between a cluster's servers; NAME has letters, digits, - and _")
	var servers []string
	for server := range strings.SplitSeq(regexp.MustCompile(`,\s*(nats|tls)://`).ReplaceAllString(address, "\n$1://"), "\n") {
		u, err := url.Parse(server)
		if err != nil || u.Scheme != "nats" && u.Scheme != "tls" || u.Host == "" || strings.Contains(u.Host, ",") {
			return "", invalid
		}
		name := cmp.Or(strings.Trim(u.Path, "/"), q.name)
		if q.name != "" && name != q.name || len(name) > 64 || strings.Trim(strings.ToLower(name), "abcdefghijklmnopqrstuvwxyz0123456789_-") != "" {
			return "", invalid
		}
		q.name, u.Path = name, ""
		servers = append(servers, strings.ReplaceAll(u.String(), ",", "%2C")) // the library would split a password there
	}
	q.name = cmp.Or(q.name, defaultName)
	return strings.Join(servers, ","), nil
}

func (q *Queue) options(address Address) []nats.Option {
	options := []nats.Option{
		nats.Name("bexec"), nats.MaxReconnects(-1), nats.ReconnectWait(retryWait), nats.Timeout(ackWait),
		nats.PingInterval(ackWait), nats.ReconnectBufSize(-1), nats.NoCallbacksAfterClientClose(),
		nats.DisconnectErrHandler(func(*nats.Conn, error) { q.notify("Lost the connection to " + q.shown + "; trying again") }),
		nats.ReconnectHandler(func(*nats.Conn) {
			q.unsure.Store(true)
			q.notify("Connected to " + q.shown + " again")
		}),
		nats.ErrorHandler(func(_ *nats.Conn, _ *nats.Subscription, err error) { q.notify(q.shown + ": " + err.Error()) }),
	}
	if address.Creds != "" {
		options = append(options, nats.UserCredentials(address.Creds))
	}
	if address.CA != "" {
		options = append(options, nats.RootCAs(address.CA))
	}
	if address.Cert != "" {
		options = append(options, nats.ClientCert(address.Cert, address.Key))
	}
	return options
}

func connectHint(err error) string {
	switch text := strings.ToLower(err.Error()); {
	case strings.Contains(text, "authoriz"):
		return "put USER:PASSWORD@ or TOKEN@ in the address, or pass --queue-creds"
	case strings.Contains(text, "tls") || strings.Contains(text, "certificate"):
		return "pass the server's authority with --queue-ca, and yours with --queue-cert and --queue-key if it asks for one"
	}
	return "check the address; a server is started with: nats-server --jetstream --store_dir DIR"
}
