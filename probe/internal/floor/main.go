// Command floor is the benchmark's yardstick: the least that a program can do to
// measure RTTs with kernel timestamps on the prober's schedule. It sends ICMP
// echoes from ping sockets in bursts of 32, spread over the interval, reads both
// timestamps, and at the end prints the first target's RTTs in milliseconds.
//
//	floor INTERVAL DURATION ADDRESS...
package main

import (
	"bufio"
	"cmp"
	"fmt"
	"log"
	"net/netip"
	"os"
	"runtime"
	"slices"
	"time"

	"golang.org/x/sys/unix"

	"probe/probe/internal/mmsg"
)

const (
	burstSize  = 32
	packetSize = 8 + 512
)

func main() {
	if len(os.Args) < 4 {
		log.Fatal("usage: floor INTERVAL DURATION ADDRESS...")
	}
	interval, duration := must(time.ParseDuration(os.Args[1])), must(time.ParseDuration(os.Args[2]))
	bursts := slices.Collect(slices.Chunk(os.Args[3:], burstSize))
	runtime.GOMAXPROCS(min(runtime.NumCPU(), 1+len(bursts)/8))

	var now unix.Timespec
	_ = unix.ClockGettime(unix.CLOCK_MONOTONIC, &now)
	start, first := time.Now(), make(chan []time.Duration)
	for i, targets := range bursts {
		b, phase := newBurst(targets), interval*time.Duration(i)/time.Duration(len(bursts))
		timer := must(unix.TimerfdCreate(unix.CLOCK_MONOTONIC, unix.TFD_NONBLOCK))
		go func() {
			rtts := make([]time.Duration, 0, duration/interval+1)
			_ = must(os.NewFile(uintptr(timer), "timer").SyscallConn()).Read(func(fd uintptr) bool {
				if rtt := b.exchange(); rtt > 0 {
					rtts = append(rtts, rtt)
				}
				next := phase + (time.Since(start) - phase + interval).Truncate(interval)
				mmsg.SetTimer(fd, time.Duration(now.Nano())+next)
				return next > duration
			})
			if i == 0 {
				first <- rtts
			}
		}()
	}
	out := bufio.NewWriter(os.Stdout)
	defer out.Flush()
	fmt.Fprintln(out, "rtt_ms")
	for _, rtt := range <-first {
		fmt.Fprintf(out, "%.6f\n", rtt.Seconds()*1000)
	}
}

type burst struct {
	fd                  int
	out, stamps, echoes *mmsg.Batch
}

func newBurst(targets []string) *burst {
	n := len(targets)
	b := &burst{
		fd:  must(unix.Socket(unix.AF_INET, unix.SOCK_DGRAM, unix.IPPROTO_ICMP)),
		out: mmsg.NewBatch(n, packetSize, 0), stamps: mmsg.NewBatch(n, 0, 128), echoes: mmsg.NewBatch(n, packetSize, 64),
	}
	must(0, unix.SetsockoptInt(b.fd, unix.SOL_SOCKET, unix.SO_TIMESTAMPING,
		unix.SOF_TIMESTAMPING_TX_SCHED|unix.SOF_TIMESTAMPING_RX_SOFTWARE|unix.SOF_TIMESTAMPING_SOFTWARE|unix.SOF_TIMESTAMPING_OPT_TSONLY))
	for i, target := range targets {
		b.out.Messages[i].Addr = mmsg.NewAddr(netip.AddrPortFrom(must(netip.ParseAddr(target)), 0), 0)
		b.out.Messages[i].Data[0] = 8 // echo request
	}
	return b
}

// exchange returns the first target's RTT. Over a veth pair the replies are
// there as soon as the sending is done, so there is nothing to match.
func (b *burst) exchange() time.Duration {
	must(b.out.Send(b.fd, 0, len(b.out.Messages)))
	_, noStamp := b.stamps.Recv(b.fd, unix.MSG_ERRQUEUE)
	_, noEcho := b.echoes.Recv(b.fd, 0)
	if cmp.Or(noStamp, noEcho) != nil {
		return 0
	}
	return stamp(&b.echoes.Messages[0]) - stamp(&b.stamps.Messages[0])
}

func stamp(m *mmsg.Message) time.Duration {
	for header, data := range m.Controls() {
		if header.Level == unix.SOL_SOCKET {
			at := mmsg.As[unix.Timespec](data)
			return time.Duration(at.Nano())
		}
	}
	return 0
}

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}
