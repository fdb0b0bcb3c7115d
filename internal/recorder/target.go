package recorder

import (
	"strconv"
	"time"

	"probe/sink"
)

const (
	// after is how long recording goes on after each alert, and how often what
	// has been recorded is saved.
	after = 5 * time.Second
	// incidentBlocks is five minutes or more at 5 ms. Past it only an incident's
	// end is saved, so that a path that flaps all day evicts no other's files.
	incidentBlocks = 400
)

// A Target is the Sink for one target. It is not safe for concurrent use.
//
// Of an incident it saves what the tape holds before each alert, and a few
// seconds after it. That leaves out only the middle of a long, steady episode.
type Target struct {
	recorder *Recorder
	origin   *sink.Origin
	flags    []string
	tape     tape
	take     *take // nil between incidents
}

// A take is the recording of one incident.
type take struct {
	sink.Incident
	file *file
	// The latest alert, and the latest save, while recording; zero otherwise.
	alerted, savedAt time.Time
	unsaved          int           // the number of the first block that is
	blocks           int           // saved so far
	ending           clip          // the latest seconds, once incidentBlocks are saved
	threshold        time.Duration // that congestion first fired at, or else was predicted at
	fired, announced bool
}

// Sample implements [sink.Sink].
func (t *Target) Sample(s *sink.Sample) {
	if !t.tape.fits(s) {
		// At a high rate the tape comes round before a save is due.
		if k := t.take; k != nil && k.recording() && !k.spent() && t.tape.newest+1-k.unsaved >= tapeBlocks {
			t.save()
		} else {
			t.tape.turn()
		}
	}
	t.origin = s.Origin
	t.tape.add(s)
	if t.take != nil {
		t.advance(s.Time.Add(s.RTT + s.Held))
	}
}

// Summary implements [sink.Sink].
func (t *Target) Summary(s *sink.Summary) { t.advance(s.Time) }

// Alert implements [sink.Sink].
func (t *Target) Alert(a *sink.Alert) {
	t.advance(a.Time)
	if t.take == nil {
		t.take = &take{file: &file{target: a.Target, began: a.Time}}
	}
	k := t.take
	k.Add(a)
	if a.Kind == sink.Congestion && a.State != sink.Resolved && !k.fired {
		k.threshold, k.fired = a.Threshold, a.State == sink.Firing
	}
	if !k.recording() {
		// What led up to it is saved at once, in case the host goes down too.
		t.save()
		k.savedAt = a.Time
	}
	k.alerted = a.Time
}

// Close saves what is left of an incident. Call it after the target's last event.
func (t *Target) Close() {
	if k := t.take; k != nil {
		if k.recording() {
			t.save()
		}
		t.end()
	}
}

func (k *take) recording() bool { return !k.alerted.IsZero() }
func (k *take) spent() bool     { return k.blocks >= incidentBlocks }

func (t *Target) advance(now time.Time) {
	k := t.take
	if k == nil {
		return
	}
	if k.recording() {
		done := now.Sub(k.alerted).Abs() >= after
		if done || now.Sub(k.savedAt).Abs() >= after {
			t.save()
			t.announce()
			k.savedAt = now
		}
		if done {
			k.alerted = time.Time{}
		}
	}
	if k.Over(now) {
		t.end()
	}
}

func (t *Target) save() {
	k := t.take
	switch c := t.tape.clipFrom(k.unsaved); {
	case k.spent():
		k.ending = c
	case len(c) > 0:
		t.tape.turn()
		k.unsaved, k.blocks = t.tape.newest, k.blocks+len(c)
		t.recorder.submit(job{file: k.file, origin: t.origin, clip: c})
	}
}

// announce has the file named in the log, once it holds the first alert.
func (t *Target) announce() {
	k := t.take
	if k.announced || k.blocks == 0 {
		return
	}
	k.announced = true
	replay := append([]string{"probe", "replay"}, t.flags...)
	if k.threshold > 0 {
		// A replay has too little calm to learn the threshold that the agent had.
		replay = append(replay, "--threshold", strconv.FormatFloat(float64(k.threshold)/1e6, 'f', -1, 64)+"ms")
	}
	t.recorder.submit(job{file: k.file, replay: replay})
}

func (t *Target) end() {
	if k := t.take; len(k.ending) > 0 {
		t.recorder.submit(job{file: k.file, origin: t.origin, clip: k.ending})
	}
	t.announce()
	t.take = nil
}
