package main

import (
	"cmp"
	"context"
	"errors"
	"io"
	"os"
	"os/signal"
	"runtime"
	"runtime/debug"
	"slices"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
	"golang.org/x/term"

	"probe/internal/agent"
	"probe/internal/config"
	"probe/internal/view"
	"probe/sink"
)

// runAgent runs cfg on this process's standard streams, which it adds to opt.
func runAgent(ctx context.Context, cfg *config.Config, opt agent.Options) error {
	tuneRuntime()
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	// Dying of either signal would leave alerts open and the state unsaved.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	if opt.Reloads == nil && !signal.Ignored(syscall.SIGHUP) {
		ctx, stop = signal.NotifyContext(ctx, syscall.SIGHUP)
		defer stop()
	}
	opt.Version, opt.Stdout = version(), os.Stdout
	if showsView(cfg) {
		return failed(runInView(ctx, cfg, opt))
	}
	if len(cfg.Outputs) <= 1 && cfg.Listen == "" && len(cfg.OnAlert.Line) == 0 {
		opt.Stdout = onlyReader{os.Stdout, stop}
	}
	log, closeLog := sink.NewQueuedLog(os.Stderr)
	defer flush(closeLog)
	opt.Log, opt.DefaultOutputs = log, []string{"-"}
	return failed(agent.New(cfg, opt).Run(ctx))
}

func showsView(cfg *config.Config) bool {
	return ownsTerminal(os.Stdout) && !slices.Contains(cfg.Outputs, "-")
}

// tuneRuntime suits Go to an agent, unless the environment says otherwise.
func tuneRuntime() {
	// The heap is nearly all models, which live long and hold few pointers. Going
	// through it often costs little, and keeps a scrape's garbage from doubling it.
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(30)
	}
	// Go lets a busy goroutine, such as a scrape, keep a due tick waiting for 10 ms.
	// With threads to spare the kernel decides, and it favours one that slept.
	const threads = 16
	if os.Getenv("GOMAXPROCS") == "" && runtime.GOMAXPROCS(0) < threads {
		runtime.GOMAXPROCS(threads)
	}
}

func runInView(ctx context.Context, cfg *config.Config, opt agent.Options) error {
	var a *agent.Agent
	statuses := func() []sink.Status { return a.Statuses() }
	live := view.New(statuses, os.Stdout, os.Stderr)
	var logTo io.Writer = live
	if !term.IsTerminal(int(os.Stderr.Fd())) {
		live = view.New(statuses, os.Stdout, io.Discard)
		logTo = io.MultiWriter(live, os.Stderr)
	}
	log, closeLog := sink.NewQueuedLog(logTo)

	ctx, stop := context.WithCancel(ctx)
	defer stop()
	var shown chan error // nil unless the agent started
	opt.Log, opt.Watcher, opt.Started = log, live, func() {
		shown = make(chan error)
		go func() {
			err := live.Run(ctx)
			stop()
			shown <- err
		}()
	}
	a = agent.New(cfg, opt)
	err := a.Run(ctx)
	stop()
	if shown != nil {
		err = cmp.Or(err, <-shown)
	}
	flush(closeLog)
	if err != nil {
		return err
	}
	return view.WriteSummary(os.Stdout, a.Statuses())
}

// ownsTerminal reports whether f is a terminal that can be drawn on. A
// background job that tried would be stopped.
func ownsTerminal(f *os.File) bool {
	foreground, err := unix.IoctlGetUint32(int(f.Fd()), unix.TIOCGPGRP)
	return term.IsTerminal(int(f.Fd())) && os.Getenv("TERM") != "dumb" && (err != nil || int(foreground) == unix.Getpgrp())
}

// flush gives a log that has stalled a second to take its last lines.
func flush(closeLog func(context.Context)) {
	ctx, cancel := context.WithTimeout(context.Background(), time.Second)
	defer cancel()
	closeLog(ctx)
}

// onlyReader ends the run when the one reader of its results has gone, as in
// probe run | head.
type onlyReader struct {
	io.Writer
	gone func()
}

func (w onlyReader) Write(p []byte) (int, error) {
	n, err := w.Writer.Write(p)
	if errors.Is(err, syscall.EPIPE) {
		w.gone()
		return len(p), nil
	}
	return n, err
}
