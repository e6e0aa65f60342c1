package cdpconn

import (
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"bexec/internal/fault"
)

func TestSilentBrowserIsLost(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		conn, _ := connectFake()
		time.Sleep(time.Hour)
		if err := conn.Err(); err != nil {
			t.Fatal("with nothing asked:", err)
		}
		if err := conn.Call(t.Context(), "Test.ignored", nil, nil); !fault.Is(err, fault.Lost) || !strings.Contains(err.Error(), "did not answer") {
			t.Errorf("got %v", err)
		}
	})
}

func TestSlowCallOutlastsTheHeartbeat(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		conn, browser := connectFake()
		defer conn.Close()
		reply := conn.Send("Test.slow", nil)
		slow := browser.next()
		for began := time.Now(); time.Since(began) < time.Hour; {
			browser.say(`{"id":%d,"result":{}}`, browser.next().ID)
		}
		browser.say(`{"id":%d,"result":{}}`, slow.ID)
		if err := reply.Wait(t.Context(), nil); err != nil {
			t.Error(err)
		}
	})
}
