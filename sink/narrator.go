package sink

import (
	"cmp"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/rs/zerolog"
)

// A Narrator is a Sink that logs alerts as sentences, folded into incidents. Of
// each kind of alert it tells an [Incident]'s first episode at once, a later one
// only if it lasts, and at the end one line that sums them up.
//
// It goes by the events' own time, so it reads the same in a replay. It blocks
// only if its log does.
type Narrator struct {
	log zerolog.Logger

	mu      sync.Mutex
	stories map[targetKey]*story
	now     time.Time
	ration  ration
}

// A targetKey stays the same when a target's address changes.
type targetKey struct{ host, target string }

func (o *Origin) key() targetKey { return targetKey{o.Host, o.Target} }

// NewNarrator returns a Narrator that writes to log.
func NewNarrator(log zerolog.Logger) *Narrator {
	return &Narrator{log: log, stories: make(map[targetKey]*story)}
}

// Sample implements [Sink].
func (n *Narrator) Sample(*Sample) {}

// Summary implements [Sink]. It shows that the target's time has advanced.
func (n *Narrator) Summary(s *Summary) {
	n.mu.Lock()
	defer n.mu.Unlock()
	n.setClock(s.Time)
	n.review(n.stories[s.key()])
}

// Advance ends the incidents that are over by now. Call it about once a second
// to have them end on time, and not with their target's next event.
func (n *Narrator) Advance(now time.Time) {
	n.mu.Lock()
	defer n.mu.Unlock()
	n.setClock(now)
	for _, s := range n.inOrder() {
		n.review(s)
	}
}

// Close sums up the incidents that have not ended yet.
func (n *Narrator) Close() {
	n.mu.Lock()
	defer n.mu.Unlock()
	for _, s := range n.inOrder() {
		n.end(s)
	}
	n.tellOmitted()
}

// Alert implements [Sink].
func (n *Narrator) Alert(a *Alert) {
	n.mu.Lock()
	defer n.mu.Unlock()
	n.setClock(a.Time)
	n.review(n.stories[a.key()])
	s := n.stories[a.key()]
	if s == nil {
		s = &story{threads: make(map[Kind]*thread)}
		n.stories[a.key()] = s
	}
	if s.add(a) {
		n.tell(a, a.Time, sentence(a))
	}
}

// review tells what the passing of time has made news of s, which may be nil.
func (n *Narrator) review(s *story) {
	switch {
	case s == nil:
	case s.Over(n.now):
		n.end(s)
	default:
		// Or the log's last word on a long outage could be that all is well.
		for _, kind := range kinds {
			t := s.threads[kind]
			if t == nil || t.untold == nil {
				continue
			}
			if n.now.Before(t.untold.Time) { // the clock was set back
				t.untold.Time = n.now
			}
			if n.now.Sub(t.untold.Time) >= IncidentGap {
				n.tell(t.untold, n.now, lastingSentence(t.untold, n.now))
				t.told, t.untold = true, nil
			}
		}
	}
}

func (n *Narrator) end(s *story) {
	delete(n.stories, s.origin.key())
	at := s.last.Add(IncidentGap)
	if n.now.Before(at) {
		at = n.now
	}
	if n.ration.spend(n.now) {
		f := fields{n.log.Info()}
		f.head("incident", at, s.origin)
		f.seconds("duration_s", s.length)
		f.knownMillis("peak_ms", s.peak)
		f.Msg(s.sentence())
	}
}

func (n *Narrator) tell(a *Alert, at time.Time, text string) {
	if n.ration.spend(n.now) {
		told := *a
		told.Time = at
		alertFields(n.log.WithLevel(severity(a)), &told).Msg(text)
	}
}

func severity(a *Alert) zerolog.Level {
	switch a.State {
	case Predicted:
		return zerolog.WarnLevel
	case Firing:
		return zerolog.ErrorLevel
	}
	return zerolog.InfoLevel
}

func (n *Narrator) inOrder() []*story {
	return slices.SortedFunc(maps.Values(n.stories), func(a, b *story) int {
		return cmp.Or(a.last.Compare(b.last), cmp.Compare(a.origin.Target, b.origin.Target))
	})
}

func (n *Narrator) setClock(now time.Time) {
	n.now = now
	if now.Sub(n.ration.since).Abs() >= omittedAfter {
		n.tellOmitted()
	}
}

func (n *Narrator) tellOmitted() {
	if n.ration.omitted > 0 {
		f := fields{n.log.Warn()}
		f.timestamp("time", n.now)
		f.Msgf("too many alerts at once: %s left out of this log; the outputs have every alert", count(n.ration.omitted, "line"))
		n.ration.omitted = 0
	}
}
