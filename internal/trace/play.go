package trace

import (
	"context"
	"errors"
	"io"
	"time"

	"probe/probe"
	"probe/sink"
)

// A Series is one run of probes to one target.
type Series struct {
	Origin *sink.Origin
	// Wall turns a sample's time into the recording's clock. Call it only from
	// the series' Observer, or after Play.
	Wall func(time.Duration) time.Time
}

// An Observer receives the samples of one Series, and then Close. Advance is
// not called between them.
type Observer interface {
	probe.Observer
	Close(now time.Duration, why sink.Reason)
}

// interruptGrace lets the program at the other end of a pipe, which ctrl-C
// reaches too, write its last lines.
const interruptGrace = 200 * time.Millisecond

// Play gives each series in r to the Observer that open returns for it. All
// calls are made on the caller's goroutine, and every Observer is closed, also
// after an error.
//
// A reply that took longer than timeout is Lost and then Late, except in the
// agent's own lines, which say what was lost. When ctx ends, Play finishes as
// if the recording ended there, and returns the context's error.
func Play(ctx context.Context, r *Reader, timeout time.Duration, open func(Series) (Observer, error)) error {
	// The pipe makes a read that is blocked on a terminal or a pipe interruptible.
	input, feed := io.Pipe()
	defer input.Close()
	go func() {
		_, err := io.Copy(feed, r.src)
		feed.CloseWithError(err)
	}()
	defer context.AfterFunc(ctx, func() {
		if r.info == nil {
			time.Sleep(interruptGrace)
		}
		feed.CloseWithError(ctx.Err())
	})()

	t := newTape()
	var readErr error
	go func() {
		defer t.close()
		readErr = decode(input, r, timeout, t)
	}()

	p := player{Reader: r, open: open}
	for b := range t.full {
		if p.play(b); p.err != nil {
			input.CloseWithError(p.err)
		}
		t.recycle(b)
	}
	switch {
	case p.err != nil:
		return p.err
	case ctx.Err() != nil:
		return ctx.Err()
	case readErr != nil:
		return r.about(readErr)
	}
	return nil
}

type readerFunc func([]byte) (int, error)

func (f readerFunc) Read(p []byte) (int, error) { return f(p) }

// A player hands what is on the tape to the observers.
type player struct {
	*Reader
	open func(Series) (Observer, error)
	err  error
}

func (p *player) play(b *batch) {
	for _, note := range b.notes {
		if p.Warn != nil {
			p.Warn(p.about(errors.New(note)).Error())
		}
	}
	for i := range b.steps {
		step := &b.steps[i]
		t := step.track
		switch {
		case step.op == setClock:
			t.epoch = step.At
		case step.op == begin && p.err == nil:
			t.observer, p.err = p.open(Series{Origin: t.origin, Wall: t.wall})
			t.playing = p.err == nil
		case !t.playing:
		case step.op == observe:
			t.observer.Observe(step.Sample)
		case step.op == end:
			t.observer.Close(step.At, t.why)
			t.observer = nil
		}
	}
	p.played.Store(b.offset)
	if p.Flush != nil && p.err == nil {
		p.err = p.Flush()
	}
}
