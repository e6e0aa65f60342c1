package builtins

import (
	"errors"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"bexec/internal/fault"
	"bexec/internal/lenient"
	"bexec/internal/regex"
)

// searchLimit bounds one search with a script's pattern, which runs in the daemon.
const searchLimit = time.Second

// compiled is what re.compile returns.
type compiled interface {
	Regex() (text string, flags regex.Flags)
}

// regexJSON is a compiled pattern on its way to a helper.
type regexJSON struct {
	Text  string      `json:"regex"`
	Flags regex.Flags `json:"flags"`
}

// pattern is a parameter that takes text, a number for its digits, or a compiled pattern.
type pattern struct {
	text string
	// program is nil for plain text.
	program *regex.Program
}

func (p *pattern) UnmarshalJSON(data []byte) error {
	var given regexJSON
	switch kind := jsontext.Value(data).Kind(); {
	case kind == '"' || kind == '0':
		return lenient.Unmarshal(data, (*typed)(&p.text))
	case lenient.Unmarshal(data, &given) != nil || given.Text == "":
		return errors.New("not a pattern") // the caller words it
	}
	program, problem := regex.Compile(given.Text, given.Flags, false)
	if problem != nil {
		return fault.New(fault.Value, "%q is not a regular expression: %v", given.Text, problem)
	}
	p.text, p.program = "/"+given.Text+"/", program
	return nil
}

// matcher returns a test of whether a compiled pattern is found in a text, or
// for plain text the given one. A search that cannot finish is false, and sets failure.
func (p pattern) matcher(plain func(pattern, text string) bool, failure *error) func(text string) bool {
	return func(text string) bool {
		if p.program == nil {
			return plain(p.text, text)
		} else if *failure != nil {
			return false
		}
		began := time.Now()
		found, err := p.program.Matcher(text, 0, regex.Anywhere, func() error {
			if time.Since(began) > searchLimit {
				return regex.ErrTooComplex
			}
			return nil
		}).Next()
		if err != nil {
			*failure = fault.New(fault.Value, "the search for %.200s takes too long", p.text).WithHint("avoid a repeat within a repeat")
		}
		return found
	}
}

// inPage returns a compiled pattern as the source of a RegExp, or "" for plain text.
func (p pattern) inPage() (string, error) {
	if p.program == nil {
		return "", nil
	}
	source, err := p.program.JavaScript()
	if err != nil {
		return "", fault.New(fault.Value, "%v", err).WithHint("simplify %.200s, or search get_text() with it", p.text)
	}
	return source, nil
}
