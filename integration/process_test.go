package integration

import (
	"bufio"
	"flag"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"probe/internal/netlab"
)

// patience is only ever used up by a test that fails.
const patience = time.Minute

var program string

func TestMain(m *testing.M) {
	// The tests mostly wait, so many more can run at once than there are cores.
	_ = flag.Set("test.parallel", "16")
	flag.Parse()
	os.Exit(buildAndRun(m))
}

func buildAndRun(m *testing.M) int {
	if os.Geteuid() != 0 {
		return m.Run() // every test skips
	}
	dir, err := os.MkdirTemp("", "probe")
	if err == nil {
		defer os.RemoveAll(dir)
		err = os.Chmod(dir, 0o755) // some tests run it as nobody
	}
	if err == nil {
		program = filepath.Join(dir, "probe")
		build := exec.Command("go", "build", "-o", program, "../cmd/probe")
		build.Stderr = os.Stderr
		err = build.Run()
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "building the program:", err)
		return 1
	}
	// The agents' readers must keep up beside whatever else is being built or
	// tested. A priority belongs to a thread, and new ones inherit it.
	if old, err := syscall.Getpriority(syscall.PRIO_PROCESS, 0); err == nil {
		threads, _ := os.ReadDir("/proc/self/task")
		for _, thread := range threads {
			id, _ := strconv.Atoi(thread.Name())
			_ = syscall.Setpriority(syscall.PRIO_PROCESS, id, 20-old-10) // the kernel reports 20 - nice
		}
	}
	return m.Run()
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// A feed collects what a stream gives, for a test to wait on.
type feed[T any] struct {
	mu    sync.Mutex
	items []T
	grown chan struct{}
	ended chan struct{}
}

func follow[T any](r io.Reader, parse func(line string) T) *feed[T] {
	f := &feed[T]{grown: make(chan struct{}, 1), ended: make(chan struct{})}
	go func() {
		defer close(f.ended)
		for lines := bufio.NewScanner(r); lines.Scan(); {
			item := parse(lines.Text())
			f.mu.Lock()
			f.items = append(f.items, item)
			f.mu.Unlock()
			select {
			case f.grown <- struct{}{}:
			default:
			}
		}
	}()
	return f
}

// sofar returns the items that have come. Holding f.mu stops the reading.
func (f *feed[T]) sofar() []T {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.items
}

// await returns the first item from the given index on that matches.
func (f *feed[T]) await(t *testing.T, what string, from int, match func(T) bool) T {
	t.Helper()
	for deadline, ended := time.After(patience), false; ; {
		items := f.sofar()[from:]
		if i := slices.IndexFunc(items, match); i >= 0 {
			return items[i]
		}
		if from += len(items); ended {
			t.Fatalf("the output ended without %s", what)
		}
		select {
		case <-f.grown:
		case <-f.ended:
			ended = true
		case <-deadline:
			t.Fatalf("waited in vain for %s", what)
		}
	}
}

// A process is the program, running on a host.
type process struct {
	*exec.Cmd
	t   *testing.T
	log *feed[string]
}

func start(t *testing.T, h *netlab.Host, cmd *exec.Cmd) *process {
	t.Helper()
	stderr, err := cmd.StderrPipe()
	check(t, err)
	h.Start(cmd)
	p := &process{cmd, t, follow(stderr, strings.TrimSpace)}
	t.Cleanup(func() {
		if t.Failed() {
			t.Logf("log of %s:\n%s", cmd.Args[2:], strings.Join(p.log.sofar(), "\n"))
		}
	})
	return p
}

func (p *process) signal(s syscall.Signal) {
	p.t.Helper()
	check(p.t, p.Process.Signal(s))
}

func (p *process) awaitLog(text string) string {
	p.t.Helper()
	return p.log.await(p.t, fmt.Sprintf("%q in the log", text), 0, func(line string) bool { return strings.Contains(line, text) })
}

// waitedForCPU is the time that the process's threads have been ready to run, but not running.
func (p *process) waitedForCPU() (total time.Duration) {
	threads, _ := filepath.Glob(fmt.Sprintf("/proc/%d/task/*/schedstat", p.Process.Pid))
	for _, thread := range threads {
		var ran, waited time.Duration
		text, _ := os.ReadFile(thread) // a thread may have ended
		_, _ = fmt.Sscan(string(text), &ran, &waited)
		total += waited
	}
	return total
}

func (p *process) terminate(outputs ...chan struct{}) {
	p.t.Helper()
	p.signal(syscall.SIGTERM)
	p.awaitExit(outputs...)
}

// awaitExit expects success, once the log and the other outputs have been read to their ends.
func (p *process) awaitExit(outputs ...chan struct{}) {
	p.t.Helper()
	for _, ended := range append(outputs, p.log.ended) {
		select {
		case <-ended:
		case <-time.After(patience):
			p.t.Fatal("it did not stop")
		}
	}
	check(p.t, p.Wait())
}

func startReflector(t *testing.T, h *netlab.Host, args ...string) *process {
	t.Helper()
	p := start(t, h, h.Command(program, append([]string{"reflect"}, args...)...))
	p.awaitLog("answering")
	return p
}
