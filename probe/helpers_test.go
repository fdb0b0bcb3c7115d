package probe

import (
	"net"
	"net/netip"
	"slices"
	"sync"
	"testing"
	"time"

	"go.uber.org/goleak"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

// A journal is an Observer that keeps every sample and checks their order.
type journal struct {
	t testing.TB

	mu      sync.Mutex
	samples []Sample
	told    time.Duration
}

func (j *journal) Observe(s Sample) {
	j.Advance(s.At)
	j.mu.Lock()
	defer j.mu.Unlock()
	j.samples = append(j.samples, s)
}

func (j *journal) Advance(now time.Duration) {
	j.mu.Lock()
	defer j.mu.Unlock()
	if now < j.told {
		j.t.Errorf("time went back from %v to %v", j.told, now)
	}
	j.told = now
}

func (j *journal) with(status Status) []Sample {
	j.mu.Lock()
	defer j.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(j.samples), func(s Sample) bool { return s.Status != status })
}

// await returns the samples of a status once there are n.
func (j *journal) await(n int, status Status) []Sample {
	j.t.Helper()
	for deadline := time.Now().Add(20 * time.Second); time.Now().Before(deadline); time.Sleep(5 * time.Millisecond) {
		if samples := j.with(status); len(samples) >= n {
			return samples
		}
	}
	j.t.Fatalf("%d samples of status %d, want %d", len(j.with(status)), status, n)
	return nil
}

func (j *journal) none(statuses ...Status) {
	j.t.Helper()
	for _, status := range statuses {
		if samples := j.with(status); len(samples) > 0 {
			j.t.Errorf("%d samples of status %d, such as %+v; want none", len(samples), status, samples[0])
		}
	}
}

func medianRTT(samples []Sample) time.Duration {
	rtts := make([]time.Duration, len(samples))
	for i, s := range samples {
		rtts[i] = s.RTT
	}
	slices.Sort(rtts)
	return rtts[len(rtts)/2]
}

func newProber(t testing.TB) *Prober {
	p := New()
	t.Cleanup(p.Close)
	return p
}

func target(protocol Protocol, addr netip.AddrPort) Target {
	return Target{Protocol: protocol, Addr: addr, Interval: Tick, Timeout: 5 * time.Second, Size: 512}
}

func add(t testing.TB, p *Prober, target Target, o Observer) *Session {
	t.Helper()
	s, err := p.Add(target, o)
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func watch(t testing.TB, p *Prober, target Target) *journal {
	t.Helper()
	j := &journal{t: t}
	add(t, p, target, j)
	return j
}

// A visit is one probe's arrival at a far end.
type visit struct {
	n      int // from 0
	packet []byte
	from   netip.AddrPort
	conn   *net.UDPConn
}

func (v visit) reply(packet []byte) { _, _ = v.conn.WriteToUDPAddrPort(packet, v.from) }
func (v visit) echo()               { v.reply(v.packet) }

// farEnd serves UDP on a loopback address until the test ends.
func farEnd(t testing.TB, host string, handle func(visit)) netip.AddrPort {
	t.Helper()
	conn, err := net.ListenUDP("udp", &net.UDPAddr{IP: net.ParseIP(host)})
	if err != nil {
		t.Skip("no such loopback address:", err)
	}
	var serving sync.WaitGroup
	t.Cleanup(func() { conn.Close(); serving.Wait() })
	serving.Go(func() {
		buffer := make([]byte, MaxSize)
		for n := 0; ; n++ {
			size, from, err := conn.ReadFromUDPAddrPort(buffer)
			if err != nil {
				return
			}
			handle(visit{n, buffer[:size], from, conn})
		}
	})
	return conn.LocalAddr().(*net.UDPAddr).AddrPort()
}
