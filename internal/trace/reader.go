package trace

import (
	"fmt"
	"io"
	"os"
	"sync/atomic"
)

// A Reader is a recording that can be played once.
type Reader struct {
	// Warn, if set, hears of each assumption made and of lines left out.
	Warn func(message string)
	// Flush, if set, is called after each batch of samples, and so before any
	// wait for input. An error from it ends the play.
	Flush func() error

	name   string
	opt    Options
	src    io.Reader
	file   *os.File     // to close, if Open opened one
	info   os.FileInfo  // nil unless the source is a regular file
	played atomic.Int64 // bytes
}

// Open opens the recording at path, or standard input for "-". It reads nothing.
func Open(path string, opt Options) (*Reader, error) {
	if path == "-" {
		return NewReader(os.Stdin, "stdin", opt)
	}
	r, err := NewReader(nil, path, opt)
	if err != nil {
		return nil, err
	}
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		return nil, fmt.Errorf("%q is a directory: name a recording in it", path)
	}
	if r.file, err = os.Open(path); err != nil {
		return nil, err
	}
	r.src, r.info = r.file, regular(r.file)
	return r, nil
}

// NewReader returns the recording in src. Its name appears in messages, and
// stands for the target where the recording names none.
func NewReader(src io.Reader, name string, opt Options) (*Reader, error) {
	if err := opt.Validate(); err != nil {
		return nil, err
	}
	r := &Reader{name: name, opt: opt, src: src}
	if file, ok := src.(*os.File); ok {
		r.info = regular(file)
	}
	return r, nil
}

func regular(file *os.File) os.FileInfo {
	if info, err := file.Stat(); err == nil && info.Mode().IsRegular() {
		return info
	}
	return nil
}

// Is reports whether path names the file that is being read.
func (r *Reader) Is(path string) bool {
	other, err := os.Stat(path)
	return err == nil && r.info != nil && os.SameFile(r.info, other)
}

// Close closes the file that Open opened.
func (r *Reader) Close() error {
	if r.file == nil {
		return nil
	}
	return r.file.Close()
}

// about puts the recording's name before a message.
func (r *Reader) about(err error) error {
	return fmt.Errorf("%s: %w", r.name, err)
}
