package sink

import (
	"context"
	"io"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/rs/zerolog"
)

const (
	// outputQueue, in bytes, rides out most of a second of samples from 100
	// targets, or a day of one target's summaries.
	outputQueue = 8 << 20
	// retireWithin is the time that an output has to flush once Set removed it.
	retireWithin = 2 * time.Second
)

// Outputs is a Sink that sends each event, as a JSON line, to any number of
// outputs. Each has its own bounded queue and reconnects by itself. When a
// queue is full its oldest samples are dropped, then summaries, and alerts last.
// Alerts are written at once, other lines within a tenth of a second.
//
// Set and Close must not overlap.
type Outputs struct {
	encoder
	stdout   io.Writer
	log      zerolog.Logger
	fileCap  atomic.Int64
	open     atomic.Pointer[[]*openOutput]
	retiring sync.WaitGroup
}

type openOutput struct {
	address
	*output
}

// NewOutputs returns Outputs that send nowhere until Set is called. The output
// "-" stands for stdout. Faults and drops are told to log.
func NewOutputs(stdout io.Writer, log zerolog.Logger) *Outputs {
	o := &Outputs{stdout: stdout, log: log}
	o.open.Store(new([]*openOutput))
	o.encoder = newEncoder(o.fanOut(sampleRank), o.fanOut(summaryRank), o.fanOut(alertRank))
	return o
}

func (o *Outputs) fanOut(r rank) writerFunc {
	return func(line []byte) (int, error) {
		for _, out := range *o.open.Load() {
			out.push(r, line)
		}
		return len(line), nil
	}
}

// Set replaces the outputs with specs, in the forms that [CheckOutput] takes.
// Those that stay keep their queues and connections. A file that cannot be
// opened is an error, which changes nothing; a collector may come up later.
//
// Files are appended to. With a fileCap above zero each is rotated, so that it
// and its older parts together never take more than that many bytes.
func (o *Outputs) Set(specs []string, fileCap int64) error {
	old := *o.open.Load()
	var next, added []*openOutput
	for _, spec := range specs {
		addr, err := parseAddress(spec)
		same := func(out *openOutput) bool { return out.address == addr }
		if slices.ContainsFunc(next, same) {
			continue
		}
		if i := slices.IndexFunc(old, same); i >= 0 {
			next = append(next, old[i])
			continue
		}
		var dest destination
		if err == nil {
			dest, err = addr.open(o.stdout, &o.fileCap)
		}
		if err != nil {
			for _, out := range added {
				out.dest.close()
			}
			return err
		}
		out := &openOutput{addr, newOutput(addr.String(), dest, outputQueue)}
		next, added = append(next, out), append(added, out)
	}

	o.fileCap.Store(fileCap)
	for _, out := range added {
		out.start(o.log)
	}
	o.open.Store(&next)
	for _, out := range old {
		if !slices.Contains(next, out) {
			o.retiring.Go(func() {
				ctx, cancel := context.WithTimeout(context.Background(), retireWithin)
				defer cancel()
				out.close(ctx)
			})
		}
	}
	return nil
}

// Drops returns what each output has dropped so far, by the output's name.
func (o *Outputs) Drops() map[string]Drops {
	drops := make(map[string]Drops)
	for _, out := range *o.open.Load() {
		drops[out.name] = out.drops()
	}
	return drops
}

// Close writes out what is queued. What an output has not taken when ctx is
// done is dropped, and logged as such. Later events go nowhere.
func (o *Outputs) Close(ctx context.Context) {
	for _, out := range *o.open.Swap(new([]*openOutput)) {
		o.retiring.Go(func() { out.close(ctx) })
	}
	o.retiring.Wait()
}
