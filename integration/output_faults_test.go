package integration

import (
	"errors"
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"probe/internal/netlab"
)

const loopback = "127.0.0.1"

// startTalkativeAgent probes loopback with lines long and many enough to fill
// any queue in seconds.
func startTalkativeAgent(t *testing.T, h *netlab.Host, flags ...string) *agent {
	t.Helper()
	for name := range strings.SplitSeq("abcdefghijklmnop", "") {
		flags = append(flags, "--label", name+"="+strings.Repeat("x", 250))
	}
	return startAgent(t, h, append(flags, "--samples", loopback)...)
}

func newHost(t *testing.T) *netlab.Host {
	t.Helper()
	t.Parallel()
	return netlab.New(t).Host("host")
}

func (a *agent) wantUnharmed() {
	a.t.Helper()
	a.awaitReplies(time.Second, loopback)
	a.stop()
	a.wantUndisturbed(loopback)
}

func wantWholeLines(t *testing.T, events []event) {
	t.Helper()
	if len(events) == 0 {
		t.Error("no lines")
	}
	for _, e := range events {
		if e.err != nil {
			t.Fatalf("%v: %s", e.err, e.line)
		}
	}
}

func TestStandardOutputBlocks(t *testing.T) {
	a := startTalkativeAgent(t, newHost(t))
	a.awaitReplies(window, loopback)
	func() {
		a.events.mu.Lock()
		defer a.events.mu.Unlock()
		if got := a.awaitLog("dropped"); !strings.Contains(got, " 0 summary lines and 0 alerts") {
			t.Errorf("samples are to go first: %s", got)
		}
	}()
	a.wantUnharmed()
}

func TestDiskFills(t *testing.T) {
	h, disk := newHost(t), t.TempDir()
	check(t, unix.Mount("tmpfs", disk, "tmpfs", 0, "size=32m"))
	t.Cleanup(func() { check(t, unix.Unmount(disk, unix.MNT_DETACH)) })
	ballast, output := filepath.Join(disk, "ballast"), filepath.Join(disk, "probe.jsonl")
	check(t, os.WriteFile(ballast, make([]byte, 31<<20), 0o600))

	a := startTalkativeAgent(t, h, "--output", output, "--state-dir", filepath.Join(disk, "state"))
	a.awaitLog("no space left")
	a.awaitReplies(2*time.Second, loopback)
	check(t, os.Remove(ballast))
	a.awaitLog("works again")
	a.wantUnharmed()

	file, err := os.Open(output)
	check(t, err)
	defer file.Close()
	saved := follow(file, parseEvent)
	<-saved.ended
	wantWholeLines(t, saved.sofar())
	if got, want := last(saved.sofar()), last(a.events.sofar()); got.line != want.line {
		t.Errorf("the file ends at %v, the run at %v", got.Time, want.Time)
	}
}

func last(events []event) event { return events[len(events)-1] }

const collectorAddress = "127.0.0.1:5170"

func listen(t *testing.T, h *netlab.Host) (l net.Listener) {
	h.Do(func() (err error) { l, err = net.Listen("tcp4", collectorAddress); return err })
	t.Cleanup(func() { l.Close() })
	return l
}

func accept(t *testing.T, l net.Listener) net.Conn {
	check(t, l.(*net.TCPListener).SetDeadline(time.Now().Add(patience)))
	conn, err := l.Accept()
	check(t, err)
	t.Cleanup(func() { conn.Close() })
	return conn
}

// wantFreshLines checks that a collector gets whole lines, up to the present.
func wantFreshLines(t *testing.T, conn net.Conn) {
	t.Helper()
	now, collected := time.Now(), follow(conn, parseEvent)
	collected.await(t, "a new line at the collector", 0, func(e event) bool { return e.Time.After(now) })
	wantWholeLines(t, collected.sofar())
}

func TestCollectorDies(t *testing.T) {
	h := newHost(t)
	collector := listen(t, h)
	a := startTalkativeAgent(t, h, "--output", "tcp://"+collectorAddress)
	conn := accept(t, collector)
	wantFreshLines(t, conn)
	check(t, errors.Join(collector.Close(), conn.Close()))
	a.awaitLog("failed")
	a.awaitReplies(2*time.Second, loopback)
	wantFreshLines(t, accept(t, listen(t, h)))
	a.wantUnharmed()
}

func TestCollectorStalls(t *testing.T) {
	h := newHost(t)
	h.Sysctl("net.ipv4.tcp_wmem", "4096 16384 65536") // or the kernel takes megabytes
	collector := listen(t, h)
	a := startTalkativeAgent(t, h, "--output", "tcp://"+collectorAddress)
	conn := accept(t, collector)
	a.awaitLog("dropped")
	wantFreshLines(t, conn)
	a.wantUnharmed()
}

func TestAlertCommandHangs(t *testing.T) {
	h, dir := newHost(t), t.TempDir()
	script, calls := filepath.Join(dir, "hang"), filepath.Join(dir, "calls")
	check(t, os.WriteFile(script, []byte("echo $PROBE_STATE >>"+calls+"\nsleep 600\n"), 0o600))
	const victim = "127.0.0.2"
	firewall(h, "input", "ip daddr "+victim+" drop")
	a := startAgent(t, h, "--on-alert", "sh "+script, "--on-alert-timeout", "3s", victim, loopback)
	a.awaitAlert("down", "firing", victim)
	h.Nft("flush ruleset")
	a.awaitAlert("down", "resolved", victim)
	a.awaitLog("alert command")
	a.wantUnharmed()
	if got, err := os.ReadFile(calls); string(got) != "firing\nresolved\n" {
		t.Errorf("the command ran for %q: %v", got, err)
	}
}
