package netlab

import (
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"
)

const threadNamespace = "/proc/thread-self/ns/net"

// A Host is a network namespace.
type Host struct {
	lab  *Lab
	name string
	ns   *os.File
}

// Host adds a host that has only its loopback interface. The name is for messages.
func (l *Lab) Host(name string) *Host {
	l.Helper()
	h := &Host{lab: l, name: name}
	h.visit(func() error { return unix.Unshare(unix.CLONE_NEWNET) }, func() (err error) {
		h.ns, err = os.Open(threadNamespace)
		return err
	})
	l.Cleanup(func() { h.ns.Close() })
	// IPv6 addresses are then usable at once, and outlast a link going down as IPv4's do.
	h.Sysctl("net.ipv6.conf.default.accept_dad", "0")
	h.Sysctl("net.ipv6.conf.default.keep_addr_on_down", "1")
	h.IP("link set lo up")
	return h
}

// Do calls f on a thread that is inside h, and fails if f does. Sockets that f
// opens stay in h. Goroutines that it starts are not in h.
func (h *Host) Do(f func() error) {
	h.lab.Helper()
	h.visit(func() error { return setns(h.ns) }, f)
}

func (h *Host) visit(enter, f func() error) {
	h.lab.Helper()
	runtime.LockOSThread()
	home, err := os.Open(threadNamespace)
	h.must(err)
	defer home.Close()
	defer func() {
		h.must(setns(home))
		runtime.UnlockOSThread()
	}()
	h.must(enter())
	h.must(f())
}

func setns(ns *os.File) error { return unix.Setns(int(ns.Fd()), unix.CLONE_NEWNET) }

// path names the namespace to other processes.
func (h *Host) path() string { return fmt.Sprintf("/proc/%d/fd/%d", os.Getpid(), h.ns.Fd()) }

// Command returns a command that will run in h, and die with this process. Its
// process id is that of the program itself.
func (h *Host) Command(name string, args ...string) *exec.Cmd {
	cmd := exec.Command("nsenter", append([]string{"--net=" + h.path(), name}, args...)...)
	cmd.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
	return cmd
}

// Start starts a Command, and kills it if it still runs when the Lab ends.
func (h *Host) Start(cmd *exec.Cmd) {
	h.lab.Helper()
	h.must(cmd.Start())
	h.lab.Cleanup(func() {
		if cmd.Process.Kill() == nil {
			_, _ = cmd.Process.Wait()
		}
	})
}

// Run runs a program in h to its end, and returns what it printed.
func (h *Host) Run(name string, args ...string) string {
	h.lab.Helper()
	out, err := h.Command(name, args...).CombinedOutput()
	if err != nil {
		h.must(fmt.Errorf("%s %s: %w: %s", name, strings.Join(args, " "), err, out))
	}
	return string(out)
}

// IP runs ip(8) with the words of the formatted text.
func (h *Host) IP(format string, args ...any) {
	h.lab.Helper()
	h.Run("ip", strings.Fields(fmt.Sprintf(format, args...))...)
}

// Nft runs the formatted text as nftables commands, and returns what they printed.
func (h *Host) Nft(format string, args ...any) string {
	h.lab.Helper()
	return h.Run("nft", fmt.Sprintf(format, args...))
}

// Sysctl sets one of h's own settings, such as net.ipv4.ping_group_range.
func (h *Host) Sysctl(key, value string) {
	h.lab.Helper()
	// Any other tree is the whole machine's.
	setting, ok := strings.CutPrefix(key, "net.")
	if !ok {
		h.must(fmt.Errorf("%s is not a setting of a network namespace", key))
	}
	h.Do(func() error {
		return os.WriteFile("/proc/sys/net/"+strings.ReplaceAll(setting, ".", "/"), []byte(value), 0)
	})
}

func (h *Host) must(err error) {
	h.lab.Helper()
	if err != nil {
		h.lab.Fatalf("%s: %v", h.name, err)
	}
}
