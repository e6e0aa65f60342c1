//go:build unix

package webai

import (
	"archive/zip"
	"bytes"
	"fmt"
	"image"
	"image/png"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"bexec/internal/testkit"
)

func picture(width int) string {
	var data bytes.Buffer
	_ = png.Encode(&data, image.NewGray(image.Rect(0, 0, width, 1)))
	return data.String()
}

func TestGeneratedImages(t *testing.T) {
	c := newChat(t, "chatgpt", func(n int, t *turn) {
		if t.HTML, t.Done = "<p>I cannot draw that.</p>", true; n == 1 {
			t.HTML = `<img src="/backend-api/estuary/content?id=file_a"><img src="/backend-api/estuary/content?id=file_bb"><img src="/backend-api/estuary/content?id=file_a">`
		}
	})
	c.Handle("/backend-api/estuary/content", func(w http.ResponseWriter, r *http.Request) { fmt.Fprint(w, picture(len(r.FormValue("id")))) })
	var result struct {
		SessionID string
		Images    []string
	}
	c.ai("query", "A robot", "--output-image", "art/out.png", "--json").Exit(0).JSON(&result)
	if len(result.Images) != 2 || c.Read("art/out.png") != picture(6) || c.Read("art/out-2.png") != picture(7) || c.sent(1).Tools[0] != "Create image" {
		t.Error(result)
	}
	c.table(object{"seconds": object{"settle": 0.15, "stall": 0.2}})
	id := c.send("Another", "--session", result.SessionID, "--output-image", "next.png")
	c.OK("expect_text('I cannot draw that', timeout=60)")
	c.ai("poll", id).Exit(1).Err("provider.image-output", "I cannot draw that")
	if _, err := os.Stat(filepath.Join(c.Dir, "next.png")); err == nil {
		t.Error("an earlier turn's image was saved")
	}
}

func TestDeepResearch(t *testing.T) {
	c := newChat(t, "chatgpt", nil)
	card := `<h1>Plan</h1><button onclick="fetch('/started')">Start</button>`
	c.handle("/card", func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "<!doctype html>"+card) })
	id := c.send("Tides", "--research", "deep")
	c.set(1, func(t *turn) {
		t.HTML, t.Done, t.Card = "<p>I will look into it.</p>", true, c.At("cards.test")+"/card"
	})
	poll := c.start("web-ai", "poll", id)
	testkit.Eventually(t, "the plan is started", func() bool { return len(c.Requests("/started")) > 0 })
	c.unfinished(id, "I will look into it")
	c.set(1, func(t *turn) {
		card, t.Card = `<p>Research completed in 9m</p><p>The moon <a href="https://sea.test/">does it</a>.</p>`, t.Card+"?done"
	})
	c.ends(poll, 0, "The moon does it.")
	var result struct{ Report, Tier string }
	c.ai("sessions", "show", id, "--json").Exit(0).JSON(&result)
	if !strings.Contains(c.Read(result.Report), "https://sea.test/") || result.Tier != "deep-research" || len(c.Requests("/started")) != 1 || c.sent(1).Tools[0] != "Deep research" {
		t.Error(result, c.Requests("/started"))
	}
}

func zipOf(names ...string) string {
	var data bytes.Buffer
	archive := zip.NewWriter(&data)
	for _, name := range names {
		_, _ = archive.Create(name)
	}
	_ = archive.Close()
	return data.String()
}

func TestCodeZips(t *testing.T) {
	said := []string{"/mnt/data/result.zip", "Nothing to pack.", "/mnt/data/result.zip and /mnt/data/docs.zip"}
	zips := map[string]string{"a0 result.zip": zipOf("PLAN.md", "one.py"), "a2 result.zip": zipOf("two.py"), "a2 docs.zip": zipOf("docs.md")}
	c := newChat(t, "chatgpt", func(n int, t *turn) { t.HTML, t.Done = said[n-1], true })
	c.api("/backend-api/conversation/talk-1/interpreter/download", func(r *http.Request) any {
		return object{"download_url": "/files/" + r.FormValue("message_id") + " " + filepath.Base(r.FormValue("sandbox_path"))}
	})
	c.handle("/files/{name}", func(w http.ResponseWriter, r *http.Request) { fmt.Fprint(w, zips[r.PathValue("name")]) })

	c.ai("code", "A to-do list", "--output-zip", "first.zip").Exit(0).Out("first.zip")
	c.ai("code", "Think", "--conversation", "talk-1").Exit(1).Err("code.no-zip")
	c.ai("code", "Again", "--conversation", "talk-1").Exit(1).Err("code.plan-missing")
	c.ai("code-extract", "--conversation", "talk-1", "--multi-zip", "--output-dir", "all").Exit(0)
	if c.Read("first.zip") != zips["a0 result.zip"] || c.Read("all/result.zip") != zips["a2 result.zip"] || c.Read("all/docs.zip") != zips["a2 docs.zip"] {
		t.Error("the wrong zips were saved")
	}
	c.with(func() { zips["a2 result.zip"] = zipOf("../outside.py") })
	c.ai("code-extract").Exit(1).Err("code.invalid-zip")
	if c.sent(3); strings.Contains(c.Read(filepath.Join(c.SessionDir(), "events.jsonl")), accessToken) {
		t.Error("the event log holds the site's token")
	}
}

func TestProjectSources(t *testing.T) {
	c := newChat(t, "chatgpt", nil)
	c.with(func() {
		c.page = `<button role="tab" onclick="this.ariaSelected = true; panel.hidden = false">Sources</button>
		<div id="panel" role="tabpanel" hidden><ul><li>old.pdf</li></ul><input type="file" hidden onchange="
			fetch('/api/upload', {method: 'POST', body: files[0]}).then(() => panel.firstChild.insertAdjacentHTML('beforeend', '<li>' + files[0].name))"></div>`
	})
	add := []string{"project-sources", "add", "--chatgpt-url", c.URL + "/g/g-p-1/project", "--file", c.Write("spec.md", "the spec")}
	c.ai(append(add, "--dry-run", "summary")...).Exit(0).Out("would add")
	if len(c.Requests("")) != 0 {
		t.Error("the dry run reached the site")
	}
	c.answers("old.pdf", "project-sources", "list", "--chatgpt-url", add[3])
	c.answers("old.pdf\nspec.md", add...)
	if got := c.Requests("/api/upload"); len(got) != 1 || got[0].Body != "the spec" {
		t.Error(got)
	}
}

func TestTheSourceAuditAndTheCopyButton(t *testing.T) {
	c := newChat(t, "chatgpt", func(_ int, t *turn) {
		t.HTML, t.Done = `<p>Here is what I found:</p><ul><li>Water boils at 100 °C <a href="https://a.test/">[1]</a></li><li>It freezes at 0 °C.</li>
			<li>There is no official record of more, see https://b.test/</li></ul>`, true
	})
	id := c.send("Water", "--require-source-audit")
	c.ai("poll", id, "--allow-copy-markdown-fallback").Exit(1).Err("source-audit.failed", "1 of 3", "It freezes")
	c.ai("poll", id, "--source-audit-ratio", "0.6").Exit(1).Err("--source-audit-scope")
	c.ai("poll", id, "--source-audit-ratio", "0.6", "--source-audit-scope", "the web", "--source-audit-date", "today").Exit(0).Out("**Here is what I found")
	c.sent(1)
}
