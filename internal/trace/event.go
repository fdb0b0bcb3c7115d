package trace

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/go-faster/jx"

	"probe/probe"
	"probe/sink"
)

// An event is the fields that a replay needs of one of the agent's JSON lines.
// They point into the line, and are empty where absent or null.
type event struct {
	line                                      []byte
	kind, time, host, target, address, reason []byte
	status, fault, cause, reordered           []byte
	seq, elapsed, rtt, held, inFlight         []byte
}

// parse reports whether line is one JSON object.
func (e *event) parse(dec *jx.Decoder, line []byte) bool {
	*e = event{line: line}
	dec.ResetBytes(line)
	err := dec.ObjBytes(func(dec *jx.Decoder, key []byte) (err error) {
		switch field := e.field(key); {
		case field == nil || dec.Next() == jx.Null:
			err = dec.Skip()
		case dec.Next() == jx.String:
			*field, err = dec.StrBytes()
		default:
			*field, err = dec.Raw()
			*field = bytes.TrimSpace(*field)
		}
		return err
	})
	return err == nil && dec.Next() == jx.Invalid
}

func (e *event) field(key []byte) *[]byte {
	switch string(key) {
	case "type":
		return &e.kind
	case "time":
		return &e.time
	case "host":
		return &e.host
	case "target":
		return &e.target
	case "address":
		return &e.address
	case "reason":
		return &e.reason
	case "status":
		return &e.status
	case "fault":
		return &e.fault
	case "error":
		return &e.cause
	case "reordered":
		return &e.reordered
	case "seq":
		return &e.seq
	case "elapsed_ns":
		return &e.elapsed
	case "rtt_ms":
		return &e.rtt
	case "held_ms":
		return &e.held
	case "in_flight":
		return &e.inFlight
	}
	return nil
}

func (e *event) origin(unnamed string) sink.Origin {
	o := sink.Origin{Host: cmp.Or(string(e.host), unknownHost), Target: cmp.Or(string(e.target), unnamed), Address: string(e.address)}
	// The line has been parsed once, so this cannot fail.
	_ = jx.DecodeBytes(e.line).Obj(func(dec *jx.Decoder, key string) error {
		if dec.Next() != jx.String {
			return dec.Skip()
		}
		value, err := dec.Str()
		if name, ok := strings.CutPrefix(key, "label_"); ok {
			o.Labels = append(o.Labels, sink.Label{Name: name, Value: value})
		} else if key == "protocol" {
			o.Protocol = value
		}
		return err
	})
	slices.SortFunc(o.Labels, func(a, b sink.Label) int { return cmp.Compare(a.Name, b.Name) })
	return o
}

// wall returns the line's time, since 1970.
func (e *event) wall() (time.Duration, error) {
	var t time.Time
	if err := t.UnmarshalText(e.time); err != nil || t.Unix() < -int64(day.Seconds()) || t.Unix() > int64(maxTime.Seconds()) {
		return 0, fmt.Errorf("time %.40q is not an RFC 3339 time from 1970 on", e.time)
	}
	return time.Duration(t.UnixNano()), nil
}

// sample returns the outcome in a sample line, and the wall clock's reading at
// the zero of the sample's times. timeout stands in for a wait not recorded.
func (e *event) sample(timeout time.Duration) (s probe.Sample, epoch time.Duration, err error) {
	if s.Sent, err = e.wall(); err != nil {
		return s, 0, err
	}
	if e.elapsed != nil {
		elapsed, ok := number(e.elapsed, 1, maxTime)
		if !ok || elapsed < 0 {
			return s, 0, errors.New("elapsed_ns is not a count of nanoseconds")
		}
		s.Sent, epoch = elapsed, s.Sent-elapsed
	}
	seq, ok := number(e.seq, 1, maxTime)
	if s.Seq = uint64(seq); !ok || seq < 0 {
		return s, 0, errors.New("a sample needs a seq, from 0")
	}
	if s.Status, ok = e.outcome(); !ok {
		return s, 0, fmt.Errorf("status %.40q is not ok, lost, late, duplicate or error", e.status)
	}
	var held time.Duration
	switch s.Status {
	case probe.Answered, probe.Late, probe.Duplicate:
		if s.RTT, ok = number(e.rtt, time.Millisecond, maxRTT); !ok || s.RTT < 0 {
			return s, 0, fmt.Errorf("a reply needs an rtt_ms from 0 to the limit, %v", maxRTT)
		}
	case probe.Lost, probe.Dropped:
		held = timeout
	}
	if e.held != nil {
		if held, ok = number(e.held, time.Millisecond, day); !ok {
			return s, 0, errors.New("held_ms is not a number of milliseconds within a day")
		}
	}
	if len(e.cause) > 0 {
		s.Err = errors.New(string(e.cause))
	}
	s.At, s.Reordered = max(s.Sent+s.RTT+held, s.Sent), string(e.reordered) == "true"
	return s, epoch, nil
}

func (e *event) outcome() (probe.Status, bool) {
	switch sink.Outcome(e.status) {
	case sink.OK:
		return probe.Answered, true
	case sink.Lost:
		return probe.Lost, true
	case sink.Late:
		return probe.Late, true
	case sink.Duplicate:
		return probe.Duplicate, true
	case sink.Error:
		switch sink.Fault(e.fault) {
		case sink.NotSent:
			return probe.NotSent, true
		case sink.LocalDrop:
			return probe.Dropped, true
		}
		return probe.Refused, true
	}
	return 0, false
}

// number returns so many units, if text is a number and that is within limit of zero.
func number(text []byte, unit, limit time.Duration) (time.Duration, bool) {
	d, err := decimal(text, unit)
	return d, err == nil && d.Abs() <= limit
}
