package research

import (
	"context"
	"fmt"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"bexec/internal/fault"
	"bexec/internal/web/reader"
)

// search reports on pages given as Markdown, or as a verdict.
func search(t interface{ Fatal(...any) }, question string, pages ...string) *Report {
	plan, err := NewPlan(question, DefaultQueries, Settings{})
	if err != nil {
		t.Fatal(err)
	}
	var rows []Row
	texts := map[string]string{}
	for i, text := range pages {
		rows = append(rows, Row{Rank: i + 1, URL: fmt.Sprint("http://a.test/", i), Snippet: question})
		texts[rows[i].URL] = text
	}
	e, err := Enrich(context.Background(), plan, rows, maxResults, func(_ context.Context, url string) (*reader.Result, error) {
		if verdict := reader.Verdict(texts[url]); verdict.IsWall() {
			return &reader.Result{Verdict: verdict, FinalURL: url}, nil
		}
		return &reader.Result{OK: true, Verdict: reader.Strong, FinalURL: url, Content: texts[url]}, nil
	})
	if err != nil {
		t.Fatal(err)
	}
	return NewReport(e, nil)
}

func TestConstraints(t *testing.T) {
	for question, want := range map[string]string{
		"Zephyr X200 battery capacity, weight and release date?": "Zephyr X200 battery capacity|(Zephyr X200)weight|(Zephyr X200)release date",
		"capital of France and population of Peru":               "capital of France|population of Peru",
		"difference between tcp and udp":                         "difference between tcp and udp",
		`who wrote "war and peace" on March 3, 1869`:             `who wrote "war and peace" on March 3, 1869`,
		"Johnson and Johnson revenue":                            "Johnson and Johnson revenue",
		"1) python 3.11 speed 2) rust borrow checker":            "python 3.11 speed|rust borrow checker",
		"한라산의 높이와 면적은 얼마인가요?":                                    "한라산의 높이|(한라산)면적은 얼마인가요",
		"선거 결과 발표":                                               "선거 결과 발표",
		"长江的长度和流域面积是多少？":                                         "长江的长度|(长江)流域面积是多少",
		"中华人民共和国成立时间":                                            "中华人民共和国成立时间",
		"富士山の高さと面積を教えて":                                          "富士山の高さ|(富士山)面積を教えて",
	} {
		plan, err := NewPlan(question, 2, Settings{})
		if err != nil {
			t.Fatal(err)
		}
		var parts []string
		for _, c := range plan.Constraints {
			parts = append(parts, strings.TrimPrefix("("+c.Subject+")"+c.Text, "()"))
		}
		if got := strings.Join(parts, "|"); got != want || len(plan.Queries) > 2 {
			t.Errorf("%s: got %s and %d queries", question, got, len(plan.Queries))
		}
	}
	if _, err := NewPlan("what is the?", 3, Settings{}); !fault.Is(err, fault.Usage) {
		t.Errorf("got %v", err)
	}
}

func TestTheAnsweringPageComesFirstAndAloneSuffices(t *testing.T) {
	for _, c := range []struct{ question, decoy, answer string }{
		{"What is the battery capacity of the Zephyr X200?", "# Zephyr X100\n\nIts battery capacity is 3000 mAh.", "# Zephyr X200\n\nA phone.\n\n## Battery\n\nThe capacity is 5000mAh."},
		{"Acme shipping costs", "Globex ships for free, at no cost.", "Acme ships parcels at a price of $4."},
		{"how tall is the eiffel tower", "The Eiffel Tower is in Paris.", "The Eiffel Tower's height is 330 m."},
		{"python 3.12 release date", "Python 3.11 has the release date 24 October.", "Python 3.12 was released on this date: 2 October."},
		{"cafe opening hours in Malmo", "A café in Lund has long opening hours.", "Our café in Malmö: opening hours are 9 to 5."},
		{"lamp 12.50", "[lamp](http://a.test/l)12.75", "[Lamps](http://a.test/l)12.50chair40"},
		{"rated 200 lumen", "The X200 is rated in lumen.", "It is rated200lumen."},
		{"한라산의 높이는 얼마인가요?", "지리산의 높이는 1,915m이다.", "한라산은 제주도에 있으며 높이가 1,947m이다."},
		{"서울시 2026 청년지원금 신청 기간", "서울시는 2025년 청년 지원금 신청 기간을 알렸다.", "서울시는 2026년 청년 지원금의 신청 기간을 3월로 정했다."},
		{"长江的长度是多少？", "黄河的长度约为5464公里。", "长江是亚洲第一长河，长度约6300公里。"},
		{"北京大学成立于哪一年", "清华大学成立于1911年。", "北京大学于1898年成立，初名京师大学堂。"},
		{"東京タワーの高さは何メートルですか", "東京には多くの公園があります。", "東京タワーは港区にあり、高さは３３３メートルです。"},
		{"富士山の標高を教えて", "北岳の標高は3193mです。", "富士山の標高は3776mで、日本一です。"},
	} {
		if r := search(t, c.question, c.decoy, c.answer); r.Status != Sufficient || r.Results[0].Rank != 2 || len(r.Results[1].ConstraintIDs) > 0 {
			t.Errorf("%s:\n%s", c.question, r)
		}
		if r := search(t, c.question, c.decoy); r.Status != Insufficient {
			t.Errorf("%s, with the decoy alone:\n%s", c.question, r)
		}
	}
}

func TestStatuses(t *testing.T) {
	const question = "Zephyr X200 battery capacity and weight"
	for want, pages := range map[string][]string{
		Sufficient:   {"The Zephyr X200 has a battery capacity of 5 Ah.", "# Zephyr X200\n\nIt weighs 190 g.", "paywall"},
		Partial:      {"The Zephyr X200 has a battery capacity of 5 Ah.", "A cat's weight is 4 kg."},
		BrowseNeeded: {"auth_required", "Cats purr."},
		Insufficient: {"No results for Zephyr X200 battery capacity and weight"},
	} {
		if r := search(t, question, pages...); r.Status != want {
			t.Errorf("want %s:\n%s", want, r)
		}
	}
	if r := search(t, question); r.Status != Insufficient {
		t.Errorf("no candidates gave %s", r.Status)
	}
}

func TestCandidatesPastTheLimitAreCounted(t *testing.T) {
	pages := strings.Fields(strings.Repeat("Cats. ", maxResults+2))
	if r := search(t, "ferry price", pages...); r.Unread != 2 || !strings.Contains(r.String(), "2 more were not read") {
		t.Errorf("got %d unread", r.Unread)
	}
}

func TestALongPageGivesTheShortPassageThatMatters(t *testing.T) {
	filler := strings.Repeat("The ferry leaves the harbour early. ", 300)
	r := search(t, "ferry ticket price", filler+"A ferry ticket has a price of ten crowns. "+filler)
	if p := r.Results[0].Passages; len(p) != 1 || !strings.Contains(p[0].Text, "ten crowns") || len(p[0].Text) > 2*passageBytes {
		t.Errorf("got %+v", p)
	}
}

func TestAPartInKanaAloneKeepsItsTerm(t *testing.T) {
	if r := search(t, "東京？すし", "東京 すし"); r.Status != Sufficient {
		t.Errorf("%s", r)
	}
}

func TestAnyQuestionIsSupportedByItsOwnText(t *testing.T) {
	words := rapid.SampledFrom(strings.Fields("the and , ? ferry Ferries X200 3.11 5kg C++ ÉCOLE 한라산의 높이와 은 长江 的 和 タワー の ① 1) \" 日"))
	rapid.Check(t, func(t *rapid.T) {
		question := strings.Join(rapid.SliceOfN(words, 1, 8).Draw(t, "words"), rapid.SampledFrom([]string{" ", ""}).Draw(t, "gap"))
		plan, err := NewPlan(question, 3, Settings{})
		if err != nil {
			return
		}
		page := ""
		for _, c := range plan.Constraints {
			page += c.Text + " "
		}
		if r := search(t, question, page); r.Status != Sufficient {
			t.Fatalf("%q:\n%s", question, r)
		}
	})
}

func TestProviderShapes(t *testing.T) {
	for input, want := range map[string]string{
		`{"requestId":"r","results":[{"url":"http://a.test/#x","title":"A","text":"long","publishedDate":"2024"}]}`:                      "exa [{1 http://a.test/ A long 2024}] []",
		`{"query":"q","response_time":1,"results":[{"url":"http://a.test","content":"c"},{"url":"http://A.test/"},{"url":"file:///x"}]}`: "tavily [{1 http://a.test/  c }] [{2 duplicate-url http://a.test/} {3 missing-or-invalid-url file:///x}]",
		`{"choices":[],"citations":["http://b.test/"],"search_results":[{"url":"http://a.test/","title":"A","date":"d"}]}`:               "perplexity [{1 http://a.test/ A  d}] []",
		`{"choices":[],"citations":["http://b.test/"]}`:                                                                                  "perplexity [{1 http://b.test/   }] []",
		`{"type":"search","web":{"results":[{"url":"http://a.test/","description":"<strong>x</strong> &amp; y","page_age":"p"}]}}`:       "brave [{1 http://a.test/  x & y p}] []",
		`{"output":[{"type":"message"},{"type":"search_results","results":[{"url":"http://a.test/","snippet":"s"}]}]}`:                   "perplexity [{1 http://a.test/  s }] []",
		`{"results":[],"unresponsive_engines":[]}`:                                                                                       "searxng [] []",
		`{"type":"search"}`: "unknown [] []",
		"\ufeffhttp://a.test/\r\n\r\nhttps://b.test/\r\n": "unknown [{1 http://a.test/   } {2 https://b.test/   }] []",
		`{"input":7,"ok":true,"value":{"url":"http://a.test/","title":"A"}} {"input":"http://b.test/","ok":false,"error":{"message":"503"}}`: "unknown [{1 http://a.test/ A  } {2 http://b.test/   }] []",
		"\ufeff{\"link\":\"http://a.test/\"}\r\n\r\n{\"url\":\"http://b.test/\"}\r\n":                                                        "unknown [{1 http://a.test/   } {2 http://b.test/   }] []",
	} {
		var in Inputs
		if err := in.Read("input", strings.NewReader(input)); err != nil {
			t.Errorf("%s: %v", input, err)
		} else if got := fmt.Sprint(in.Results.Backend, " ", in.Results.Rows, " ", in.Results.Dropped); got != want {
			t.Errorf("%s: got %s", input, got)
		}
	}
	for input, want := range map[string]string{
		"[\n{oops": "line 2", `[{"url":`: "line 1", `{"error":{"message":"bad key"}}`: "bad key", `{"a":1}`: "no list", `{"schemaVersion":"research-plan-v2"}`: "research-plan-v2",
		`{"detail":{"error":"over the plan"}}`: "over the plan", `{"results":[],"unresponsive_engines":[["google","CAPTCHA"]]}`: "google (CAPTCHA)",
	} {
		if err := new(Inputs).Read("input", strings.NewReader(input)); !fault.Is(err, fault.Usage) || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v", input, err)
		}
	}
}

func TestProposedCommandsQuoteTheirURLs(t *testing.T) {
	e := &Enrichment{Candidates: []*Candidate{{Row: Row{URL: "http://a.test/?q=it's$(x)"}, Fetch: Fetched{Verdict: reader.NeedsBrowser}}}}
	if got := PlanBrowsing(nil, e).Actions[0].Commands[0]; got != `bexec read --render required 'http://a.test/?q=it'\''s$(x)'` {
		t.Errorf("got %s", got)
	}
}
