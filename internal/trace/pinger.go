package trace

import (
	"cmp"
	"fmt"
	"time"
)

const (
	// pingInterval is the default of ping and of fping.
	pingInterval = time.Second
	// pingMemory outlasts the tens of seconds for which radio links hold packets.
	pingMemory = time.Minute
	// slowestNotice is the longest after a probe that a line is taken to tell of
	// its failure. Linux gives up on ARP after 3 s.
	slowestNotice = 4 * time.Second
	// clockSlack is how far stamps may run back before the clock is taken to
	// have been set.
	clockSlack = time.Second
)

// An echo is what a line of ping or fping says of one probe.
type echo struct {
	kind    echoKind
	seq     int64
	rtt     time.Duration
	cause   error
	stamped bool // the line has a time
}

type echoKind uint8

const (
	reply     echoKind = iota
	duplicate          // a reply that is marked as one
	refusal            // an ICMP error
	timedOut           // the probe was given up on
	justSent           // the probe left as the line was written
)

// sent returns when the probe left, if a line written at the time at tells that.
func (e echo) sent(at time.Duration) (time.Duration, bool) {
	return at - e.rtt, e.stamped && e.kind != refusal && e.kind != timedOut
}

// A pinger rebuilds the probes to one target from lines that are in order of
// arrival, and silent about most probes that were lost.
type pinger struct {
	ledger
	*decoder
	ties  ties[echo]
	wraps bool

	// A run is one invocation of the program. In it, slot = base + seq.
	inRun    bool
	firstSeq int64 // as the run's heading implies, or unknownSeq
	base     int64
	runStart uint64
	replies  int64 // in this run

	pace     time.Duration // the interval, zero until it is measured
	lastSent time.Duration
	lastLine time.Duration
	shift    time.Duration // undoes backward steps of the recording's clock
	known    stampedSlot   // the last probe whose send time a line gave
	held     *heldEcho     // a first line, until a second tells the pace
}

const unknownSeq = -1

type stampedSlot struct {
	slot uint64
	sent time.Duration
	ok   bool
}

type heldEcho struct {
	echo
	at time.Duration
}

// add takes a line written at the time at, by a coarse clock or a fine one.
func (p *pinger) add(at time.Duration, coarse bool, e echo) error {
	if e.kind == reply {
		p.replies++
	}
	if coarse {
		return p.ties.add(at, e)
	}
	if err := p.flushTies(); err != nil {
		return err
	}
	return p.take(at, e)
}

func (p *pinger) flushTies() error {
	return p.ties.flush(func() time.Duration { return cmp.Or(p.opt.Interval, time.Second/time.Duration(len(p.ties.rows))) })
}

func (p *pinger) take(at time.Duration, e echo) error {
	if first := p.held; first != nil {
		if e.stamped && e.seq != first.seq {
			p.pace = max(((at-e.rtt)-(first.at-first.rtt))/time.Duration(e.seq-first.seq), 0)
		}
		if err := p.takeHeld(); err != nil {
			return err
		}
	} else if e.stamped && !p.inRun && p.pace == 0 && p.firstSeq != unknownSeq && e.seq > p.firstSeq {
		p.held = &heldEcho{e, at}
		return nil
	}
	return p.record(at, e)
}

func (p *pinger) takeHeld() error {
	first := p.held
	if p.held = nil; first == nil {
		return nil
	}
	return p.record(first.at, first.echo)
}

func (p *pinger) record(at time.Duration, e echo) error {
	if e.stamped {
		at = p.steady(at)
	}
	slot := p.slotOf(at, e)
	if slot < int64(p.runStart) {
		return nil // it left before the recording began
	}
	if uint64(slot) >= p.next {
		if err := p.sendUpTo(uint64(slot), at, e); err != nil {
			return err
		}
	}
	if known := p.entry(uint64(slot)); known != nil && !e.stamped {
		at = p.epoch + known.sent + e.rtt
	}
	switch e.kind {
	case reply, duplicate:
		p.reply(uint64(slot), e.rtt, at)
	case refusal:
		p.refuse(uint64(slot), at, e.cause)
	}
	// The next probe cannot have left yet, so a live pipe need not wait for it.
	p.advance(min(at, p.lastSent+p.pace/2))
	return nil
}

// steady returns at on a clock that is never set back.
func (p *pinger) steady(at time.Duration) time.Duration {
	if back := p.lastLine - (at + p.shift); back > clockSlack && p.next > 0 && p.lastLine < maxTime {
		p.shift += back + p.pace
		p.setClock(p.epoch - p.shift)
	}
	p.lastLine = at + p.shift
	return p.lastLine
}

// sendUpTo records the probes up to slot, of which e tells.
func (p *pinger) sendUpTo(slot uint64, at time.Duration, e echo) error {
	count := int64(slot-p.next) + 1
	if count > maxGap {
		return fmt.Errorf("%d probes are missing before this line; the limit is %d", count-1, maxGap)
	}
	pace := p.pace
	if pace == 0 && !e.stamped {
		pace = p.interval(pingInterval)
		p.pace = pace
	} else if pace == 0 {
		pace = cmp.Or(p.opt.Interval, pingInterval)
	}
	if count > int64((maxTime-p.lastSent)/pace) {
		return fmt.Errorf("the time %w", errRange)
	}
	expected := p.lastSent + time.Duration(count)*pace
	if p.next == 0 {
		expected -= pace
	}

	sent, timed := e.sent(at)
	switch {
	case timed:
		p.measurePace(slot, sent)
	case !e.stamped:
		sent = expected
	case p.pace > 0 && p.next > p.runStart:
		sent = min(max(expected, at-slowestNotice), at)
	}
	// Probes that no line told of are spread evenly, but not over the time
	// between two runs.
	gap := max(sent-p.lastSent, 0) / time.Duration(count)
	if p.next == 0 || p.next == p.runStart && gap > pace {
		gap = pace
	}
	for left := count - 1; left >= 0; left-- {
		p.send(sent - time.Duration(left)*gap)
	}
	p.lastSent = max(p.lastSent, sent)
	return nil
}

func (p *pinger) measurePace(slot uint64, sent time.Duration) {
	if p.known.ok && sent > p.known.sent {
		gap := (sent - p.known.sent) / time.Duration(slot-p.known.slot)
		if p.pace == 0 {
			p.pace = gap
		}
		// An average of about 16 gaps, in which a pause counts as a long gap only.
		p.pace += (min(gap, 2*p.pace) - p.pace) / 16
	}
	p.known = stampedSlot{slot, sent, true}
}

// endRun takes the program's own count of the probes that it sent in the run,
// or zero. The last may have left no line.
func (p *pinger) endRun(sent int64) error {
	err := cmp.Or(p.flushTies(), p.takeHeld())
	if !p.inRun {
		p.runStart = p.next
	}
	if end := p.runStart + uint64(sent); err == nil && p.firstSeq != unknownSeq && end > p.next {
		err = p.sendUpTo(end-1, 0, echo{})
	}
	p.inRun, p.replies = false, 0
	return err
}

// waiting reports whether lines have been added that are not yet recorded.
func (p *pinger) waiting() bool { return p.held != nil || len(p.ties.rows) > 0 }
