package trace

import (
	"bytes"
	"errors"
	"fmt"
	"net/netip"
	"time"
)

// An fpingLog is the output of fping -c, -l or -C:
//
//	[1798874945.53714] example.org : [0], 64 bytes, 0.042 ms (0.042 avg, 0% loss)
//	example.org : [1], timed out (0.042 avg, 50% loss)
//	example.org : xmt/rcv/%loss = 2/1/50%
//	example.org : 0.042 -
type fpingLog struct{ echoLog }

const (
	fpingTotals = "xmt/rcv/%loss = "
	// fpingLeadIn is how many probes may be lost unmentioned at the start of a
	// log, as they are before fping 5.
	fpingLeadIn = 8
)

func isFping(line []byte) bool {
	_, target, text, ok := cutTarget(line)
	return ok && (bytes.HasPrefix(text, []byte("[")) && contains(text, "], ") || contains(text, fpingTotals) ||
		isRTTList(text) && contains(text, " ") && !isValue(bytes.ReplaceAll(target, []byte("."), []byte("x"))))
}

func cutTarget(line []byte) (prefix, target, text []byte, ok bool) {
	before, text, ok := cut(line, " : ")
	before = bytes.TrimRight(before, " ")
	prefix, target = cutLastWord(before)
	if bytes.HasPrefix(target, []byte("(")) { // fping -n -A: name (address)
		prefix, _ = cutLastWord(prefix)
		target = before[len(prefix):]
	}
	text = bytes.TrimSpace(text)
	return prefix, target, text, ok && len(target) > 0 && len(text) > 0
}

func isRTTList(text []byte) bool { return len(bytes.Trim(text, "0123456789.- ")) == 0 }

func (l *fpingLog) read(line []byte) error {
	prefix, target, text, ok := cutTarget(line)
	if !ok {
		return nil
	}
	text, isDuplicate := bytes.CutPrefix(text, []byte("duplicate for "))
	totals, isTotals := bytes.CutPrefix(text, []byte(fpingTotals))
	if text[0] != '[' && !isTotals && !isRTTList(text) {
		return nil
	}
	p, err := l.target(target)
	switch {
	case err != nil:
		return err
	case isTotals:
		sent, rest, _ := leadingInt(totals)
		received, _, _ := leadingInt(bytes.TrimPrefix(rest, []byte("/")))
		return l.endRun(p, sent, received)
	case text[0] != '[':
		return l.readList(p, prefix, text)
	}

	seq, rest, ok := leadingInt(text[1:])
	e := echo{seq: seq}
	if isDuplicate {
		e.kind = duplicate
	}
	if contains(rest, "timed out") {
		e.kind = timedOut
	} else if e.rtt, ok = cutMillis(rest); !ok {
		return l.damaged(errors.New("the reply has no time in ms"))
	}
	if !ok || seq > 1<<31 {
		return l.damaged(errors.New("the probe has no number"))
	}
	// fping has no heading. A log that begins further on was cut from a longer one.
	if p.next == 0 && seq < fpingLeadIn {
		p.firstSeq = 0
	}
	return l.add(p, prefix, e)
}

func (l *fpingLog) target(name []byte) (*pinger, error) {
	if p := l.byName[string(name)]; p != nil {
		return p, nil
	}
	if _, err := netip.ParseAddr(string(name)); err == nil {
		return l.pinger(name, name)
	}
	return l.pinger(name, nil)
}

// readList reads the line in which fping -C ends a run with all its RTTs.
func (l *fpingLog) readList(p *pinger, prefix, list []byte) error {
	if p.inRun || p.waiting() { // each has had a line of its own
		return p.endRun(int64(bytes.Count(list, []byte(" ")) + 1))
	}
	at, _, err := l.stamp(prefix)
	if err != nil {
		return l.damaged(err)
	}
	interval := l.interval(pingInterval)
	if p.next > 0 {
		at = max(at, p.lastSent+interval)
	}
	for word := range bytes.FieldsSeq(list) {
		rtt := noReply
		if string(word) != "-" {
			if rtt, err = decimal(word, time.Millisecond); err != nil || checkRTT(rtt) != nil {
				return fmt.Errorf("%.40q is not an RTT", word)
			}
		}
		if at > maxTime {
			return fmt.Errorf("the time %w", errRange)
		}
		p.probe(at, rtt)
		p.lastSent, at = at, at+interval
	}
	return nil
}
