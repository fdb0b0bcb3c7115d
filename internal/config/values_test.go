package config

import (
	"fmt"
	"math"
	"net/netip"
	"strings"
	"testing"
	"time"

	"probe/probe"
)

func testSyntax[V any](t *testing.T, syn syntax[V], good map[any]V, bad ...any) {
	t.Helper()
	for value, want := range good {
		got, err := syn.parse(input{value: value})
		if err != nil {
			t.Errorf("%s %#v: %v", syn.kind, value, err)
		}
		same(t, want, got)
	}
	for _, value := range bad {
		if got, err := syn.parse(input{value: value}); err == nil {
			t.Errorf("%s %#v was read as %v", syn.kind, value, got)
		}
	}
}

func TestValues(t *testing.T) {
	const ms = time.Millisecond
	testSyntax(t, duration, map[any]time.Duration{"5ms": 5 * ms, " 5 ms ": 5 * ms, "0.5s": 500 * ms, int64(0): 0},
		"5", int64(5), 0.005, "1,5s", "1 500ms", "-1s", "", true)
	testSyntax(t, integer[uint32]("mark"), map[any]uint32{"010": 10, "0x1F": 31, int64(math.MaxUint32): math.MaxUint32, 512.0: 512},
		"-1", "1,024", 1.024, int64(math.MaxUint32+1), "")
	testSyntax(t, share, map[any]float64{"5%": 0.05, "5 %": 0.05, 0.05: 0.05, int64(1): 1}, int64(5), "0,05", math.NaN(), "101%")
	testSyntax(t, dscp, map[any]uint8{"EF": 46, "le": 1, "af11": 10, "AF43": 38, "cs0": 0, "cs7": 56, int64(63): 63},
		"af14", "af51", "af01", "cs8", int64(64), int64(256))
	testSyntax(t, bitRate, map[any]BitRate{"10mbit": 10e6, "1.5 Gbit/s": 1.5e9, "800bit": 800},
		"10mbps", "10MB", "10", "0bit", "1,5gbit", "infbit", "10xbit", "bit")
	testSyntax(t, byteSize(1e6, false), map[any]int64{"1MB": 1e6, "2 GiB": 2 << 30}, "100", "999kB", "1,5GB", "1e30GB", "0")
	testSyntax(t, listOf(integer[int]("probes")), map[any][]int{"1, 5": {1, 5}, int64(3): {3}}, "1 5", "1,,5", "", 1.5)
	testSyntax(t, ipAddress, map[any]netip.Addr{"::ffff:192.0.2.1": netip.MustParseAddr("192.0.2.1"), "": {}}, "eth0", "224.0.0.1")
	testSyntax(t, boolean, map[any]bool{true: true, "false": false}, "maybe")
	testSyntax(t, socketPath, map[any]string{"": "", "/run/s": "/run/s"}, false, strings.Repeat("s", 108))
}

func TestAddresses(t *testing.T) {
	for text, want := range map[string]string{
		"192.0.2.1":                "icmp 192.0.2.1 0",
		"ICMP://Gateway.Example./": "icmp gateway.example. 0",
		"udp://_my-host":           "udp _my-host 862",
		"udp://192.0.2.1:7":        "udp 192.0.2.1 7",
		"::ffff:192.0.2.1":         "icmp 192.0.2.1 0",
		"2001:DB8::1:862":          "icmp 2001:db8::1:862 0",
		"[2001:db8::1]":            "icmp 2001:db8::1 0",
		"udp://2001:db8::1":        "udp 2001:db8::1 862",
		"udp://[2001:db8::1:5]":    "udp 2001:db8::1:5 862",
		"fe80::1%eth0.100":         "icmp fe80::1%eth0.100 0",
		"udp://[fe80::1%Wan]:8620": "udp fe80::1%Wan 8620",
	} {
		a, err := parseAddress(text)
		if got := fmt.Sprint(a.protocol, " ", a.host, " ", a.addr.Port()); err != nil || got != want {
			t.Errorf("%s: got %s, %v; want %s", text, got, err, want)
		}
	}
	for want, texts := range map[string][]string{
		"unknown scheme":   {"tcp://a", "://a"},
		"ICMP has no port": {"a:862", "icmp://[::1]:1"},
		"want a port":      {"udp://a:0", "udp://a:65536", "udp://a:", "udp://a:echo"},
		"could be a port":  {"udp://::1:862", "udp://fe80::1%eth0:862"},
		"not a valid IP":   {"192.0.2.256", "10.1", "010.0.0.1", "2001:db8:::1", "[::1", "1.2.3.4."},
		"valid host name":  {"a..b", "-a", "$(reboot)", "bücher.example", "me@host", strings.Repeat("a", 64)},
		"want one host":    {"10.0.0.0/24", "a,b", "a b"},
		"host is missing":  {"", "udp://", "udp://:862"},
		"interface's name": {"fe80::1%a\nb"},
	} {
		for _, text := range texts {
			if _, err := parseAddress(text); err == nil || !strings.Contains(err.Error(), want) {
				t.Errorf("%q: got %v, want %s", text, err, want)
			}
		}
	}
}

func FuzzAddress(f *testing.F) {
	for _, seed := range []string{"a.example", "udp://[fe80::1%eth0]:862", "icmp://192.0.2.1/", "udp://::1"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		a, err := parseAddress(text)
		if err != nil {
			return
		}
		canonical := fmt.Sprintf("%v://[%s]", a.protocol, a.host)
		if a.protocol == probe.UDP {
			canonical += fmt.Sprint(":", a.addr.Port())
		}
		if again, err := parseAddress(canonical); err != nil || again != a {
			t.Errorf("%q is %v, but %q is %v, %v", text, a, canonical, again, err)
		}
	})
}

func TestCost(t *testing.T) {
	// (512 + 8 + 20) bytes 200 times a second; IPv6 and names take 20 bytes more.
	for args, want := range map[string]string{
		"192.0.2.1":                         "1 target costs 200 packets a second and 864 kbit/s each way, 560 GB a month in all",
		"192.0.2.1 2001:db8::1 udp://a":     "3 targets cost 600 packets a second and 2.66 Mbit/s each way, 1720 GB a month in all",
		"192.0.2.1 --interval=3s --size=56": "1 target costs 0.333 packets a second and 224 bit/s each way, 0.145 GB a month in all",
	} {
		same(t, want, mustLoad(t, strings.Fields(args)...).Cost().String())
	}
}

func TestSuggestedRateIsEnough(t *testing.T) {
	for size := 16; size < probe.MaxSize; size += size/7 + 1 {
		args := []string{"192.0.2.1", "--interval=3ms", fmt.Sprint("--size=", size)}
		_, err := loader(t, append(args, "--max-rate=1kbit")...)()
		_, advice, _ := strings.Cut(fmt.Sprint(err), "set --max-rate ")
		rate, _, _ := strings.Cut(advice, ",")
		mustLoad(t, append(args, "--max-rate="+rate)...)
	}
}
