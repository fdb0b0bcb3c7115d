package sink

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync/atomic"
	"syscall"
)

const (
	// fileMode lets a collector in the file's group read it.
	fileMode = 0o640
	// fileParts is the number of files that share a cap: PATH, and PATH.1 to PATH.4.
	fileParts = 5
)

// A file is a destination with a path: a regular file, a FIFO or a device.
type file struct {
	path string
	cap  *atomic.Int64 // bytes for all parts; 0 for no rotation

	f    *os.File // nil while closed
	info fs.FileInfo
	stream
}

func openFile(path string, limit *atomic.Int64) (*file, error) {
	f := &file{path: path, cap: limit}
	err := f.open()
	if info, statErr := os.Stat(path); errors.Is(err, syscall.ENXIO) && statErr == nil {
		if info.Mode().Type() == fs.ModeSocket {
			return nil, errors.New(path + " is a socket: write unix://" + path)
		}
		return f, nil // a FIFO whose reader has yet to come
	}
	return f, err
}

func (f *file) open() error {
	// Without O_NONBLOCK, opening a FIFO would wait for a reader.
	opened, err := os.OpenFile(f.path, os.O_WRONLY|os.O_APPEND|os.O_CREATE|syscall.O_NONBLOCK, fileMode)
	if err != nil {
		return err
	}
	f.f, f.stream = opened, newStream(opened)
	if f.info, err = opened.Stat(); err == nil && f.regular != nil {
		err = f.join()
	}
	if err != nil {
		f.close()
	}
	return err
}

// join takes a shared lock, which tells other agents that the file is in use:
// what looks like half a line to them may be a write under way. Where locks do
// not work, every agent takes itself for the only one.
func (f *file) join() error {
	fd := int(f.f.Fd())
	defer syscall.Flock(fd, syscall.LOCK_SH|syscall.LOCK_NB) //nolint:errcheck // See above.
	if errors.Is(syscall.Flock(fd, syscall.LOCK_EX|syscall.LOCK_NB), syscall.EWOULDBLOCK) {
		return nil
	}
	return f.mendLastLine()
}

// mendLastLine removes half a line of ours that a crash left. Any other text
// without a final newline is somebody's data, and gets one.
func (f *file) mendLastLine() error {
	reader, err := os.Open(f.path)
	if err != nil {
		return nil // a file that can only be written is left as it is
	}
	defer reader.Close()
	size, err := f.f.Seek(0, io.SeekEnd)
	if err != nil {
		return err
	}
	tail := make([]byte, min(size, fileBatch))
	if _, err := reader.ReadAt(tail, size-int64(len(tail))); err != nil {
		return err
	}
	start := bytes.LastIndexByte(tail, '\n') + 1
	above := tail[bytes.LastIndexByte(tail[:max(start-1, 0)], '\n')+1 : start]
	switch last := tail[start:]; {
	case len(last) == 0:
		return nil
	case isHalfOfOurs(string(last), string(above)):
		return f.f.Truncate(size - int64(len(last)))
	}
	_, err = f.f.WriteString("\n")
	return err
}

// isHalfOfOurs reports whether line is an event that was cut short. If too
// little is left of it to tell, the line above must be an event.
func isHalfOfOurs(line, above string) bool {
	var begun, underOurs bool
	for _, kind := range []string{"sample", "summary", "alert"} {
		head := `{"type":"` + kind + `","time":"`
		if strings.HasPrefix(line, head) {
			// Only a line that is cut short lacks nothing but its end. A crash may add zeros.
			err := json.NewDecoder(strings.NewReader(strings.TrimRight(line, "\x00"))).Decode(new(json.RawMessage))
			return errors.Is(err, io.ErrUnexpectedEOF)
		}
		begun = begun || strings.HasPrefix(head, line)
		underOurs = underOurs || strings.HasPrefix(above, head)
	}
	return begun && underOurs
}

func (f *file) write(ctx context.Context, lines []byte) error {
	if err := f.prepare(len(lines)); err != nil {
		return err
	}
	opened := f.f
	defer context.AfterFunc(ctx, func() { opened.Close() })()
	err := f.stream.write(ctx, lines)
	if err != nil {
		f.close()
	}
	return err
}

// prepare leaves the file at the path open, with room for n more bytes.
func (f *file) prepare(n int) error {
	// Logrotate, or a person, may have moved or removed the file.
	info, err := os.Stat(f.path)
	if f.f == nil || err != nil || !os.SameFile(info, f.info) {
		f.close()
		if err := f.open(); err != nil {
			return err
		}
		info = f.info
	}
	part := f.cap.Load() / fileParts
	if part == 0 || info.Size() == 0 || info.Size()+int64(n) <= part {
		return nil
	}
	return f.rotate()
}

func (f *file) rotate() error {
	// Rotate what a link leads to, and leave the link.
	path, err := filepath.EvalSymlinks(f.path)
	if err != nil {
		return err
	}
	for i := fileParts - 1; i > 0; i-- {
		newer := path
		if i > 1 {
			newer += "." + strconv.Itoa(i-1)
		}
		if err := os.Rename(newer, path+"."+strconv.Itoa(i)); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	f.close()
	return f.open()
}

func (f *file) batchSize() int {
	if part := f.cap.Load() / fileParts; part > 0 {
		// A part is rotated when a batch does not fit, so small ones leave it nearly full.
		return int(min(part/20, int64(f.stream.batchSize())))
	}
	return f.stream.batchSize()
}

func (f *file) close() {
	if f.f != nil {
		f.f.Close()
		f.f = nil
	}
}
