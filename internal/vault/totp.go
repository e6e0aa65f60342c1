package vault

import (
	"context"
	"net/url"
	"strconv"
	"strings"
	"time"
	"unicode"

	"github.com/pquerna/otp"
	"github.com/pquerna/otp/totp"

	"bexec/internal/fault"
	"bexec/internal/pause"
)

const (
	// minCodeLife is how long a code must stay valid to be typed, sent and checked.
	minCodeLife = 3 * time.Second
	// minSeedChars is 80 bits, the shortest seed that sites hand out.
	minSeedChars = 16
)

// seed is a TOTP key in base32, with its parameters.
type seed struct {
	key     string
	options totp.ValidateOpts
}

// parseSeed reads an otpauth:// URI, or base32 in any letter case and grouping. Errors never quote it.
func parseSeed(text string) (seed, error) {
	s := seed{strings.TrimSpace(text), totp.ValidateOpts{Period: 30, Digits: otp.DigitsSix}}
	if strings.HasPrefix(strings.ToLower(s.key), "otpauth") && strings.Contains(s.key, "://") {
		if err := s.readURI(); err != nil {
			return s, err
		}
	}
	s.key = strings.Map(func(r rune) rune {
		if unicode.IsSpace(r) || r == '-' || r == '=' {
			return -1
		}
		return unicode.ToUpper(r)
	}, s.key)
	if _, err := s.code(time.Unix(0, 0)); err != nil || len(s.key) < minSeedChars {
		return s, badSeed("it is not %d or more of the characters A to Z and 2 to 7", minSeedChars)
	}
	return s, nil
}

// readURI refuses parameters that it does not know, where the library would quietly use its defaults.
func (s *seed) readURI() error {
	u, err := url.Parse(s.key)
	if err != nil || u.Scheme != "otpauth" || !strings.EqualFold(u.Host, "totp") {
		return badSeed("the address does not start with otpauth://totp/")
	}
	for name, values := range u.Query() {
		value := values[0]
		number, _ := strconv.Atoi(value)
		switch strings.ToLower(name) {
		case "secret":
			s.key = value
		case "digits":
			if number < 6 || number > 10 {
				return badSeed("digits is not between 6 and 10")
			}
			s.options.Digits = otp.Digits(number)
		case "period":
			if number < 1 {
				return badSeed("period is not a positive number")
			}
			s.options.Period = uint(number)
		case "algorithm":
			known := map[string]otp.Algorithm{"SHA1": otp.AlgorithmSHA1, "SHA256": otp.AlgorithmSHA256, "SHA512": otp.AlgorithmSHA512}
			algorithm, ok := known[strings.ReplaceAll(strings.ToUpper(value), "-", "")]
			if !ok {
				return badSeed("algorithm is not SHA1, SHA256 or SHA512")
			}
			s.options.Algorithm = algorithm
		}
	}
	return nil
}

func badSeed(format string, args ...any) error {
	return fault.New(fault.Value, "not a TOTP seed: "+format, args...).
		WithHint("give the setup key shown beside the QR code, or the otpauth://totp/ address in it; not a six-digit code")
}

func (s seed) code(at time.Time) (string, error) {
	return totp.GenerateCodeCustom(s.key, at, s.options)
}

// freshCode returns the current code, or waits for the next if this one is about to expire.
func (s seed) freshCode(ctx context.Context) (string, error) {
	period := time.Duration(s.options.Period) * time.Second
	now := time.Now()
	if left := period - time.Duration(now.UnixNano())%period; left < min(minCodeLife, period/2) {
		if err := pause.For(ctx, left); err != nil {
			return "", err
		}
		now = now.Add(left)
	}
	return s.code(now)
}
