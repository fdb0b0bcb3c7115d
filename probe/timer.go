package probe

import (
	"os"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"probe/probe/internal/mmsg"
)

// A timer calls a function at absolute times. It is a timerfd, because Go's own
// timers round a wait up to whole milliseconds.
type timer struct {
	file *os.File
	conn syscall.RawConn
	fd   uintptr
	zero time.Duration // the run's start on CLOCK_MONOTONIC
}

func newTimer(start time.Time) (*timer, error) {
	fd, err := unix.TimerfdCreate(unix.CLOCK_MONOTONIC, unix.TFD_NONBLOCK|unix.TFD_CLOEXEC)
	if err != nil {
		return nil, os.NewSyscallError("timerfd_create", err)
	}
	t := &timer{file: os.NewFile(uintptr(fd), "timer"), fd: uintptr(fd), zero: monotonicAt(start)}
	t.conn, err = t.file.SyscallConn()
	return t, err
}

// monotonicAt returns what CLOCK_MONOTONIC read at start. It errs on the late
// side, so that a timer is never early, and by as little as a few tries allow.
func monotonicAt(start time.Time) time.Duration {
	best := time.Duration(1<<63 - 1)
	for range 4 {
		var now unix.Timespec
		elapsed := time.Since(start)
		_ = unix.ClockGettime(unix.CLOCK_MONOTONIC, &now) // this clock always exists
		best = min(best, time.Duration(now.Nano())-elapsed)
	}
	return best
}

// run calls step at once, and then at each time that step asks for by calling
// set, until the timer is closed.
func (t *timer) run(step func()) {
	_ = t.conn.Read(func(uintptr) bool { step(); return false })
}

// set replaces the time of the next step. It must not be called after close.
func (t *timer) set(at time.Duration) { mmsg.SetTimer(t.fd, t.zero+at) }

// close returns when run has.
func (t *timer) close() { _ = t.file.Close() }
