package logins

import (
	"fmt"
	"net/http"
	"testing"
	"time"

	"bexec/internal/mail/mailtest"
	"bexec/internal/testkit"
)

func TestCodeArrivesByMail(t *testing.T) {
	u, inbox := testkit.Alone(t), mailtest.Start(t)
	site := testkit.Serve(t, nil)
	site.Handle("/send", func(http.ResponseWriter, *http.Request) {
		time.AfterFunc(100*time.Millisecond, func() { inbox.Deliver(time.Now(), "From: shop@a.test\nSubject: Your code\n\nIt is 222222.") })
	})
	inbox.Deliver(time.Now().Add(-time.Hour), "From: shop@a.test\nSubject: Your code\n\nIt is 111111.")

	u.Run(`email_inbox()`).Exit(1).Err("bexec email setup")
	u.Run("wrong", "email", "setup", "--imap", inbox.URL, "--address", mailtest.User).Exit(1).Err("signing in")
	u.Run(mailtest.Password, "email", "setup", "--imap", inbox.URL, "--address", mailtest.User).Exit(0)
	u.Run(fmt.Sprintf(`
import re, time
print(email_address())
http_get(%q)
print(re.findall(r"\d{6}", wait_for_email("your code", timeout=60)["text"]))
print(wait_for_email("your code", timeout=0.1), wait_for_email("111111", since=time.time() - 7200)["from"])
print([m["preview"] for m in email_inbox()], len(email_inbox(sent_after="2999-01-01")))
print(email_message(email_inbox(1)[0]["message_id"])["text"])`, site.URL+"/send")).Exit(0).
		Out(mailtest.User + "\n['222222']\nFalse shop@a.test\n['It is 222222.', 'It is 111111.'] 0\nIt is 222222.").Err("no new message")
	lacksEverywhere(t, u.Home, mailtest.Password)
}
