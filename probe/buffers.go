package probe

import (
	"slices"
	"time"

	"probe/probe/internal/mmsg"
)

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

// backlog is how much longer the session has waited for a reply than its path
// alone explains.
func (s *Session) backlog() time.Duration { return s.lastTry - s.answeredSent - s.leastRTT }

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
		worst = max(worst, s.backlog())
	}
	for i, s := range sharing {
		// One interval's backlog is only the probe that has just been sent.
		if s.backlog() > max(worst/2, 3*sh.kind.interval/2) {
			if spare := sh.spare(i%maxSpares, now); spare != nil {
				s.moveTo(spare, now)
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
