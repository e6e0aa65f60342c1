package script

import (
	"context"
	"fmt"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"

	"bexec/builtins"
	"bexec/internal/config"
	"bexec/internal/lenient"
)

// Call runs one helper as a script of its own. It prints the result, a string
// as it is and any other value but None as JSON, and returns it as JSON.
func Call(ctx context.Context, settings *config.Settings, inv *builtins.Invocation, reporter *Reporter) (value jsontext.Value, err error) {
	r, err := Open(ctx, settings, Script{Name: "<call " + inv.Helper.Name + ">"}, reporter)
	if err != nil {
		return nil, err
	}
	defer r.Close()
	err = r.Step("", func(ctx context.Context) error {
		result, err := r.Env.Invoke(ctx, inv)
		if err != nil {
			return err
		}
		if value, err = builtins.ResultJSON(result); err != nil || value.Kind() == 'n' {
			return err
		}
		text := string(value)
		if value.Kind() == '"' {
			_ = lenient.Unmarshal(value, &text)
		}
		limit := r.Env.Settings.Guards.MaxOutput
		if cut := limit > 0 && utf8.RuneCountInString(text) > limit; cut || string(value) == "NaN" {
			value = nil // the text stands for a value that is cut, or the one result of js() that JSON lacks
		}
		_, err = fmt.Fprintln(reporter, text)
		return err
	})
	return value, err
}
