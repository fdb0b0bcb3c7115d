package trace

import (
	"time"

	"probe/probe"
	"probe/sink"
)

const (
	// batchSteps makes a hand-over between goroutines rare, yet fits in cache.
	batchSteps = 2048
	// batches lets reading run a little ahead of playing.
	batches = 4
)

// A tape carries steps from the goroutine that reads to the one that plays, so
// that parsing and forecasting each have a core.
type tape struct {
	*batch
	full, empty chan *batch
	read        int64 // bytes of the source
}

type batch struct {
	steps  []step
	notes  []string
	offset int64 // how far into the source the steps reach
}

type step struct {
	probe.Sample
	track *track
	op    op
}

type op uint8

const (
	observe  op = iota
	setClock    // At is the track's new epoch
	begin
	end // At is the end of the series
)

// A track is a series as the player knows it.
type track struct {
	origin *sink.Origin
	why    sink.Reason // set before the end step is put on the tape

	// Only the player touches the rest.
	observer Observer
	playing  bool
	epoch    time.Duration // the recording's clock at the series' time zero
}

func (t *track) wall(d time.Duration) time.Time {
	return time.Unix(0, int64(t.epoch+d)).UTC()
}

func newTape() *tape {
	t := &tape{batch: new(batch), full: make(chan *batch, batches), empty: make(chan *batch, batches)}
	for range batches - 1 {
		t.empty <- new(batch)
	}
	return t
}

func (t *tape) put(s step) {
	if t.steps = append(t.steps, s); len(t.steps) == batchSteps {
		t.flush()
	}
}

func (t *tape) flush() {
	if len(t.steps) > 0 || len(t.notes) > 0 {
		t.offset = t.read
		t.full <- t.batch
		t.batch = <-t.empty
	}
}

func (t *tape) close() {
	t.flush()
	close(t.full)
}

func (t *tape) recycle(b *batch) {
	b.steps, b.notes = b.steps[:0], nil
	t.empty <- b
}
