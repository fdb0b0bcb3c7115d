package sink

import (
	"context"
	"fmt"
	"io"
	"slices"
	"sync"
	"sync/atomic"
)

// A Writer is a Sink that writes every event as a JSON line. Alone among sinks
// it waits for a slow reader and drops nothing, which suits a recording; live
// probes need [Outputs]. Lines are buffered until Flush.
type Writer struct {
	encoder
	mu      sync.Mutex
	buffers []*lineBuffer
	err     error
}

type lineBuffer struct {
	address
	dest  destination
	size  int
	lines []byte
}

// NewWriter returns a Writer that writes to w, whole lines at a time.
func NewWriter(w io.Writer) *Writer {
	writer, _ := OpenWriter(nil, w) // standard output takes no opening
	return writer
}

// OpenWriter returns a Writer to outputs in the forms that [CheckOutput] takes,
// or to stdout if there are none. A collector that cannot be reached is an
// error, which Flush returns.
func OpenWriter(specs []string, stdout io.Writer) (*Writer, error) {
	w := new(Writer)
	w.encoder = newEncoder(writerFunc(w.add), writerFunc(w.add), writerFunc(w.add))
	if len(specs) == 0 {
		specs = []string{"-"}
	}
	for _, spec := range specs {
		addr, err := parseAddress(spec)
		if slices.ContainsFunc(w.buffers, func(b *lineBuffer) bool { return b.address == addr }) {
			continue
		}
		b := &lineBuffer{address: addr, size: fileBatch}
		if err == nil {
			b.dest, err = addr.open(stdout, new(atomic.Int64))
		}
		if err != nil {
			_ = w.Close()
			return nil, err
		}
		if addr.scheme == "udp" {
			b.size = b.dest.batchSize()
		}
		w.buffers = append(w.buffers, b)
	}
	return w, nil
}

// add reports no error, which zerolog would print: it is kept for Flush.
func (w *Writer) add(line []byte) (int, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	for _, b := range w.buffers {
		if len(b.lines)+len(line) > b.size {
			w.flush(b)
		}
		b.lines = append(b.lines, line...)
	}
	return len(line), nil
}

func (w *Writer) flush(b *lineBuffer) {
	if w.err == nil && len(b.lines) > 0 {
		if err := b.dest.write(context.Background(), b.lines); err != nil {
			w.err = fmt.Errorf("output %v: %w", b.address, err)
		}
	}
	b.lines = b.lines[:0]
}

// Flush writes out the buffered lines. It returns the first error that any
// write met, after which nothing more was written.
func (w *Writer) Flush() error {
	w.mu.Lock()
	defer w.mu.Unlock()
	for _, b := range w.buffers {
		w.flush(b)
	}
	return w.err
}

// Close flushes, and closes what OpenWriter opened.
func (w *Writer) Close() error {
	err := w.Flush()
	for _, b := range w.buffers {
		b.dest.close()
	}
	return err
}

type writerFunc func([]byte) (int, error)

func (f writerFunc) Write(p []byte) (int, error) { return f(p) }
