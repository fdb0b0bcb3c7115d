package stamp_test

import (
	"context"
	"fmt"
	"log"
	"net"
	"time"

	"probe/probe/stamp"
)

func Example() {
	reflector, err := stamp.Listen("127.0.0.1:0", stamp.Policy{})
	if err != nil {
		log.Fatal(err)
	}
	defer reflector.Close()
	go func() {
		if err := reflector.Serve(context.Background()); err != nil {
			log.Print(err)
		}
	}()

	conn, err := net.Dial("udp", reflector.Addr().String())
	if err != nil {
		log.Fatal(err)
	}
	defer conn.Close()
	codec, packet := stamp.NewCodec(nil), make([]byte, 512)
	codec.Pad(packet)
	codec.PutRequest(packet, stamp.Request{Seq: 7, Time: stamp.NewTimestamp(time.Now())})
	if _, err := conn.Write(packet); err != nil {
		log.Fatal(err)
	}
	n, err := conn.Read(packet)
	if err != nil {
		log.Fatal(err)
	}
	reply, err := codec.ParseReply(packet[:n])
	if err != nil {
		log.Fatal(err)
	}
	rtt := stamp.NewTimestamp(time.Now()).Sub(reply.Time) - reply.Sent.Sub(reply.Received)
	fmt.Println(n, "bytes, probe", reply.Seq, "took some time:", rtt > 0)
	// Output: 512 bytes, probe 7 took some time: true
}
