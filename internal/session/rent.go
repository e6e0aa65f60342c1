package session

import (
	"context"
	"os"
	"os/exec"

	"bexec/cdpconn/cloud"
	"bexec/internal/config"
	"bexec/internal/fault"
	"bexec/internal/notice"
)

// rent starts a billed browser, but only on an order or under the cloud preference.
func (s *Session) rent(ctx context.Context, settings *config.Settings, asked *cloud.Order) (*cloud.Lease, error) {
	if asked == nil && settings.Preference != "cloud" {
		return nil, fault.New(fault.Lost, "the cloud browser of session %q has ended", s.Name).
			WithHint("`bexec remote start` rents another; `bexec remote stop` goes back to the usual browser")
	}
	if asked == nil {
		asked = new(cloud.Order)
	}
	order, err := completeOrder(settings, s.Home(), *asked)
	if err != nil {
		return nil, err
	}
	program, err := os.Executable()
	if err != nil {
		return nil, err
	}
	if _, err := StopOrphans(settings, s.Home()); err != nil {
		notice.Add(ctx, "%v", err)
	}
	lease, err := cloud.Rent(ctx, exec.Command(program, cloud.KeeperArg), order, ledgerOf(s.Home()))
	if err == nil {
		notice.Add(ctx, "Started the browser %s at %s. It is billed until `bexec remote stop`, for %d minutes at most.", lease.ID, lease.Provider, order.Minutes)
	}
	return lease, err
}

func completeOrder(settings *config.Settings, home config.Home, order cloud.Order) (cloud.Order, error) {
	var configured cloud.Order
	if err := home.Section("cloud", &configured); err != nil {
		return order, err
	}
	return order.Complete(settings.Getenv, configured)
}

func ledgerOf(home config.Home) cloud.Ledger { return cloud.Ledger(home.Path("cloud")) }

// StopOrphans stops the cloud browsers whose earlier stop failed, and returns their ids.
func StopOrphans(settings *config.Settings, home config.Home) ([]string, error) {
	return ledgerOf(home).StopOrphans(func(order cloud.Order) (cloud.Order, error) { return completeOrder(settings, home, order) })
}
