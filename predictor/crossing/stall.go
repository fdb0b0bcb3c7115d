package crossing

import "time"

// silences are the lengths of silence of which a record is kept. A shorter one
// is a burst in a queue, or a few lost probes.
var silences = [...]time.Duration{
	50 * time.Millisecond, 100 * time.Millisecond, 200 * time.Millisecond, 400 * time.Millisecond,
}

// stallPrior counts for so many outcomes of each kind. It is small because most
// paths either hold their packets through a stall or drop them, and seldom mix.
const stallPrior = 0.5

// stallWorth is the worth of a warning of a stall, which is over once it is seen.
// With the default confidence, a path must have shown two before the third is warned of.
const stallWorth = 0.8

// A Stall is a path's record of silences that reached one length.
type Stall struct {
	Tally
	// Wait is the mean time from then to congestion, where that came.
	Wait time.Duration `json:"wait_ns"`
}

func (s Stall) impossible() bool { return s.Tally.impossible() || s.Wait < 0 || s.Wait > Window }

// stalls judges silence. A radio link that stalls holds the probes and then
// delivers them all late; a link that fails drops them. Until it ends the two
// look alike, so only the path's own record can tell.
type stalls struct {
	record [len(silences)]Stall
	trials [len(silences)]trial
	// reached counts the silences that the present one has passed.
	reached int
}

// settle follows a reply, which ends any silence.
func (s *stalls) settle(now time.Duration, congested bool) {
	s.reached = 0
	for i := range s.trials {
		if came, settled := s.trials[i].settle(now, congested); settled {
			stall := &s.record[i]
			stall.add(came)
			if came {
				stall.Wait += time.Duration(float64(now-s.trials[i].since-stall.Wait) / stall.Came)
			}
		}
	}
}

// Silence returns the outlook between replies. Call it every few milliseconds
// while the two oldest probes in flight have both waited longer than the
// threshold; oldest is when the first of them left.
func (m *Model) Silence(now, oldest time.Duration) Outlook {
	s, last := &m.stalls, &m.watch.last
	if m.watch.replies == 0 || last.Congested {
		return Outlook{}
	}
	for s.reached < len(silences) && now-max(last.Now, oldest) >= silences[s.reached] {
		s.trials[s.reached].begin(now)
		s.reached++
	}
	if s.reached == 0 {
		return Outlook{}
	}
	stall, waited := s.record[s.reached-1], now-s.trials[s.reached-1].since
	if stall.Came <= stall.Failed || waited > Window {
		return Outlook{}
	}
	came, failed := stall.Came+stallPrior, stall.Failed+stallPrior
	return Outlook{Probability: share(came, failed), Merit: share(stallWorth*came, failed), ETA: max(stall.Wait-waited, waits[0])}
}
