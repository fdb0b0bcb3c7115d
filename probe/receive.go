package probe

import (
	"net/netip"
	"time"

	"golang.org/x/sys/unix"

	"probe/probe/internal/mmsg"
)

const (
	// replyOverhead covers an IP header with options, an ICMP error's headers, and
	// a TWAMP-light reply that is longer than its request.
	replyOverhead = 128
	// quoteSize holds the longest base packet, STAMP's authenticated one.
	quoteSize = minSizeAuthenticated
	// controlSize holds a timestamp and an extended error with its address.
	controlSize = 128
	// maxDrain bounds one step's reading, so that a flood cannot stop the sending.
	maxDrain = 8192
)

// drain hands each waiting message to handle, with a time by which it had come.
func (sh *shard) drain(sock *socket, b *mmsg.Batch, flags int, handle func(m *mmsg.Message, by time.Duration)) {
	for read := 0; read < maxDrain; read += len(b.Messages) {
		n, err := b.Recv(sock.fd, flags)
		if err == unix.EAGAIN { //nolint:errorlint // a bare errno, on the packet path
			return
		}
		by := sh.clock.now()
		for i := range n {
			handle(&b.Messages[i], by)
		}
		// Any other error is the pending ICMP error, which reading has now cleared.
		// It also cuts a batch short, but only if it comes in those microseconds.
		if err == nil && n < len(b.Messages) {
			return
		}
	}
}

// receive reads all that had arrived on sock by now.
func (sh *shard) receive(sock *socket, now time.Duration) {
	if !sock.reportsRead {
		sh.readReports(sock, nil)
	}
	sock.reportsRead = false
	sh.drain(sock, sh.in, 0, func(m *mmsg.Message, by time.Duration) {
		packet := m.Data
		if sock.raw && !sh.kind.v6 {
			packet = skipIPv4Header(packet)
		}
		stamp, _ := controlsOf(m)
		if sock.raw {
			if to, quote, cause := parseRawError(sh.kind.v6, packet); cause != nil {
				sh.refused(netip.AddrPortFrom(to, 0), quote, cause, stamp, by)
				return
			}
		}
		if s := sh.sessions[m.Addr.AddrPort()]; s != nil && !m.Truncated {
			sh.replied(s, sock, packet, stamp, by)
		}
	})
	sh.inspect(sock, now)
}

func (sh *shard) replied(s *Session, sock *socket, packet []byte, stamp, by time.Duration) {
	t, held, ok := sh.format.parseReply(packet)
	r := s.ledger.match(t)
	if !ok || r == nil {
		return
	}
	if !r.stamped && r.waited == 0 {
		sh.readReports(sock, nil) // it may have left since they were read
	}
	at := sh.arrival(r, stamp, by)
	if r.vague {
		// The buffer had no room for the send timestamp. Any RTT would be our delay.
		s.post(event{status: Dropped, number: r.number, at: at})
		return
	}
	rtt := at - r.sent
	if r.waited < rtt {
		rtt -= r.waited
	}
	if 0 < held && held < rtt {
		rtt -= held
	}
	s.post(event{status: Answered, number: r.number, at: at, rtt: rtt})
	s.heardOn(sock, r.number)
}

func (sh *shard) refused(to netip.AddrPort, quote []byte, cause error, stamp, by time.Duration) {
	s := sh.sessions[to]
	if s == nil {
		return
	}
	var r *record
	if t, ok := sh.format.parseQuote(quote); ok {
		r = s.ledger.match(t)
	} else if s.silentSince != 0 {
		// The quote is too short to say which probe it was. Blaming one that might
		// yet be answered would invent loss, so take one that is long overdue.
		if oldest := s.ledger.oldestInFlight(); oldest != nil && by-oldest.sent > s.timeout/2 {
			r = oldest
		}
	}
	if r != nil {
		s.post(event{status: Refused, number: r.number, at: sh.arrival(r, stamp, by), err: cause})
	}
}

// arrival returns when an answer to r came: by the kernel's stamp if that makes
// sense, or else when it was read.
func (sh *shard) arrival(r *record, stamp, by time.Duration) time.Duration {
	if at, ok := sh.clock.translate(stamp, r.sent+1, by); ok {
		return at
	}
	return by
}

// readReports reads the error queue, which holds ICMP errors and the timestamps
// of sent probes. Those of the last system call went to sent, in order.
func (sh *shard) readReports(sock *socket, sent []*Session) {
	sock.reportsRead = true
	sh.drain(sock, sh.reports, unix.MSG_ERRQUEUE, func(m *mmsg.Message, by time.Duration) {
		switch stamp, report := controlsOf(m); report.Origin {
		case unix.SO_EE_ORIGIN_TIMESTAMPING:
			sh.stamped(sock, sent, report.Data, stamp, by)
		case unix.SO_EE_ORIGIN_ICMP, unix.SO_EE_ORIGIN_ICMP6:
			if cause := refusal(sh.kind.v6, report.Type, report.Code); cause != nil {
				sh.refused(m.Addr.AddrPort(), m.Data, cause, stamp, by)
			}
		}
	})
}

func (sh *shard) stamped(sock *socket, sent []*Session, counter uint32, stamp, by time.Duration) {
	if i := counter - sock.counter; i < uint32(len(sent)) {
		r := sent[i].ledger.newest()
		if at, ok := sh.clock.translate(stamp, r.sent, by); ok {
			// A VLAN, bond or bridge adds a stamp for each layer. The first counts.
			if !r.stamped {
				r.sent, r.stamped = at, true
			}
			return
		}
	}
	// The probe had to wait for its neighbour's address, which is not path delay.
	// The newest is tried first, because counters repeat after a failed send.
	for i := sock.unstamped.size - 1; i >= 0; i-- {
		if u := sock.unstamped.at(i); u.counter == counter && u.session != nil {
			if r := u.session.ledger.find(u.number); r != nil {
				if at, ok := sh.clock.translate(stamp, r.sent, by); ok {
					r.waited, r.vague = at-r.sent, false
				}
			}
			u.session = nil
			return
		}
	}
}

// controlsOf returns a message's timestamp, in Unix time, and its extended error.
func controlsOf(m *mmsg.Message) (stamp time.Duration, report unix.SockExtendedErr) {
	for header, data := range m.Controls() {
		switch {
		case header.Level == unix.SOL_SOCKET && header.Type == unix.SCM_TIMESTAMPING:
			software := mmsg.As[unix.Timespec](data)
			stamp = time.Duration(software.Nano())
		case header.Level == unix.SOL_IP && header.Type == unix.IP_RECVERR,
			header.Level == unix.SOL_IPV6 && header.Type == unix.IPV6_RECVERR:
			report = mmsg.As[unix.SockExtendedErr](data)
		}
	}
	return stamp, report
}
