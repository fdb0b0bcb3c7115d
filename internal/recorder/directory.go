package recorder

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"
)

const (
	prefix, stamp, suffix = "incident-", "20060102T150405.000Z", ".jsonl.gz"
	// maxName is how much of a target's name goes into a file's.
	maxName = 64
	// diskBlock is the least that a file takes, which also bounds their number.
	diskBlock = 4096
)

// A file is one incident's recording.
type file struct {
	target string
	began  time.Time
	name   string // empty until it exists; only the Recorder's goroutine uses it
}

// A directory holds recordings within a limit in bytes.
type directory struct {
	path  string
	limit int64
	// listing is the recordings, the longest unwritten first. It is nil when it
	// must be read again, as people remove files too.
	listing []entry
}

type entry struct {
	name     string
	size     int64
	modified time.Time
}

// add appends data to f, whole or not at all.
func (d *directory) add(f *file, data []byte) error {
	if err := d.makeRoom(int64(len(data)) + diskBlock); err != nil {
		return err
	}
	out, err := d.open(f)
	if err != nil {
		return err
	}
	defer out.Close()
	info, err := out.Stat()
	if err != nil {
		return err
	}
	if _, err := out.Write(data); err != nil {
		if info.Size() == 0 {
			f.name = ""
			return errors.Join(err, os.Remove(out.Name()))
		}
		return errors.Join(err, out.Truncate(info.Size()))
	}
	d.listing = slices.DeleteFunc(d.listing, func(e entry) bool { return e.name == f.name })
	d.listing = append(d.listing, entry{name: f.name, size: info.Size() + int64(len(data))})
	return nil
}

func (d *directory) open(f *file) (*os.File, error) {
	const flags, mode = os.O_WRONLY | os.O_APPEND | os.O_CREATE | syscall.O_NOFOLLOW, 0o640
	if f.name != "" {
		return os.OpenFile(filepath.Join(d.path, f.name), flags, mode)
	}
	base := prefix + f.began.UTC().Format(stamp) + "-" + safeName(f.target)
	// Different targets can have the same safe name.
	for name, n := base+suffix, 2; ; name, n = fmt.Sprintf("%s-%d%s", base, n, suffix), n+1 {
		out, err := os.OpenFile(filepath.Join(d.path, name), flags|os.O_EXCL, mode)
		if err == nil {
			f.name = name
		}
		if !errors.Is(err, fs.ErrExist) {
			return out, err
		}
	}
}

func (d *directory) makeRoom(need int64) error {
	if need > d.limit {
		return fmt.Errorf("it needs %d bytes, and %s may hold %d", need, d.path, d.limit)
	}
	if d.listing == nil {
		if err := d.list(); err != nil {
			return err
		}
	}
	for _, e := range d.listing {
		need += e.onDisk()
	}
	for ; need > d.limit; d.listing = d.listing[1:] {
		if err := os.Remove(filepath.Join(d.path, d.listing[0].name)); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		need -= d.listing[0].onDisk()
	}
	return nil
}

func (e entry) onDisk() int64 { return (e.size + diskBlock - 1) / diskBlock * diskBlock }

func (d *directory) list() error {
	if err := os.MkdirAll(d.path, 0o750); err != nil {
		return err
	}
	all, err := os.ReadDir(d.path)
	if err != nil {
		return err
	}
	for _, found := range all {
		if !found.Type().IsRegular() || !isRecording(found.Name()) {
			continue
		}
		if info, err := found.Info(); err == nil {
			d.listing = append(d.listing, entry{found.Name(), info.Size(), info.ModTime()})
		}
	}
	slices.SortStableFunc(d.listing, func(a, b entry) int { return a.modified.Compare(b.modified) })
	return nil
}

func isRecording(name string) bool {
	rest, ok := strings.CutPrefix(name, prefix)
	began, _, _ := strings.Cut(rest, "-")
	_, err := time.Parse(stamp, began)
	return ok && err == nil && strings.HasSuffix(name, suffix)
}

// safeName keeps what means nothing to a shell or a file system.
func safeName(target string) string {
	name := strings.Join(strings.FieldsFunc(target, func(r rune) bool {
		return (r < 'a' || r > 'z') && (r < 'A' || r > 'Z') && (r < '0' || r > '9') && r != '.' && r != '-'
	}), "_")
	return name[:min(len(name), maxName)]
}
