package local

import (
	"context"
	"path/filepath"

	"bexec/cdpconn"
	"bexec/internal/fault"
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
	var hidden struct {
		Target  string `json:"targetId"`
		Session string `json:"sessionId"`
		Info    struct {
			Context string `json:"browserContextId"`
		} `json:"targetInfo"`
		Result struct {
			Path string `json:"value"`
		} `json:"result"`
	}
	type params = map[string]any
	if err := conn.Call(ctx, "Target.createTarget", params{"url": "about:blank", "hidden": true, "background": true}, &hidden); err != nil {
		return "", err
	}
	defer conn.Send("Target.closeTarget", params{"targetId": hidden.Target})
	if err := conn.Call(ctx, "Target.attachToTarget", params{"targetId": hidden.Target, "flatten": true}, &hidden); err != nil {
		return "", err
	}
	page := conn.Attached(hidden.Session)
	if page == nil {
		return "", cdpconn.ErrDetached
	}
	for _, step := range []struct {
		method string
		params
	}{
		{"Target.getTargetInfo", params{}},
		{"Page.navigate", params{"url": "chrome://version"}},
		{"Runtime.evaluate", params{"expression": profilePathScript, "awaitPromise": true}},
	} {
		if err := page.Call(ctx, step.method, step.params, &hidden); err != nil {
			return "", fault.New(fault.Lost, "cannot tell which profile %s is using: %v", b.Name, err)
		}
	}
	if filepath.Base(hidden.Result.Path) != p.ID {
		return "", NeedProfile(b, p)
	}
	return hidden.Info.Context, nil
}
