//go:build unix

// Package agents tests what bexec offers to agents: its MCP server and its skills.
package agents

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"image/png"
	"net/http"
	"regexp"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"bexec/internal/testkit"
)

func TestMain(m *testing.M) { testkit.Main(m) }

type client struct {
	*mcp.ClientSession
	t *testing.T
}

type args = map[string]any

func connect(t *testing.T, u *testkit.User, flags ...string) client {
	transport := &mcp.CommandTransport{Command: u.Command(append([]string{"mcp"}, flags...)...)}
	session, err := mcp.NewClient(&mcp.Implementation{Name: "test"}, nil).Connect(t.Context(), transport, nil)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := session.Close(); err != nil {
			t.Errorf("the server did not end cleanly: %v", err)
		}
	})
	return client{session, t}
}

// call checks whether the tool failed, and that its text holds each of parts.
func (c client) call(tool string, arguments args, fails bool, parts ...string) (text string, images []*mcp.ImageContent) {
	c.t.Helper()
	result, err := c.CallTool(c.t.Context(), &mcp.CallToolParams{Name: tool, Arguments: arguments})
	if err != nil {
		c.t.Fatal(err)
	}
	for _, content := range result.Content {
		switch content := content.(type) {
		case *mcp.TextContent:
			text += content.Text
		case *mcp.ImageContent:
			images = append(images, content)
		}
	}
	for _, part := range append(parts, "") {
		if result.IsError != fails || !strings.Contains(text, part) {
			c.t.Fatalf("%s %.200v: isError=%v, want %q in\n%.3000s", tool, arguments, result.IsError, part, text)
		}
	}
	return text, images
}

func TestToolsComeFromTheRegistryWithExecFirst(t *testing.T) {
	c := connect(t, testkit.New(t))
	list, err := c.ListTools(t.Context(), nil)
	if err != nil || len(list.Tools) != 12 || list.Tools[0].Name != "exec" {
		t.Fatal(list, err)
	}
	for _, tool := range list.Tools {
		if schema := fmt.Sprint(tool.InputSchema); tool.Description == "" || tool.Name == "fill" && !strings.Contains(schema, "required:[target text]") {
			t.Errorf("%s: %s", tool.Name, schema)
		}
	}
	c.call("help", nil, false, "goto_url")
	c.call("help", args{"topic": "click"}, false, "click(target")
	c.call("help", args{"topic": "clik"}, true, "click")
}

func TestAFormStepByStepAndInOneScript(t *testing.T) {
	site := testkit.Serve(t, testkit.Pages{"/": `<form action="/sent"><input name="q" aria-label="Query"><button>Send</button></form>`, "/sent": "<h1>Sent</h1>"})
	c := connect(t, testkit.New(t))
	c.call("goto_url", args{"url": site.URL}, false, `"status":200`)
	snapshot, _ := c.call("snapshot", nil, false, `button "Send"`)
	c.call("fill", args{"target": regexp.MustCompile(`(@e\d+) textbox`).FindStringSubmatch(snapshot)[1], "text": "é"}, false)
	c.call("click", args{"target": "text=Send"}, false)
	c.call("read", nil, false, "Sent")
	if sent := site.Requests("/sent"); len(sent) != 1 || sent[0].Query != "q=%C3%A9" {
		t.Fatal(sent)
	}
	_, images := c.call("exec", args{"script": "print(get_text('h1'))\ncapture_screenshot('a')\nemit_output([1])\nclick('#none', timeout=0.1)"}, true, "Sent", "Output: [1]", "ElementError", "line 4")
	if len(images) != 1 || images[0].MIMEType != "image/png" {
		t.Fatal(images)
	}
	if size, err := png.DecodeConfig(bytes.NewReader(images[0].Data)); err != nil || size.Width != 1280 {
		t.Fatal(size, err)
	}
	c.call("click", args{"targt": "a"}, true, "did you mean target")
	c.call("goto_url", nil, true, "needs the argument url")
	c.call("exec", args{"script": 1}, true, "schema")
}

func TestTheServersGuardsApplyToEveryTool(t *testing.T) {
	site := testkit.Serve(t, testkit.Pages{"/": "hello"})
	c := connect(t, testkit.New(t), "--allowed-domains", "a.test", "--max-output", "10", "--content-boundaries")
	c.call("goto_url", args{"url": site.URL}, true, "PolicyError")
	c.call("read", args{"url": site.URL}, true, "PolicyError")
	c.call("exec", args{"script": fmt.Sprintf("with session('other'):\n    goto_url(%q)", site.URL)}, true, "PolicyError")
	c.call("exec", args{"script": "print('x' * 99)"}, false, "truncated", "PAGE_CONTENT")
	if asked := site.Requests(""); len(asked) > 0 {
		t.Fatal(asked)
	}
}

func TestARunawayScriptEndsOnlyItsCall(t *testing.T) {
	c := connect(t, testkit.New(t))
	c.call("exec", args{"script": "print('began')\nwhile True:\n    pass", "timeout": 0.5}, true, "began", "TimeoutError")
	c.call("exec", args{"script": "hoard = []\nwhile True:\n    hoard.append('x' * 20000000)"}, true, "MemoryError")
	c.call("exec", args{"script": "def f():\n    f()\nf()"}, true, "RecursionError")
	c.call("exec", args{"script": "import sys\nsys.exit(7)"}, true, "status")
	c.call("exec", args{"script": "import sys\nprint(repr(sys.stdin.read()))\nprint('aside', file=sys.stderr)"}, false, "''", "aside")
	if text, _ := c.call("exec", args{"script": "print('x' * 3000000)"}, false, "all of it is in"); len(text) > 2e6 {
		t.Fatal(len(text))
	}
	c.call("exec", args{"script": "print(6 * 7)"}, false, "42")
}

func TestCancellingACallStopsItsScript(t *testing.T) {
	site := testkit.Serve(t, nil)
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	hungUp := make(chan struct{})
	site.Handle("/hold", func(_ http.ResponseWriter, r *http.Request) {
		cancel()
		<-r.Context().Done()
		close(hungUp)
	})
	c := connect(t, testkit.New(t))
	if _, err := c.CallTool(ctx, &mcp.CallToolParams{Name: "exec", Arguments: args{"script": fmt.Sprintf("http_get(%q, timeout=250)", site.URL+"/hold")}}); err == nil {
		t.Fatal("the call was not cancelled")
	}
	testkit.Eventually(t, "the script hangs up", func() bool {
		select {
		case <-hungUp:
			return true
		default:
			return false
		}
	})
	c.call("exec", args{"script": "print(1)"}, false, "1")
}

func TestALongCallReportsProgress(t *testing.T) {
	site, heard := testkit.Serve(t, nil), make(chan any, 1000)
	site.Handle("/hold", func(w http.ResponseWriter, r *http.Request) {
		select {
		case token := <-heard:
			fmt.Fprint(w, token)
		case <-r.Context().Done():
		}
	})
	options := &mcp.ClientOptions{ProgressNotificationHandler: func(_ context.Context, n *mcp.ProgressNotificationClientRequest) { heard <- n.Params.ProgressToken }}
	session, err := mcp.NewClient(&mcp.Implementation{Name: "test"}, options).Connect(t.Context(), &mcp.CommandTransport{Command: testkit.New(t).Command("mcp")}, nil)
	if err != nil {
		t.Fatal(err)
	}
	defer session.Close()
	params := &mcp.CallToolParams{Name: "exec", Arguments: args{"script": fmt.Sprintf("assert http_get(%q, timeout=60) == 'mine'", site.URL+"/hold")}}
	params.SetProgressToken("mine")
	if result, err := session.CallTool(t.Context(), params); err != nil || result.IsError {
		t.Errorf("%+v, %v", result, err)
	}
}

func TestTheServerSaysWhatItOffers(t *testing.T) {
	c := connect(t, testkit.New(t))
	if offered, _ := json.Marshal(c.InitializeResult().Capabilities); string(offered) != `{"tools":{}}` {
		t.Errorf("capabilities: %s", offered)
	}
	var readOnly []string
	for tool, err := range c.Tools(t.Context(), nil) {
		if err != nil {
			t.Fatal(err)
		}
		if tool.Annotations != nil && tool.Annotations.ReadOnlyHint {
			readOnly = append(readOnly, tool.Name)
		}
	}
	if fmt.Sprint(readOnly) != "[help read snapshot]" {
		t.Errorf("read-only: %v", readOnly)
	}
	c.call("exec", args{"script": "print(1)", "session": "other"}, true, "session")
}

func TestAResultFitsTheClientsLimitOnAMessage(t *testing.T) {
	site := testkit.Serve(t, testkit.Pages{"/": `<body style="margin:0"><canvas width=1280 height=680></canvas><script>
		const pen = document.querySelector("canvas").getContext("2d"), noise = pen.createImageData(1280, 680);
		noise.data.forEach((_, i) => noise.data[i] = i % 4 == 3 ? 255 : Math.random() * 256);
		pen.putImageData(noise, 0, 0)</script>`})
	c := connect(t, testkit.New(t))
	script := fmt.Sprintf("goto_url(%q)\nfor n in range(5):\n    capture_screenshot(f'n{n}')", site.URL)
	if text, images := c.call("exec", args{"script": script}, false, "n2.png does not fit"); len(images) != 2 {
		t.Errorf("%d images\n%s", len(images), text)
	}
	c.call("exec", args{"script": "raise ValueError('x' * 17000000)"}, true, "ValueError")
}

func TestEndingTheServerStopsItsCalls(t *testing.T) {
	for _, how := range []string{"end of input", "SIGTERM"} {
		site, u := testkit.Serve(t, nil), testkit.New(t)
		var hungUp atomic.Bool
		site.Handle("/hold", func(_ http.ResponseWriter, r *http.Request) {
			<-r.Context().Done()
			hungUp.Store(true)
		})
		server := u.Command("mcp")
		in, _ := server.StdinPipe()
		out, _ := server.StdoutPipe()
		if err := server.Start(); err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() { _ = server.Process.Kill() })
		session, err := mcp.NewClient(&mcp.Implementation{Name: "test"}, nil).Connect(t.Context(), &mcp.IOTransport{Reader: out, Writer: in}, nil)
		if err != nil {
			t.Fatal(err)
		}
		go func() {
			_, _ = session.CallTool(t.Context(), &mcp.CallToolParams{Name: "exec", Arguments: args{"script": fmt.Sprintf("http_get(%q, timeout=250)", site.URL+"/hold")}})
		}()
		testkit.Eventually(t, "the script runs", func() bool { return len(site.Requests("/hold")) > 0 })
		if how == "SIGTERM" {
			_ = server.Process.Signal(syscall.SIGTERM)
		} else {
			_ = in.Close()
		}
		testkit.Eventually(t, how+" stops the script", hungUp.Load)
		if err := server.Wait(); err != nil {
			t.Errorf("after %s: %v", how, err)
		}
	}
}

func TestAVeryLongScreenshotIsNamedAndNotAttached(t *testing.T) {
	site := testkit.Serve(t, testkit.Pages{"/": `<div style="height:9000px">long</div>`})
	script := fmt.Sprintf("goto_url(%q)\ncapture_screenshot(full=True)", site.URL)
	if _, images := connect(t, testkit.New(t)).call("exec", args{"script": script}, false, "too long to attach"); len(images) > 0 {
		t.Error("it was attached")
	}
}
