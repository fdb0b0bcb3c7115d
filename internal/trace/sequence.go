package trace

import "time"

const (
	// seqSpace is where the ICMP sequence number wraps.
	seqSpace = 1 << 16
	// deepestReorder is the most probes that a reply is believed to fall behind
	// where no time says otherwise.
	deepestReorder = 4096
)

// slotOf places a sequence number, through wraps and unannounced restarts.
func (p *pinger) slotOf(at time.Duration, e echo) int64 {
	if p.inRun {
		last := int64(p.next) - 1
		ahead := p.base + e.seq - last
		sent, timed := e.sent(at)
		if p.wraps {
			ahead = (ahead+deepestReorder)&(seqSpace-1) - deepestReorder
			if timed && p.pace > 0 {
				ahead += wrapsIn(int64((sent-p.lastSent)/p.pace) - ahead)
			}
		}
		if !p.restarted(ahead, at, e) {
			return last + ahead
		}
		p.firstSeq = unknownSeq
	}
	first := e.seq
	if p.firstSeq != unknownSeq {
		first = min(first, p.firstSeq)
	}
	p.inRun, p.runStart, p.base, p.known.ok = true, p.next, int64(p.next)-first, false
	return p.base + e.seq
}

// wrapsIn returns the multiple of seqSpace that slots is close to, or zero:
// a silence of another length was a pause of the program, not an outage.
func wrapsIn(slots int64) int64 {
	const tolerance = 20 // one part in this, for the error of the pace
	whole := (slots + seqSpace/2) / seqSpace * seqSpace
	if off := slots - whole; whole > 0 && max(off, -off) < whole/tolerance {
		return whole
	}
	return 0
}

// restarted reports whether e must be of a new run, in a log whose headings
// were filtered out.
func (p *pinger) restarted(ahead int64, at time.Duration, e echo) bool {
	sent, timed := e.sent(at)
	if ahead > 0 {
		// More probes than there was time for: the number did not wrap, it fell.
		return timed && ahead > deepestReorder && p.pace > 0 && int64((sent-p.lastSent)/p.pace) < ahead/2
	}
	if e.kind != reply {
		return false
	}
	if known := p.entry(p.next - 1 - uint64(-ahead)); known != nil {
		return known.answered()
	}
	if timed {
		return sent > p.lastSent
	}
	return e.seq <= 1 && p.next-p.runStart > deepestReorder
}
