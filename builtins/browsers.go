package builtins

import (
	"context"
	"errors"

	"bexec/cdpconn/cloud"
	"bexec/cdpconn/local"
	"bexec/internal/session"
)

func browserHelpers() []*Helper {
	return []*Helper{
		inDaemon(Doc{Name: "browser_connect", Hidden: true}, browserConnect),
		inDaemon(Doc{Name: "browser_stop", Control: true}, browserStop),
	}
}

// ConnectArgs say how browser_connect reaches a browser. With none set, the session
// keeps the browser that it has, or gets the usual one.
type ConnectArgs struct {
	// Switch moves the session to the browser that the launch options name.
	Switch bool `json:"switch" default:"False"`
	// Order allows a browser to be rented.
	Order *cloud.Order `json:"order,omitzero" default:"None"`
	// Reconnect replaces the socket.
	Reconnect bool `json:"reconnect" default:"False"`
}

// Connection is the session's browser, or what a person must do first.
type Connection struct {
	Browser *session.Status `json:"browser,omitzero"`
	Need    *local.Need     `json:"need,omitzero"`
}

func browserConnect(ctx context.Context, c *Call, a ConnectArgs) (_ Connection, err error) {
	switch {
	case a.Switch:
		err = c.Session.Switch(ctx, c.Settings, a.Order)
	case a.Reconnect:
		err = c.Session.Reconnect(ctx, c.Settings)
	default:
		_, err = c.Pages(ctx)
	}
	if need, ok := errors.AsType[*local.Need](err); ok {
		return Connection{Need: need}, nil
	}
	status := c.Session.Status(ctx)
	if status.Page != nil {
		status.Page.URL, status.Page.Title = c.maskText(status.Page.URL), c.maskText(status.Page.Title)
	}
	return Connection{Browser: &status}, err
}

// StopArgs say which kind of browser browser_stop may end.
type StopArgs struct {
	Mode string `json:"mode"`
}

func browserStop(ctx context.Context, c *Call, a StopArgs) (session.Stopped, error) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), closeWait)
	defer cancel()
	if s := c.Sessions.Find(c.Settings.Session); s != nil {
		return s.Stop(ctx, a.Mode)
	}
	return session.NotOwned(c.Settings.Session, a.Mode), nil
}
