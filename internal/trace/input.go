package trace

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const readSize = 64 << 10

// text returns src as UTF-8, unzipped if need be.
func text(src io.Reader) (*bufio.Reader, error) {
	raw := bufio.NewReaderSize(src, readSize)
	src = raw
	if magic, _ := raw.Peek(2); string(magic) == "\x1f\x8b" {
		var err error
		if src, err = gzip.NewReader(raw); err != nil {
			return nil, fmt.Errorf("damaged gzip data: %w", err)
		}
	}
	return bufio.NewReaderSize(transform.NewReader(src, unicode.BOMOverride(transform.Nop)), readSize), nil
}

// lines reads the lines of a text that are not blank.
type lines struct {
	scanner *bufio.Scanner
	number  int
	line    []byte // valid until the next call of next
	// unended is set for a last line without a line end, which may be cut short.
	unended bool
	// broken is set once the text has stopped short of its end.
	broken bool
}

func newLines(src io.Reader) *lines {
	l := new(lines)
	l.scanner = bufio.NewScanner(readerFunc(func(p []byte) (int, error) {
		n, err := src.Read(p)
		l.broken = err != nil && !errors.Is(err, io.EOF)
		return n, err
	}))
	l.scanner.Buffer(make([]byte, readSize), maxLine)
	l.scanner.Split(l.split)
	return l
}

// split is bufio.ScanLines, but a lone carriage return ends a line too, as in
// the CSV that Excel writes for the Macintosh.
func (l *lines) split(data []byte, atEOF bool) (int, []byte, error) {
	line, _, ended := bytes.Cut(data, []byte{'\n'})
	if i := bytes.IndexByte(line, '\r'); i >= 0 && i < len(line)-1 {
		return i + 1, line[:i], nil
	}
	if l.unended = !ended; l.unended && l.broken {
		return len(data), nil, nil
	}
	return bufio.ScanLines(data, atEOF)
}

func (l *lines) next() bool {
	for l.scanner.Scan() {
		l.number++
		if l.line = l.scanner.Bytes(); len(bytes.TrimSpace(l.line)) > 0 {
			return true
		}
	}
	return false
}

func (l *lines) err() error {
	if errors.Is(l.scanner.Err(), bufio.ErrTooLong) {
		return fmt.Errorf("line %d is longer than the limit, %d MiB", l.number+1, maxLine>>20)
	}
	return l.scanner.Err()
}
