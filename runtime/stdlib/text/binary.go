package text

import (
	"crypto/hmac"
	"crypto/md5"
	"crypto/sha1"
	"crypto/sha256"
	"crypto/sha3"
	"crypto/sha512"
	"encoding/base32"
	"encoding/base64"
	"encoding/hex"
	"hash"
	"io"
	"strings"

	"go.starlark.net/starlark"

	"bexec/internal/pyvalue"
	"bexec/runtime/stdlib/bind"
)

var binasciiError = &pyvalue.Class{ClassName: "Error", Module: "binascii", Base: pyvalue.ValueError}

// Base64 returns the base64 module.
func Base64(*starlark.Thread) *pyvalue.Module {
	encoder := func(encode func([]byte) string) bind.Body {
		return func(c *bind.Call) any { return starlark.Bytes(encode([]byte(c.Bytes("s")))) }
	}
	text := func(c *bind.Call) string { s, _ := c.Text("s"); return s }
	return bind.Module("base64", bind.Funcs{
		"b64encode(s)":                    encoder(base64.StdEncoding.EncodeToString),
		"standard_b64encode(s)":           encoder(base64.StdEncoding.EncodeToString),
		"urlsafe_b64encode(s)":            encoder(base64.URLEncoding.EncodeToString),
		"b32encode(s)":                    encoder(base32.StdEncoding.EncodeToString),
		"b64decode(s, *, validate=False)": func(c *bind.Call) any { return decodeBase64(text(c), c.Bool("validate")) },
		"standard_b64decode(s)":           func(c *bind.Call) any { return decodeBase64(text(c), false) },
		"urlsafe_b64decode(s)": func(c *bind.Call) any {
			return decodeBase64(strings.NewReplacer("-", "+", "_", "/").Replace(text(c)), false)
		},
		"b32decode(s, casefold=False)": func(c *bind.Call) any {
			if c.Bool("casefold") {
				return decoded(base32.StdEncoding.DecodeString(strings.ToUpper(text(c))))
			}
			return decoded(base32.StdEncoding.DecodeString(text(c)))
		},
	}, nil)
}

// Binascii returns the binascii module, which has base64's error.
func Binascii(*starlark.Thread) *pyvalue.Module {
	return bind.Module("binascii", bind.Funcs{
		"hexlify(data)":     func(c *bind.Call) any { return hex.AppendEncode(nil, []byte(c.Bytes("data"))) },
		"unhexlify(hexstr)": func(c *bind.Call) any { s, _ := c.Text("hexstr"); return decoded(hex.DecodeString(s)) },
	}, bind.Values{"Error": binasciiError})
}

func decoded(data []byte, err error) []byte {
	if err != nil {
		bind.Raise(binasciiError, "%v", err)
	}
	return data
}

// decodeBase64 passes over what is not of the alphabet, and stops at full padding, unless strict.
func decodeBase64(s string, strict bool) []byte {
	if strict {
		return decoded(base64.StdEncoding.DecodeString(strings.NewReplacer("\r", "!", "\n", "!").Replace(s)))
	}
	kept, pads := make([]byte, 0, len(s)), 0
	for i := 0; i < len(s) && (pads == 0 || (len(kept)+pads)%4 != 0); i++ {
		switch b := s[i]; {
		case b|0x20 >= 'a' && b|0x20 <= 'z', b >= '/' && b <= '9', b == '+':
			kept, pads = append(kept, b), 0
		case b == '=' && len(kept)%4 >= 2:
			pads++
		}
	}
	if (len(kept)+pads)%4 != 0 {
		bind.Raise(binasciiError, "Incorrect padding")
	}
	return decoded(base64.RawStdEncoding.AppendDecode(nil, kept))
}

func algorithms() map[string]func() hash.Hash {
	return map[string]func() hash.Hash{
		"md5": md5.New, "sha1": sha1.New, "sha224": sha256.New224, "sha256": sha256.New, "sha384": sha512.New384, "sha512": sha512.New,
		"sha3_256": func() hash.Hash { return sha3.New256() }, "sha3_512": func() hash.Hash { return sha3.New512() },
	}
}

func algorithm(name string) func() hash.Hash {
	start := algorithms()[strings.ToLower(name)]
	if start == nil {
		bind.Raise(pyvalue.ValueError, "unsupported hash type %s", name)
	}
	return start
}

// Hashlib returns the hashlib module.
func Hashlib(*starlark.Thread) *pyvalue.Module {
	const parameters = "data=None, *, usedforsecurity=True)"
	funcs := bind.Funcs{"new(name, " + parameters: func(c *bind.Call) any {
		return (&digest{name: c.Str("name"), hash: algorithm(c.Str("name"))()}).update(c, "data")
	}}
	for name, start := range algorithms() {
		funcs[name+"("+parameters] = func(c *bind.Call) any { return (&digest{name: name, hash: start()}).update(c, "data") }
	}
	return bind.Module("hashlib", funcs, nil)
}

// HMAC returns the hmac module.
func HMAC(*starlark.Thread) *pyvalue.Module {
	return bind.Module("hmac", bind.Funcs{
		"new(key, msg=None, digestmod)": func(c *bind.Call) any {
			name := pyvalue.Str(c.Arg("digestmod"))
			if fn, ok := c.Arg("digestmod").(starlark.Callable); ok {
				name = fn.Name()
			}
			return (&digest{name: "hmac-" + name, hash: hmac.New(algorithm(name), []byte(c.Bytes("key")))}).update(c, "msg")
		},
		"compare_digest(a, b)": func(c *bind.Call) any {
			a, _ := c.Text("a")
			b, _ := c.Text("b")
			return hmac.Equal([]byte(a), []byte(b))
		},
	}, nil)
}

type digest struct {
	bind.Object[*digest]
	name string
	hash hash.Hash
}

func (d *digest) Attr(name string) (bind.Value, error) { return bind.Attr(d, name) }

func (d *digest) update(c *bind.Call, name string) *digest {
	if _, isText := pyvalue.AsString(c.Arg(name)); isText {
		bind.Raise(pyvalue.TypeError, "Strings must be encoded before hashing")
	}
	if c.Has(name) {
		bind.Must(io.WriteString(d.hash, c.Bytes(name)))
	}
	return d
}

func (*digest) Spec() bind.Spec[*digest] {
	return bind.Spec[*digest]{Name: "_hashlib.HASH", Methods: bind.Methods[*digest]{
		"name":         func(d *digest, _ *bind.Call) any { return d.name },
		"digest_size":  func(d *digest, _ *bind.Call) any { return d.hash.Size() },
		"update(data)": func(d *digest, c *bind.Call) any { d.update(c, "data"); return nil },
		"digest()":     func(d *digest, _ *bind.Call) any { return d.hash.Sum(nil) },
		"hexdigest()":  func(d *digest, _ *bind.Call) any { return hex.EncodeToString(d.hash.Sum(nil)) },
	}}
}
