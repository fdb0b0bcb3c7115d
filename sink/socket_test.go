package sink

import (
	"bufio"
	"io"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"
)

func listen(t testing.TB, network string) net.Listener {
	where := "127.0.0.1:0"
	if network == "unix" {
		// A test's own directory can be too long for a socket's path.
		dir := must(os.MkdirTemp("", "sink")) //nolint:usetesting // see above
		t.Cleanup(func() { os.RemoveAll(dir) })
		where = filepath.Join(dir, "s")
	}
	l := must(net.Listen(network, where))
	t.Cleanup(func() { l.Close() })
	return l
}

func TestCollectorDiesAndComesBack(t *testing.T) {
	for _, network := range []string{"tcp", "unix"} {
		t.Run(network, func(t *testing.T) {
			l := listen(t, network)
			o, log := openOutputs(t, 0, network+"://"+l.Addr().String())
			conn := must(l.Accept())
			send(o, 0, 1)
			wantSamples(t, must(bufio.NewReader(conn).ReadString('\n')), 0, 1)
			l.Close()
			conn.Close()

			send(o, 1, 100)
			log.await(t, "failed")
			l = must(net.Listen(network, l.Addr().String()))
			defer l.Close()
			conn = must(l.Accept())
			defer conn.Close()
			log.await(t, "works again")
			go o.Close(t.Context())
			wantSamples(t, string(must(io.ReadAll(conn))), 1, 100)
		})
	}
}

func TestStalledCollectorGetsWholeLinesAndAnExactCount(t *testing.T) {
	for _, network := range []string{"tcp", "unix"} {
		t.Run(network, func(t *testing.T) {
			l := listen(t, network)
			o, _ := openOutputs(t, 0, network+"://"+l.Addr().String())
			const n = 15000 // more than the kernel buffers
			send(o, 0, n)
			conn := must(l.Accept())
			defer conn.Close()

			out := (*o.open.Load())[0]
			o.Close(within(t, 300*ms))
			<-out.finished
			got, dropped := len(parse(t, string(must(io.ReadAll(conn))))), int(out.drops().Samples)
			if dropped == 0 || got+dropped != n {
				t.Errorf("%d lines came and %d were dropped, of %d", got, dropped, n)
			}
		})
	}
}

func TestUDP(t *testing.T) {
	conn := must(net.ListenPacket("udp", "127.0.0.1:0"))
	where := conn.LocalAddr().String()
	conn.Close()
	o, log := openOutputs(t, 0, "udp://"+where)
	send(o, 0, 2)
	o.Summary(&Summary{Origin: &Origin{Target: strings.Repeat("x", 70000)}})
	send(o, 2, 4)
	log.await(t, "connection refused")

	conn = must(net.ListenPacket("udp", where))
	defer conn.Close()
	datagram := make([]byte, 2000)
	for seq := range 4 {
		n, _, err := conn.ReadFrom(datagram)
		if err != nil {
			t.Fatal(err)
		}
		wantSamples(t, string(datagram[:n]), seq, seq+1)
	}
	if got := o.Drops()["udp://"+where]; got != (Drops{Summaries: 1}) {
		t.Errorf("drops = %v, want the line that fits no datagram", got)
	}
}

func TestSocketGivenAsFile(t *testing.T) {
	path := listen(t, "unix").Addr().String()
	o, _ := openOutputs(t, 0)
	if err := o.Set([]string{path}, 0); err == nil || !strings.Contains(err.Error(), "unix://"+path) {
		t.Errorf("Set = %v, want advice to write unix://", err)
	}
}

// BenchmarkAlertToUnixSocket times an alert from the call to the collector's
// read, with a sample queued before it and the writer asleep.
func BenchmarkAlertToUnixSocket(b *testing.B) {
	l := listen(b, "unix")
	o, _ := openOutputs(b, 0, "unix://"+l.Addr().String())
	s, a := sample(0), alert(gateway, 0, Congestion, Firing)
	o.Alert(a)
	conn := must(l.Accept())
	defer conn.Close()
	lines := bufio.NewReader(conn)
	must(lines.ReadSlice('\n'))
	var delays []time.Duration
	for b.Loop() {
		o.Sample(s)
		time.Sleep(ms)
		began := time.Now()
		o.Alert(a)
		must(lines.ReadSlice('\n'))
		must(lines.ReadSlice('\n'))
		delays = append(delays, time.Since(began))
	}
	slices.Sort(delays)
	b.ReportMetric(float64(delays[len(delays)*99/100])/1e3, "p99-µs")
}
