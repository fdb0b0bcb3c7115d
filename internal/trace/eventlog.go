package trace

import (
	"bytes"
	"errors"
	"slices"

	"github.com/go-faster/jx"

	"probe/probe"
	"probe/sink"
)

// maxOverlap is how many runs from one host to one target are told apart at once.
const maxOverlap = 4

// An eventLog is the agent's own JSON lines, of any number of hosts, targets
// and runs.
type eventLog struct {
	*decoder
	json    jx.Decoder
	event   event
	key     []byte
	byKey   map[string]*runs
	targets []*runs

	foreign, firstForeign int // lines that are not JSON objects
}

// runs are the open runs from one host to one target, last heard from first.
type runs []*run

func isEvent(line []byte) bool {
	return contains(line, `{"`) && contains(line, `"type"`) && contains(line, `"time"`)
}

func (d *decoder) newEventLog() *eventLog {
	return &eventLog{decoder: d, byKey: map[string]*runs{}}
}

func (l *eventLog) read(line []byte) error {
	e := &l.event
	// A restart appends its first line to the one that a crash cut short.
	if !e.parse(&l.json, line) && !e.parse(&l.json, line[max(bytes.LastIndex(line, []byte(`{"type"`)), 0):]) {
		if l.lines.unended {
			return errors.New("it is not a whole JSON object")
		}
		if l.foreign++; l.foreign == 1 {
			l.firstForeign = l.lines.number
		}
		return nil
	}

	l.key = append(append(append(l.key[:0], e.host...), 0), e.target...)
	open := l.byKey[string(l.key)]
	if string(e.kind) == "sample" {
		if open == nil {
			open = new(runs)
			l.byKey[string(l.key)], l.targets = open, append(l.targets, open)
		}
		return l.readSample(e, open)
	}
	if open == nil {
		return nil
	}
	i := slices.IndexFunc(*open, func(r *run) bool { return r.track.origin.Address == string(e.address) })
	switch {
	case i < 0:
	case string(e.kind) == "summary":
		at, err := e.wall()
		if err != nil {
			return err
		}
		inFlight, _, _ := leadingInt(e.inFlight)
		(*open)[i].summarize(at, uint64(inFlight))
	case string(e.reason) == string(sink.Removed):
		(*open)[i].why = sink.Removed
	}
	return nil
}

func (l *eventLog) readSample(e *event, open *runs) error {
	s, epoch, err := e.sample(l.timeout)
	if err != nil {
		return err
	}
	follows := s.Status == probe.Late || s.Status == probe.Duplicate
	fits := func(r *run) bool { return r.track.origin.Address == string(e.address) && r.fits(&s, follows) }
	i := slices.IndexFunc(*open, func(r *run) bool { return r.sameClock(epoch) && fits(r) })
	if i < 0 {
		i = slices.IndexFunc(*open, func(r *run) bool { return r.goesOnWith(&s) && fits(r) })
	}
	if i < 0 && follows {
		return nil // its probe is from before the recording
	}
	if i < 0 {
		l.retire(open, func(r *run) bool { return r.summarized || len(*open) == maxOverlap && r == (*open)[maxOverlap-1] })
		line, err := l.newTimeline(e.origin(l.name))
		if err != nil {
			return err
		}
		i, *open = len(*open), append(*open, newRun(line, epoch))
	}
	r := (*open)[i]
	if len(*open) > 1 {
		copy((*open)[1:i+1], (*open)[:i])
		(*open)[0] = r
		l.retire(open, func(old *run) bool { return old != r && old.epoch+old.heard < epoch+s.At-probe.MaxTimeout })
	}
	return r.add(s, follows, epoch)
}

// retire ends the runs that are over.
func (l *eventLog) retire(open *runs, over func(*run) bool) {
	*open = slices.DeleteFunc(*open, func(r *run) bool {
		if !over(r) {
			return false
		}
		r.close()
		l.series--
		return true
	})
}

func (l *eventLog) close() error {
	if l.foreign > 0 {
		l.note("left out %d lines that are not JSON objects, from line %d", l.foreign, l.firstForeign)
	}
	if l.series == 0 {
		return errors.New("found no sample lines; record with probe run --samples")
	}
	for _, open := range l.targets {
		slices.Reverse(*open)
		l.retire(open, func(*run) bool { return true })
	}
	return nil
}
