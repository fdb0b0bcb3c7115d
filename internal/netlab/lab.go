// Package netlab builds networks for tests and benchmarks out of network
// namespaces and veth pairs. None has a link to the machine's own network.
//
// A namespace is held by a file descriptor and not by a name in /run/netns, so
// labs never collide, and a run that is killed leaves nothing behind.
//
// A step that fails ends the test, or the function given to Run.
package netlab

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"testing"
)

// A Lab owns hosts and their processes, and removes them when it ends.
type Lab struct {
	owner
	links byte
}

// owner is the part of testing.TB that a program can supply too.
type owner interface {
	Helper()
	Fatalf(format string, args ...any)
	Cleanup(func())
}

// New returns a Lab that lasts as long as the test. It skips the test where
// namespaces cannot be made.
func New(t testing.TB) *Lab {
	t.Helper()
	NeedRoot(t)
	Need(t, "ip", "nsenter", "tc", "nft")
	if out, err := exec.Command("unshare", "--net", "true").CombinedOutput(); err != nil {
		t.Skipf("needs to make network namespaces: %v: %s", err, out)
	}
	return &Lab{owner: t}
}

// Run is New for a program: it calls f with a Lab that lasts until f returns.
// The Lab's methods must be called on f's goroutine.
func Run(f func(*Lab) error) (err error) {
	if os.Geteuid() != 0 {
		return errors.New("network namespaces need root")
	}
	var p program
	defer func() {
		for _, cleanup := range slices.Backward(p.cleanups) {
			cleanup()
		}
		switch r := recover().(type) {
		case nil:
		case failedStep:
			err = r.error
		default:
			panic(r)
		}
	}()
	return f(&Lab{owner: &p})
}

type (
	program    struct{ cleanups []func() }
	failedStep struct{ error }
)

func (*program) Helper()                           {}
func (*program) Fatalf(format string, args ...any) { panic(failedStep{fmt.Errorf(format, args...)}) }
func (p *program) Cleanup(f func())                { p.cleanups = append(p.cleanups, f) }

// NeedRoot skips the test for an ordinary user.
func NeedRoot(t testing.TB) {
	t.Helper()
	if os.Geteuid() != 0 {
		t.Skip("needs root")
	}
}

// Need skips the test unless all the programs are installed.
func Need(t testing.TB, programs ...string) {
	t.Helper()
	for _, name := range programs {
		if _, err := exec.LookPath(name); err != nil {
			t.Skipf("needs %s, which is not installed", name)
		}
	}
}
