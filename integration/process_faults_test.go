package integration

import (
	"fmt"
	"net/netip"
	"os"
	"path/filepath"
	"strconv"
	"syscall"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"probe/internal/netlab"
)

func (p *process) freeze(d time.Duration) {
	p.t.Helper()
	p.signal(syscall.SIGSTOP)
	time.Sleep(d)
	p.signal(syscall.SIGCONT)
}

func TestAgentStoppedForFiveSeconds(t *testing.T) {
	_, line, _ := newLine(t)
	targets := everyWay(line.Receiver)
	a := startAgent(t, line.Sender.Host, targets...)
	a.awaitReplies(time.Second, targets...)
	a.freeze(5 * time.Second)
	a.awaitReplies(2500*time.Millisecond, targets...)
	a.stop()
	a.wantNoTrouble(targets...)
	for _, target := range targets {
		if r := a.record(target); r.Skipped < 900 || r.maxRTT > 1000 {
			t.Errorf("%s: %d of 1000 slots skipped, and an RTT of %v ms", target, r.Skipped, r.maxRTT)
		}
	}
}

func TestStalledReflectorIsNotPathDelay(t *testing.T) {
	_, line, reflector := newLine(t)
	target := udp(line.Receiver.V4)
	a := startAgent(t, line.Sender.Host, target)
	a.awaitReplies(2*time.Second, target)
	reflector.freeze(500 * time.Millisecond)
	a.awaitReplies(2*time.Second, target)
	a.stop()
	a.wantNoTrouble(target)
	if rtt := a.record(target).maxRTT; rtt > 250 {
		t.Errorf("an RTT of %v ms", rtt)
	}
}

// cpuQuota makes a cgroup, of either version, and returns a function that moves
// a process into it and gives it so many microseconds in each 100 ms.
func cpuQuota(t *testing.T) func(pid, microseconds int) {
	netlab.NeedRoot(t)
	for _, version := range [][2]string{{"/sys/fs/cgroup/cpu", "cpu.cfs_quota_us"}, {"/sys/fs/cgroup", "cpu.max"}} {
		dir, err := os.MkdirTemp(version[0], "probe-test") //nolint:usetesting // a cgroup, not a temporary directory
		if err != nil {
			continue
		}
		t.Cleanup(func() { check(t, os.Remove(dir)) })
		quota := filepath.Join(dir, version[1])
		if _, err := os.Stat(quota); err == nil {
			return func(pid, microseconds int) {
				check(t, os.WriteFile(quota, []byte(strconv.Itoa(microseconds)), 0))
				check(t, os.WriteFile(filepath.Join(dir, "cgroup.procs"), []byte(strconv.Itoa(pid)), 0))
			}
		}
	}
	t.Skip("needs a cgroup with the cpu controller")
	return nil
}

func TestAgentThrottled(t *testing.T) {
	throttle := cpuQuota(t) // first, so that it is removed last
	_, line, _ := newLine(t)
	targets := everyWay(line.Receiver)
	a := startAgent(t, line.Sender.Host, targets...)
	a.awaitReplies(time.Second, targets...)
	throttle(a.Process.Pid, 1000)
	a.awaitCounts("skipped ticks", func(c counts) bool { return c.Skipped > 600 }, targets...)
	throttle(a.Process.Pid, 100_000)
	a.awaitReplies(2500*time.Millisecond, targets...)
	a.stop()
	a.wantNoTrouble(targets...)
}

// resizeReceiveBuffers reaches into the agent's sockets, to overflow them without a flood.
func (a *agent) resizeReceiveBuffers(bytes int) {
	a.t.Helper()
	pidfd, err := unix.PidfdOpen(a.Process.Pid, 0)
	check(a.t, err)
	defer unix.Close(pidfd)
	entries, err := os.ReadDir(fmt.Sprintf("/proc/%d/fd", a.Process.Pid))
	check(a.t, err)
	for _, entry := range entries {
		n, _ := strconv.Atoi(entry.Name())
		if fd, err := unix.PidfdGetfd(pidfd, n, 0); err == nil {
			_ = unix.SetsockoptInt(fd, unix.SOL_SOCKET, unix.SO_RCVBUFFORCE, bytes) // not all are sockets
			unix.Close(fd)
		}
	}
}

func TestReceiveBufferOverflowIsNotLoss(t *testing.T) {
	_, line, _ := newLine(t)
	var targets []string
	for addr := netip.MustParsePrefix(netlab.Many).Addr().Next(); len(targets) < 10; addr = addr.Next() {
		targets = append(targets, icmp(addr), udp(addr))
	}
	a := startAgent(t, line.Sender.Host, targets...)
	a.awaitReplies(2*time.Second, targets...)
	last := targets[len(targets)-2:] // whose replies come when the buffer is full
	a.resizeReceiveBuffers(2048)
	// An overflow seldom comes without stalls.
	for range 10 {
		a.freeze(20 * time.Millisecond)
		time.Sleep(30 * time.Millisecond)
	}
	a.awaitCounts("local drops", func(c counts) bool { return c.LocalDrops > 0 }, last...)
	a.resizeReceiveBuffers(1 << 20)
	a.awaitReplies(2500*time.Millisecond, targets...)
	a.stop()
	a.wantNoTrouble(targets...)
}
