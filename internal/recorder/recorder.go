// Package recorder is the flight recorder. It keeps each target's last seconds
// in memory, and saves those around an incident as sample lines for a replay.
package recorder

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"sync/atomic"
	"time"

	"github.com/kballard/go-shellquote"
	"github.com/rs/zerolog"

	"probe/sink"
)

const (
	// DefaultSize holds thousands of short incidents.
	DefaultSize = 256 << 20
	// MinSize holds the longest recording of one incident.
	MinSize = 4 << 20
	// backlog takes both saves and the log line of 500 incidents at once.
	backlog = 1500
	// The log names this many files a minute, and has a few failures in it.
	namedPerMinute, failuresPerMinute = 30, 1
)

// A Recorder writes recordings to one directory, from a goroutine of its own.
type Recorder struct {
	dir             directory
	log, failureLog zerolog.Logger
	failures        atomic.Uint64
	jobs            chan job
	abandoned       atomic.Bool
	done            chan struct{}
}

// A job is a clip to add to a file, or a command to log along with the file's path.
type job struct {
	file   *file
	origin *sink.Origin
	clip   clip
	replay []string
}

// New returns a Recorder that keeps at most size bytes of recordings in dir,
// which it makes if need be. It deletes its oldest files, and never any other.
func New(dir string, size int64, log zerolog.Logger) (*Recorder, error) {
	dir, err := filepath.Abs(dir)
	d := directory{path: dir, limit: size}
	if err == nil {
		err = d.list()
	}
	d.listing = nil
	if err != nil {
		return nil, fmt.Errorf("flight recorder: %w", err)
	}
	r := &Recorder{
		dir:        d,
		log:        log.Sample(&zerolog.BurstSampler{Burst: namedPerMinute, Period: time.Minute}),
		failureLog: log.Sample(&zerolog.BurstSampler{Burst: failuresPerMinute, Period: time.Minute}),
		jobs:       make(chan job, backlog), done: make(chan struct{}),
	}
	go r.run()
	return r, nil
}

// Target returns the Sink for one target, which must be given every sample.
// replayFlags are the target's settings, bar the threshold, that a replay needs
// to decide as the agent did.
func (r *Recorder) Target(replayFlags ...string) *Target {
	return &Target{recorder: r, flags: replayFlags}
}

// Failures counts the parts of recordings that could not be saved.
func (r *Recorder) Failures() uint64 { return r.failures.Load() }

// Close waits until all is saved or ctx is done. Close every Target first.
func (r *Recorder) Close(ctx context.Context) {
	close(r.jobs)
	select {
	case <-r.done:
	case <-ctx.Done():
		r.abandoned.Store(true)
		r.fail(errors.New("the agent stopped before all was saved"))
	}
}

func (r *Recorder) submit(j job) {
	select {
	case r.jobs <- j:
	default:
		r.fail(errors.New("the disk does not keep up with the incidents"))
	}
}

func (r *Recorder) fail(err error) {
	r.failures.Add(1)
	r.failureLog.Warn().Err(err).Msg("flight recorder: part of a recording is lost")
}

func (r *Recorder) run() {
	defer close(r.done)
	var zip compressor
	for j := range r.jobs {
		switch {
		case r.abandoned.Load():
			return
		case j.replay == nil:
			if err := r.dir.add(j.file, zip.compress(j.clip, j.origin)); err != nil {
				r.fail(err)
			}
		case j.file.name != "":
			path := filepath.Join(r.dir.path, j.file.name)
			r.log.Info().Str("type", "recording").Str("target", j.file.target).Str("file", path).
				Msgf("%s: incident recorded; to look into it: %s", j.file.target, shellquote.Join(append(j.replay, path)...))
		}
		if len(r.jobs) == 0 {
			zip, r.dir.listing = compressor{}, nil
		}
	}
}
