package sink

import (
	"context"
	"errors"
	"net"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// dialTimeout allows for two lost SYNs.
const dialTimeout = 5 * time.Second

var errHungUp = errors.New("the collector closed the connection")

// A socket is a destination that a collector listens at.
type socket struct {
	address
	conn   net.Conn // nil while not connected
	raw    syscall.RawConn
	unhook func() bool
}

func (s *socket) write(ctx context.Context, lines []byte) error {
	if s.conn != nil {
		if err := s.send(lines); err == nil {
			return nil
		}
		// A collector that was restarted since the last line is no fault.
		s.close()
	}
	err := s.dial(ctx)
	if err == nil && len(lines) > 0 {
		err = s.send(lines)
	}
	if err != nil {
		s.close()
	}
	return err
}

func (s *socket) dial(ctx context.Context) error {
	conn, err := (&net.Dialer{Timeout: dialTimeout}).DialContext(ctx, s.scheme, s.where)
	if err != nil {
		return err
	}
	s.conn, s.unhook = conn, context.AfterFunc(ctx, func() { conn.Close() })
	s.raw, err = conn.(syscall.Conn).SyscallConn()
	return err
}

func (s *socket) send(lines []byte) error {
	if s.scheme == "tcp" {
		if err := s.awaitRoom(); err != nil {
			return err
		}
	}
	_, err := s.conn.Write(lines)
	if err == nil && s.scheme == "udp" {
		err = s.refusal()
	}
	return err
}

// awaitRoom waits until a batch will be taken whole. Left to itself TCP takes
// half a line when its buffer fills, and takes a line in vain after the peer has closed.
func (s *socket) awaitRoom() error {
	poll := [1]unix.PollFd{{Events: unix.POLLOUT | unix.POLLRDHUP}}
	err := s.raw.Write(func(fd uintptr) bool {
		poll[0].Fd = int32(fd)
		for {
			if n, err := unix.Poll(poll[:], 0); !errors.Is(err, unix.EINTR) {
				return n != 0
			}
		}
	})
	if err == nil && poll[0].Revents&unix.POLLRDHUP != 0 {
		return errHungUp
	}
	return err
}

// refusal returns the ICMP error that a datagram met. From this host it comes
// at once, so the line can be kept until a local collector is back.
func (s *socket) refusal() error {
	var errno int
	err := s.raw.Control(func(fd uintptr) { errno, _ = unix.GetsockoptInt(int(fd), unix.SOL_SOCKET, unix.SO_ERROR) })
	if errno != 0 {
		return unix.Errno(errno)
	}
	return err
}

func (s *socket) batchSize() int {
	if s.scheme == "udp" {
		return 0 // a datagram for each line
	}
	return atomicBatch
}

func (s *socket) close() {
	if s.conn != nil {
		s.unhook()
		s.conn.Close()
		s.conn = nil
	}
}
