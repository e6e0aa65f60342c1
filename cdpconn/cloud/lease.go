package cloud

import (
	"bufio"
	"cmp"
	"context"
	"io"
	"os/exec"
	"sync"

	"bexec/internal/fault"
)

// Lease is a rented browser that a keeper process will stop when this process ends.
type Lease struct {
	Browser
	// Stop ends the browser. Every call returns the result of the first.
	Stop func() error

	order Order
}

// Fills reports whether the browser has all that o asks for.
func (l *Lease) Fills(o Order) bool {
	p, _ := findProvider(cmp.Or(o.Provider, l.Provider))
	have := l.order
	return p.name == l.Provider && cmp.Or(o.ProfileID, have.ProfileID) == have.ProfileID && cmp.Or(o.ProfileName, have.ProfileName) == have.ProfileName &&
		cmp.Or(o.ProxyCountry, have.ProxyCountry) == have.ProxyCountry && cmp.Or(o.Minutes, have.Minutes) == have.Minutes
}

// Rent starts a browser. keeper is a command that runs Keep.
// If ctx ends first, the keeper stops what it gets.
func Rent(ctx context.Context, keeper *exec.Cmd, order Order, ledger Ledger) (*Lease, error) {
	input, output, err := startKeeper(keeper)
	if err != nil {
		return nil, fault.New(fault.Lost, "cannot start the process that looks after a cloud browser: %v", err)
	}
	finish := func() {
		input.Close()
		_ = keeper.Wait()
	}
	_ = writeLine(input, job{order, ledger}) // A failure shows as a missing report.
	created := make(chan report, 1)
	go func() {
		var r report
		if err := readLine(output, &r); err != nil {
			r.Error = fault.New(fault.Lost, "the process that rents the cloud browser ended: %v", err).WithHint("run `bexec remote stop`")
		}
		created <- r
	}()
	select {
	case <-ctx.Done():
		go finish()
		return nil, ctx.Err()
	case r := <-created:
		if r.Error != nil {
			finish()
			return nil, r.Error
		}
		return &Lease{Browser: r.Browser, order: order, Stop: sync.OnceValue(func() error {
			defer finish()
			input.Close()
			var stopped report
			if readLine(output, &stopped) != nil { // The keeper was killed.
				return ledger.stop(order, r.Browser)
			}
			if stopped.Error != nil {
				return stopped.Error
			}
			return nil
		})}, nil
	}
}

func startKeeper(keeper *exec.Cmd) (io.WriteCloser, *bufio.Reader, error) {
	input, err := keeper.StdinPipe()
	if err != nil {
		return nil, nil, err
	}
	output, err := keeper.StdoutPipe()
	if err != nil {
		return nil, nil, err
	}
	return input, bufio.NewReader(output), keeper.Start()
}
