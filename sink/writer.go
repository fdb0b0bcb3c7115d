package sink

import (
	"bufio"
	"io"
	"sync"
)

// A Writer is a Sink that writes every event as a JSON line. Alone among sinks
// it waits for a slow reader and drops nothing, which suits a recording; live
// probes need [Outputs]. Lines are buffered until Flush.
type Writer struct {
	encoder
	buffer lineBuffer
}

// NewWriter returns a Writer that writes to w, whole lines at a time.
func NewWriter(w io.Writer) *Writer {
	writer := &Writer{buffer: lineBuffer{w: bufio.NewWriterSize(w, fileBatch)}}
	writer.encoder = newEncoder(&writer.buffer, &writer.buffer, &writer.buffer)
	return writer
}

// Flush writes out the buffered lines. It returns the first error that any
// write met, after which nothing more was written.
func (w *Writer) Flush() error {
	w.buffer.mu.Lock()
	defer w.buffer.mu.Unlock()
	return w.buffer.w.Flush()
}

type lineBuffer struct {
	mu sync.Mutex
	w  *bufio.Writer
}

// Write reports no error, which zerolog would print: bufio keeps it for Flush.
func (b *lineBuffer) Write(line []byte) (int, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if len(line) > b.w.Available() {
		_ = b.w.Flush()
	}
	_, _ = b.w.Write(line)
	return len(line), nil
}
