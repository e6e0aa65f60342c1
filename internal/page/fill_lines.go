package page

import (
	"context"
	"strings"
)

// linesAtOnce bounds one insertion. Chrome lays the field out again for each line, so
// a thousand at once would pass for a stuck page, whose editor's script is then stopped.
const linesAtOnce = 100

// enterLines enters text that is to end the field's content, and leaves the caret
// after it. Chrome alone leaves it short by one place for each paragraph.
func (f *textField) enterLines(ctx context.Context, text string) error {
	for text != "" {
		piece := firstLines(text, linesAtOnce)
		if err := f.enter(ctx, piece, false, 0); err != nil {
			return err
		}
		if answered, err := f.Send("selectField", true).unlessLeaving(ctx, nil); !answered {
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
