package cdpconn

import (
	"bufio"
	"errors"
	"io"
)

// pipeTransport speaks --remote-debugging-pipe: JSON messages that end in a zero byte.
type pipeTransport struct {
	in     *bufio.Reader
	out    *bufio.Writer
	closer []io.Closer
	limit  int
}

func newPipeTransport(in io.ReadCloser, out io.WriteCloser) *pipeTransport {
	const size = 64 << 10
	return &pipeTransport{bufio.NewReaderSize(in, size), bufio.NewWriterSize(out, size), []io.Closer{out, in}, maxReceive}
}

// Read returns bytes that are valid until the next Read.
func (p *pipeTransport) Read() ([]byte, error) {
	var long []byte
	for {
		part, err := p.in.ReadSlice(0)
		switch {
		case err == nil && long == nil:
			return part[:len(part)-1], nil
		case err == nil:
			return append(long, part[:len(part)-1]...), nil
		case errors.Is(err, io.EOF):
			return nil, errors.New("its process ended")
		case !errors.Is(err, bufio.ErrBufferFull):
			return nil, err
		case len(long) > p.limit:
			return p.skip(long)
		}
		long = append(long, part...)
	}
}

// skip passes over the rest of a message that is too large.
func (p *pipeTransport) skip(start []byte) ([]byte, error) {
	for {
		if _, err := p.in.ReadSlice(0); !errors.Is(err, bufio.ErrBufferFull) {
			return tooLarge(start), err
		}
	}
}

func (p *pipeTransport) Write(messages [][]byte) error {
	for _, m := range messages {
		_, _ = p.out.Write(m) // Flush reports the error
		_ = p.out.WriteByte(0)
	}
	return p.out.Flush()
}

func (p *pipeTransport) Close() error {
	return errors.Join(p.closer[0].Close(), p.closer[1].Close())
}
