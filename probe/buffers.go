package probe

import (
	"slices"
	"time"

	"probe/probe/internal/mmsg"
)

// sureBacklog marks a hog however much worse others are.
const sureBacklog = 50 * time.Millisecond

// inspect looks for trouble in a socket's own buffers, which must not pass for
// trouble on a path.
func (sh *shard) inspect(sock *socket, now time.Duration) {
	before := sock.buffers
	sock.buffers = mmsg.ReadBuffers(sock.fd)
	if sock.buffers.Drops != before.Drops {
		sh.markOverflowed(sock)
	}
	// Half of the buffer is several bursts' worth, so there is time to act.
	if queued := sock.buffers.Queued; !sock.spare && queued > sock.buffers.Limit/2 && queued > before.Queued {
		sh.evictHogs(sock, now)
	}
}

// markOverflowed notes the probes whose replies could have come since the last
// look: any that no reply had overtaken. Those that time out are Dropped, not Lost.
func (sh *shard) markOverflowed(sock *socket) {
	for _, s := range sh.active {
		if s.socket != sock {
			continue
		}
		for r := range s.ledger.inFlight {
			if r.sent < s.answeredSent {
				break
			}
			r.overflowed = true
		}
	}
}

// backlog is how much longer the session has waited for its next reply than its
// path alone explains.
func (s *Session) backlog(now time.Duration) (waited time.Duration) {
	for r := range s.ledger.inFlight {
		if r.sent < s.answeredSent {
			break
		}
		waited = now - r.sent
	}
	return waited - s.leastRTT
}

// evictHogs moves the targets whose probes are stuck in this host, waiting for
// ARP or in an interface's queue, to spare sockets. Left where they are, they
// would fill the send buffer and fail the probes of all the others.
func (sh *shard) evictHogs(sock *socket, now time.Duration) {
	sharing := slices.DeleteFunc(slices.Clone(sh.active), func(s *Session) bool { return s.socket != sock })
	if len(sh.sessions) == 1 || len(sharing) == 0 {
		return
	}
	var worst time.Duration
	for _, s := range sharing {
		worst = max(worst, s.backlog(now))
	}
	for i, s := range sharing {
		if s.backlog(now) > min(max(worst/2, Tick), sureBacklog) {
			if spare := sh.spare(i%maxSpares, now); spare != nil {
				s.moveTo(spare)
			}
		}
	}
}

// spare returns the nth spare socket, or a new one if there are not that many.
func (sh *shard) spare(n int, now time.Duration) *socket {
	for _, sock := range sh.sockets {
		if sock.spare {
			if n--; n < 0 {
				return sock
			}
		}
	}
	sock, err := sh.openSocket(now)
	if err != nil {
		return nil
	}
	sock.spare = true
	return sock
}
