package demo

import (
	"net"
	"testing"
	"time"

	"go.uber.org/goleak"

	"probe/probe/stamp"
)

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
