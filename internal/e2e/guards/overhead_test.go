package guards

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"bexec/internal/testkit"
)

const formFlow = `goto_url(%q)
print(snapshot())
fill("#name", "Ada")
fill("#email", "ada@example.test")
fill("#city", "London")
select("#plan", "pro")
check("#terms")
click("button")
expect_element("#receipt")
print(get_text("#receipt"))`

// BenchmarkGuardsOnTheFormFlow runs the flow with every guard and with none, in shuffled
// turns. A second unguarded user shows how much of the difference is noise.
func BenchmarkGuardsOnTheFormFlow(b *testing.B) {
	site := testkit.Serve(b, testkit.Pages{
		"/": `<form method=post action=/done><input id=name><input id=email><input id=city>
			<select id=plan><option>free<option>pro</select><input type=checkbox id=terms><button>Go</button></form>`,
		"/done": `<p id=receipt>Thanks</p>`,
	})
	const plain, again, guarded = 0, 1, 2
	users := []*testkit.User{testkit.Alone(b), testkit.Alone(b), testkit.Alone(b)}
	users[guarded].Env = []string{
		"BEXEC_ALLOWED_DOMAINS=127.0.0.1,*.example.test", "BEXEC_DENIED_DOMAINS=ads.example.test", "BEXEC_CONTENT_BOUNDARIES=1", "BEXEC_MAX_OUTPUT=50000",
		"BEXEC_POLICY=" + users[guarded].Write("policy.json", `{"deny": ["eval", "files"], "confirm": ["download"]}`),
	}
	times := make([][]time.Duration, len(users))
	for b.Loop() {
		for _, i := range rand.Perm(len(users)) {
			start := time.Now()
			users[i].OK(fmt.Sprintf(formFlow, site.URL))
			times[i] = append(times[i], time.Since(start))
		}
	}
	median := func(i int) float64 { return slices.Sorted(slices.Values(times[i]))[len(times[i])/2].Seconds() * 1000 }
	b.ReportMetric(median(plain), "plain-ms")
	b.ReportMetric(median(again), "plain-again-ms")
	b.ReportMetric(median(guarded), "guarded-ms")
}
