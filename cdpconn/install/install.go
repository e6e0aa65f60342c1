// Package install fetches Chrome for Testing into the folder where cdpconn.Find looks.
package install

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"time"

	"bexec/internal/fault"
	"bexec/internal/safefile"
	"bexec/internal/weburl"
)

// The two builds that bexec uses.
const (
	HeadlessShell = "chrome-headless-shell"
	Chrome        = "chrome"
)

const (
	downloadWait = 30 * time.Minute
	maxArchive   = 1 << 30
)

// Browser is an installed build.
type Browser struct {
	Product string `json:"product"`
	Version string `json:"version"`
	Path    string `json:"path"`
	// Downloaded is false when it was there already.
	Downloaded bool `json:"downloaded"`
}

// Install puts one product of the release in dir, in place of any other
// version of it. If it fails, dir holds what it held before.
func (r *Release) Install(ctx context.Context, product, dir string) (Browser, error) {
	ctx, cancel := context.WithTimeout(ctx, downloadWait)
	defer cancel()
	unlock, err := safefile.Lock(ctx, filepath.Join(dir, ".lock"))
	if err != nil {
		return Browser{}, err
	}
	defer unlock()
	home := filepath.Join(dir, product+"-"+r.Version)
	b := Browser{Product: product, Version: r.Version, Path: program(home, product)}
	if b.Path == "" {
		if err := r.download(ctx, product, home); err != nil {
			return Browser{}, err
		}
		b.Path, b.Downloaded = program(home, product), true
	}
	return b, removeOthers(dir, product, r.Version)
}

// download unpacks one folder deeper than Find looks, so a half-written browser is never started.
func (r *Release) download(ctx context.Context, product, home string) error {
	address, err := r.address(product)
	if err != nil {
		return err
	}
	staging := filepath.Join(filepath.Dir(home), ".staging")
	archive, unpacked := filepath.Join(staging, "archive.zip"), filepath.Join(staging, "unpacked")
	if err := errors.Join(os.RemoveAll(staging), os.MkdirAll(unpacked, 0o755)); err != nil {
		return err
	}
	defer os.RemoveAll(staging)
	file, err := os.Create(archive)
	if err != nil {
		return err
	}
	if err := errors.Join(fetch(ctx, address, file, maxArchive), file.Close()); err != nil {
		return err
	}
	if err = unzip(archive, unpacked); err == nil && program(unpacked, product) == "" {
		err = fmt.Errorf("it has no %s program", product)
	}
	if err != nil {
		return fault.New(fault.Runtime, "cannot unpack %s: %v", address, err).WithHint("check the free disk space, and try again")
	}
	return errors.Join(os.RemoveAll(home), os.Rename(unpacked, home))
}

// program returns the product's executable in an unpacked archive, or "".
func program(dir, product string) string {
	for _, name := range []string{product, product + ".exe", "*.app/Contents/MacOS/*"} {
		root := os.DirFS(dir)
		matches, _ := fs.Glob(root, "*/"+name)
		for _, match := range matches {
			if info, err := fs.Stat(root, match); err == nil && info.Mode().IsRegular() && (info.Mode()&0o100 != 0 || runtime.GOOS == "windows") {
				return filepath.Join(dir, match)
			}
		}
	}
	return ""
}

func removeOthers(dir, product, keep string) error {
	entries, err := os.ReadDir(dir)
	for _, entry := range entries {
		if version, ok := strings.CutPrefix(entry.Name(), product+"-"); ok && isVersion(version) && version != keep {
			err = errors.Join(err, os.RemoveAll(filepath.Join(dir, entry.Name())))
		}
	}
	return err
}

// fetch copies at most limit bytes from address. What it fetches will be run, so every hop must be https or loopback.
func fetch(ctx context.Context, address string, to io.Writer, limit int64) error {
	failed := func(cause any) error {
		return fault.New(fault.Runtime, "cannot fetch %s: %v", address, cause).
			WithHint("check the connection (HTTPS_PROXY is followed), or install Chromium with the system's package manager")
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err == nil {
		err = checkScheme(request.URL)
	}
	if err != nil {
		return failed(err)
	}
	client := http.Client{CheckRedirect: func(next *http.Request, via []*http.Request) error {
		if len(via) >= 10 {
			return errors.New("too many redirects")
		}
		return checkScheme(next.URL)
	}}
	response, err := client.Do(request)
	if err != nil {
		return failed(errors.Unwrap(err))
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return failed(response.Status)
	}
	if _, err := io.Copy(to, http.MaxBytesReader(nil, response.Body, limit)); err != nil {
		return failed(err)
	}
	return nil
}

func checkScheme(u *url.URL) error {
	if u.Scheme != "https" && !weburl.IsLoopback(u.Hostname()) {
		return errors.New("a program is downloaded only over https")
	}
	return nil
}
