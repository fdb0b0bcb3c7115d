package sink

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"syscall"
	"time"

	"github.com/rs/zerolog"
)

const (
	// A destination that fails is tried again after a wait that doubles.
	firstRetry, lastRetry = 50 * time.Millisecond, 2 * time.Second
	// complainEvery bounds what a lasting fault adds to the log.
	complainEvery = time.Minute
	// dropCheck is how soon the first drop is logged.
	dropCheck = time.Second
)

// A destination is where an output's lines go. One goroutine uses it.
type destination interface {
	// write delivers whole lines, connecting first if need be. After an error
	// it is given the same lines again. It should return once ctx is done.
	write(ctx context.Context, lines []byte) error
	// batchSize is the most bytes that a write of several lines may have.
	batchSize() int
	close()
}

// An output moves lines from its queue to its destination.
type output struct {
	*queue
	name string
	dest destination
	log  zerolog.Logger
	// dropsInWords names what was dropped, for the log.
	dropsInWords func(Drops) string

	batch      batch     // being written
	complained time.Time // of a failed write

	closing  chan struct{}
	cancel   context.CancelFunc
	finished chan struct{}
	watcher  sync.WaitGroup
	reported Drops
}

func newOutput(name string, dest destination, queueSize int) *output {
	return &output{
		queue: newQueue(queueSize), name: name, dest: dest, dropsInWords: Drops.String,
		closing: make(chan struct{}), finished: make(chan struct{}),
	}
}

func (o *output) start(log zerolog.Logger) {
	ctx, cancel := context.WithCancel(context.Background())
	o.log, o.cancel = log, cancel
	go o.run(ctx)
	// The writer may be stuck for good, so another goroutine tells of drops.
	o.watcher.Go(func() {
		for wait := dropCheck; o.sleep(wait); {
			wait = dropCheck
			if o.reportDrops() {
				wait = complainEvery
			}
		}
	})
}

func (o *output) run(ctx context.Context) {
	defer close(o.finished)
	defer o.dest.close()
	// An empty batch connects, so that a wrong address shows at once.
	if _, ok := o.dest.(*socket); ok && !o.deliver(ctx) {
		return
	}
	for last := false; !last; {
		select {
		case <-o.wake:
		case <-o.closing:
			last = true
		}
		for o.take(&o.batch, o.dest.batchSize()) {
			if !o.deliver(ctx) {
				return
			}
		}
	}
}

// deliver writes the batch, however many tries it takes. Once the output is
// closing it tries only once more, so that a dead collector delays no exit.
func (o *output) deliver(ctx context.Context) bool {
	told, last := false, false
	for wait := firstRetry; ; wait = min(2*wait, lastRetry) {
		err := o.dest.write(ctx, o.batch.text)
		// No retry will make a line fit in a datagram.
		if err == nil || errors.Is(err, syscall.EMSGSIZE) {
			o.settle(&o.batch, err == nil)
			if told {
				o.log.Info().Msgf("output %s works again", o.name)
			}
			return true
		}
		if last || ctx.Err() != nil {
			return false
		}
		if !told && time.Since(o.complained) >= complainEvery {
			told, o.complained = true, time.Now()
			o.log.Warn().Msgf("output %s failed, and its lines are queued until it works: %v", o.name, err)
		}
		last = !o.sleep(wait)
	}
}

// sleep reports whether d passed before the output began to close.
func (o *output) sleep(d time.Duration) bool {
	select {
	case <-time.After(d):
		return true
	case <-o.closing:
		return false
	}
}

// reportDrops logs the drops since its last report, if there were any.
func (o *output) reportDrops() bool {
	now, before := o.drops(), o.reported
	if now == before {
		return false
	}
	o.reported = now
	fresh := Drops{now.Samples - before.Samples, now.Summaries - before.Summaries, now.Alerts - before.Alerts}
	o.log.Warn().Msgf("output %s could not take every line: dropped %s", o.name, o.dropsInWords(fresh))
	return true
}

// close delivers what it can until ctx is done, and counts the rest as dropped.
func (o *output) close(ctx context.Context) {
	close(o.closing)
	select {
	case <-o.finished:
	case <-ctx.Done():
	}
	// A write to a blocked standard output cannot be interrupted, so the writer
	// is told to stop but not waited for.
	o.cancel()
	o.abandon(&o.batch)
	o.watcher.Wait()
	o.reportDrops()
}

func count[N int | uint64](n N, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}
