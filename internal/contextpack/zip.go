package contextpack

import (
	"archive/zip"
	"bytes"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"
)

const (
	manifestName     = "CONTEXT_PACKAGE.md"
	maxUnpackedBytes = 1 << 30
)

// freeName returns a name for the file that stays inside a zip and is not yet taken.
func freeName(taken map[string]bool, shown string) string {
	name := strings.ReplaceAll(strings.TrimLeft(shown, "/"), ":", "")
	for strings.HasPrefix(name, "../") {
		name = name[len("../"):]
	}
	for taken[name] || name == manifestName {
		name = "other/" + name
	}
	taken[name] = true
	return name
}

func (p *Package) zip() ([]byte, error) {
	var out bytes.Buffer
	archive := zip.NewWriter(&out)
	for _, file := range slices.Concat([]File{{Path: manifestName, text: []byte(p.Text)}}, p.Files) {
		entry, err := archive.Create(file.Path)
		if err == nil {
			_, err = entry.Write(file.text)
		}
		if err != nil {
			return nil, err
		}
	}
	err := archive.Close()
	return out.Bytes(), err
}

// CheckZip lists a zip's files, having checked that each is whole and would unpack inside its folder.
func CheckZip(data []byte) (names []string, err error) {
	archive, err := zip.NewReader(bytes.NewReader(data), int64(len(data)))
	if err != nil {
		return nil, err
	}
	room := int64(maxUnpackedBytes)
	for _, file := range archive.File {
		if !filepath.IsLocal(strings.ReplaceAll(file.Name, `\`, "/")) {
			return nil, fmt.Errorf("%q would unpack outside its folder", file.Name)
		}
		entry, err := file.Open()
		if err != nil {
			return nil, fmt.Errorf("%q: %w", file.Name, err)
		}
		size, err := io.Copy(io.Discard, io.LimitReader(entry, room+1))
		if room -= size; err != nil {
			return nil, fmt.Errorf("%q: %w", file.Name, err)
		} else if room < 0 {
			return nil, fmt.Errorf("it unpacks to more than %d MiB", maxUnpackedBytes>>20)
		}
		if !file.FileInfo().IsDir() {
			names = append(names, file.Name)
		}
	}
	return names, nil
}
