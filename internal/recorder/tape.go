package recorder

import (
	"encoding/binary"
	"iter"
	"slices"
	"time"

	"probe/sink"
)

const (
	// A sample takes 7 to 12 bytes, so at 5 ms these hold 11 s or more, which
	// covers the window of the loss alert, the slowest to fire.
	blockSize, tapeBlocks = 2048, 15
	// maxCause cuts an error's text, so that any sample fits a block.
	maxCause = 200
	// maxNumbers is the most that a sample takes apart from that text.
	maxNumbers = 1 + 6*binary.MaxVarintLen64
)

// A tape holds a target's latest samples, less their forecasts, which a replay
// makes anew. It is a ring of blocks that can each be decoded alone.
type tape struct {
	blocks [tapeBlocks][]byte
	newest int // counts blocks ever begun
	lent   int // blocks numbered below this may be in a clip, and are not reused
	state  state
}

// state is what a sample is stored as a difference from.
type state struct {
	seq     uint64
	elapsed time.Duration
	step    time.Duration // between the last two samples
	epoch   int64         // the wall clock less elapsed, in nanoseconds
	rtt     time.Duration
	cause   string
}

// A sample's first byte has its indexes in these tables, and three flags.
var (
	outcomes = [...]sink.Outcome{sink.OK, sink.Lost, sink.Late, sink.Duplicate, sink.Error}
	faults   = [...]sink.Fault{"", sink.Refused, sink.NotSent, sink.LocalDrop}
)

const (
	outcomeMask, faultShift, faultMask = 7, 3, 3
	reordered, newCause                = 1 << 5, 1 << 6
	// irregular is set unless the slot is the next and the wall clock kept pace.
	irregular = 1 << 7
)

// fits reports whether the newest block is sure to have room for s.
func (t *tape) fits(s *sink.Sample) bool {
	return len(t.blocks[t.newest%tapeBlocks])+maxNumbers+min(len(s.Cause), maxCause) <= blockSize
}

// turn begins a new block, in place of the oldest.
func (t *tape) turn() {
	t.newest++
	block := &t.blocks[t.newest%tapeBlocks]
	if *block = (*block)[:0]; t.newest-tapeBlocks < t.lent {
		*block = nil
	}
	t.state = state{}
}

func (t *tape) oldest() int { return max(0, t.newest-tapeBlocks+1) }

func (t *tape) add(s *sink.Sample) {
	b := t.blocks[t.newest%tapeBlocks]
	if b == nil {
		b = make([]byte, 0, blockSize)
	}
	last := &t.state
	head := byte(slices.Index(outcomes[:], s.Status) | slices.Index(faults[:], s.Fault)<<faultShift)
	if s.Reordered {
		head |= reordered
	}
	if s.Status == sink.Error && s.Cause != last.cause {
		head |= newCause
		last.cause = s.Cause
	}
	step, epoch := s.Elapsed-last.elapsed, s.Time.UnixNano()-int64(s.Elapsed)
	if s.Seq == last.seq+1 && epoch == last.epoch {
		b = append(b, head)
	} else {
		b = append(b, head|irregular)
		b = binary.AppendVarint(b, int64(s.Seq-last.seq-1))
		b = binary.AppendVarint(b, epoch-last.epoch)
	}
	b = binary.AppendVarint(b, int64(step-last.step))
	b = binary.AppendVarint(b, int64(s.RTT-last.rtt))
	b = binary.AppendVarint(b, int64(s.Held))
	if head&newCause != 0 {
		cause := s.Cause[:min(len(s.Cause), maxCause)]
		b = append(binary.AppendVarint(b, int64(len(cause))), cause...)
	}
	last.seq, last.elapsed, last.step, last.epoch, last.rtt = s.Seq, s.Elapsed, step, epoch, s.RTT
	t.blocks[t.newest%tapeBlocks] = b
}

// A clip is some of a tape's blocks, which the tape will not write over.
// Sharing them spares the memory of a copy when every target fails at once.
type clip [][]byte

// clipFrom returns the blocks from the one numbered first.
func (t *tape) clipFrom(first int) clip {
	var c clip
	t.lent = t.newest + 1
	for i := max(first, t.oldest()); i <= t.newest; i++ {
		if b := t.blocks[i%tapeBlocks]; len(b) > 0 {
			c = append(c, b)
		}
	}
	return c
}

// samples yields the clip's samples, in one value that it reuses.
func (c clip) samples(origin *sink.Origin) iter.Seq[*sink.Sample] {
	return func(yield func(*sink.Sample) bool) {
		var s sink.Sample
		for _, b := range c {
			next := func() int64 {
				value, n := binary.Varint(b)
				b = b[n:]
				return value
			}
			for last := (state{}); len(b) > 0; {
				head := b[0]
				b = b[1:]
				if last.seq++; head&irregular != 0 {
					last.seq += uint64(next())
					last.epoch += next()
				}
				last.step += time.Duration(next())
				last.elapsed += last.step
				last.rtt += time.Duration(next())
				s = sink.Sample{
					Origin: origin, Time: time.Unix(0, last.epoch+int64(last.elapsed)), Elapsed: last.elapsed,
					Seq: last.seq, Status: outcomes[head&outcomeMask], RTT: last.rtt, Held: time.Duration(next()),
					Reordered: head&reordered != 0, Fault: faults[head>>faultShift&faultMask],
				}
				if head&newCause != 0 {
					n := next()
					last.cause, b = string(b[:n]), b[n:]
				}
				if s.Status == sink.Error {
					s.Cause = last.cause
				}
				if !yield(&s) {
					return
				}
			}
		}
	}
}
