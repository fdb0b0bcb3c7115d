// Package state keeps what an agent has learned of its targets in one file, so
// that a restart is warm. It does not look inside what it keeps.
package state

import (
	"bufio"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/google/renameio/v2"
)

const fileName = "state"

// A Key identifies a path: what was learned of one address says nothing of the
// next one that the name resolves to.
type Key struct{ Name, Address string }

// Blobs holds what is saved for each path.
type Blobs map[Key][]byte

// A Store is the state file of one agent. It is not safe for concurrent use.
type Store struct {
	path string
	lock *os.File // the directory, once it is this agent's
	// unread is set while a file that could not be read is still at path.
	unread bool
}

// Open returns the store in dir, and what it holds. Both are usable whatever
// the error, which is only a warning that the agent starts cold: a file that
// cannot be read is set aside under a new name, and is never overwritten.
func Open(dir string) (*Store, Blobs, error) {
	s := &Store{path: filepath.Join(dir, fileName)}
	if err := s.claim(); err != nil {
		s.unread = true
		return s, Blobs{}, err
	}
	data, err := os.ReadFile(s.path)
	if errors.Is(err, fs.ErrNotExist) {
		return s, Blobs{}, nil
	}
	var blobs Blobs
	if err == nil {
		blobs, err = decode(data)
	}
	if err == nil {
		return s, blobs, nil
	}
	s.unread = true
	aside, moveErr := s.setAside()
	if moveErr != nil {
		return s, Blobs{}, fmt.Errorf("cannot use %s: %w; %w", s.path, err, moveErr)
	}
	return s, Blobs{}, fmt.Errorf("cannot use %s: %w; it is kept as %s", s.path, err, aside)
}

// claim makes the directory this agent's, or two would replace each other's state.
func (s *Store) claim() error {
	// Such as ~/.local/state, which must not be set aside.
	if info, err := os.Stat(s.path); err == nil && !info.Mode().IsRegular() {
		return fmt.Errorf("%s is not a file: choose another state-dir", s.path)
	}
	dir := filepath.Dir(s.path)
	if err := os.MkdirAll(dir, 0o750); err != nil || s.lock != nil {
		return err
	}
	lock, err := os.Open(dir)
	if err != nil {
		return err
	}
	// Any other error is of a file system without locks, which is still of use.
	if errors.Is(syscall.Flock(int(lock.Fd()), syscall.LOCK_EX|syscall.LOCK_NB), syscall.EWOULDBLOCK) {
		lock.Close()
		return fmt.Errorf("another agent keeps its state in %s: give each its own state-dir", dir)
	}
	s.lock = lock
	s.removeLeftovers()
	return nil
}

// Close leaves the directory to the next agent.
func (s *Store) Close() {
	if s.lock != nil {
		s.lock.Close()
		s.lock = nil
	}
}

// Save replaces the file with blobs. A crash or a full disk leaves the old one.
func (s *Store) Save(blobs Blobs) error {
	if err := s.claim(); err != nil {
		return err
	}
	if s.unread {
		if _, err := s.setAside(); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		s.unread = false
	}
	pending, err := renameio.NewPendingFile(s.path, renameio.WithTempDir(filepath.Dir(s.path)), renameio.WithPermissions(0o640))
	if err != nil {
		return err
	}
	defer pending.Cleanup() //nolint:errcheck // Open removes what this leaves.
	buffer := bufio.NewWriter(pending)
	if err := encode(buffer, blobs); err != nil {
		return err
	}
	if err := buffer.Flush(); err != nil {
		return err
	}
	return pending.CloseAtomicallyReplace()
}

// setAside moves the file to the first free name of state.aside-N.
func (s *Store) setAside() (string, error) {
	for n := 1; ; n++ {
		aside := fmt.Sprintf("%s.aside-%d", s.path, n)
		if _, err := os.Lstat(aside); err == nil {
			continue
		}
		if err := os.Rename(s.path, aside); err != nil {
			return "", fmt.Errorf("no state is saved until it can be set aside: %w", err)
		}
		s.unread = false
		return aside, nil
	}
}

// removeLeftovers deletes the temporary files of saves that a kill cut short,
// which renameio names with a dot, the file's name and a random 63-bit number.
func (s *Store) removeLeftovers() {
	const fewestDigits = 12 // a person's .state1 or .state20270131 has fewer
	dir := filepath.Dir(s.path)
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		number, ok := strings.CutPrefix(entry.Name(), "."+fileName)
		if ok && len(number) >= fewestDigits && strings.Trim(number, "0123456789") == "" {
			os.Remove(filepath.Join(dir, entry.Name()))
		}
	}
}
