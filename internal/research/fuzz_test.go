package research

import (
	"strings"
	"testing"

	"bexec/internal/web/fetch"
)

func FuzzInputs(f *testing.F) {
	f.Add(`{"web":{"results":[{"url":"http://a.test/#x","description":"<strong>x"}]}} ["http://b.test"]`)
	f.Add(`{"schemaVersion":"research-plan-v1","problem":"a and b","constraints":[{"id":"c1","text":"a"}]}`)
	f.Fuzz(func(t *testing.T, text string) {
		var in Inputs
		if in.Read("input", strings.NewReader(text)) != nil || in.Results == nil {
			return
		}
		for _, row := range in.Results.Rows {
			if _, err := fetch.ParseURL(row.URL); err != nil {
				t.Error(err)
			}
		}
	})
}

func FuzzQuestion(f *testing.F) {
	f.Add(`1) "Zephyr, X200" C++ weight and 5,000mAh; 한라산의 높이와 면적`, "# X200\n\n| a |\n| --- |\n| 长江和黄河 |")
	f.Fuzz(func(t *testing.T, question, page string) {
		plan, err := NewPlan(question, 3, Settings{})
		if err != nil {
			return
		}
		if findings := weigh(plan.Constraints, []*Candidate{{content: page}}); len(findings) != len(plan.Constraints) || len(plan.Queries) == 0 {
			t.Errorf("%+v gives %+v", plan, findings)
		}
	})
}
