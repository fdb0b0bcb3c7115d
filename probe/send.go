package probe

import (
	"errors"
	"time"

	"golang.org/x/sys/unix"

	"probe/probe/internal/mmsg"
)

const (
	// sendTries allows for ICMP errors about other probes, each of which fails the
	// socket's next send, whatever its destination.
	sendTries = 3
	// maxUnstamped is more probes than a send buffer holds.
	maxUnstamped = 1024
	// maxVagueness is longer than a burst takes unless its thread is put aside.
	maxVagueness = time.Millisecond
)

// resize makes the batches large enough for a burst of n.
func (sh *shard) resize(n int) {
	if sh.out != nil && n <= len(sh.out.Messages) {
		return
	}
	n = min(2*n-1, maxBurst)
	sh.out = mmsg.NewBatch(n, 0, 0)
	for i := range sh.out.Messages {
		sh.out.Messages[i].Data = sh.format.template()
	}
	// With one to spare, a batch that is not full shows that nothing is left to read.
	sh.in = mmsg.NewBatch(n+1, sh.kind.size+replyOverhead, controlSize)
	sh.reports = mmsg.NewBatch(n+1, quoteSize, controlSize)
}

// send sends one probe to each of the sessions, and reorders them.
func (sh *shard) send(sessions []*Session, slot uint64, now time.Duration) {
	for len(sessions) > 0 {
		sock, n := sessions[0].socket, 0
		for i, s := range sessions {
			if s.socket == sock {
				sessions[n], sessions[i] = s, sessions[n]
				n++
			}
		}
		sh.sendOn(sock, sessions[:n], slot, now)
		sessions = sessions[n:]
	}
}

func (sh *shard) sendOn(sock *socket, sessions []*Session, slot uint64, now time.Duration) {
	sock.lastSend = now
	wall := sh.clock.wall()
	for i, s := range sessions {
		m := &sh.out.Messages[i]
		m.Addr, sh.tokens[i] = s.wire, sh.format.token(wall)
		sh.format.put(m.Data, sock.id, tag{s.ledger.next, sh.tokens[i]})
		s.tried(now)
	}
	for next, tries := 0, 1; next < len(sessions); {
		n, err := sh.transmit(sock, sessions, next, slot)
		switch next += n; {
		case err == nil:
			tries = 1
		case tries < sendTries && !isFinal(err):
			tries++
		default:
			s := sessions[next]
			s.post(event{status: NotSent, at: now, slot: slot - s.firstSlot, err: err})
			next, tries = next+1, 1
		}
	}
}

// transmit makes one system call for the probes of sessions[from:], and enters
// those that left in their ledgers, with their timestamps.
func (sh *shard) transmit(sock *socket, sessions []*Session, from int, slot uint64) (int, error) {
	before := sh.clock.now()
	n, err := sh.out.Send(sock.fd, from, len(sessions))
	failed := from+n < len(sessions)
	// A drop at the interface's full queue is congestion like any other. It is left
	// to time out, as it would on a raw socket, which is not told of it.
	if errors.Is(err, unix.ENOBUFS) {
		n, err = 1, nil
	}
	sent := sessions[from : from+n]
	for i, s := range sent {
		s.ledger.open(slot-s.firstSlot, sh.tokens[from+i], before)
	}
	sh.readReports(sock, sent)
	for _, s := range sent {
		r := s.ledger.newest()
		s.post(event{status: Sent, number: r.number, at: r.sent})
		if !r.stamped {
			r.vague = sh.clock.now()-before > maxVagueness
			sock.unstamped.pushWithin(maxUnstamped, unstamped{s, r.number, sock.counter})
		}
		sock.counter++
	}
	if failed {
		_ = sock.restartCounter() // it worked when the socket was opened
	}
	return n, err
}

// isFinal reports whether err can only be about the packet being sent: a full
// buffer, or this host's firewall.
func isFinal(err error) bool {
	return errors.Is(err, unix.EAGAIN) || errors.Is(err, unix.EPERM)
}
