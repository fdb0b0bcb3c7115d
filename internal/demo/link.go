// Package demo provides a path that congests now and then, on loopback and
// without privileges: a queue under changing cross traffic, between the
// sender and a real reflector. It knows nothing of the agent that probes it.
package demo

import (
	"context"
	"errors"
	"math/rand/v2"
	"net"
	"net/netip"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"probe/probe/stamp"
)

const (
	headers = 28 // bytes of IPv4 and UDP
	// mostInTransit is several times what the link holds of probes 1 ms apart.
	mostInTransit = 1024
)

// A Link carries one sender's UDP probes to a reflector, and the replies back.
type Link struct {
	conn      *net.UDPConn
	reflector *stamp.Reflector
}

// A packet is a reply on its way through the link.
type packet struct {
	stamp.Reply
	data []byte
	to   netip.AddrPort
	due  time.Time
}

// Open opens a Link on loopback.
func Open() (*Link, error) {
	conn, err := net.ListenUDP("udp", &net.UDPAddr{IP: net.IPv4(127, 0, 0, 1)})
	if err != nil {
		return nil, err
	}
	reflector, err := stamp.Listen("127.0.0.1:0", stamp.Policy{})
	if err != nil {
		conn.Close()
		return nil, err
	}
	return &Link{conn, reflector}, nil
}

// Addr is where to send probes.
func (l *Link) Addr() net.Addr { return l.conn.LocalAddr() }

// Close ends Run.
func (l *Link) Close() error { return errors.Join(l.conn.Close(), l.reflector.Close()) }

// Run carries packets until l is closed. The seed decides the cross traffic.
func (l *Link) Run(seed uint64) error {
	transit := make(chan packet, mostInTransit)
	var group errgroup.Group
	group.Go(func() error { return l.reflector.Serve(context.Background()) })
	group.Go(func() error {
		defer close(transit)
		return l.receive(newBottleneck(rand.New(rand.NewPCG(seed, 0))), transit)
	})
	codec := stamp.NewCodec(nil)
	for p := range transit {
		time.Sleep(time.Until(p.due))
		// A real link does not wait its turn for a CPU. This one does, so it
		// declares its lateness as the reflector's time, which senders subtract.
		p.Received, p.Sent = stamp.NewTimestamp(p.due), stamp.NewTimestamp(time.Now())
		codec.PutReply(p.data, p.Reply)
		l.send(p.data, p.to)
	}
	return group.Wait()
}

// receive hands probes on to the reflector, and puts its replies in the queue.
func (l *Link) receive(queue *bottleneck, transit chan<- packet) error {
	start, codec, buffer := time.Now(), stamp.NewCodec(nil), make([]byte, fullPacket)
	var sender netip.AddrPort
	for {
		n, from, err := l.conn.ReadFromUDPAddrPort(buffer)
		switch {
		case errors.Is(err, net.ErrClosed):
			return nil
		case err != nil:
			return err
		case from != l.reflector.Addr():
			sender = from
			l.send(buffer[:n], l.reflector.Addr())
			continue
		}
		reply, _ := codec.ParseReply(buffer[:n]) // our own reflector wrote it
		// It joins the queue as of when the probe was sent, unless the clock has stepped.
		now := time.Now()
		age := min(max(stamp.NewTimestamp(now).Sub(reply.Time), 0), time.Second)
		if leaves, ok := queue.pass(now.Sub(start)-age, n+headers); ok {
			transit <- packet{reply, slices.Clone(buffer[:n]), sender, start.Add(leaves + idleRTT)}
		}
	}
}

// send loses a packet that it cannot send, as any link would.
func (l *Link) send(data []byte, to netip.AddrPort) { _, _ = l.conn.WriteToUDPAddrPort(data, to) }
