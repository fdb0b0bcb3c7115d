package stamp

import (
	"bytes"
	"net"
	"net/netip"
	"testing"
	"time"

	"go.uber.org/goleak"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

// patience is only ever used up by a test that fails.
const patience = 20 * time.Second

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func listenLoopback(t testing.TB, p Policy) *Reflector {
	r, err := Listen("127.0.0.1:0", p)
	check(t, err)
	return r
}

func serve(t testing.TB, r *Reflector) *Reflector {
	done := make(chan error)
	go func() { done <- r.Serve(t.Context()) }()
	t.Cleanup(func() { check(t, <-done) })
	return r
}

// A client is a sender's socket.
type client struct {
	*net.UDPConn
	t      testing.TB
	buffer []byte
}

func newClient(t testing.TB, address string) client {
	conn, err := net.ListenPacket("udp", address)
	check(t, err)
	t.Cleanup(func() { conn.Close() })
	check(t, conn.SetDeadline(time.Now().Add(patience)))
	return client{conn.(*net.UDPConn), t, make([]byte, maxDatagram)}
}

func (c client) send(to netip.AddrPort, packet []byte) {
	_, err := c.WriteToUDPAddrPort(packet, to)
	check(c.t, err)
}

func (c client) receive() []byte {
	n, err := c.Read(c.buffer)
	check(c.t, err)
	return c.buffer[:n]
}

// settled returns r's counts once they cover n packets.
func settled(t *testing.T, r *Reflector, n uint64) Stats {
	t.Helper()
	for start := time.Now(); time.Since(start) < patience; time.Sleep(time.Millisecond) {
		stats, sum := r.Stats(), uint64(0)
		for _, count := range stats {
			sum += count.Packets
		}
		if sum >= n {
			return stats
		}
	}
	t.Fatalf("%+v does not come to %d packets", r.Stats(), n)
	return Stats{}
}

func TestReplyIsAsLongAsItsRequest(t *testing.T) {
	r, c, codec := serve(t, listenLoopback(t, Policy{})), newClient(t, "127.0.0.1:0"), NewCodec(nil)
	for _, size := range []int{44, 47, 48, 512, 65507} {
		packet := request(codec, size)
		packet[12], packet[13] = 0x81, 0x07
		c.send(r.Addr(), packet)
		answer := c.receive()
		if got, err := codec.ParseReply(answer); len(answer) != size || got.Request != testRequest {
			t.Errorf("%d bytes got %d: %+v, %v", size, len(answer), got, err)
		}
		if !bytes.Equal(answer[36:38], packet[12:14]) {
			t.Errorf("the error estimate came back as %x", answer[36:38])
		}
	}
}

func TestTimeSpentWaitingIsTheReflectors(t *testing.T) {
	r, c, codec := listenLoopback(t, Policy{}), newClient(t, "127.0.0.1:0"), NewCodec(nil)
	time.Sleep(500 * time.Millisecond) // the kernel turns timestamps on in the background
	before := NewTimestamp(time.Now())
	c.send(r.Addr(), request(codec, 512))
	time.Sleep(100 * time.Millisecond)
	woke := NewTimestamp(time.Now())
	serve(t, r)
	got, err := codec.ParseReply(c.receive())
	if err != nil || got.Received.Sub(before) < 0 || got.Received.Sub(woke) >= 0 || got.Sent.Sub(woke) < 0 {
		t.Errorf("received %v and sent %v after waking: %v", got.Received.Sub(woke), got.Sent.Sub(woke), err)
	}
}

func TestPolicy(t *testing.T) {
	plain, keyed, otherKey := NewCodec(nil), NewCodec(testKey), []byte("another key")
	networks := func(s string) []netip.Prefix { return []netip.Prefix{netip.MustParsePrefix(s)} }
	for name, test := range map[string]struct {
		Policy
		packet []byte
		want   Outcome
	}{
		"allowed":        {Policy{Allow: networks("127.0.0.0/8")}, request(plain, 44), Answered},
		"not allowed":    {Policy{Allow: networks("127.0.0.2/32")}, request(plain, 44), NotAllowed},
		"second key":     {Policy{Keys: [][]byte{otherKey, testKey}}, request(keyed, 512), Answered},
		"wrong key":      {Policy{Keys: [][]byte{otherKey}}, request(keyed, 512), WrongKey},
		"no key":         {Policy{Keys: [][]byte{testKey}}, request(plain, 512), WrongKey},
		"no key, short":  {Policy{Keys: [][]byte{testKey}}, request(plain, 44), WrongKey},
		"unexpected key": {Policy{}, request(keyed, 512), NotRequest},
		"signed reply":   {Policy{Keys: [][]byte{testKey}}, reply(keyed), NotRequest},
		"short":          {Policy{}, make([]byte, 43), NotRequest},
		"empty":          {Policy{}, nil, NotRequest},
		"text":           {Policy{}, bytes.Repeat([]byte("chargen "), 9), NotRequest},
	} {
		t.Run(name, func(t *testing.T) {
			r := serve(t, listenLoopback(t, test.Policy))
			newClient(t, "127.0.0.1:0").send(r.Addr(), test.packet)
			var want Stats
			want[test.want] = Count{1, netip.MustParseAddr("127.0.0.1")}
			if got := settled(t, r, 1); got != want {
				t.Errorf("got %+v, want %+v", got, want)
			}
		})
	}
}

func TestBadPolicy(t *testing.T) {
	for _, p := range []Policy{{Rate: -1}, {Rate: MaxRate + 1}, {Keys: [][]byte{nil}}} {
		if _, err := Listen("127.0.0.1:0", p); err == nil {
			t.Errorf("%+v was accepted", p)
		}
	}
}

func TestRateLimitsOneSourceAndCountsItsDrops(t *testing.T) {
	r, packet := listenLoopback(t, Policy{Rate: 1}), request(NewCodec(nil), 44)
	greedy, modest := newClient(t, "127.0.0.2:0"), newClient(t, "127.0.0.3:0")
	for range 10 {
		greedy.send(r.Addr(), packet)
	}
	modest.send(r.Addr(), packet)
	want := Stats{Answered: {2, netip.MustParseAddr("127.0.0.3")}, OverRate: {9, netip.MustParseAddr("127.0.0.2")}}
	if got := settled(t, serve(t, r), 11); got != want {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

func TestOverflowIsCounted(t *testing.T) {
	const sent = 200
	r, c := listenLoopback(t, Policy{}), newClient(t, "127.0.0.1:0")
	check(t, r.conn.SetReadBuffer(1<<16))
	for range sent {
		c.send(r.Addr(), request(NewCodec(nil), 1000))
	}
	got := settled(t, serve(t, r), sent)
	if got[Overflowed].Packets == 0 || got[Answered].Packets+got[Overflowed].Packets != sent {
		t.Errorf("got %+v", got)
	}
}

// A request with a forged source is the same, to both parties, as one that the
// peer's own socket sent.
func TestNoLoop(t *testing.T) {
	codec := NewCodec(nil)
	for name, peerAnswer := range map[string]func([]byte) []byte{
		"echo server": func(packet []byte) []byte { return packet },
		"TWAMP-light without a clock": func(packet []byte) []byte {
			answer := make([]byte, len(packet))
			copy(answer[24:], packet[:14])
			return answer
		},
	} {
		t.Run(name, func(t *testing.T) {
			r, peer := serve(t, listenLoopback(t, Policy{})), newClient(t, "127.0.0.1:0")
			peer.send(r.Addr(), request(codec, 512))
			peer.send(r.Addr(), peerAnswer(peer.receive()))
			if got := settled(t, r, 2); got[Answered].Packets != 1 || got[NotRequest].Packets != 1 {
				t.Errorf("got %+v", got)
			}
		})
	}
	t.Run("reflector", func(t *testing.T) {
		a, b := serve(t, listenLoopback(t, Policy{})), serve(t, listenLoopback(t, Policy{}))
		_, err := a.conn.WriteToUDPAddrPort(request(codec, 512), b.Addr())
		check(t, err)
		if got := settled(t, a, 1); got[Answered].Packets != 0 || got[NotRequest].Packets != 1 {
			t.Errorf("got %+v", got)
		}
	})
}

func TestReflectorDoesNotAllocate(t *testing.T) {
	r := serve(t, listenLoopback(t, Policy{Keys: [][]byte{testKey}, Allow: []netip.Prefix{netip.MustParsePrefix("127.0.0.0/8")}}))
	c, packet := newClient(t, "127.0.0.1:0"), request(NewCodec(testKey), 512)
	if n := testing.AllocsPerRun(200, func() { c.send(r.Addr(), packet); c.receive() }); n != 0 {
		t.Errorf("%v allocations a packet", n)
	}
}

// BenchmarkReflect times a burst's round trip, the client's half included.
func BenchmarkReflect(b *testing.B) {
	r, c := serve(b, listenLoopback(b, Policy{Rate: MaxRate})), newClient(b, "127.0.0.1:0")
	check(b, c.SetDeadline(time.Time{}))
	packet := request(NewCodec(nil), 512)
	for b.Loop() {
		for range batchSize {
			c.send(r.Addr(), packet)
		}
		for range batchSize {
			c.receive()
		}
	}
	b.ReportMetric(float64(b.N*batchSize)/b.Elapsed().Seconds(), "packets/s")
}
