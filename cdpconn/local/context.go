package local

import (
	"cmp"
	"context"
	"errors"
	"path/filepath"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/cdproto/target"

	"bexec/cdpconn"
	"bexec/internal/fault"
	"bexec/internal/lenient"
)

// profilePathScript runs on chrome://version, which fills the path in after it has loaded.
const profilePathScript = `new Promise(resolve => {
	const check = () => {
		const path = document.getElementById("profile_path")?.textContent;
		if (path) resolve(path);
	};
	new MutationObserver(check).observe(document, {childList: true, subtree: true, characterData: true});
	check();
})`

// ContextOf returns the browser context id of a profile. Chrome opens tabs only in
// the profile that was used last, so any other is a *Need. It shows no tab.
func ContextOf(ctx context.Context, conn *cdpconn.Conn, b Browser, p Profile) (string, error) {
	hidden, err := cdp.Call(ctx, conn, target.CreateTarget, target.CreateTargetParams{URL: "about:blank", Hidden: new(true), Background: new(true)})
	if err != nil {
		return "", err
	}
	defer conn.Send(target.CommandCloseTarget, target.CloseTargetParams(hidden))
	attached, err := cdp.Call(ctx, conn, target.AttachToTarget, target.AttachToTargetParams{TargetID: hidden.TargetID, Flatten: new(true)})
	if err != nil {
		return "", err
	}
	tab := conn.Attached(string(attached.SessionID))
	if tab == nil {
		return "", cdpconn.ErrDetached
	}
	id, path, err := profileOf(ctx, tab)
	if err != nil {
		return "", fault.New(fault.Lost, "cannot tell which profile %s is using: %v", b.Name, err)
	}
	if filepath.Base(path) != p.ID {
		return "", NeedProfile(b, p)
	}
	return id, nil
}

// profileOf returns a tab's browser context and its profile's folder. It navigates the tab.
func profileOf(ctx context.Context, tab *cdpconn.Session) (id, path string, err error) {
	about, err := cdp.Call(ctx, tab, target.GetTargetInfo, target.GetTargetInfoParams{})
	if err == nil {
		_, err = cdp.Call(ctx, tab, page.Navigate, page.NavigateParams{URL: "chrome://version"})
	}
	if err != nil {
		return "", "", err
	}
	shown, err := cdp.Call(ctx, tab, runtime.Evaluate, runtime.EvaluateParams{Expression: profilePathScript, AwaitPromise: new(true)})
	if err != nil || about.TargetInfo == nil || shown.Result == nil {
		return "", "", cmp.Or(err, errors.New("its answer is empty"))
	}
	err = lenient.Unmarshal(shown.Result.Value, &path)
	return string(about.TargetInfo.BrowserContextID), path, err
}
