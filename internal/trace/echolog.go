package trace

import (
	"bytes"
	"cmp"
	"fmt"
	"time"

	"probe/sink"
)

// An echoLog is what the logs of ping and fping have in common: several
// targets, and lines that may have a time put before them.
type echoLog struct {
	*decoder
	calendar calendar
	byName   map[string]*pinger
	pingers  []*pinger
	trusted  bool // a probe's line has been understood
}

func (d *decoder) newEchoLog() echoLog {
	return echoLog{decoder: d, calendar: calendar{decoder: d}, byName: map[string]*pinger{}}
}

func (l *echoLog) pinger(target, address []byte) (*pinger, error) {
	if p := l.byName[string(target)]; p != nil {
		return p, nil
	}
	ledger, err := l.newLedger(sink.Origin{Host: unknownHost, Target: string(target), Address: string(address), Protocol: "icmp"})
	if err != nil {
		return nil, err
	}
	ledger.memory = pingMemory
	p := &pinger{ledger: ledger, decoder: l.decoder, firstSeq: unknownSeq}
	p.ties.emit = p.take
	l.byName[string(target)], l.pingers = p, append(l.pingers, p)
	return p, nil
}

// add gives p the echo of a line that had prefix before the program's own text.
func (l *echoLog) add(p *pinger, prefix []byte, e echo) error {
	at, stamped, err := l.stamp(prefix)
	if err = cmp.Or(err, checkRTT(e.rtt)); err != nil {
		return l.damaged(err)
	}
	e.stamped, l.trusted = stamped, true
	return p.add(at, stamped && at%time.Second == 0 && !bytes.Contains(prefix, []byte(".000")), e)
}

// damaged leaves out a line that cannot be read, as one that two writers tore.
// Before any line was understood, it is the whole log that cannot be.
func (l *echoLog) damaged(err error) error {
	if !l.trusted || l.lines.unended {
		return err
	}
	l.note("left out %v", l.atLine(err))
	return nil
}

// stamp reads the time that ping -D, ts, date or a script put before a line.
func (l *echoLog) stamp(prefix []byte) (at time.Duration, stamped bool, err error) {
	if open := bytes.LastIndexByte(prefix, '['); open >= 0 {
		prefix, _, _ = bytes.Cut(prefix[open+1:], []byte("]"))
	}
	if prefix = bytes.Trim(prefix, " \t:-|>,;"); len(prefix) == 0 {
		return 0, false, nil
	}
	if at, err = decimal(prefix, time.Second); err != nil {
		if unit := epochUnit(prefix); unit != 0 {
			at, err = decimal(prefix, unit)
		} else {
			at, err = l.calendar.read(string(prefix))
		}
	}
	if err != nil {
		return 0, false, fmt.Errorf("%.60q, before the program's own text, %w", prefix, err)
	}
	return at, true, nil
}

// endRun takes the totals that the program printed at the end of a run.
func (l *echoLog) endRun(p *pinger, sent, received int64) error {
	if p.replies == 0 && received > 0 {
		return fmt.Errorf("%d replies are counted here but none was printed; record without -q, -Q or -f", received)
	}
	if p.replies < received && p.firstSeq != unknownSeq {
		l.note("line %d counts %d replies, but only %d were printed; the others look lost", l.lines.number, received, p.replies)
	}
	return p.endRun(sent)
}

func (l *echoLog) close() error {
	var err error
	var probes uint64
	for _, p := range l.pingers {
		err = cmp.Or(err, p.endRun(0))
		probes += p.next
		p.close()
	}
	if probes == 0 {
		return cmp.Or(err, errNoProbes)
	}
	return err
}

// cutMillis reads the number before the first " ms" in b.
func cutMillis(b []byte) (time.Duration, bool) {
	number, _, found := bytes.Cut(b, []byte(" ms"))
	rtt, err := decimal(number[bytes.LastIndexAny(number, "= ")+1:], time.Millisecond)
	return rtt, found && err == nil
}

// cutLastWord splits b at its last space.
func cutLastWord(b []byte) (before, word []byte) {
	b = bytes.TrimRight(b, " ")
	at := bytes.LastIndexAny(b, " \t") + 1
	return b[:at], b[at:]
}

func contains(b []byte, s string) bool { return bytes.Contains(b, []byte(s)) }

func cut(b []byte, s string) (before, after []byte, found bool) { return bytes.Cut(b, []byte(s)) }

// cutAny cuts b at the first of the separators that it has.
func cutAny(b []byte, separators ...string) (before, after []byte, found bool) {
	for _, s := range separators {
		if before, after, found = cut(b, s); found {
			break
		}
	}
	return before, after, found
}
