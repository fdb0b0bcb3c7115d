// Command record measures real TCP through a 10 Mbit/s shaper between network
// namespaces, and prints the RTTs as CSV. The flows are paced, and go on and
// off at random. It needs root and fping.
//
//	go run ./internal/training/record -tcp bbr -flows 9 -mbit 1.6 > linux-bbr.csv
package main

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"log"
	"math"
	"math/rand/v2"
	"net"
	"net/netip"
	"os"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sys/unix"

	"probe/internal/netlab"
	"probe/internal/training"
)

const interval = 5 * time.Millisecond

func main() {
	var (
		control = flag.String("tcp", "cubic", "the congestion control")
		flows   = flag.Int("flows", 10, "the number of flows")
		mbit    = flag.Float64("mbit", 1.4, "each flow's pace")
		spell   = flag.Duration("spell", 600*time.Millisecond, "the mean time on, and off")
		queue   = flag.Duration("queue", 100*time.Millisecond, "the shaper's queue")
		length  = flag.Duration("duration", 4*time.Minute, "how long to record")
	)
	flag.Parse()
	err := netlab.Run(func(lab *netlab.Lab) error {
		line := lab.Line()
		line.RouterOut.Shape("10mbit", *queue)
		sink := netip.AddrPortFrom(line.Receiver.V4, 9)
		line.Receiver.Do(func() error { return discard(sink) })
		for range *flows {
			line.Sender.Do(func() error { return startFlow(sink, *control, *mbit, *spell) })
		}
		return measure(line, *length)
	})
	if err != nil {
		log.Fatal(err)
	}
}

func discard(at netip.AddrPort) error {
	listener, err := net.Listen("tcp", at.String())
	if err != nil {
		return err
	}
	go func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			go func() { _, _ = io.Copy(io.Discard, conn) }()
		}
	}()
	return nil
}

// chunk is the most that waits in a socket, so that a flow stops soon after its spell.
const chunk = 4096

func startFlow(to netip.AddrPort, control string, mbit float64, spell time.Duration) error {
	conn, err := net.DialTCP("tcp", nil, net.TCPAddrFromAddrPort(to))
	if err != nil {
		return err
	}
	raw, err := conn.SyscallConn()
	if err != nil {
		return err
	}
	var refused error
	err = raw.Control(func(fd uintptr) {
		refused = errors.Join(
			unix.SetsockoptString(int(fd), unix.IPPROTO_TCP, unix.TCP_CONGESTION, control),
			unix.SetsockoptInt(int(fd), unix.IPPROTO_TCP, unix.TCP_NOTSENT_LOWAT, chunk),
			unix.SetsockoptInt(int(fd), unix.SOL_SOCKET, unix.SO_MAX_PACING_RATE, int(mbit*1e6/8)))
	})
	if err := errors.Join(err, refused); err != nil {
		return err
	}
	draw := func() time.Duration { return time.Duration(training.Pareto(rand.ExpFloat64(), float64(spell))) }
	go func() {
		data := make([]byte, chunk)
		for {
			time.Sleep(draw())
			for end := time.Now().Add(draw()); time.Now().Before(end); {
				if _, err := conn.Write(data); err != nil {
					log.Fatal(err)
				}
			}
		}
	}()
	return nil
}

func measure(line netlab.Line, length time.Duration) error {
	count, period := fmt.Sprint(int(length/interval)), fmt.Sprint(interval.Milliseconds())
	// fping exits with 1 if a probe was lost, so its output decides.
	out, err := line.Sender.Command("fping", "-q", "-C", count, "-p", period, "-i", "1", "-t", "2000", "-b", "512",
		line.Receiver.V4.String()).CombinedOutput()
	_, rtts, ok := strings.Cut(string(out), line.Receiver.V4.String()+" : ")
	if !ok {
		return errors.Join(fmt.Errorf("fping: %s", out), err)
	}
	var trace training.Trace
	for i, text := range strings.Fields(rtts) {
		ms, err := strconv.ParseFloat(text, 64)
		if err != nil {
			ms = math.NaN()
		}
		trace.Probes = append(trace.Probes, training.Probe{Sent: float64(i) * interval.Seconds(), RTT: ms / 1000})
	}
	return trace.WriteCSV(os.Stdout)
}
