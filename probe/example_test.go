package probe_test

import (
	"fmt"
	"log"
	"net"
	"time"

	"probe/probe"
)

// replies is an Observer that passes on answered probes without blocking.
type replies chan probe.Sample

func (r replies) Advance(time.Duration) {}

func (r replies) Observe(s probe.Sample) {
	if s.Status == probe.Answered {
		select {
		case r <- s:
		default:
		}
	}
}

func Example() {
	// Any UDP echo server will do for a target.
	server, err := net.ListenUDP("udp", &net.UDPAddr{IP: net.IPv4(127, 0, 0, 1)})
	if err != nil {
		log.Fatal(err)
	}
	defer server.Close()
	go func() {
		for packet := make([]byte, 1500); ; {
			n, from, err := server.ReadFromUDP(packet)
			if err != nil {
				return
			}
			_, _ = server.WriteToUDP(packet[:n], from)
		}
	}()

	prober := probe.New()
	defer prober.Close()
	answered := make(replies, 16)
	_, err = prober.Add(probe.Target{
		Protocol: probe.UDP,
		Addr:     server.LocalAddr().(*net.UDPAddr).AddrPort(),
		Interval: 5 * time.Millisecond,
		Timeout:  2 * time.Second,
		Size:     512,
	}, answered)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println("measured an RTT:", (<-answered).RTT > 0)
	// Output: measured an RTT: true
}
