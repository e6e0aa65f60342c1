package guards

import (
	"runtime"
	"strings"
	"testing"
	"time"

	"bexec/internal/mail/mailtest"
	"bexec/internal/testkit"
)

func TestMailObeysTheProxyAndTheLists(t *testing.T) {
	u, inbox := testkit.Alone(t), mailtest.Start(t)
	inbox.Deliver(time.Now(), "Subject: code\n\n123456")
	u.Run(mailtest.Password, "email", "setup", "--imap", strings.Replace(inbox.URL, "127.0.0.1", "localhost", 1), "--address", mailtest.User).Exit(0)
	const script = `print(email_inbox()[0]["preview"])`
	u.Run(script, "--session", "closed", "--allowed-domains", "shop.localhost").Exit(4).Err("localhost", "cover mail")
	u.Prints(script, "123456", "--session", "open", "--allowed-domains", "shop.localhost,localhost")
	for scheme, address := range map[string]string{"http": httpProxy(t), "socks5": socksProxy(t)} {
		u.Prints(script, "123456", "--session", scheme, "--proxy", scheme+"://me:"+password+"@"+address)
		u.Run(script, "--session", scheme+"-wrong", "--proxy", scheme+"://me:mistaken@"+address).Exit(1).Err("refused the user name and password").Lacks("mistaken")
	}
}

func TestMailOffLoopbackNeedsATrustedSTARTTLS(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("SSL_CERT_FILE counts only on Linux")
	}
	inbox, certificate := mailtest.StartSecure(t, "mail.localhost")
	u, proxy := testkit.Alone(t), "http://me:"+password+"@"+httpProxy(t)
	setup := func(server string) testkit.Result {
		return u.Run(mailtest.Password, "email", "setup", "--imap", server, "--address", mailtest.User, "--proxy", proxy)
	}
	named := strings.Replace(inbox.URL, "127.0.0.1", "mail.localhost", 1)
	setup(inbox.URL).Exit(1).Err("takes no password")
	setup(named).Exit(1).Err("certificate")
	u.Env = []string{"SSL_CERT_FILE=" + u.Write("ca.pem", certificate)}
	setup(named).Exit(0)
}
