package mail

import (
	"bufio"
	"fmt"
	"net"
	"strings"
	"sync"
	"testing"
	"time"

	"bexec/internal/mail/mailtest"
)

func TestOldMailMovedIntoTheFolderDoesNotHideTheNewest(t *testing.T) {
	server := mailtest.Start(t)
	server.Deliver(time.Now().In(time.FixedZone("", -12*3600)), "Subject: new\n\n.")
	server.Deliver(time.Now().Add(-time.Hour), "Subject: moved\n\n.")
	box := open(t, t.Context(), account(server))
	for _, since := range []time.Time{{}, time.Now().Add(-time.Minute).In(time.FixedZone("", 14*3600))} {
		if got, err := box.List(t.Context(), 1, since); err != nil || len(got) != 1 || got[0].Subject != "new" {
			t.Errorf("since %v: %+v, %v", since, got, err)
		}
	}
}

func TestAWaitLooksBehindABurstAndPastADeletedMessage(t *testing.T) {
	server, since := mailtest.Start(t), time.Now()
	server.Deliver(since, "Subject: mine\n\n.")
	for range 3 * maxList {
		server.Deliver(since, "Subject: other\n\n.")
	}
	var deleting sync.Once
	m, err := open(t, t.Context(), account(server)).Wait(t.Context(), since, 0, func(m *Message) bool {
		deleting.Do(func() { server.Expunge(3 * maxList) })
		return m.Subject == "mine"
	})
	if err != nil || m.Subject != "mine" {
		t.Fatalf("%+v, %v", m, err)
	}
}

func TestAServerThatWantsTheClientsName(t *testing.T) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	go func() {
		conn, err := listener.Accept()
		if err != nil {
			return
		}
		defer conn.Close()
		fmt.Fprint(conn, "* OK ready\r\n")
		for lines, named := bufio.NewScanner(conn), false; lines.Scan(); {
			words, status := strings.Fields(lines.Text()), "OK"
			switch command := words[1]; {
			case command == "CAPABILITY":
				fmt.Fprint(conn, "* CAPABILITY IMAP4rev1 ID\r\n")
			case command == "ID":
				named = true
			case command == "EXAMINE" && !named, command == "SELECT":
				status = "NO"
			}
			fmt.Fprintf(conn, "%s %s done\r\n", words[0], status)
		}
	}()
	open(t, t.Context(), Account{Kind: IMAP, Server: "imap://" + listener.Addr().String(), Username: "u", Password: "p"})
}

func TestBodiesAsSendersWriteThem(t *testing.T) {
	const mixed = "Content-Type: multipart/mixed; boundary=b\n\n--b\n"
	for raw, want := range map[string]string{
		"Content-Type: TEXT/HTML; charset=\n\n<b>123</b>":                                    "123",
		"Content-Transfer-Encoding: 8-bit\n\n123":                                            "123",
		mixed + "Content-Transfer-Encoding: utf-8\n\n123\n--b\n\n456\n--b--":                 "123\n456",
		"Content-Type: text/plain; format=flowed; delsp=yes\n\nhttps://a.test/x \nyz\n-- \n": "https://a.test/xyz\n-- \n",
		"Content-Type: text/plain; format=Flowed\n\nyour \ncode\n From us\n> a \n> b":        "your code\nFrom us\n> a \n> b",
		"Content-Type: text/plain; charset=iso-2022-jp\n\n\x1b$BG'>Z\x1b(B 123":              "認証 123",
	} {
		if m := parseMessage([]byte("Subject: s\r\n" + strings.ReplaceAll(raw, "\n", "\r\n"))); m.Subject != "s" || m.Text != want {
			t.Errorf("%q: got %+v, want %q", raw, m, want)
		}
	}
}
