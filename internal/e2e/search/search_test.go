package search_test

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"bexec/internal/research"
	"bexec/internal/testkit"
)

func TestMain(m *testing.M) { testkit.Main(m) }

const question = "Zephyr X200 battery capacity and weight"

func web(t *testing.T) *testkit.Server {
	return testkit.Serve(t, testkit.Pages{
		"/cats":    "<h1>Cats</h1><p>A cat's weight is about 4 kg.</p>",
		"/battery": "<h1>Zephyr X200 review</h1><h2>Battery</h2><p>Its capacity is 5000 mAh.</p>",
		"/both":    "<h1>Zephyr X200</h1><table><tr><th>Battery capacity<th>Weight<tr><td>5000 mAh<td>190 g</table>",
		"/wall":    "<h1>Zephyr X200 battery capacity and weight</h1><p>Subscribe to continue reading.</p>",
		"/app":     `<div id=root></div><script>root.innerHTML = "<p>The Zephyr X200 has a battery capacity of 5 Ah and a weight of 190 g.</p>"</script>`,
		"/ko":      "<meta charset=utf-8><p>한라산은 제주도에 있으며 높이가 1,947m이다.</p>",
	})
}

// rows is a provider's list, whose snippets all claim to answer the question.
func rows(s *testkit.Server, paths ...string) string {
	var list []string
	for _, path := range paths {
		list = append(list, fmt.Sprintf(`{"url": %q, "title": "Result", "content": %q}`, s.URL+path, question))
	}
	return "[" + strings.Join(list, ",") + "]"
}

func search(b *testkit.User, stdin string, args ...string) (report research.Report) {
	b.Run(stdin, append([]string{"search", "--json"}, args...)...).Exit(0).JSON(&report)
	return report
}

func TestEvidenceComesFromPagesAndNotSnippets(t *testing.T) {
	b, s := testkit.New(t), web(t)
	for want, paths := range map[string][]string{
		"sufficient": {"/cats", "/missing", "/battery", "/both"}, "partial": {"/cats", "/battery"}, "browse-needed": {"/wall", "/cats"}, "insufficient": {"/cats", "/missing"},
	} {
		r := search(b, `{"results": `+rows(s, paths...)+`}`, question, "--stdin-results")
		if r.Status != want || len(r.Results) != len(paths) {
			t.Errorf("%v: got %s", paths, &r)
		}
		if first := r.Results[0]; want == "sufficient" && (first.URL != s.URL+"/both" || !strings.Contains(first.Passages[0].Text, "190 g")) {
			t.Errorf("the first result is %+v", first)
		}
	}
	b.Run(rows(s, "/cats", "/ko"), "search", "한라산의 높이는?", "--stdin-results").Exit(0).Out("Evidence: sufficient", "1,947m", "1. [weak_ok] "+s.URL+"/ko")
	b.Run(rows(s, "/cats", "/both"), "search", question, "--stdin-results", "--max-results", "1").Exit(0).Out("Evidence: insufficient", "no page mentions: Zephyr")
	b.Run(rows(s, "/missing"), "search", question, "--stdin-results").Exit(0).Out("404")
	b.Cmd("search", question, "--verify", s.URL, "--stdin-results").Exit(2).Err("takes no list")
	if b.Cmd("search", question, "--endpoint", s.URL, "--max-results", "0").Exit(2); len(s.Requests("/search")) > 0 {
		t.Error("the provider was asked in vain")
	}
	if r := search(b, rows(s, "/app"), question, "--stdin-results"); r.Status != "sufficient" || !r.Results[0].Fetch.ChromeUsed {
		t.Errorf("got %s", &r)
	}
	if r := search(testkit.New(t), rows(s, "/both"), question, "--stdin-results", "--allowed-domains", "a.test"); r.Status != "insufficient" || !r.Results[0].Fetch.Refused {
		t.Errorf("got %s", &r)
	}
}

func TestBadInputIsRefused(t *testing.T) {
	b := testkit.New(t)
	b.Run("<html>", "search", question, "--stdin-results").Exit(2).Err("line 1")
	b.Run("", "search", question, "--stdin-results").Exit(2).Err("no search results")
	b.Run("[]", "search", "--stdin-results").Exit(2).Err("needs a question")
	b.Cmd("search", question).Exit(2).Err("no search provider", "--stdin-results")
	b.Cmd("research", "browse-plan").Exit(2).Err("--enrichment")
}

func TestVerify(t *testing.T) {
	b, s := testkit.New(t), web(t)
	b.Cmd("search", "--verify", s.URL+"/battery", "--json").Exit(0).Out(`"ok":true`, "5000 mAh")
	b.Cmd("search", "--verify", s.URL+"/wall", "--json").Exit(1).Out(`"verdict":"paywall"`, `"textExcerpt":""`)
	b.Cmd("search", "--verify", s.URL+"/battery", question).Exit(0).Out("Evidence: partial")
}

func TestProviders(t *testing.T) {
	b, s := testkit.Alone(t), web(t)
	s.Handle("/searx/search", func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprintf(w, `{"results": %s}`, rows(s, map[bool]string{true: "/cats", false: "/both"}[r.FormValue("q") == question && r.FormValue("format") == "json"]))
	})
	s.Handle("/brave", func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("X-Subscription-Token") != "right-key" {
			w.WriteHeader(http.StatusUnprocessableEntity)
			return
		}
		fmt.Fprintf(w, `{"web": {"results": %s}}`, rows(s, "/battery"))
	})
	config := fmt.Sprintf(`{"search": {"endpoint": %q, "sites": {"google": %q}}}`, s.URL+"/searx", s.URL+"/find?q={query}")
	if err := os.WriteFile(filepath.Join(b.Home, "config.json"), []byte(config), 0o600); err != nil {
		t.Fatal(err)
	}
	b.Env = []string{"BRAVE_API_KEY=right-key"}
	if r := search(b, "", question); r.Status != "sufficient" || len(r.Results) != 2 {
		t.Errorf("got %s", &r)
	}
	b.Cmd("search", question, "--backend", "brave", "--endpoint", s.URL+"/brave").Exit(0).Out("Evidence: partial", s.URL+"/find?q=Zephyr")
	for _, r := range s.Requests("") {
		if r.Path != "/brave" && r.Header.Get("X-Subscription-Token") != "" {
			t.Errorf("the key went to %s", r.Path)
		}
	}
	b.Env = []string{"BRAVE_API_KEY=wrong-key"}
	b.Cmd("search", question, "--backend", "brave", "--endpoint", s.URL+"/brave").Exit(1).Err("422").Lacks("wrong-key")
}

func TestStagesChainByPipeAndByFile(t *testing.T) {
	b, s := testkit.Alone(t), web(t)
	stage := func(stdin string, args ...string) string {
		return b.Run(stdin, append([]string{"research"}, args...)...).Exit(0).Stdout
	}
	provider := b.Write("provider.json", rows(s, "/battery", "/app", "/battery#again"))
	plan := stage("", "plan", "--query", question)
	results := stage(plan, "normalize-results", "--file", provider, "--backend", "exa")
	if len(s.Requests("")) > 0 || !strings.Contains(results, "duplicate-url") {
		t.Errorf("got %s, after %d requests", results, len(s.Requests("")))
	}
	enrichment := stage(results, "enrich-fetch")
	planFile := b.Write("plan.json", plan)
	if byFile := stage("", "enrich-fetch", "--plan", planFile, "--results", b.Write("r.json", results), "--json"); byFile != enrichment || !strings.Contains(byFile, `"supported":["c1"],"pending":["c2"]`) {
		t.Errorf("by pipe %s\nby file %s", enrichment, byFile)
	}
	b.Run(enrichment, "research", "browse-plan").Exit(0).Out(`"needsBrowse":true`, "bexec read --render required '"+s.URL+"/app'")
	b.Cmd("research", "browse-plan", "--plan", planFile, "--enrichment", b.Write("e.json", enrichment)).Exit(0).Out("research-browse-escalation-v1")
	if _, err := os.Stat(filepath.Join(b.Home, "run", "daemon.sock")); err == nil {
		t.Error("research started the daemon")
	}
}
