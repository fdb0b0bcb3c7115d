package agent

import (
	"bytes"
	"context"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/spf13/pflag"
	"go.uber.org/goleak"

	"probe/internal/config"
	"probe/sink"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

// A rig is a running agent, with its configuration file, events and log.
type rig struct {
	*Agent
	t       *testing.T
	file    string
	reloads chan os.Signal
	stop    func()

	mu      sync.Mutex
	alerts  []sink.Alert
	samples []sink.Sample
	log     bytes.Buffer
}

func (r *rig) Summary(*sink.Summary) {}

func (r *rig) Sample(s *sink.Sample) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.samples = append(r.samples, *s)
}

func (r *rig) Alert(a *sink.Alert) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.alerts = append(r.alerts, *a)
}

func (r *rig) Write(p []byte) (int, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.log.Write(p)
}

// start runs an agent until the test ends. prepare, if not nil, can change it first.
func start(t *testing.T, toml string, prepare func(*Agent)) *rig {
	t.Helper()
	r := &rig{t: t, file: filepath.Join(t.TempDir(), "probe.toml"), reloads: make(chan os.Signal)}
	r.write(toml)
	set := pflag.NewFlagSet("", pflag.ContinueOnError)
	flags := config.AddFlags(set)
	check(t, set.Parse([]string{"--config", r.file}))
	load := func() (*config.Config, error) { return flags.Load(nil) }
	cfg, err := load()
	check(t, err)

	started, done := make(chan struct{}), make(chan error, 1)
	r.Agent = New(cfg, Options{Log: sink.NewLog(r), Watcher: r, Reloads: r.reloads, Load: load, Started: func() { close(started) }})
	if prepare != nil {
		prepare(r.Agent)
	}
	ctx, cancel := context.WithCancel(t.Context())
	go func() { done <- r.Run(ctx) }()
	select {
	case <-started:
	case err := <-done:
		t.Fatal(err)
	}
	r.stop = sync.OnceFunc(func() { cancel(); check(t, <-done) })
	t.Cleanup(r.stop)
	return r
}

func (r *rig) write(toml string) { check(r.t, os.WriteFile(r.file, []byte(toml), 0o600)) }

func (r *rig) reload(toml string) {
	r.t.Helper()
	done := func() int { return r.logged("reloaded") + r.logged("reload failed") }
	before := done()
	r.write(toml)
	r.reloads <- syscall.SIGHUP
	r.await("the reload", func() bool { return done() > before })
}

func (r *rig) await(what string, holds func() bool) {
	r.t.Helper()
	for deadline := time.Now().Add(20 * time.Second); !holds(); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			r.mu.Lock()
			defer r.mu.Unlock()
			r.t.Fatalf("no sign of %s; the log:\n%s", what, &r.log)
		}
	}
}

// awaitReplies waits for n more.
func (r *rig) awaitReplies(name string, n uint64) {
	r.t.Helper()
	goal := r.status(name).Received + n
	r.await("replies from "+name, func() bool { return r.status(name).Received >= goal })
}

func (r *rig) logged(text string) int {
	r.mu.Lock()
	defer r.mu.Unlock()
	return strings.Count(r.log.String(), text)
}

func (r *rig) status(name string) sink.Status {
	statuses := r.Statuses()
	return statuses[slices.IndexFunc(statuses, func(s sink.Status) bool { return s.Target == name })]
}

// story lists a target's alerts as "down firing", "down resolved stopped".
func (r *rig) story(name string) (story []string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, a := range r.alerts {
		if a.Target == name {
			story = append(story, strings.TrimSpace(string(a.Kind)+" "+string(a.State)+" "+string(a.Reason)))
		}
	}
	return story
}

func (r *rig) wantStory(name string, want ...string) {
	r.t.Helper()
	if got := r.story(name); !slices.Equal(got, want) {
		r.t.Errorf("%s: alerts %q, want %q", name, got, want)
	}
}

// echoServer returns the address of a UDP echo server that lasts for the test.
func echoServer(t *testing.T, address string) string {
	conn, err := net.ListenPacket("udp", address)
	check(t, err)
	var serving sync.WaitGroup
	t.Cleanup(func() { conn.Close(); serving.Wait() })
	serving.Go(func() {
		for packet := make([]byte, 1500); ; {
			n, from, err := conn.ReadFrom(packet)
			if err != nil {
				return
			}
			_, _ = conn.WriteTo(packet[:n], from)
		}
	})
	return conn.LocalAddr().String()
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
