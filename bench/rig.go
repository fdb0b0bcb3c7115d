package main

import (
	"bytes"
	"fmt"
	"net/netip"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"probe/internal/netlab"
)

const (
	interval = 5 * time.Millisecond
	// warmUp is left out of every measurement of cost.
	warmUp = 3 * time.Second
)

// A rig is two hosts on a veth pair. The far one answers for many addresses.
type rig struct {
	near, far netlab.Interface
	dir       string
	window    time.Duration
	rounds    int
}

func newRig(lab *netlab.Lab, dir string, window time.Duration, rounds int) *rig {
	r := &rig{dir: dir, window: window, rounds: rounds}
	r.near, r.far = lab.Link(lab.Host("near"), lab.Host("far"))
	r.near.IP("route add %s via %v", netlab.Many, r.far.V4)
	r.far.IP("route add local %s dev lo", netlab.Many)
	r.allowPingSockets(true)
	return r
}

func (r *rig) allowPingSockets(allow bool) {
	r.near.Sysctl("net.ipv4.ping_group_range", map[bool]string{true: "0 0", false: "1 0"}[allow])
}

func (r *rig) path(name string) string { return filepath.Join(r.dir, name) }

func addresses(prefix string, n int) []string {
	list := make([]string, n)
	addr := netip.MustParsePrefix(netlab.Many).Addr()
	for i := range list {
		addr = addr.Next()
		list[i] = prefix + addr.String()
	}
	return list
}

// A process is a program running in one of the hosts.
type process struct {
	cmd    *exec.Cmd
	output string // the file that is its standard output
	done   chan struct{}
}

func (r *rig) start(h *netlab.Host, argv ...string) *process {
	out := must(os.CreateTemp(r.dir, "out"))
	defer out.Close()
	p := &process{cmd: h.Command(argv[0], argv[1:]...), output: out.Name(), done: make(chan struct{})}
	p.cmd.Stdout = out
	h.Start(p.cmd)
	go func() { _ = p.cmd.Wait(); close(p.done) }()
	return p
}

func (p *process) stop() {
	_ = p.cmd.Process.Signal(syscall.SIGTERM) // it may have ended by itself
	<-p.done
}

// cpu is the time that the process has run so far, in the kernel too. Over a
// veth pair that includes the far kernel's answering. It is 0 once it has ended.
func (p *process) cpu() time.Duration {
	const schedulerClock = 2
	var t unix.Timespec
	_ = unix.ClockGettime(int32(^p.cmd.Process.Pid<<3|schedulerClock), &t)
	return time.Duration(t.Nano())
}

// megabytes reads a size such as VmRSS from the process's status.
func (p *process) megabytes(field string) float64 {
	var kibibytes float64
	status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", p.cmd.Process.Pid))
	_, rest, _ := bytes.Cut(status, []byte(field+":"))
	_, _ = fmt.Sscan(string(rest), &kibibytes)
	return kibibytes * 1024 / 1e6
}

// packets counts those that have left and reached the near host.
func (r *rig) packets() (out, in float64) {
	var devices []byte
	r.near.Do(func() (err error) { devices, err = os.ReadFile("/proc/thread-self/net/dev"); return err })
	_, counters, _ := strings.Cut(string(devices), r.near.Name+":")
	fields := strings.Fields(counters)
	must(fmt.Sscan(fields[1]+" "+fields[9], &in, &out))
	return out, in
}

// A usage is what a process did in one window.
type usage struct {
	elapsed, cpu   time.Duration
	sent, answered float64
}

func (u usage) perProbe() time.Duration { return time.Duration(float64(u.cpu) / u.sent) }

// measure counts packets on the link, so that it takes no program's word.
func (r *rig) measure(p *process, window time.Duration) usage {
	sent, answered := r.packets()
	start, cpu := time.Now(), p.cpu()
	time.Sleep(window)
	out, in := r.packets()
	return usage{time.Since(start), p.cpu() - cpu, out - sent, in - answered}
}

// busy keeps n processes spinning until the function returned is called.
func (r *rig) busy(n int) (stop func()) {
	var hogs []*process
	for range n {
		hogs = append(hogs, r.start(r.near.Host, "sh", "-c", "while :; do :; done"))
	}
	return func() {
		for _, p := range hogs {
			p.stop()
		}
	}
}
