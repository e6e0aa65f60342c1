// Package stdlib holds the Python modules that scripts can import. A module is
// built when a run first asks for it.
package stdlib

import (
	"maps"
	"slices"
	"strings"
	"sync"

	"go.starlark.net/starlark"

	"bexec/internal/pyvalue"
	"bexec/runtime/stdlib/bind"
	"bexec/runtime/stdlib/clock"
	"bexec/runtime/stdlib/containers"
	"bexec/runtime/stdlib/etree"
	"bexec/runtime/stdlib/files"
	"bexec/runtime/stdlib/numbers"
	"bexec/runtime/stdlib/re"
	"bexec/runtime/stdlib/text"
	"bexec/runtime/stdlib/threads"
	"bexec/runtime/stdlib/urls"
)

type builder = func(*starlark.Thread) *pyvalue.Module

// catalog has nil for a package that only holds modules.
var catalog = sync.OnceValue(func() map[string]builder {
	return map[string]builder{
		"json": jsonModule, "json.decoder": jsonDecoderModule, "re": re.Module, "sys": sysModule, "typing": typingModule, "traceback": tracebackModule,
		"time": clock.Time, "datetime": clock.DateTime, "zoneinfo": clock.ZoneInfo,
		"math": numbers.Math, "random": numbers.Random, "statistics": numbers.Statistics,
		"io": files.IO, "os": files.OS, "os.path": files.OSPath, "pathlib": files.Pathlib, "glob": files.Glob, "gzip": files.Gzip,
		"urllib": nil, "urllib.parse": urls.Parse, "urllib.request": urls.Request, "urllib.error": urls.Error,
		"string": text.String, "html": text.HTML, "unicodedata": text.UnicodeData, "textwrap": text.Textwrap, "pprint": text.Pprint,
		"csv": text.CSV, "base64": text.Base64, "binascii": text.Binascii, "hashlib": text.Hashlib, "hmac": text.HMAC, "uuid": text.UUID,
		"collections": containers.Collections, "itertools": containers.Itertools, "functools": containers.Functools,
		"operator": containers.Operator, "copy": containers.Copy,
		"xml": nil, "xml.etree": nil, "xml.etree.ElementTree": etree.Module,
		"concurrent": nil, "concurrent.futures": threads.Futures, "threading": threads.Threading,
	}
})

type moduleKey string

// Load returns the module with this dotted name. A run gets the same one each
// time, and a package has its modules as attributes.
func Load(thread *starlark.Thread, name string) (starlark.Value, bool) {
	build, ok := catalog()[name]
	if !ok {
		return nil, false
	}
	return pyvalue.Local(thread, moduleKey(name), func() *pyvalue.Module {
		own := bind.Module(name, nil, nil)
		if build != nil {
			own = build(thread)
		}
		return withChildren(thread, own)
	}), true
}

func withChildren(thread *starlark.Thread, own *pyvalue.Module) *pyvalue.Module {
	return &pyvalue.Module{
		Name: own.Name,
		Lookup: func(name string) starlark.Value {
			v := own.Lookup(name)
			if v == nil {
				v, _ = Load(thread, own.Name+"."+name)
			}
			return v
		},
		Names: func() []string {
			names := own.Names()
			for _, name := range Names() {
				if child, ok := strings.CutPrefix(name, own.Name+"."); ok && !strings.Contains(child, ".") {
					names = append(names, child)
				}
			}
			return names
		},
	}
}

// Names lists what Load knows, in order.
func Names() []string { return slices.Sorted(maps.Keys(catalog())) }

// Open is the body of the open builtin.
func Open(thread *starlark.Thread, args starlark.Tuple, kwargs []starlark.Tuple) (starlark.Value, error) {
	return files.Open().CallInternal(thread, args, kwargs)
}
