package page

import (
	"context"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
)

// linesAtOnce bounds one insertion. Chrome lays the field out again for each line, so
// a thousand at once would pass for a stuck page, whose editor's script is then stopped.
const linesAtOnce = 100

// insertLines enters text and leaves the caret after it, which with last is the
// field's end. Chrome alone leaves it short by one place for each paragraph.
func (f *textField) insertLines(ctx context.Context, text string, last bool) error {
	for text != "" {
		piece := firstLines(text, linesAtOnce)
		place, args := "selectField", []any{true}
		if !last {
			remainder := jsontext.Value("null")
			if err := f.Send("afterCaret").Wait(ctx, &remainder); err != nil {
				return err
			}
			place, args = "advanceCaret", []any{remainder, strings.Count(piece, "\n")}
		}
		if err := f.insert(ctx, piece); err != nil {
			return err
		}
		if answered, err := f.Send(place, args...).unlessLeaving(ctx, nil); !answered {
			return err
		}
		text = text[len(piece):]
	}
	return nil
}

// firstLines returns text up to, but without, its nth line break.
func firstLines(text string, n int) string {
	end := 0
	for line := range strings.Lines(text) {
		if end += len(line); n == 1 && end < len(text) {
			return text[:end-1]
		}
		n--
	}
	return text
}
