package sink

import (
	"context"
	"io"
	"os"
)

const (
	// atomicBatch is PIPE_BUF: a pipe or socket takes this much whole or not at
	// all, so a reader that stalls is never left with half a line.
	atomicBatch = 4096
	// fileBatch is large enough to make the cost of a write's system call vanish.
	fileBatch = 64 << 10
)

// A stream is a destination that someone else opened, such as standard output.
type stream struct {
	w       io.Writer
	regular *os.File // w, if it is a regular file
}

func newStream(w io.Writer) stream {
	if f, ok := w.(*os.File); ok {
		if info, err := f.Stat(); err == nil && info.Mode().IsRegular() {
			return stream{w, f}
		}
	}
	return stream{w: w}
}

func (s stream) write(_ context.Context, lines []byte) error {
	n, err := s.w.Write(lines)
	if err != nil && n > 0 && s.regular != nil {
		// The disk filled in mid-line. Take the part back, as all will be sent again.
		if start, err := s.regular.Seek(-int64(n), io.SeekCurrent); err == nil {
			_ = s.regular.Truncate(start)
		}
	}
	return err
}

func (s stream) batchSize() int {
	if s.regular != nil {
		return fileBatch
	}
	return atomicBatch
}

func (stream) close() {}
