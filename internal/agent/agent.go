// Package agent is the running service. It wires the prober to a monitor for
// each target and the monitors to the sinks, and looks after all that changes
// over a long life: addresses, reloads, saved state and the service manager.
//
// One goroutine, Run's, makes every such change. The probes do not depend on
// it: they are paced, judged and reported on the prober's own goroutines.
package agent

import (
	"context"
	"io"
	"os"
	"sync/atomic"
	"time"

	"github.com/rs/zerolog"

	"probe/internal/config"
	"probe/probe"
	"probe/sink"
)

const (
	// choreEvery paces the chores. It is also how often a target that cannot be
	// probed at all is counted as a failed send, like one that is down.
	choreEvery = 250 * time.Millisecond
	// quietChoreEvery is enough while every target is being probed.
	quietChoreEvery = time.Second
)

// Options are an agent's surroundings.
type Options struct {
	Version string
	// Stdout is the output "-".
	Stdout io.Writer
	// DefaultOutputs serve while the configuration names none.
	DefaultOutputs []string
	// Log must not block.
	Log zerolog.Logger
	// Watcher, if set, is given every event, samples included.
	Watcher sink.Sink
	// Started, if set, is called once the probing has begun.
	Started func()
	// Load is called for a new configuration at each signal on Reloads.
	Reloads <-chan os.Signal
	Load    func() (*config.Config, error)
}

// An Agent probes the targets of a configuration.
type Agent struct {
	opt     Options
	cfg     *config.Config
	prober  *probe.Prober
	clock   *wallClock
	names   *resolver
	memory  *memory
	sinks   *sinks
	servers *servers

	// These are also read by other goroutines.
	targets     atomic.Pointer[[]*target]
	reloadError atomic.Pointer[error] // nil unless the last reload failed
	progress    atomic.Int64          // when the probe loops were last seen on time
}

// New returns an agent that has yet to open or send anything.
func New(cfg *config.Config, opt Options) *Agent {
	a := &Agent{opt: opt, cfg: cfg, prober: probe.New(), names: newResolver()}
	a.clock = newWallClock(a.prober.Now)
	a.targets.Store(new([]*target))
	return a
}

// Run probes until ctx is done or the configured duration is over. It then
// resolves the open alerts, gives a last summary, and saves what it learned.
func (a *Agent) Run(ctx context.Context) (err error) {
	if a.sinks, err = openSinks(a.cfg, a.opt); err != nil {
		return err
	}
	defer a.sinks.close()
	a.servers = a.newServers()
	defer a.servers.close()
	if err := a.servers.move(a.cfg); err != nil {
		return err
	}
	a.memory = openMemory(a.cfg.StateDir, a.opt.Log)
	defer a.stop()

	if err := a.adopt(a.cfg); err != nil {
		return err
	}
	if err := a.forbidden(); err != nil {
		return err
	}
	a.opt.Log.Info().Msgf("probing: %v", a.cfg.Cost())
	notifyReady(a.headline())
	if a.opt.Started != nil {
		a.opt.Started()
	}

	if a.cfg.Duration > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, a.cfg.Duration+probe.StartDelay)
		defer cancel()
	}
	return a.loop(ctx)
}

func (a *Agent) loop(ctx context.Context) error {
	chores := time.NewTimer(0)
	defer chores.Stop()
	for {
		select {
		case <-ctx.Done():
			return nil
		case <-a.opt.Reloads:
			a.reload()
			chores.Reset(0)
		case answer := <-a.names.answers:
			a.resolved(answer)
			// A service carries on with the target down. Someone at a prompt is told.
			if err := a.forbidden(); err != nil && a.opt.Reloads == nil {
				return err
			}
		case <-chores.C:
			chores.Reset(a.chores())
		}
	}
}

// chores does what is due, and returns the time until the next look.
func (a *Agent) chores() time.Duration {
	if step := a.clock.check(); step != 0 {
		a.opt.Log.Warn().Msgf("the wall clock stepped by %v: event times follow it, and no measurement is affected", step)
	}
	now, next := a.prober.Now(), quietChoreEvery
	for _, t := range a.list() {
		a.names.refresh(t, now)
		if t.session == nil {
			a.retry(t, now)
			next = choreEvery
		}
	}
	a.sinks.narrator.Advance(a.clock.at(now))
	a.memory.saveIfDue(a.list(), now)
	if a.prober.Lag() < maxLag {
		a.progress.Store(int64(now))
		notifyAlive(a.headline)
	}
	return next
}

func (a *Agent) stop() {
	notifyStopping()
	a.names.close()
	a.prober.Close()
	for _, t := range a.list() {
		t.finish(a.prober.Now(), sink.Stopped)
	}
	a.memory.close(a.list())
}

func (a *Agent) list() []*target { return *a.targets.Load() }
