package probe

import (
	"net/netip"
	"slices"
	"time"

	"probe/probe/internal/mmsg"
)

// A shard's targets share its oldest socket, their home, until one is in trouble.
const (
	// rescueAfter is the silence after which a target gets a new socket, and with it
	// a new port or ICMP id. Firewalls and NATs can stick on a flow through an
	// outage, and a socket stays bound to an interface that has since been replaced.
	rescueAfter = 5 * time.Second
	// homeAfter is the probes after which a target that has moved tries its home
	// again. A try may be lost, so it must be too rare to look like loss.
	homeAfter = 10_000
	// maxSpares bounds the sockets for targets that clog a send buffer. Each raw
	// socket costs the kernel a little for every ICMP packet that the host gets.
	maxSpares = 8
)

// A placement is how a session reaches its target.
type placement struct {
	addr   netip.AddrPort
	wire   mmsg.Addr
	socket *socket
	moved  uint32 // the number of the first probe since it moved or tried home
	// silentSince is the first try since the last reply or move, or zero.
	silentSince time.Duration
	// away is the socket to go back to after the one probe that tries home.
	away *socket
}

// locate finds the interface that the address's zone names now.
func (p *placement) locate() error {
	scope, err := scopeOf(p.addr.Addr())
	if err == nil {
		p.wire = mmsg.NewAddr(p.addr, scope)
	}
	return err
}

func (s *Session) tried(now time.Duration) {
	s.lastTry = now
	if s.silentSince == 0 {
		s.silentSince = now
	}
	if s.away != nil {
		s.socket, s.away = s.away, nil
	}
}

// heardOn takes the session home if this reply shows that home works.
func (s *Session) heardOn(sock *socket, number uint32) {
	if sock != s.socket && number == s.moved {
		s.socket, s.away = sock, nil
	}
}

func (s *Session) moveTo(sock *socket) {
	s.socket, s.away, s.moved, s.silentSince = sock, nil, s.ledger.next, 0
}

func (sh *shard) openSocket(now time.Duration) (*socket, error) {
	sock, err := sh.prober.open(sh.kind)
	if err == nil {
		sock.opened, sock.lastSend = now, now
		sh.sockets = append(sh.sockets, sock)
	}
	return sock, err
}

func (sh *shard) home(now time.Duration) *socket {
	if i := slices.IndexFunc(sh.sockets, func(sock *socket) bool { return !sock.spare }); i >= 0 {
		return sh.sockets[i]
	}
	if sock, err := sh.openSocket(now); err == nil {
		return sock
	}
	return sh.sockets[0]
}

// rescue gives a silent session a new socket, and lets one that has recovered
// try its home.
func (sh *shard) rescue(s *Session, now time.Duration) {
	switch {
	case s.silentSince != 0 && s.lastTry-s.silentSince > max(rescueAfter, s.timeout):
		_ = s.locate() // an interface that is gone already fails every send
		sock := sh.sockets[len(sh.sockets)-1]
		if sock == s.socket || sock.spare || now-sock.opened > rescueAfter {
			var err error
			if sock, err = sh.openSocket(now); err != nil {
				sock = s.socket
			}
		}
		s.moveTo(sock)
	case len(sh.sockets) > 1 && s.ledger.next-s.moved > homeAfter && s.away == nil:
		if home := sh.home(now); home != s.socket {
			s.socket, s.away, s.moved = home, s.socket, s.ledger.next
		}
	}
}

func (sh *shard) closeUnused(now time.Duration) {
	if len(sh.sockets) == 1 {
		return
	}
	sh.sockets = slices.DeleteFunc(sh.sockets, func(sock *socket) bool {
		for _, s := range sh.sessions {
			if s.socket == sock || s.away == sock || now-sock.lastSend < s.timeout+lateWindow {
				return false
			}
		}
		sock.close()
		return true
	})
}
