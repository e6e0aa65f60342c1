package mail

import (
	"bytes"
	"io"
	"strings"
	"sync"

	"github.com/emersion/go-message"
	gomail "github.com/emersion/go-message/mail"
	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
	"golang.org/x/net/html/charset"

	"bexec/internal/clip"
)

const previewChars = 200

// useCharsets does what importing go-message/charset would, without that package's cost at every start.
var useCharsets sync.Once

// parseMessage reads as much of a raw message as is well-formed: one bad or
// cut-off message must not hide the rest of the inbox.
func parseMessage(raw []byte) *Message {
	useCharsets.Do(func() { message.CharsetReader = charset.NewReaderLabel })
	m := &Message{}
	entity, _ := message.Read(bytes.NewReader(raw)) // a body in an unknown encoding or charset stays as it is
	if entity == nil {
		m.Text = readable(string(raw))
		return m.finish()
	}
	header := gomail.Header{Header: entity.Header}
	subject, _ := header.Subject() // on an error it is the undecoded text
	m.Subject = readable(subject)
	m.From, m.To = strings.Join(addresses(header, "From"), ", "), addresses(header, "To")
	_ = entity.Walk(func(_ []int, part *message.Entity, _ error) error {
		m.addPart(part)
		return nil
	})
	return m.finish()
}

func (m *Message) addPart(part *message.Entity) {
	field := map[string]*string{"": &m.Text, "text/plain": &m.Text, "text/html": &m.HTML}[firstWord(part.Header.Get("Content-Type"))]
	if field == nil || firstWord(part.Header.Get("Content-Disposition")) == "attachment" {
		return
	}
	body, _ := io.ReadAll(part.Body)
	text := strings.ReplaceAll(readable(string(body)), "\r\n", "\n")
	if _, params, _ := part.Header.ContentType(); field == &m.Text && strings.EqualFold(params["format"], "flowed") {
		text = unflow(text, strings.EqualFold(params["delsp"], "yes"))
	}
	if *field != "" && !strings.HasSuffix(*field, "\n") {
		*field += "\n"
	}
	*field += text
}

// firstWord is a header's value without its parameters, which may be malformed.
func firstWord(value string) string {
	value, _, _ = strings.Cut(value, ";")
	return strings.ToLower(strings.TrimSpace(value))
}

// unflow joins the lines that the sender wrapped (RFC 3676), perhaps within a link. Quotations stay as they are.
func unflow(text string, deleteSpace bool) string {
	var joined strings.Builder
	for line := range strings.Lines(text) {
		quoted := line[0] == '>'
		line = strings.TrimPrefix(line, " ")
		if start, wrapped := strings.CutSuffix(line, " \n"); wrapped && !quoted && start != "--" {
			if line = start; !deleteSpace {
				line += " "
			}
		}
		joined.WriteString(line)
	}
	return joined.String()
}

// readable replaces the bytes of a part that lies about its charset, or was cut within a character.
func readable(text string) string { return strings.ToValidUTF8(text, "\uFFFD") }

// finish fills in the text and the preview where they are missing.
func (m *Message) finish() *Message {
	if strings.TrimSpace(m.Text) == "" {
		m.Text = textOf(m.HTML)
	}
	if m.Preview == "" {
		preview := []rune(clip.OneLine(m.Text))
		m.Preview = string(preview[:min(len(preview), previewChars)])
	}
	return m
}

func addresses(header gomail.Header, key string) []string {
	list, err := header.AddressList(key)
	if err != nil {
		text, _ := header.Text(key)
		return []string{readable(text)}
	}
	var texts []string
	for _, a := range list {
		if a.Name == "" {
			texts = append(texts, readable(a.Address))
		} else {
			texts = append(texts, readable(a.Name+" <"+a.Address+">"))
		}
	}
	return texts
}

// textOf returns what an HTML message says, with each link's address after its text.
func textOf(source string) string {
	document, err := html.Parse(strings.NewReader(source))
	if err != nil {
		return ""
	}
	var text strings.Builder
	writeText(&text, document)
	var lines []string
	for line := range strings.Lines(text.String()) {
		if line = clip.OneLine(line); line != "" {
			lines = append(lines, line)
		}
	}
	return strings.Join(lines, "\n")
}

func writeText(text *strings.Builder, node *html.Node) {
	if node.Type == html.TextNode {
		text.WriteString(strings.ReplaceAll(node.Data, "\n", " "))
	}
	switch node.DataAtom {
	case atom.Head, atom.Style, atom.Script:
		return
	case atom.Br, atom.P, atom.Div, atom.Td, atom.Th, atom.Li, atom.H1, atom.H2, atom.H3, atom.H4, atom.Pre, atom.Hr:
		text.WriteByte('\n')
		defer text.WriteByte('\n')
	}
	for child := range node.ChildNodes() {
		writeText(text, child)
	}
	for _, attribute := range node.Attr {
		if node.DataAtom == atom.A && attribute.Key == "href" {
			text.WriteString(" " + attribute.Val + " ")
		}
	}
}
