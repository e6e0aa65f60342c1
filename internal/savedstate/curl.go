package savedstate

import (
	"cmp"
	"strconv"
	"strings"
	"unicode/utf8"

	"bexec/internal/fault"
)

func isCurl(text string) bool {
	program, _, _ := strings.Cut(strings.TrimPrefix(text, "$ "), " ")
	return strings.EqualFold(program, "curl") || strings.EqualFold(program, "curl.exe")
}

// curlCookies reads a command from "Copy as cURL", for bash or for cmd. Nothing in it is run or expanded.
func curlCookies(command, address, name string) ([]Cookie, error) {
	split := bashWords
	if isForCmd(command) {
		split = cmdWords
	}
	words, closed := split(command)
	if !closed {
		return nil, fault.New(fault.Value, "%s: the cURL command ends inside quotes", name).WithHint("copy the whole command again")
	}
	var all []Cookie
	for _, request := range curlRequests(words) {
		cookies, err := headerCookies(strings.Join(request.headers, ";"), name)
		if err != nil {
			return nil, err
		}
		for i := range cookies {
			cookies[i].URL = cmp.Or(address, request.url)
		}
		all = append(all, cookies...)
	}
	return all, nil
}

// curlRequest is one command; "Copy all as cURL" gives several.
type curlRequest struct {
	url     string
	headers []string
}

func curlRequests(words []string) []*curlRequest {
	var requests []*curlRequest
	request := &curlRequest{}
	for i := 0; i < len(words); i++ {
		flag, value := words[i], ""
		if isCurl(flag) {
			request = &curlRequest{}
			requests = append(requests, request)
			continue
		}
		if before, after, ok := strings.Cut(flag, "="); ok && strings.HasPrefix(flag, "--") {
			flag, value = before, after
		} else if takesValue(flag) && i+1 < len(words) {
			i++
			value = words[i]
		} else if strings.HasPrefix(flag, "-H") || strings.HasPrefix(flag, "-b") {
			flag, value = flag[:2], flag[2:]
		}
		request.add(flag, value)
	}
	return requests
}

func (r *curlRequest) add(flag, value string) {
	switch flag {
	case "-b", "--cookie":
		r.headers = append(r.headers, value)
	case "-H", "--header":
		if header, ok := cutCookieHeader(value); ok {
			r.headers = append(r.headers, header)
		}
	case "--url":
		r.url = cmp.Or(siteOf(value), r.url)
	default:
		r.url = cmp.Or(r.url, siteOf(flag))
	}
}

// siteOf is OriginOf for an address whose path may hold what net/url refuses, such as a lone %.
func siteOf(address string) string {
	scheme, rest, _ := strings.Cut(address, "://")
	if end := strings.IndexAny(rest, "/?#"); end >= 0 {
		rest = rest[:end]
	}
	return OriginOf(scheme + "://" + rest)
}

func takesValue(flag string) bool {
	switch flag {
	case "-b", "--cookie", "-H", "--header", "--url", "-d", "-e", "--referer", "-x", "--proxy", "-A", "--user-agent", "-X", "--request":
		return true
	}
	return strings.HasPrefix(flag, "--data")
}

// isForCmd tells cmd's quoting by the first quote, or by how the first line is continued.
func isForCmd(command string) bool {
	line, _, _ := strings.Cut(command, "\n")
	quote := strings.IndexAny(command, `'"`)
	return quote > 0 && command[quote-1] == '^' || strings.HasSuffix(strings.TrimSpace(line), "^")
}

// wordList collects a command's words as a scanner meets their characters.
type wordList struct {
	done []string
	word []byte
	open bool
}

func (w *wordList) add(text string) { w.word, w.open = append(w.word, text...), true }

func (w *wordList) end() []string {
	if w.open {
		w.done, w.word, w.open = append(w.done, string(w.word)), w.word[:0], false
	}
	return w.done
}

// bashWords undoes the quoting of bash, including the $'…' that DevTools uses
// for a value with ! or a quote in it.
func bashWords(text string) (words []string, closed bool) {
	var w wordList
	var quote byte // ', " or $
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case quote == '$' && c == '\\' && i+1 < len(text):
			unescaped, size := ansiEscape(text[i:])
			w.add(unescaped)
			i += size - 1
		case quote != 0 && (c == quote && c != '$' || quote == '$' && c == '\''):
			quote = 0
		case c == '\\' && i+1 < len(text) && (quote == 0 || quote == '"' && strings.IndexByte("\"\\$`\n", text[i+1]) >= 0):
			if i++; text[i] != '\n' {
				w.add(text[i : i+1])
			}
		case quote != 0:
			w.add(text[i : i+1])
		case strings.HasPrefix(text[i:], "$'"):
			quote = '$'
			i++
		case c == '\'' || c == '"':
			quote = c
			w.add("")
		case strings.IndexByte(" \t\n;", c) >= 0:
			w.end()
		default:
			w.add(text[i : i+1])
		}
	}
	return w.end(), quote == 0
}

func ansiEscape(text string) (unescaped string, size int) {
	r, multibyte, tail, err := strconv.UnquoteChar(text, '\'')
	switch {
	case err != nil && text[1] == '"':
		return `"`, 2
	case err != nil:
		return text[:2], 2
	case !multibyte && r >= utf8.RuneSelf:
		return string([]byte{byte(r)}), len(text) - len(tail)
	}
	return string(r), len(text) - len(tail)
}

// cmdWords undoes both layers of a Windows command line: cmd's carets, then the C runtime's quotes.
func cmdWords(text string) (words []string, closed bool) {
	text = withoutCarets(text)
	var w wordList
	quoted := false
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case c == '\\' && i+1 < len(text) && (text[i+1] == '"' || text[i+1] == '\\'), quoted && strings.HasPrefix(text[i:], `""`):
			i++ // browsers double every backslash, not only those before a quote
			w.add(text[i : i+1])
		case c == '"':
			quoted = !quoted
			w.add("")
		case !quoted && strings.IndexByte(" \t\n&", c) >= 0:
			w.end()
		default:
			w.add(text[i : i+1])
		}
	}
	return w.end(), !quoted
}

func withoutCarets(text string) string {
	var plain strings.Builder
	quoted := false
	for i := 0; i < len(text); i++ {
		switch {
		case text[i] == '"':
			quoted = !quoted
		case text[i] == '^' && !quoted && i+1 < len(text):
			if i++; text[i] == '\n' {
				continue
			}
		}
		plain.WriteByte(text[i])
	}
	return plain.String()
}
