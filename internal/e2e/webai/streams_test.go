//go:build unix

package webai

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"strconv"

	"github.com/coder/websocket"
)

const accessToken = "the-access-token"

// serveStreams takes prompts and streams their answers, in each vendor's way.
func (c *chat) serveStreams() {
	overHTTP := func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		sent := c.accept(body)
		if sent == nil {
			http.Error(w, "refused", http.StatusServiceUnavailable)
			return
		}
		w.Header().Set("Content-Type", "text/event-stream")
		if c.relay(r.Context(), sent, func(line string) { fmt.Fprintln(w, line); w.(http.Flusher).Flush() }) == "reset" {
			panic(http.ErrAbortHandler)
		}
	}
	c.Handle("/backend-api/f/conversation", overHTTP)
	c.Handle("/_/BardChatUi/", overHTTP)
	c.Handle("/ws/mgw/", func(w http.ResponseWriter, r *http.Request) {
		socket, err := websocket.Accept(w, r, nil)
		if err != nil {
			return
		}
		defer func() { _ = socket.CloseNow() }()
		ctx := c.t.Context()
		for {
			_, body, err := socket.Read(ctx)
			if err != nil || c.relay(ctx, c.accept(body), func(line string) { _ = socket.Write(ctx, websocket.MessageText, []byte(line)) }) != "" {
				return
			}
		}
	})
}

// accept returns the new turn, or nil if the site refuses it.
func (c *chat) accept(body []byte) (sent *turn) {
	c.with(func() {
		if c.prompts++; c.refuses || json.Unmarshal(body, &sent) != nil {
			return
		}
		if c.turns = append(c.turns, sent); sent.Conversation == "" {
			sent.Conversation = fmt.Sprint("talk-", len(c.turns))
		}
		for name, id := range sent.Files {
			n, _ := strconv.Atoi(id)
			sent.Files[name] = c.uploads[n]
		}
		if c.reply != nil {
			c.reply(len(c.turns), sent)
		}
	})
	return sent
}

// relay writes the thread whenever it changes, and then the vendor's sign for the end. It returns the turn's Drop.
func (c *chat) relay(ctx context.Context, sent *turn, write func(line string)) string {
	for written := ""; ; {
		c.mu.Lock()
		now, thread, changed := *sent, c.thread(sent.Conversation), c.changed
		c.mu.Unlock()
		if now.Drop != "" {
			return now.Drop
		}
		if thread != written {
			write(thread)
			written = thread
		}
		if now.Done {
			write(c.endSign(now.Stopped))
			return ""
		}
		select {
		case <-changed:
		case <-ctx.Done():
			return ""
		}
	}
}

func (c *chat) endSign(stopped bool) string {
	switch c.vendor {
	case "grok":
		return `{"event":{"type":"response.done","status":"` + either(stopped, "cancelled", "completed") + `"}}`
	case "chatgpt":
		return `{"finish_details": {"type": "` + either(stopped, "interrupted", "stop") + `"}, "type": "message_stream_complete"}`
	}
	return "end"
}

func either(first bool, a, b string) string {
	if first {
		return a
	}
	return b
}

// serveHistory gives the stored conversations, as ChatGPT's and Grok's APIs do.
func (c *chat) serveHistory() {
	c.handle("/api/auth/session", func(w http.ResponseWriter, _ *http.Request) { fmt.Fprintf(w, `{"accessToken": %q}`, accessToken) })
	c.api("/backend-api/conversation/{id}", func(r *http.Request) any {
		mapping, last := object{}, ""
		for _, m := range c.messages(r.PathValue("id")) {
			mapping[m.id], last = object{"id": m.id, "parent": m.parent, "message": object{
				"id": m.id, "author": object{"role": either(m.prompt, "user", "assistant")}, "content": object{"parts": []string{m.text}},
				"status":   either(m.done, "finished_successfully", "in_progress"),
				"metadata": object{"finish_details": object{"type": either(m.stopped, "interrupted", "stop")}},
			}}, m.id
		}
		return object{"mapping": mapping, "current_node": last}
	})
	c.api("/rest/app-chat/conversations/{id}/responses", func(r *http.Request) any {
		var responses []object
		for _, m := range c.messages(r.PathValue("id")) {
			responses = append(responses, object{
				"responseId": m.id, "parentResponseId": m.parent, "sender": either(m.prompt, "human", "assistant"), "message": m.text, "partial": !m.done || m.stopped,
			})
		}
		return object{"responses": responses}
	})
}

type message struct {
	id, parent, text      string
	prompt, done, stopped bool
}

func (c *chat) messages(conversation string) (all []message) {
	parent := ""
	for n, t := range c.turns {
		if t.Conversation == conversation {
			prompt, answer := fmt.Sprint("u", n), fmt.Sprint("a", n)
			all = append(all, message{prompt, parent, t.Prompt, true, true, false}, message{answer, prompt, t.HTML, false, t.Done, t.Stopped})
			parent = answer
		}
	}
	return all
}

// api serves JSON. ChatGPT's demands its access token.
func (c *chat) api(pattern string, answer func(*http.Request) any) {
	c.handle(pattern, func(w http.ResponseWriter, r *http.Request) {
		switch {
		case c.forgets:
			http.NotFound(w, r)
		case c.vendor == "chatgpt" && r.Header.Get("Authorization") != "Bearer "+accessToken:
			w.WriteHeader(http.StatusUnauthorized)
		default:
			_ = json.NewEncoder(w).Encode(answer(r))
		}
	})
}
