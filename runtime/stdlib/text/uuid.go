package text

import (
	"bytes"
	"crypto/rand"
	"crypto/sha1"
	"encoding/hex"
	"fmt"
	"math/big"
	"strings"

	"go.starlark.net/starlark"

	"bexec/internal/pyvalue"
	"bexec/runtime/stdlib/bind"
)

// UUID returns the uuid module.
func UUID(*starlark.Thread) *pyvalue.Module {
	return bind.Module("uuid", bind.Funcs{
		"uuid4()": func(*bind.Call) any {
			var data [16]byte
			bind.Must(rand.Read(data[:]))
			return versioned(data, 4)
		},
		"uuid5(namespace, name)": func(c *bind.Call) any {
			space := parseUUID(pyvalue.Str(c.Arg("namespace")))
			sum := sha1.Sum(append(space.data[:], c.Str("name")...))
			return versioned([16]byte(sum[:]), 5)
		},
	}, bind.Values{
		"UUID":          bind.ClassOf[uuid](),
		"NAMESPACE_DNS": parseUUID("6ba7b810-9dad-11d1-80b4-00c04fd430c8"), "NAMESPACE_URL": parseUUID("6ba7b811-9dad-11d1-80b4-00c04fd430c8"),
	})
}

type uuid struct {
	bind.Object[uuid]
	data [16]byte
}

func versioned(data [16]byte, version byte) uuid {
	data[6], data[8] = data[6]&0x0f|version<<4, data[8]&0x3f|0x80
	return uuid{data: data}
}

func parseUUID(text string) uuid {
	data, err := hex.DecodeString(strings.ReplaceAll(strings.Trim(strings.TrimPrefix(text, "urn:uuid:"), "{}"), "-", ""))
	if err != nil || len(data) != 16 {
		bind.Raise(pyvalue.ValueError, "badly formed hexadecimal UUID string")
	}
	return uuid{data: [16]byte(data)}
}

func (u uuid) Attr(name string) (bind.Value, error) { return bind.Attr(u, name) }
func (u uuid) String() string                       { return "UUID('" + u.Str() + "')" }
func (u uuid) JSONValue() bind.Value                { return starlark.String(u.Str()) }
func (u uuid) Hash() (uint32, error)                { return starlark.Bytes(u.data[:]).Hash() }

func (u uuid) Str() string {
	return fmt.Sprintf("%x-%x-%x-%x-%x", u.data[:4], u.data[4:6], u.data[6:8], u.data[8:10], u.data[10:])
}

func (u uuid) Cmp(y bind.Value, _ int) (int, error) {
	other := y.(uuid)
	return bytes.Compare(u.data[:], other.data[:]), nil
}

func (uuid) Spec() bind.Spec[uuid] {
	return bind.Spec[uuid]{
		Name: "uuid.UUID", New: bind.Def("UUID(hex)", func(c *bind.Call) any { return parseUUID(c.Str("hex")) }),
		Methods: bind.Methods[uuid]{
			"hex":     func(u uuid, _ *bind.Call) any { return hex.EncodeToString(u.data[:]) },
			"bytes":   func(u uuid, _ *bind.Call) any { return u.data[:] },
			"int":     func(u uuid, _ *bind.Call) any { return starlark.MakeBigInt(new(big.Int).SetBytes(u.data[:])) },
			"version": func(u uuid, _ *bind.Call) any { return int(u.data[6] >> 4) },
		},
	}
}
