// Package terminal asks the person who runs a script a question.
package terminal

import (
	"bufio"
	"context"
	"fmt"
	"os"
	"runtime"
	"strings"
	"sync"

	"golang.org/x/term"

	"bexec/internal/fault"
	"bexec/internal/guard"
)

// asking makes a script's threads take turns.
var asking sync.Mutex

// Ask shows prompt and returns the line typed in answer. It reads the terminal
// itself, since standard input may hold the script. Where nobody can answer, the
// error is a NeedsUser.
func Ask(ctx context.Context, prompt string) (string, error) {
	nobody := fault.New(fault.NeedsUser, "the script has a question, and no terminal to ask it on").
		WithHint("put it to the user, and carry on in another script: the session keeps its tabs")
	nobody.UserPrompt = prompt
	if !term.IsTerminal(int(os.Stderr.Fd())) {
		return "", nobody
	}
	keyboard, err := os.Open(device())
	if err != nil {
		return "", nobody
	}
	defer keyboard.Close()
	asking.Lock()
	defer asking.Unlock()
	fmt.Fprint(os.Stderr, guard.Printable(strings.TrimSpace(prompt))+" ")
	lines := make(chan string, 1)
	go func() {
		defer close(lines)
		if line, err := bufio.NewReader(keyboard).ReadString('\n'); err == nil {
			lines <- strings.TrimRight(line, "\r\n")
		}
	}()
	select {
	case line, answered := <-lines:
		if !answered {
			return "", nobody
		}
		return line, nil
	case <-ctx.Done():
		return "", ctx.Err()
	}
}

func device() string {
	if runtime.GOOS == "windows" {
		return "CONIN$"
	}
	return "/dev/tty"
}
