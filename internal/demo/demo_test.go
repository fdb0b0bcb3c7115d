package demo

import (
	"math/rand/v2"
	"net"
	"testing"
	"time"

	"go.uber.org/goleak"

	"probe/probe/stamp"
)

func TestEverySeedIsCalmAndThenCongestsGraduallyAndAgain(t *testing.T) {
	const interval, probeBytes, congested = 5 * time.Millisecond, 540, 10 * time.Millisecond
	peaks := map[time.Duration]bool{}
	for seed := range uint64(200) {
		b := newBottleneck(rand.New(rand.NewPCG(seed, 0)))
		var episodes int
		var lastCalm, lastCongested, peak time.Duration
		for now := time.Duration(0); now < 20*time.Second; now += interval {
			leaves, _ := b.pass(now, probeBytes)
			wait := leaves - now
			switch peak = max(peak, wait); {
			case wait < congested/4:
				lastCalm = now
			case wait > congested && now-lastCongested > time.Second:
				if episodes++; now < firstTransfer || now-lastCalm < 50*time.Millisecond {
					t.Errorf("seed %d: congested at %v, calm at %v", seed, now, lastCalm)
				}
				fallthrough
			case wait > congested:
				lastCongested = now
			}
		}
		if peaks[peak] = true; episodes < 2 || peak > bufferDepth+interval {
			t.Errorf("seed %d: %d episodes, up to %v", seed, episodes, peak)
		}
	}
	if len(peaks) < 100 {
		t.Errorf("only %d different runs", len(peaks))
	}
}

func TestLinkDelaysRealPacketsAndDeclaresItsLateness(t *testing.T) {
	defer goleak.VerifyNone(t)
	check := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	link, err := Open()
	check(err)
	conn, err := net.Dial("udp", link.Addr().String())
	check(err)
	defer conn.Close()
	check(conn.SetDeadline(time.Now().Add(20 * time.Second)))
	done := make(chan error)
	go func() { done <- link.Run(1) }()

	codec, packet := stamp.NewCodec(nil), make([]byte, 512)
	request := stamp.Request{Seq: 3, Time: stamp.NewTimestamp(time.Now())}
	codec.PutRequest(packet, request)
	_, err = conn.Write(packet)
	check(err)
	n, err := conn.Read(packet)
	check(err)
	took := stamp.NewTimestamp(time.Now()).Sub(request.Time)
	reply, err := codec.ParseReply(packet[:n])
	check(err)
	if rtt := took - reply.Sent.Sub(reply.Received); n != len(packet) || reply.Request != request || rtt < idleRTT || rtt >= took {
		t.Errorf("%d bytes, %+v, an RTT of %v in %v", n, reply, rtt, took)
	}
	check(link.Close())
	check(<-done)
}
