package sink

import (
	"fmt"
	"strings"
	"time"
)

var kinds = [...]Kind{Congestion, Loss, Down}

// A story is an incident and what has been told of it.
type story struct {
	Incident
	origin   *Origin
	threads  map[Kind]*thread
	warned   int // congestion episodes that a warning came before
	unproven int // warnings that nothing came of
	peak     time.Duration
	cutShort bool // its last episode ended only because probing did
}

// A thread is the part of a story that is about one kind of alert.
type thread struct {
	episodes int // that fired
	total    time.Duration
	fired    time.Time // the open episode did, if it has
	told     bool      // of the open episode
	untold   *Alert    // its firing, if that was folded
}

// add reports whether a is news.
func (s *story) add(a *Alert) bool {
	s.Add(a)
	s.origin, s.cutShort = a.Origin, a.Reason == Stopped || a.Reason == Removed
	t := s.threads[a.Kind]
	if t == nil {
		t = &thread{told: true}
		s.threads[a.Kind] = t
	}
	switch a.State {
	case Firing:
		t.episodes++
		t.fired = a.Time
		if a.Lead > 0 {
			s.warned++
		}
		if t.told = t.episodes == 1; !t.told {
			t.untold = new(*a)
		}
	case Resolved:
		if t.fired.IsZero() {
			s.unproven++
		} else {
			t.total += a.Duration
			s.peak = max(s.peak, a.Peak)
		}
		defer func() { t.fired, t.told, t.untold = time.Time{}, false, nil }()
	}
	return t.told
}

// sentence sums the story up.
func (s *story) sentence() string {
	var parts []string
	for _, kind := range kinds {
		t := s.threads[kind]
		if t == nil || t.episodes == 0 {
			continue
		}
		lasting := " for "
		if kind == Congestion { // its alert opens with the warning, and outlasts it
			lasting = ", with the alert open for "
		}
		part := adjective(kind) + " " + times(t.episodes) + lasting + span(t.total)
		if t.episodes > 1 {
			part += " in all"
		}
		if kind == Congestion {
			part += fmt.Sprintf(" (%d predicted, peak RTT %s)", s.warned, span(s.peak))
		}
		parts = append(parts, part)
	}
	if s.unproven > 0 {
		parts = append(parts, count(s.unproven, "warning")+" that no congestion followed")
	}
	ending := "over"
	if s.cutShort {
		ending = "still open when probing stopped,"
	}
	return fmt.Sprintf("%s: incident %s after %s: %s", s.origin.Target, ending, span(s.length), strings.Join(parts, "; "))
}

func times(n int) string {
	if n == 1 {
		return "once"
	}
	return count(n, "time")
}
