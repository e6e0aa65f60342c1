package mcp

import (
	"context"
	"maps"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"bexec/internal/bundled"
	"bexec/internal/fault"
)

// addWebAI offers web-ai's send, poll and resume, under agbrowse's names for them.
func (c *children) addWebAI(server *sdk.Server) {
	text := func(description string) *schema { return &schema{Type: "string", Description: description} }
	id := text("the sessionId that web_ai_submit_prompt returned")
	waiting := map[string]*schema{"sessionId": id, "timeout": {Type: "number", Description: "seconds to wait; by default until the session's deadline"}}
	const again = " If it times out, call it again with the same sessionId; do not submit the prompt again."
	c.addCommand(server, "send", &sdk.Tool{
		Name: "web_ai_submit_prompt", Description: "Sends a prompt to ChatGPT, Gemini or Grok in the user's browser, once, and returns a sessionId for web_ai_wait_response.",
		InputSchema: objectOf(map[string]*schema{
			"prompt": text("the question"), "system": text("standing instructions"), "context": text("reference text, marked as untrusted"),
			"vendor": {Type: "string", Enum: bundled.Vendors, Description: "the site (default: chatgpt)"},
			"model":  text("such as instant, thinking or pro"), "effort": text("ChatGPT's reasoning effort: medium, high or xhigh"),
			"file":      {Type: "array", Items: &schema{Type: "string"}, Description: "paths of files to attach"},
			"sessionId": text("an earlier session, to continue its conversation"),
		}, "prompt"),
	})
	c.addCommand(server, "poll", &sdk.Tool{
		Name: "web_ai_wait_response", Description: "Waits for the whole answer to a submitted prompt, and returns it as answerText." + again, InputSchema: objectOf(waiting),
	})
	c.addCommand(server, "sessions resume", &sdk.Tool{
		Name: "web_ai_session_resume", Description: "Goes back to a stored session, reopening its conversation if need be, and waits for its answer." + again,
		InputSchema: objectOf(waiting, "sessionId"),
	})
}

func (c *children) addCommand(server *sdk.Server, name string, tool *sdk.Tool) {
	known := tool.InputSchema.(*schema).Properties
	server.AddTool(tool, handle(func(ctx context.Context, args map[string]any) *sdk.CallToolResult {
		for key := range args {
			if known[key] == nil {
				return failed(fault.New(fault.Usage, "%s takes no argument %q", tool.Name, key))
			}
		}
		maps.DeleteFunc(args, func(_ string, value any) bool { return value == nil })
		if id, given := args["sessionId"]; given {
			args["session"] = id
			delete(args, "sessionId")
		}
		source, argv, err := bundled.Command{Name: name, Options: args, Format: "lines"}.Script("web_ai")
		if err != nil {
			return failed(err)
		}
		return c.run(ctx, request{Script: source, Argv: argv, Timeout: bundled.Patience})
	}))
}
