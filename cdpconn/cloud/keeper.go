package cloud

import (
	"bufio"
	"context"
	"io"
	"os"
	"os/signal"
	"syscall"

	"github.com/go-json-experiment/json"

	"bexec/internal/fault"
)

// KeeperArg is the one argument that makes the program run Keep.
const KeeperArg = "--keep-cloud-browser"

// The keeper reads one job from its input, and writes one report when the browser
// has been created and another when it has been stopped.
type (
	job struct {
		Order  Order  `json:"order"`
		Ledger Ledger `json:"ledger"`
	}
	report struct {
		Browser Browser      `json:"browser,omitzero"`
		Error   *fault.Error `json:"error,omitzero"`
	}
)

// Keep is the whole work of a keeper process: it rents one browser and stops it when
// its input ends. The input ends however its parent does, also by SIGKILL, and so no
// moment exists at which a browser is billed and nothing would stop it.
// It returns the exit code.
func Keep(in io.Reader, out io.Writer) int {
	if keep(in, out) != nil {
		return 1
	}
	return 0
}

func keep(in io.Reader, out io.Writer) error {
	detach()
	signal.Ignore(syscall.SIGPIPE, syscall.SIGHUP)
	ended, end := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer end()
	var j job
	input := bufio.NewReader(in)
	if err := readLine(input, &j); err != nil {
		return err
	}
	go func() {
		_, _ = io.Copy(io.Discard, input)
		end()
	}()
	b, failure := createInTurn(ended, j.Order)
	if b.ID == "" {
		return writeLine(out, reportOf(b, failure))
	}
	release := j.Ledger.enter(j.Order, b)
	defer release()
	if failure == nil && writeLine(out, reportOf(b, nil)) == nil {
		<-ended.Done()
	}
	if err := j.Ledger.stop(j.Order, b); err != nil {
		failure = err
	}
	return writeLine(out, reportOf(b, failure))
}

func reportOf(b Browser, err error) report {
	if err != nil {
		return report{Error: fault.From(err, fault.Lost)}
	}
	return report{Browser: b}
}

func readLine(in *bufio.Reader, value any) error {
	line, err := in.ReadBytes('\n')
	if err != nil {
		return err
	}
	return json.Unmarshal(line, value)
}

func writeLine(out io.Writer, value any) error {
	line, err := json.Marshal(value)
	if err == nil {
		_, err = out.Write(append(line, '\n'))
	}
	return err
}
