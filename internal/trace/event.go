package trace

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/valyala/fastjson"

	"probe/probe"
	"probe/sink"
)

// An event is the fields that a replay needs of one of the agent's JSON lines.
// Its slices are valid until the next line is parsed.
type event struct {
	object                                    *fastjson.Object
	kind, time, host, target, address, reason []byte
	status, fault, cause                      []byte
	seq, elapsed, rtt, held, inFlight         *fastjson.Value
	reordered                                 bool
}

func newEvent(object *fastjson.Object) (e event) {
	e.object = object
	object.Visit(func(key []byte, v *fastjson.Value) {
		switch string(key) {
		case "type":
			e.kind = v.GetStringBytes()
		case "time":
			e.time = v.GetStringBytes()
		case "host":
			e.host = v.GetStringBytes()
		case "target":
			e.target = v.GetStringBytes()
		case "address":
			e.address = v.GetStringBytes()
		case "reason":
			e.reason = v.GetStringBytes()
		case "status":
			e.status = v.GetStringBytes()
		case "fault":
			e.fault = v.GetStringBytes()
		case "error":
			e.cause = v.GetStringBytes()
		case "seq":
			e.seq = present(v)
		case "elapsed_ns":
			e.elapsed = present(v)
		case "rtt_ms":
			e.rtt = present(v)
		case "held_ms":
			e.held = present(v)
		case "in_flight":
			e.inFlight = v
		case "reordered":
			e.reordered = v.GetBool()
		}
	})
	return e
}

// present takes null, which a collector may add, for an absent field.
func present(v *fastjson.Value) *fastjson.Value {
	if v.Type() == fastjson.TypeNull {
		return nil
	}
	return v
}

func (e *event) origin(unnamed string) sink.Origin {
	o := sink.Origin{
		Host:     cmp.Or(string(e.host), unknownHost),
		Target:   cmp.Or(string(e.target), unnamed),
		Address:  string(e.address),
		Protocol: string(e.object.Get("protocol").GetStringBytes()),
	}
	e.object.Visit(func(key []byte, v *fastjson.Value) {
		if name, ok := bytes.CutPrefix(key, []byte("label_")); ok {
			o.Labels = append(o.Labels, sink.Label{Name: string(name), Value: string(v.GetStringBytes())})
		}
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
	s.At, s.Reordered = max(s.Sent+s.RTT+held, s.Sent), e.reordered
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

// number returns v units, if v is a number and that is within limit of zero.
func number(v *fastjson.Value, unit, limit time.Duration) (time.Duration, bool) {
	if v == nil {
		return 0, false
	}
	if unit == 1 { // a float64 would lose nanoseconds after 104 days
		if n, err := v.Int64(); err == nil {
			return time.Duration(n), -int64(limit) <= n && n <= int64(limit)
		}
	}
	f, err := v.Float64()
	f = math.Round(f * float64(unit))
	return time.Duration(f), err == nil && math.Abs(f) <= float64(limit)
}
