package etree

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"go.starlark.net/starlark"

	"bexec/internal/pyvalue"
	"bexec/runtime/stdlib/bind"
)

var (
	positionPattern = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^(?:([1-9]\d*)|last\(\)(-\d+)?)$`) })
	testPattern     = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^(@?)((?:\{[^}]*\})?[\pL_.*][\pL\pN_.:*-]*)\s*(?:(!?=)\s*('[^']*'|"[^"]*"))?$`)
	})
)

// search follows one path of ElementTree's subset of XPath.
type search struct {
	call    *bind.Call
	root    *element
	parents map[*element]*element
}

func splitName(name string) (space, local string) {
	if rest, ok := strings.CutPrefix(name, "{"); ok {
		space, local, _ = strings.Cut(rest, "}")
		return space, local
	}
	return "", name
}

// cutAt splits path before the first of stops that is outside braces and quotes.
func cutAt(path, stops string) (before, rest string) {
	for i := 0; i < len(path); i++ {
		if strings.IndexByte(stops, path[i]) >= 0 {
			return path[:i], path[i:]
		}
		if kind := strings.IndexByte(`{'"`, path[i]); kind >= 0 {
			i += strings.IndexByte(path[i+1:], `}'"`[kind]) + 1
		}
	}
	return path, ""
}

func (e *element) find(c *bind.Call) []*element {
	s, found, path := search{call: c, root: e}, []*element{e}, c.Str("path")
	if strings.HasPrefix(path, "/") {
		bind.Raise(pyvalue.SyntaxError, "cannot use absolute path on element")
	}
	if strings.HasSuffix(path, "/") {
		path += "*"
	}
	for first := true; first || path != ""; first = false {
		c.Tick()
		var step string
		if rest, ok := strings.CutPrefix(path, "["); ok {
			if step, path = cutAt(rest, "]"); path == "" {
				s.invalid()
			}
			found, path = slices.DeleteFunc(found, s.rejecter(strings.TrimSpace(step))), path[1:]
			continue
		}
		deep := strings.HasPrefix(path, "//")
		step, path = cutAt(strings.TrimLeft(path, "/"), "/[")
		found = s.step(found, step, deep)
	}
	return found
}

func (s *search) invalid() {
	bind.Check(pyvalue.Errorf(pyvalue.SyntaxError, "invalid path '%s'", s.call.Str("path")).
		WithHint("ElementTree knows tag, *, ., .., //, [@name], [@name='text'], [tag], [tag='text'], [.='text'], [1] and [last()]"))
}

func (s *search) step(from []*element, step string, deep bool) (found []*element) {
	switch _, local := splitName(step); {
	case strings.ContainsAny(local, "@()=") || deep && strings.Trim(step, ".") == "":
		s.invalid()
	case step == "." || step == "": // "a/[b]" tests a itself
		return from
	case step != ".." && len(local) > 1 && (local[0] == '.' || strings.Contains(local, "*") && !strings.HasSuffix(local, ":*")):
		s.invalid()
	case step == "..":
		seen := map[*element]bool{nil: true}
		for _, e := range from {
			if parent := s.parent(e); !seen[parent] {
				seen[parent], found = true, append(found, parent)
			}
		}
		return found
	}
	wanted := s.matcher(step)
	for _, e := range from {
		for _, child := range e.children {
			if deep {
				found = child.collect(found, wanted, 0)
			} else if wanted(child) {
				found = append(found, child)
			}
		}
		bind.CheckSize(len(found), pyvalue.MaxItems)
	}
	return found
}

func (s *search) parent(e *element) *element {
	if s.parents == nil {
		s.parents = map[*element]*element{}
		s.root.collect(nil, func(parent *element) bool {
			for _, child := range parent.children {
				s.parents[child] = parent
			}
			return false
		}, 0)
	}
	return s.parents[e]
}

// expand applies the call's namespaces; the default one is not for attributes.
func (s *search) expand(name string, isTag bool) string {
	prefix, local, prefixed := strings.Cut(name, ":")
	if strings.HasPrefix(name, "{") || !prefixed && (!isTag || !s.call.Has("namespaces")) {
		return name
	}
	if !prefixed {
		prefix, local = "", name
	}
	if s.call.Has("namespaces") {
		if space := s.call.Method(s.call.Arg("namespaces"), "get", starlark.String(prefix)); space != starlark.None {
			return "{" + bind.Str(space) + "}" + local
		}
	}
	if prefixed && (s.call.Has("namespaces") || name != s.call.Str("path")) {
		bind.Raise(pyvalue.SyntaxError, "prefix '%s' not found in prefix map", prefix)
	}
	return name
}

func (s *search) matcher(name string) func(*element) bool {
	if name == "*" {
		name = "{*}*"
	}
	wantSpace, wantLocal := splitName(s.expand(name, true))
	return func(e *element) bool {
		space, local := splitName(e.tag)
		return (wantSpace == "*" || space == wantSpace) && (wantLocal == "*" || local == wantLocal)
	}
}

// rejecter returns the opposite of a predicate in brackets.
func (s *search) rejecter(predicate string) func(*element) bool {
	if m := positionPattern().FindStringSubmatch(predicate); m != nil {
		n, _ := strconv.Atoi(m[1] + m[2]) // a bare last() is 0
		return s.positionRejecter(n)
	}
	m := testPattern().FindStringSubmatch(predicate)
	if m == nil {
		s.invalid()
	}
	holds := func(text string) bool { return m[3] == "" || (text == m[4][1:len(m[4])-1]) == (m[3] == "=") }
	textHolds := func(e *element) bool { return holds(strings.Join(e.texts(nil, 0), "")) }
	switch {
	case m[1] == "@":
		key := starlark.String(s.expand(m[2], false))
		return func(e *element) bool { v := e.get(key, nil); return v == nil || !holds(pyvalue.Str(v)) }
	case m[2] == ".":
		return func(e *element) bool { return !textHolds(e) }
	}
	wanted := s.matcher(m[2])
	return func(e *element) bool {
		return !slices.ContainsFunc(e.children, func(child *element) bool { return wanted(child) && textHolds(child) })
	}
}

// positionRejecter keeps the n-th of the siblings with one tag; 0 is the last, and -1 the one before.
func (s *search) positionRejecter(n int) func(*element) bool {
	kept, visited := map[*element]bool{}, map[*element]bool{nil: true}
	return func(e *element) bool {
		if parent := s.parent(e); !visited[parent] {
			visited[parent] = true
			byTag := map[string][]*element{}
			for _, child := range parent.children {
				byTag[child.tag] = append(byTag[child.tag], child)
			}
			for _, same := range byTag {
				if n > 0 && n <= len(same) {
					kept[same[n-1]] = true
				} else if n <= 0 && -n < len(same) {
					kept[same[len(same)-1+n]] = true
				}
			}
		}
		return !kept[e]
	}
}
