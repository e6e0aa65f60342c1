package pages

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"bexec/internal/testkit"
)

func TestUpload(t *testing.T) {
	const (
		reader = `<script>const read = async (e) => { for (const f of e.target.files) log.push(f.name + '=' + await f.text()) }</script>`
		done   = "\nwait_for_js('log.length')"
	)
	play(t, nil, []scene{
		{name: "hidden input", html: reader + `<input id=u type=file hidden onchange="read(event)">`, script: "upload_file('#u', './a.txt')" + done, state: "log", want: "a.txt=alpha"},
		{name: "several, through a label", html: reader + `<label>Choose<input type=file multiple hidden onchange="read(event)"></label>`, script: "upload_file('text=Choose', ['a.txt', 'b.txt'])\nwait_for_js('log.length == 2')", state: "log", want: "a.txt=alpha,b.txt=beta"},
		{name: "input made by a button", html: reader + `<button id=u onclick="Object.assign(document.createElement('input'), {type: 'file', onchange: read}).click()">Add</button>`, script: "upload_file('#u', 'b.txt')" + done, state: "log", want: "b.txt=beta"},
		{name: "cleared", html: `<input id=u type=file>`, script: "upload_file('#u', 'a.txt')\nupload_file('#u', [])", state: "u.files.length", want: "0"},
		{name: "missing file", html: `<input id=u type=file>`, script: "upload_file('#u', 'nope.txt')", raises: words("FileNotFoundError", "nope.txt"), state: "u.files.length", want: "0"},
		{name: "a folder for a file", html: `<input id=u type=file>`, script: "upload_file('#u', '.')", raises: words("folder"), state: "u.files.length", want: "0"},
		{name: "too many", html: `<input id=u type=file>`, script: "upload_file('#u', ['a.txt', 'b.txt'])", raises: words("takes one file")},
		{name: "no chooser", html: `<button id=u>Add</button>`, script: "upload_file('#u', 'a.txt', timeout=0.1)", raises: words("no file chooser")},
	})
}

func serveFiles(t *testing.T) *testkit.Server {
	server := testkit.Serve(t, testkit.Pages{"/": `<title>Files</title><script>document.cookie = 'user=ada'</script>
		<a id=slow href=/report>Slow</a> <a id=popup href=/report target=_blank>Popup</a> <a id=broken href=/broken>Broken</a> <a id=nothing href=#>Nothing</a>
		<button id=blob onclick="Object.assign(document.createElement('a'), {href: window.URL.createObjectURL(new Blob(['made'])), download: '../é.txt'}).click()">Blob</button>`})
	server.Handle("/report", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Disposition", `attachment; filename="report.csv"`)
		fmt.Fprint(w, strings.Repeat("a", 2000))
		w.(http.Flusher).Flush()
		time.Sleep(200 * time.Millisecond)
		fmt.Fprint(w, "end")
	})
	server.Handle("/broken", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Disposition", `attachment; filename="broken.bin"`)
		w.Header().Set("Content-Length", "100000")
		fmt.Fprint(w, strings.Repeat("a", 2000))
		w.(http.Flusher).Flush()
		panic(http.ErrAbortHandler)
	})
	server.Handle("/shown.html", func(w http.ResponseWriter, r *http.Request) { fmt.Fprint(w, "<p>", r.Header.Get("Cookie")) })
	return server
}

func TestDownload(t *testing.T) {
	b, server := testkit.New(t), serveFiles(t)
	b.OK(fmt.Sprintf("new_tab(%q)", server.URL))
	report := strings.Repeat("a", 2000) + "end"
	saves := func(script, name, content string) {
		t.Helper()
		path := b.OK(script)
		if info, err := os.Stat(path); err != nil || filepath.Base(path) != name || b.Read(path) != content || info.Mode().Perm() != 0o600 {
			t.Errorf("%s saved %s (%v), want an owner-only %s with %.20q", script, path, err, name, content)
		}
	}
	saves("print(download('#slow'))", "report.csv", report)
	saves("print(download('#slow'))", "report (1).csv", report)
	saves("print(download('#popup', 'out/'))", "report.csv", report)
	saves("print(download('#blob'))", "_é.txt", "made")
	saves("print(download('/shown.html'))", "shown.html", "<p>user=ada")
	saves("print(download('data:text/plain,hello', 'hello.txt'))", "hello.txt", "hello")
	b.Run("click('#blob')\nwait(0.3)\npage_info()").Exit(0).Err("download")
	saves("print(download(path='late.txt'))", "late.txt", "made")

	asked := len(server.Requests("/report"))
	b.Run("download('#slow', 'late.txt')").Exit(1).Err("FileExistsError")
	if b.Read("late.txt") != "made" || len(server.Requests("/report")) != asked {
		t.Error("a taken path must stop the download before the click")
	}
	saves("print(download('#slow', 'late.txt', overwrite=True))", "late.txt", report)
	b.Run("download('#broken', 'broken.bin')").Exit(1).Err("before it was complete")
	b.Run("download('/missing')").Exit(1).Err("HTTP 404")
	b.Run("download('#nothing', timeout=0.2)").Exit(1).Err("no download began")
	b.Run(fmt.Sprintf("goto_url(%q)", server.URL+"/report")).Exit(1).Err("download(url)")
	if _, err := os.Stat(filepath.Join(b.Dir, "broken.bin")); err == nil {
		t.Error("a broken transfer left a file")
	}
	b.Prints("print(' '.join([tab['title'] for tab in list_tabs()]))", "Files")
}

func TestPDF(t *testing.T) {
	b, server := testkit.New(t), testkit.Serve(t, twoPages)
	b.Run(fmt.Sprintf("new_tab(%q)\npdf('out/page.pdf', paper='A4')", server.URL+"/one")).Exit(0).Err("page.pdf")
	if printed := b.Read("out/page.pdf"); !strings.HasPrefix(printed, "%PDF") || !strings.Contains(printed, "/MediaBox [0 0 595") {
		t.Errorf("not an A4 PDF: %.300q", printed)
	}
}
