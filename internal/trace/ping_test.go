package trace

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"probe/probe"
)

const (
	iputilsHeading = "PING gw (192.0.2.1) 56(84) bytes of data.\n"
	bsdHeading     = "PING gw (192.0.2.1): 56 data bytes\n"
)

func pong(prefix string, seq int, ms string) string {
	return fmt.Sprintf("%s64 bytes from 192.0.2.1: icmp_seq=%d ttl=64 time=%s ms\n", prefix, seq, ms)
}

var everySecond = Options{Interval: time.Second}

var pingLogs = []example{
	{name: "iputils -D", want: "gw: 0s=10ms 200ms=- 400ms=20ms 600ms=-", start: "2027-01-15T08:00:00Z",
		text: iputilsHeading + pong("[1800000000.010000] ", 1, "10.0") + pong("[1800000000.420000] ", 3, "20.0") +
			"\n--- gw ping statistics ---\n4 packets transmitted, 2 received, 50% packet loss, time 600ms\nrtt min/avg/max/mdev = 10.0/15.0/20.0/5.0 ms\n"},
	{name: "first probes lost", want: "gw: 0s=- 10ms=- 20ms=1ms 30ms=1ms",
		text: iputilsHeading + pong("[1800000000.021] ", 3, "1") + pong("[1800000000.031] ", 4, "1")},
	{name: "-O on a long path", want: "gw: 0s=250ms 100ms=260ms 200ms=-",
		text: iputilsHeading + "[1800000000.100] no answer yet for icmp_seq=1\n[1800000000.200] no answer yet for icmp_seq=2\n" +
			pong("[1800000000.250] ", 1, "250") + pong("[1800000000.360] ", 2, "260")},
	{name: "overtaken, late and duplicated", want: "gw: 0s=1ms 1s=-3.5s 2s=1ms+",
		text: iputilsHeading + pong("[1800000000.001] ", 1, "1") + pong("[1800000002.001] ", 3, "1") +
			strings.Replace(pong("[1800000002.002] ", 3, "2"), "ms", "ms (DUP!)", 1) + pong("[1800000004.500] ", 2, "3500")},
	{name: "duplicate with a lower RTT", opt: everySecond, want: "gw: 0s=900ms+",
		text: iputilsHeading + pong("", 1, "900") + strings.Replace(pong("", 1, "800"), "ms", "ms (DUP!)", 1)},
	{name: "errors", opt: everySecond, want: "gw: 0s=! 1s=1ms 2s=-",
		text: iputilsHeading + "From 192.0.2.9 icmp_seq=1 Destination Host Unreachable\n" +
			"From 192.0.2.9: icmp_seq=2 Redirect Host(New nexthop: 192.0.2.8)\n" + pong("", 2, "1") +
			strings.Replace(pong("", 3, "1"), "ms", "ms (BAD CHECKSUM!)", 1) + "ping: sendmsg: Network is unreachable\n3 packets transmitted, 1 received, +1 errors\n"},
	{name: "no reply at all", want: "gw: 0s=- 200ms=- 400ms=-", text: iputilsHeading + "3 packets transmitted, 0 received, 100% packet loss, time 400ms\n"},
	{name: "wrong guess of the interval", want: "gw: 0s=1ms 1s=1ms", note: "give --interval 200ms",
		text: iputilsHeading + pong("", 1, "1") + pong("", 2, "1") + "2 packets transmitted, 2 received, 0% packet loss, time 200ms\n"},
	{name: "IPv6 on a device", opt: everySecond, want: "fe80::1: 0s=1ms",
		text: "PING fe80::1(fe80::1) from :: eth0: 56 data bytes\n64 bytes from fe80::1%eth0: icmp_seq=1 ttl=64 time=1 ms\n1 packets transmitted, 1 received\n"},
	{name: "German", opt: everySecond, want: "gw: 0s=1.5ms",
		text: "PING gw (192.0.2.1) 56(84) Bytes an Daten.\n64 Bytes von gw (192.0.2.1): icmp_seq=1 ttl=64 Zeit=1,50 ms\n"},
	{name: "busybox", want: "gw: 0s=- 1s=1.5ms", note: "a probe every 1s", text: bsdHeading + "64 bytes from 192.0.2.1: seq=1 ttl=64 time=1.500 ms\n"},
	{name: "macOS", want: "gw: 0s=1ms 1s=- 2s=2ms", start: "1970-01-01T23:59:59Z",
		text: bsdHeading + pong("23:59:59.001000 ", 0, "1.000") + "Request timeout for icmp_seq 1\n" + pong("00:00:01.002000 ", 2, "2.000"), opt: everySecond},
	{name: "BSD ping6", opt: everySecond, want: "::2: 0s=1ms", text: "PING6(56=40+8+8 bytes) ::1 --> ::2\n16 bytes from ::2, icmp_seq=0 hlim=64 time=1.000 ms\n"},
	{name: "date before each line", want: "gw: 0s=0s 1s=0s", start: "2027-01-02T08:00:00Z",
		text: "Sat Jan  2 08:00:00 UTC 2027: " + iputilsHeading + pong("Sat Jan  2 08:00:00 UTC 2027: ", 1, "0") + pong("Sat Jan  2 08:00:01 UTC 2027: ", 2, "0")},
	{name: "zone by name", want: "192.0.2.1: 0s=0s", note: "as UTC", text: pong("Sat 02 Jan 2027 08:00:00 AM CET - ", 1, "0")},
	{name: "ts, faster than its clock, into a new year", want: "192.0.2.1: 0s=0s 500ms=0s 1s=0s 1.5s=0s",
		text: pong("Dec 31 23:59:59 ", 7, "0") + pong("Dec 31 23:59:59 ", 8, "0") + pong("Jan 01 00:00:00 ", 9, "0") + pong("Jan 01 00:00:00 ", 10, "0")},
	{name: "wrap", opt: everySecond, want: "192.0.2.1: 0s=1ms 1s=- 2s=- 3s=2ms", text: pong("", 65534, "1") + pong("", 1, "2")},
	{name: "clock set back", want: "gw: 0s=1ms 1s=1ms 2s=1ms",
		text: iputilsHeading + pong("[1800003600.001] ", 1, "1") + pong("[1800003601.001] ", 2, "1") + pong("[1800000002.001] ", 3, "1")},
	{name: "one ping after another", want: "gw: 0s=1ms 1m0s=2ms",
		text: iputilsHeading + pong("[1800000000.001] ", 1, "1") + "1 packets transmitted, 1 received\n" + iputilsHeading + pong("[1800000060.002] ", 1, "2")},
	{name: "restart without a heading", opt: everySecond, want: "192.0.2.1: 0s=1ms 1s=2ms 2s=3ms", text: pong("", 1, "1") + pong("", 2, "2") + pong("", 1, "3")},
	{name: "two pings into one file", opt: everySecond, want: "gw: 0s=1ms 1s=3ms; b: 0s=2ms 1s=-",
		text: iputilsHeading + "PING b (2001:db8::) 56 data bytes\n" + pong("", 1, "1") + "64 bytes from b (2001:db8::): icmp_seq=1 ttl=64 time=2 ms\n" + pong("", 2, "3") +
			"--- b ping statistics ---\n2 packets transmitted, 1 received\n"},
	{name: "cut short", opt: everySecond, want: "192.0.2.1: 0s=1ms", note: "left out line 2", text: pong("", 1, "1") + "64 bytes from 192.0.2.1: icmp_seq=2 ttl=64 time=12"},
	{name: "quiet", text: iputilsHeading + "5 packets transmitted, 5 received\n", err: "record without -q"},
	{name: "too small for a time", text: iputilsHeading + "8 bytes from 192.0.2.1: icmp_seq=1 ttl=64\n", err: "line 2: the reply has no time"},
	{name: "unknown prefix", text: pong("samedi 2 janvier ", 1, "1"), err: `"samedi 2 janvier", before`},
	{name: "endless gap", text: iputilsHeading + "99999999999 packets transmitted, 0 received\n", err: "the limit is"},
	{name: "Windows", text: "\r\nPinging 192.0.2.1 with 32 bytes of data:\r\n", err: "Windows"},
}

func TestPing(t *testing.T) { check(t, pingLogs) }

// At 5 ms the sequence number wraps in under six minutes, and ping says nothing
// while there is no reply.
func TestPingSilenceLongerThanAWrap(t *testing.T) {
	for name, c := range map[string]struct{ slots, seqs, lost int }{
		"outage": {seqSpace + 10, seqSpace + 10, seqSpace + 9},
		"half":   {40_000, 40_000, 39_999},
		"pause":  {100_000, 1, 0},
	} {
		var log strings.Builder
		for i, slot := range []int{0, 1, 2, 2 + c.slots} {
			seq := 1 + min(i, 2) + i/3*c.seqs
			log.WriteString(pong(fmt.Sprintf("[%.6f] ", 1800000000.001+float64(slot)*0.005), seq%seqSpace, "1"))
		}
		got := play(t, log.String(), Options{})
		if w := got.series[0]; got.err != nil || w.count(probe.Answered) != 4 || w.count(probe.Lost) != c.lost {
			t.Errorf("%s: %d answered, %d lost, error %v; want 4 and %d", name, w.count(probe.Answered), w.count(probe.Lost), got.err, c.lost)
		}
	}
}

var fpingLogs = []example{
	{name: "-D -c", want: "a: 0s=1ms 100ms=2ms+ 200ms=-; 192.0.2.22: 0s=3ms 100ms=3ms 200ms=-", text: `[1800000000.00100] a          : [0], 64 bytes, 1.00 ms (1.00 avg, 0% loss)
[1800000000.01300] 192.0.2.22 : [0], 64 bytes, 3.00 ms (3.00 avg, 0% loss)
[1800000000.10200] a          : [1], 64 bytes, 2.00 ms (1.50 avg, 0% loss)
a : duplicate for [1], 64 bytes, 2.50 ms
[1800000000.11300] 192.0.2.22 : [1], 64 bytes, 3.00 ms (3.00 avg, 0% loss)
ICMP Host Unreachable from 192.0.2.9 for ICMP Echo sent to a
[1800000000.30000] a          : [2], timed out (1.50 avg, 33% loss)

a          : xmt/rcv/%loss = 3/2/33%, min/avg/max = 1.00/1.50/2.00
192.0.2.22 : xmt/rcv/%loss = 3/2/33%, min/avg/max = 3.00/3.00/3.00
`},
	{name: "-C -q", opt: everySecond, want: "192.0.2.1: 0s=1.5ms 1s=- 2s=2ms; b: 0s=- 1s=- 2s=-", text: "192.0.2.1 : 1.50 - 2.00\nb         : - - -\n"},
	{name: "-C says it twice", opt: everySecond, want: "a: 0s=1.5ms 1s=-", text: "a : [0], 64 bytes, 1.50 ms (1.50 avg, 0% loss)\n\na : 1.50 -\n"},
	{name: "-C from cron", opt: everySecond, want: "a: 0s=1ms 1s=- 1m0s=2ms 1m1s=3ms", text: "2027-01-02 08:00:00 a : 1.00 -\n2027-01-02 08:01:00 a : 2.00 3.00\n"},
	{name: "-n -A", opt: everySecond, want: "a (192.0.2.1): 0s=1ms", text: "a (192.0.2.1) : [900], 64 bytes, 1.00 ms (1.00 avg, 0% loss)\n"},
	{name: "never answered", want: "a: 0s=- 100ms=-", text: "[1800000000.1] a : [0], timed out (NaN avg, 100% loss)\n[1800000000.2] a : [1], timed out (NaN avg, 100% loss)\n"},
	{name: "-c -q", text: "a : xmt/rcv/%loss = 3/2/33%, min/avg/max = 1.00/1.50/2.00\n", err: "record without -q"},
}

func TestFping(t *testing.T) { check(t, fpingLogs) }
