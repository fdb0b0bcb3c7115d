package trace

import (
	"bytes"
	"errors"
	"fmt"
	"time"
)

// A pingLog is the output of ping from iputils, busybox, BSD or macOS.
type pingLog struct {
	echoLog
	current   *pinger
	byAddress map[string]*pinger // tells apart pings that share a file
	headed    bool               // a heading has been seen
}

func isPing(line []byte) bool {
	_, _, heading := cutHeading(line)
	_, _, numbered := cutSeq(line)
	_, _, waiting := cutWaiting(line)
	return heading || waiting || numbered && (contains(line, " ms") || contains(line, "From "))
}

func isWindowsPing(line []byte) bool {
	return contains(line, "Reply from ") && contains(line, "TTL=") || contains(line, "Pinging ") && contains(line, " bytes of data")
}

func (l *pingLog) read(line []byte) error {
	if before, after, ok := cutSeq(line); ok {
		return l.readNumbered(before, after)
	}
	if prefix, seq, ok := cutWaiting(line); ok {
		// ping says this of one probe as it sends the next. Only a line end
		// shows that the number is whole.
		if l.lines.unended {
			return errors.New("it has no line end")
		}
		return l.tell(nil, prefix, echo{kind: justSent, seq: seq + 1})
	}
	if target, address, ok := cutHeading(line); ok {
		return l.beginRun(line, target, address)
	}
	if before, after, ok := cut(line, " packets transmitted, "); ok && l.current != nil {
		return l.readTotals(before, after)
	}
	if before, _, ok := cutAny(line, " ping statistics", " ping6 statistics"); ok {
		if _, target := cutLastWord(before); l.byName[string(target)] != nil {
			l.current = l.byName[string(target)]
		}
	}
	return nil
}

func cutSeq(line []byte) (before, after []byte, ok bool) {
	before, after, ok = cutAny(line, " icmp_seq=", " seq=", " icmp_req=")
	return before, after, ok && !bytes.HasSuffix(before, []byte("yet for"))
}

func cutWaiting(line []byte) (prefix []byte, seq int64, ok bool) {
	prefix, after, found := cutAny(line, "no answer yet for icmp_seq=", "Request timeout for icmp_seq ", "Request timeout for icmp_seq=")
	seq, _, ok = leadingInt(after)
	return prefix, seq % seqSpace, found && ok
}

// readNumbered reads a reply or an ICMP error, cut at its sequence number.
func (l *pingLog) readNumbered(before, after []byte) error {
	seq, rest, ok := leadingInt(after)
	if !ok || len(rest) == 0 {
		return l.damaged(errors.New("nothing follows the sequence number"))
	}
	e := echo{seq: seq % seqSpace}
	// iputils is translated, though the names of its fields are not.
	size, from, isReply := cutAny(before, " bytes from ", " Bytes von ", " octets de ", " bytes desde ", " bytes de ")
	if !isReply {
		prefix, _, isError := cutAny(before, "From ", "Von ", "Desde ", "De ")
		switch {
		case !isError:
			return l.damaged(errors.New("this is neither a reply nor an ICMP error in a known language; record with LC_ALL=C"))
		case contains(rest, "Redirect"):
			return nil // the probe went on its way
		}
		e.kind, e.cause = refusal, errors.New(string(bytes.TrimSpace(rest)))
		return l.tell(nil, prefix, e)
	}
	if e.rtt, ok = cutMillis(rest); !ok {
		return l.damaged(errors.New("the reply has no time in ms; ping prints none if -s is under 16"))
	}
	if rest[len(rest)-1] != 's' {
		if contains(rest, "BAD CHECKSUM") {
			return nil
		}
		if contains(rest, "DUP!") {
			e.kind = duplicate
		}
	}
	if _, inner, named := cut(from, "("); named {
		from = inner
	}
	prefix, _ := cutLastWord(size)
	return l.tell(trimAddress(from), prefix, e)
}

// trimAddress takes off what ping puts after the address of a reply.
func trimAddress(from []byte) []byte {
	from = bytes.TrimRight(from, " \u00a0")
	if n := len(from); n > 0 && (from[n-1] == ':' || from[n-1] == ',') {
		from = from[:n-1]
	}
	return bytes.TrimRight(from, ") \u00a0")
}

// tell gives an echo to the ping that it belongs to. Only replies have an address.
func (l *pingLog) tell(address, prefix []byte, e echo) error {
	if p := l.byAddress[string(address)]; p != nil {
		l.current = p
	} else if l.current == nil || !l.headed && len(address) > 0 && e.kind == reply && len(l.byAddress) > 0 {
		target := address
		if len(target) == 0 {
			target = []byte(l.name)
		}
		if err := l.choose(target, address); err != nil {
			return err
		}
	}
	return l.add(l.current, prefix, e)
}

func (l *pingLog) choose(target, address []byte) (err error) {
	if l.current, err = l.pinger(target, address); err != nil {
		return err
	}
	if l.current.wraps = true; len(address) > 0 && len(l.byAddress) < maxTargets {
		l.byAddress[string(address)] = l.current
	}
	return nil
}

// cutHeading reads ping's first line, in these forms:
//
//	PING example.org (192.0.2.1) 56(84) bytes of data.
//	PING example.org(name (2001:db8::1)) 56 data bytes
//	PING6(56=40+8+8 bytes) 2001:db8::2 --> 2001:db8::1
func cutHeading(line []byte) (target, address []byte, ok bool) {
	_, rest, found := cut(line, "PING")
	if _, to, arrow := cut(rest, " bytes) "); found && arrow {
		_, to = cutLastWord(to)
		return to, to, true
	}
	names, size, closed := cut(rest, ")")
	target, _, opened := cut(names, "(")
	_, _, sized := cutAny(size, " bytes", " Bytes", " octets", " Datenbytes")
	return bytes.TrimSpace(target), names[bytes.LastIndexByte(names, '(')+1:], found && opened && closed && sized
}

func (l *pingLog) beginRun(heading, target, address []byte) error {
	if err := l.choose(target, address); err != nil {
		return err
	}
	err := l.current.endRun(0)
	l.headed, l.current.firstSeq = true, firstSeq(heading)
	return err
}

// firstSeq tells iputils, which counts from 1, from the others by its heading.
// They put a colon after the target or the source; it puts none, or a device first.
func firstSeq(heading []byte) int64 {
	_, source, bound := cut(heading, " from ")
	source, _, _ = cut(source, ": ")
	if contains(heading, "-->") || contains(heading, " data bytes") && (contains(heading, "): ") || bound && !contains(source, " ") && !bytes.HasSuffix(source, []byte(":"))) {
		return 0
	}
	return 1
}

// readTotals reads "5 packets transmitted, 4 received, 20% packet loss, time 4005ms".
func (l *pingLog) readTotals(before, after []byte) error {
	_, count := cutLastWord(before)
	sent, _, _ := leadingInt(count)
	received, rest, ok := leadingInt(after)
	if !ok || len(rest) == 0 {
		return l.damaged(fmt.Errorf("%.40q is not a count of replies", after))
	}
	p := l.current
	_, took, _ := cut(rest, ", time ")
	if ms, _, ok := leadingInt(took); ok && sent > 1 && ms > 0 && ms/sent < maxInterval.Milliseconds() && p.lastLine == 0 && !p.waiting() {
		pace := time.Duration(float64(ms) / float64(sent-1) * float64(time.Millisecond)).Round(100 * time.Microsecond)
		if p.next == 0 {
			p.pace = pace
		} else if pace < p.pace*2/3 || pace > p.pace*3/2 {
			l.note("ping's last lines show a probe every %v, not %v; give --interval %[1]v", pace, p.pace)
		}
	}
	return l.endRun(p, sent, received)
}
