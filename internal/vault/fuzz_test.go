package vault

import (
	"testing"
	"time"
)

func FuzzParseSeed(f *testing.F) {
	f.Add("jbsw y3dp-ehpk 3pxp")
	f.Add("otpauth://totp/a:b?secret=JBSWY3DPEHPK3PXP&algorithm=SHA256&digits=8&period=60")
	f.Fuzz(func(t *testing.T, text string) {
		s, err := parseSeed(text)
		if err != nil {
			return
		}
		if code, err := s.code(time.Unix(1e9, 0)); err != nil || len(code) < 6 || len(code) > 10 {
			t.Errorf("an accepted seed gives %q, %v", code, err)
		}
	})
}
