package repl

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/term"

	"bexec/builtins"
	"bexec/internal/safefile"
)

const maxHistory = 1000

// errDropped means that the user pressed Ctrl-C.
var errDropped = errors.New("the line was dropped")

// input reads lines, with editing, history and completion on a terminal.
type input struct {
	plain    *bufio.Reader
	terminal *term.Terminal
	dropped  bool

	historyFile string
	history     history
	mask        func(string) string
}

// history is oldest first.
type history []string

func (h *history) Len() int          { return len(*h) }
func (h *history) At(age int) string { return (*h)[len(*h)-1-age] }
func (h *history) Add(line string) {
	if strings.TrimSpace(line) != "" {
		*h = append((*h)[max(0, len(*h)-maxHistory):], line)
	}
}

func newInput(historyFile string, mask func(string) string) *input {
	if !term.IsTerminal(int(os.Stdin.Fd())) {
		return &input{plain: bufio.NewReader(os.Stdin)}
	}
	in := &input{historyFile: historyFile, mask: mask}
	saved, _ := os.ReadFile(historyFile)
	for line := range strings.SplitSeq(string(saved), "\n") {
		in.history.Add(line)
	}
	in.terminal = term.NewTerminal(struct {
		io.Reader
		io.Writer
	}{in, os.Stdout}, "")
	in.terminal.History, in.terminal.AutoCompleteCallback = &in.history, in.complete
	fmt.Println("Tab completes, help(NAME) explains a helper, Ctrl-D leaves.")
	return in
}

// Read gives the terminal its keys. It would take Ctrl-C for the end of input,
// so that becomes: go to the end, erase the line, Enter.
func (in *input) Read(p []byte) (int, error) {
	const ctrlC, erase = 3, "\x05\x15\r"
	n, err := os.Stdin.Read(p)
	if bytes.IndexByte(p[:n], ctrlC) >= 0 {
		in.dropped, n = true, copy(p, erase)
	}
	return n, err
}

func (in *input) line(prompt string) (string, error) {
	if in.terminal == nil {
		line, err := in.plain.ReadString('\n')
		return strings.TrimRight(line, "\r\n"), err
	}
	fd := int(os.Stdin.Fd())
	cooked, err := term.MakeRaw(fd)
	if err != nil {
		return "", err
	}
	defer func() { _ = term.Restore(fd, cooked) }()
	if width, height, err := term.GetSize(fd); err == nil && width > 0 {
		_ = in.terminal.SetSize(width, height)
	}
	in.dropped = false
	in.terminal.SetPrompt(prompt)
	line, err := in.terminal.ReadLine()
	if in.dropped {
		return "", errDropped
	}
	return line, err
}

// complete finishes a helper's name as far as it is certain, and lists the choices.
func (in *input) complete(line string, pos int, key rune) (newLine string, newPos int, ok bool) {
	if key != '\t' {
		return "", 0, false
	}
	before := strings.TrimRightFunc(line[:pos], func(r rune) bool { return r == '_' || unicode.IsLetter(r) })
	word := line[len(before):pos]
	names := slices.DeleteFunc(builtins.Names(), func(name string) bool { return !strings.HasPrefix(name, word) })
	slices.Sort(names)
	switch {
	case word == "":
		word = "    "
	case len(names) == 1:
		word = names[0] + "("
	case len(names) > 1:
		for word = names[0]; !strings.HasPrefix(names[len(names)-1], word); {
			word = word[:len(word)-1]
		}
		fmt.Fprintln(in.terminal, strings.Join(names, "  "))
	}
	return before + word + line[pos:], len(before + word), true
}

// close saves the history, without the passwords that were typed into pages.
func (in *input) close() {
	if in.terminal == nil {
		return
	}
	if err := safefile.Write(in.historyFile, []byte(in.mask(strings.Join(in.history, "\n")))); err != nil {
		fmt.Fprintln(os.Stderr, "Cannot save the history:", err)
	}
}
