package agent

import (
	"context"
	"sync"
	"time"

	"github.com/rs/zerolog"

	"probe/internal/config"
	"probe/internal/recorder"
	"probe/sink"
)

// flushTimeout is how long a stalled output may hold up the exit.
const flushTimeout = 2 * time.Second

// sinks are all the places that events go.
type sinks struct {
	outputs  *sink.Outputs
	defaults []string
	narrator *sink.Narrator
	command  *sink.Command
	recorder *recorder.Recorder // nil if it is off
	watcher  sink.Sink          // nil if there is none
	// sparingLog is for what can happen to every target at once.
	sparingLog     zerolog.Logger
	commandTimeout time.Duration
}

func openSinks(cfg *config.Config, opt Options) (*sinks, error) {
	s := &sinks{
		outputs:    sink.NewOutputs(opt.Stdout, opt.Log),
		defaults:   opt.DefaultOutputs,
		narrator:   sink.NewNarrator(opt.Log),
		command:    sink.NewCommand(opt.Log),
		watcher:    opt.Watcher,
		sparingLog: opt.Log.Sample(&zerolog.BurstSampler{Burst: 20, Period: time.Minute}),
	}
	err := s.set(cfg)
	if err == nil && cfg.RecorderDir != "" {
		s.recorder, err = recorder.New(cfg.RecorderDir, cfg.RecorderMaxSize, opt.Log)
	}
	if err != nil {
		s.close()
		return nil, err
	}
	return s, nil
}

// set applies what a reload can change. An error changes nothing.
func (s *sinks) set(cfg *config.Config) error {
	specs := cfg.Outputs
	if len(specs) == 0 {
		specs = s.defaults
	}
	if err := s.outputs.Set(specs, cfg.OutputMaxSize); err != nil {
		return err
	}
	s.commandTimeout = cfg.OnAlert.Timeout
	return s.command.Set(cfg.OnAlert)
}

// forTarget returns the sink for one monitor, and its flight recording if any.
func (s *sinks) forTarget(t config.Target) (sink.Sink, *recorder.Target) {
	events := sink.Multi{s.narrator, s.command}
	var all sink.Multi
	if t.Samples {
		all = append(all, s.outputs)
	} else {
		events = append(sink.Multi{s.outputs}, events...)
	}
	all = append(all, sink.WithoutSamples(events))
	if s.watcher != nil {
		all = append(all, s.watcher)
	}
	if s.recorder == nil {
		return all, nil
	}
	tape := s.recorder.Target(t.ReplayFlags()...)
	return append(all, tape), tape
}

func (s *sinks) close() {
	s.narrator.Close()
	var closing sync.WaitGroup
	within := func(limit time.Duration, closeSink func(context.Context)) {
		closing.Go(func() {
			ctx, cancel := context.WithTimeout(context.Background(), limit)
			defer cancel()
			closeSink(ctx)
		})
	}
	within(flushTimeout, s.outputs.Close)
	// A run that hangs must leave time for its resolved.
	within(2*s.commandTimeout, s.command.Close)
	if s.recorder != nil {
		within(flushTimeout, s.recorder.Close)
	}
	closing.Wait()
}
