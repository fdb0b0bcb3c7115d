package view

import (
	"fmt"
	"io"
	"slices"
	"strings"
	"sync"
)

// keptLines of the log are left on the terminal at the end: enough to see what
// went wrong, without pushing the command out of sight.
const keptLines = 12

// A logTail holds the log's last lines while the view has the terminal.
type logTail struct {
	mu       sync.Mutex
	lines    []string
	released bool
	after    io.Writer
}

// Write takes whole lines of the log.
func (l *logTail) Write(text []byte) (int, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.released {
		return l.after.Write(text)
	}
	for line := range strings.Lines(string(text)) {
		l.lines = last(append(l.lines, strings.TrimSuffix(line, "\n")), keptLines)
	}
	return len(text), nil
}

func (l *logTail) tail(n int) []string {
	l.mu.Lock()
	defer l.mu.Unlock()
	return slices.Clone(last(l.lines, n))
}

func (l *logTail) release() {
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, line := range l.lines {
		fmt.Fprintln(l.after, line)
	}
	l.released = true
}

func last[T any](s []T, n int) []T { return s[max(len(s)-n, 0):] }
