package fetch

import (
	"bufio"
	"bytes"
	"compress/flate"
	"compress/gzip"
	"compress/zlib"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"sync"

	"github.com/andybalholm/brotli"

	"bexec/internal/fault"
)

const (
	// acceptEncoding leaves out zstd, whose decoder would slow the start of every call.
	acceptEncoding = "gzip, deflate, br"
	maxEncodings   = 4
)

// readBody fills r.Body, decompressed and within x.MaxBytes.
func (x *exchange) readBody(raw *http.Response, r *Response) error {
	var body io.Reader = raw.Body
	expected := raw.ContentLength
	if encodings := raw.Header.Values("Content-Encoding"); !x.Raw && len(encodings) > 0 && raw.Body != http.NoBody {
		plain, err := decompress(body, strings.Split(strings.ToLower(strings.Join(encodings, ",")), ","))
		if err != nil {
			return err
		}
		if z, ok := plain.(*gzip.Reader); ok {
			defer gzipReaders.Put(z)
		}
		body, expected = plain, -1
		// These two describe bytes that the caller never sees.
		raw.Header.Del("Content-Encoding")
		raw.Header.Del("Content-Length")
	}
	if x.Method == http.MethodHead {
		return nil
	}
	var err error
	if r.Body, err = readAll(io.LimitReader(body, x.MaxBytes+1), min(expected, x.MaxBytes)); err != nil || int64(len(r.Body)) <= x.MaxBytes {
		return err
	}
	if !x.Truncate {
		return fault.New(NetworkError, "the answer from %s is larger than %d bytes", r.URL, x.MaxBytes).
			WithHint("raise max_bytes=, or save it with download(url)")
	}
	r.Body, r.Truncated = r.Body[:x.MaxBytes], true
	return nil
}

var gzipReaders, scratchBuffers sync.Pool

// readAll allocates the result once, whether or not its size is known (not negative).
func readAll(body io.Reader, size int64) ([]byte, error) {
	const mostTrusted, mostPooled = 8 << 20, 1 << 20
	if size >= 0 {
		buffer := bytes.NewBuffer(make([]byte, 0, min(size, mostTrusted)+bytes.MinRead))
		_, err := buffer.ReadFrom(body)
		return buffer.Bytes(), err
	}
	buffer, ok := scratchBuffers.Get().(*bytes.Buffer)
	if !ok {
		buffer = new(bytes.Buffer)
	}
	_, err := buffer.ReadFrom(body)
	if buffer.Cap() > mostPooled {
		return buffer.Bytes(), err
	}
	defer scratchBuffers.Put(buffer)
	defer buffer.Reset()
	return bytes.Clone(buffer.Bytes()), err
}

// decompress undoes encodings, which are listed in the order that they were applied.
func decompress(body io.Reader, encodings []string) (io.Reader, error) {
	if len(encodings) > maxEncodings {
		return nil, fmt.Errorf("the answer is compressed more than %d times", maxEncodings)
	}
	for _, encoding := range slices.Backward(encodings) {
		buffered := bufio.NewReader(body)
		head, err := buffered.Peek(2)
		if body = buffered; len(head) == 0 && errors.Is(err, io.EOF) {
			break
		}
		switch strings.TrimSpace(encoding) {
		case "gzip", "x-gzip":
			z, ok := gzipReaders.Get().(*gzip.Reader)
			if !ok {
				z = new(gzip.Reader)
			}
			body, err = z, z.Reset(buffered)
		case "deflate": // servers send it with and without zlib's header
			if len(head) == 2 && head[0]&0x0f == 8 && (uint(head[0])<<8|uint(head[1]))%31 == 0 {
				body, err = zlib.NewReader(buffered)
			} else {
				body = flate.NewReader(buffered)
			}
		case "br":
			body, err = brotli.NewReader(buffered), nil
		case "zstd", "compress", "dcb", "dcz":
			err = fmt.Errorf("the server compressed it with %s, which was not offered", encoding)
		default: // "identity", or a mistake such as "utf-8"
			err = nil
		}
		if err != nil {
			return nil, err
		}
	}
	return body, nil
}
