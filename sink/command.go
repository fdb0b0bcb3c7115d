package sink

import (
	"bytes"
	"context"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/rs/zerolog"
)

const (
	// maxRunning bounds the processes when every target fails at once.
	maxRunning = 8
	// maxBacklog is the runs that a target may have waiting before its new
	// episodes are held back as in a cooldown.
	maxBacklog = 8
)

// A Command is a Sink that runs a program for each alert, without a shell. The
// program gets the alert's JSON line on standard input, and each field in its
// environment: target as PROBE_TARGET, and so on.
//
// A target's alerts run one at a time, in order. Whatever the settings are by
// then, a program that ran for an episode also runs when it is resolved.
type Command struct {
	log      zerolog.Logger
	run      func(context.Context, *program, []byte) error
	ctx      context.Context // done when Close has waited long enough
	cancel   context.CancelFunc
	slots    chan struct{}
	workers  sync.WaitGroup
	runs     atomic.Uint64
	failures atomic.Uint64
	skipped  atomic.Uint64

	mu      sync.Mutex
	program *program // nil for none
	lanes   map[targetKey]*lane
	closed  bool
}

// A lane is one target's runs.
type lane struct {
	backlog  []job // the first is running
	episodes [len(kinds)]episode
}

type job struct {
	*program
	alert Alert
}

// An episode is a lane's state for one kind of alert.
type episode struct {
	running *program    // that ran for the open episode, if one did
	held    *Alert      // the open episode's latest, while none may run
	cooling *time.Timer // nil outside a cooldown
}

// NewCommand returns a Command that runs nothing until Set is called. It tells
// log of failures, a few a minute at most.
func NewCommand(log zerolog.Logger) *Command {
	ctx, cancel := context.WithCancel(context.Background())
	return &Command{
		log: log.Sample(&zerolog.BurstSampler{Burst: 5, Period: complainEvery}),
		run: runProgram, ctx: ctx, cancel: cancel,
		slots: make(chan struct{}, maxRunning), lanes: make(map[targetKey]*lane),
	}
}

// Set says what to run for episodes from now on. An error changes nothing.
func (c *Command) Set(cfg CommandConfig) error {
	p, err := cfg.parse()
	if err != nil {
		return err
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.program = p
	return nil
}

// Sample implements [Sink].
func (c *Command) Sample(*Sample) {}

// Summary implements [Sink].
func (c *Command) Summary(*Summary) {}

// Alert implements [Sink].
func (c *Command) Alert(a *Alert) {
	c.mu.Lock()
	defer c.mu.Unlock()
	l := c.lanes[a.key()]
	if c.closed || l == nil && c.program == nil {
		return
	}
	if l == nil {
		l = new(lane)
		c.lanes[a.key()] = l
	}
	e := &l.episodes[slices.Index(kinds[:], a.Kind)]
	switch {
	case e.running != nil:
		if a.State == Resolved || e.running.wants(a.State) {
			c.enqueue(l, job{e.running, *a})
		}
	case c.program != nil && c.program.opensOn(a):
		e.held = new(*a)
		c.release(a.key(), l)
	}
	if a.State == Resolved {
		if e.held != nil {
			c.skipped.Add(1)
		}
		e.running, e.held = nil, nil
	}
	c.release(a.key(), l)
}

// release runs the held alerts that may now run, and forgets an idle lane. An
// episode is held, not dropped, because one that outlasts the cooldown matters.
func (c *Command) release(key targetKey, l *lane) {
	for i := range l.episodes {
		e, p := &l.episodes[i], c.program
		if e.held == nil || e.cooling != nil || len(l.backlog) >= maxBacklog || p == nil || c.closed {
			continue
		}
		c.enqueue(l, job{p, *e.held})
		e.running, e.held = p, nil
		if p.Cooldown > 0 {
			e.cooling = time.AfterFunc(p.Cooldown, func() {
				c.mu.Lock()
				defer c.mu.Unlock()
				e.cooling = nil
				c.release(key, l)
			})
		}
	}
	if len(l.backlog) == 0 && l.episodes == [len(kinds)]episode{} {
		delete(c.lanes, key)
	}
}

func (c *Command) enqueue(l *lane, j job) {
	if l.backlog = append(l.backlog, j); len(l.backlog) == 1 {
		c.workers.Go(func() { c.work(l, j) })
	}
}

func (c *Command) work(l *lane, j job) {
	for more := true; more; {
		c.do(j)
		c.mu.Lock()
		l.backlog = slices.Delete(l.backlog, 0, 1)
		key := j.alert.key()
		if more = len(l.backlog) > 0; more {
			j = l.backlog[0]
		}
		c.release(key, l)
		c.mu.Unlock()
	}
}

func (c *Command) do(j job) {
	c.slots <- struct{}{}
	defer func() { <-c.slots }()
	var line bytes.Buffer
	log := zerolog.New(&line)
	alertFields(log.Log(), &j.alert).Send()

	ctx, cancel := context.WithTimeout(c.ctx, j.Timeout)
	defer cancel()
	err := c.run(ctx, j.program, line.Bytes())
	c.runs.Add(1)
	if err != nil {
		c.failures.Add(1)
		c.log.Warn().Msgf("%s: the alert command for %s %s failed: %v", j.alert.Target, j.alert.Kind, j.alert.State, err)
	}
}

// CommandCounts is what a [Command] has done so far.
type CommandCounts struct {
	Runs     uint64
	Failures uint64 // runs that could not start, exited with an error or were killed
	Skipped  uint64 // episodes that came and went within a cooldown or behind a backlog
}

// Counts returns what c has done so far.
func (c *Command) Counts() CommandCounts {
	return CommandCounts{c.runs.Load(), c.failures.Load(), c.skipped.Load()}
}

// Close waits for the runs that are due. When ctx is done it kills those that
// are running, and counts them and the rest as failures.
func (c *Command) Close(ctx context.Context) {
	c.mu.Lock()
	c.closed = true
	c.mu.Unlock()
	defer c.cancel()
	defer context.AfterFunc(ctx, c.cancel)()
	c.workers.Wait()
}
