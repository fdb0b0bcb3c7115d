package crossing

import (
	_ "embed"
	"encoding/binary"
	"errors"
	"math"
	"slices"
	"sync"
	"time"
)

// weights.bin is written by internal/training/warnings.
//
//go:embed weights.bin
var weightsFile []byte

var trained = sync.OnceValue(func() *Weights {
	w := new(Weights)
	if _, err := binary.Decode(weightsFile, binary.LittleEndian, w[:]); err != nil {
		panic("crossing: weights.bin does not fit the network: " + err.Error())
	}
	return w
})

// An Outlook is what a Model expects of the next Window. The zero value expects nothing.
type Outlook struct {
	// Probability is that of congestion within the Window.
	Probability float64
	// Merit says how good a moment this is to warn. It is under Probability, the
	// more so where a warning would be too late to act on, or could wait for
	// more evidence.
	Merit float64
	// ETA is the median time until congestion, if it comes.
	ETA time.Duration
}

// worth is the value of a warning that comes wait ahead of congestion. It grows
// as there is time to act, and is half way at the reaction time of a fast
// reroute. Further ahead it fades, since waiting would bring more evidence.
func worth(wait time.Duration) float64 {
	const reaction, patience = 50 * ms, 100 * ms
	notice := float64(wait) / float64(reaction)
	return share(notice*notice*notice*notice, 1) * share(float64(patience), float64(wait))
}

const (
	// After a calm of newIncident, congestion is news, and even a late warning is
	// worth firstWorth. On a path that flaps it would only add to the false ones.
	newIncident, firstWorth = 30 * time.Second, 0.35
	// trialMerit is the Merit at which the network is put on trial. It is under
	// that of a warning, so that a path with no warnings is still learned from.
	trialMerit = 0.5
	// learningRate moves the log odds by this share of a trial's error. The network
	// already sees the path's recent record, so this mends only what lasts.
	learningRate = 0.03
	// mostBias bounds the correction, so that a path can soon undo it.
	mostBias = 2
)

// A Model follows one path. The zero value is ready, and knows what training
// taught it. It allocates nothing, and is not safe for concurrent use.
type Model struct {
	watch  Watch
	stalls stalls
	// bias is added to the network's log odds of congestion.
	bias    float64
	trial   trial
	claimed float64 // the probability that is on trial
	signs   Signs
	network Network
}

// Reply takes the next reply, in order of arrival, and returns the outlook.
func (m *Model) Reply(moment *Moment) Outlook {
	m.stalls.settle(moment.Now, moment.Congested)
	if came, settled := m.trial.settle(moment.Now, moment.Congested); settled {
		miss := -m.claimed
		if came {
			miss++
		}
		m.bias = min(max(m.bias+learningRate*miss, -mostBias), mostBias)
	}
	if !m.watch.Add(moment) {
		return Outlook{}
	}
	m.watch.Signs(&m.signs)
	chances := m.network.chances(trained(), &m.signs)
	var soon, useful, least float64
	if m.watch.calm() > newIncident {
		least = firstWorth
	}
	var from time.Duration
	for i, to := range &waits {
		soon += float64(chances[i])
		useful += float64(chances[i]) * max(worth((from+to)/2), least)
		from = to
	}
	never := float64(chances[beyond])
	corrected := never * math.Exp(-m.bias)
	outlook := Outlook{
		Probability: share(soon, corrected),
		Merit:       share(useful, corrected),
		ETA:         medianWait(chances, soon),
	}
	if share(useful, never) >= trialMerit && !m.trial.open {
		m.trial.begin(moment.Now)
		m.claimed = outlook.Probability
	}
	return outlook
}

// share turns odds into a probability.
func share(of, against float64) float64 { return of / (of + against) }

// medianWait takes each class as evenly spread. soon is the sum of all but the last.
func medianWait(chances []float32, soon float64) time.Duration {
	left, from := soon/2, time.Duration(0)
	for i, to := range &waits {
		chance := float64(chances[i])
		if left <= chance {
			return from + time.Duration(left/chance*float64(to-from))
		}
		left, from = left-chance, to
	}
	return Window
}

// A Record is what a Model has learned of its path.
type Record struct {
	Approaches [len(marks) + 1]Tally `json:"approaches"`
	Stalls     [len(silences)]Stall  `json:"stalls"`
	Bias       float64               `json:"bias"`
}

// Record returns what the model has learned, to be saved.
func (m *Model) Record() Record { return Record{m.watch.approaches, m.stalls.record, m.bias} }

// Restore gives the model a saved Record. An error changes nothing.
func (m *Model) Restore(r Record) error {
	if !(math.Abs(r.Bias) <= mostBias) ||
		slices.ContainsFunc(r.Approaches[:], Tally.impossible) || slices.ContainsFunc(r.Stalls[:], Stall.impossible) {
		return errors.New("impossible record of threshold crossings")
	}
	m.watch.approaches, m.stalls.record, m.bias = r.Approaches, r.Stalls, r.Bias
	return nil
}
