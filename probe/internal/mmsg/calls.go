package mmsg

import (
	"time"
	"unsafe"

	"golang.org/x/sys/unix"
)

// Buffers is the state of a socket's buffers.
type Buffers struct {
	// Queued is the bytes of sent packets that are still in this host, and Limit
	// the figure at which sending fails.
	Queued, Limit uint32
	// Drops counts the packets that the socket had no room for.
	Drops uint32
}

// ReadBuffers returns the state of a socket's buffers, all zero on a kernel
// older than 4.12.
func ReadBuffers(fd int) Buffers {
	var info [unix.SK_MEMINFO_VARS]uint32
	size := uint32(unsafe.Sizeof(info))
	_, _, _ = unix.RawSyscall6(unix.SYS_GETSOCKOPT, uintptr(fd), unix.SOL_SOCKET, unix.SO_MEMINFO,
		uintptr(unsafe.Pointer(&info)), uintptr(unsafe.Pointer(&size)), 0)
	return Buffers{Queued: info[unix.SK_MEMINFO_WMEM_ALLOC], Limit: info[unix.SK_MEMINFO_SNDBUF], Drops: info[unix.SK_MEMINFO_DROPS]}
}

// SetTimer makes a timerfd expire once, when CLOCK_MONOTONIC reads at.
func SetTimer(fd uintptr, at time.Duration) {
	spec := unix.ItimerSpec{Value: unix.NsecToTimespec(int64(at))}
	// It fails only for a bad descriptor or a negative time.
	_, _, _ = unix.RawSyscall6(unix.SYS_TIMERFD_SETTIME, fd, unix.TFD_TIMER_ABSTIME, uintptr(unsafe.Pointer(&spec)), 0, 0, 0)
}
