package monitor

import (
	"math"
	"time"

	"probe/probe"
	"probe/sink"
)

const (
	// lossSteps is the number of steps in which the loss window slides.
	lossSteps = 10
	// fewLosses can happen to any path. At slow intervals the window stretches
	// to hold so many probes that it takes more than these to fire.
	fewLosses = 5
)

const policingHint = "routers often police ICMP: raise --interval to lower the rate, or use a udp:// target"

// A tally counts settled probes.
type tally struct{ probes, lost int }

func (t tally) ratio() float64 { return float64(t.lost) / float64(max(t.probes, 1)) }

// loss is the alert for a path that answers, but not every probe.
type loss struct {
	// A step lasts at least stepTime, and holds at least stepProbes.
	stepTime   time.Duration
	stepProbes int
	stepEnd    time.Duration
	step       int
	total      tally
	// from is the end of the last outage, whose probes are not counted.
	from time.Duration
	episode
	steps [lossSteps + 1]tally // a whole window, and the step being filled
}

func newLoss(cfg Config) loss {
	return loss{
		episode:    episode{kind: sink.Loss},
		stepTime:   cfg.LossWindow / lossSteps,
		stepProbes: int(math.Ceil(min(fewLosses/cfg.LossRatio/lossSteps, math.MaxInt32))),
	}
}

func (l *loss) add(s *probe.Sample) {
	if s.Sent < l.from {
		return
	}
	if s.At >= l.stepEnd && l.steps[l.step].probes >= l.stepProbes {
		l.step, l.stepEnd = (l.step+1)%len(l.steps), s.At+l.stepTime
		l.total.probes -= l.steps[l.step].probes
		l.total.lost -= l.steps[l.step].lost
		l.steps[l.step] = tally{}
	}
	l.steps[l.step].probes++
	l.total.probes++
	if s.Status != probe.Answered {
		l.steps[l.step].lost++
		l.total.lost++
	}
}

func (l *loss) restart(now time.Duration) {
	l.from, l.total = now, tally{}
	clear(l.steps[:])
}

// judgeLoss follows a reply, and nothing else: losses without replies between
// them may be the start of an outage, which is the down alert's to tell.
func (m *Monitor) judgeLoss() {
	l := &m.loss
	switch {
	case l.open():
		l.peak = max(l.peak, m.path.recent[0])
		if l.total.ratio() < m.cfg.LossRatio/2 {
			m.resolve(&l.episode, sink.Recovered)
		}
	case m.lossIsDue():
		alert := sink.Alert{State: sink.Firing, LossRatio: l.total.ratio()}
		if m.origin.Protocol == "icmp" && !m.congestion.open() {
			alert.Hint = policingHint
		}
		m.announce(&l.episode, alert)
		l.peak = m.path.recent[0]
	}
}

func (m *Monitor) lossIsDue() bool {
	lost := m.loss.total.lost
	return lost > fewLosses && float64(lost) > m.cfg.LossRatio*float64(m.fullLossWindow())
}

// fullLossWindow is the number of probes that losses are a share of. A window
// that is still filling counts as full, or one short burst would fire at the
// start and never later.
func (m *Monitor) fullLossWindow() int {
	probes := m.loss.total.probes
	if interval := m.path.pace.interval; interval > 0 {
		probes = max(probes, int(m.cfg.LossWindow/interval))
	}
	return probes
}
