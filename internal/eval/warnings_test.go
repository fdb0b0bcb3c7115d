package eval

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"probe/sink"
)

const ms = time.Millisecond

// A story is 20 s of a path, in milliseconds: where congestion starts, for
// 100 ms each time, and where the agent's alerts open and close.
type story struct {
	onsets []int
	alerts [][2]int
	rtt    time.Duration // while congested
}

func (s story) judge() *Warnings {
	rules := rules()
	w := newWarnings(rules)
	for now := range 20_000 {
		rtt, at := 10*ms, time.Duration(now)*ms
		// The median follows two replies behind.
		if slices.ContainsFunc(s.onsets, func(onset int) bool { return onset-2 <= now && now < onset+98 }) {
			rtt = max(s.rtt, 90*ms)
		}
		w.reply(at-rtt, at, rtt, 50*ms)
		for _, alert := range s.alerts {
			switch now {
			case alert[0]:
				w.alert(at, &sink.Alert{Kind: sink.Congestion, State: sink.Predicted, ETA: 80 * ms, Probability: 0.72})
			case alert[1]:
				w.alert(at, &sink.Alert{Kind: sink.Congestion, State: sink.Resolved})
			}
		}
	}
	return w.finish().report(rules)
}

func TestJudging(t *testing.T) {
	type verdicts struct{ episodes, warned, missed, falsely int }
	for name, c := range map[string]struct {
		story
		want verdicts
	}{
		"least lead":        {story{[]int{8000}, [][2]int{{7950, 9100}}, 0}, verdicts{1, 1, 0, 0}},
		"too little lead":   {story{[]int{8000}, [][2]int{{7951, 9100}}, 0}, verdicts{1, 0, 0, 0}},
		"most lead":         {story{[]int{8000}, [][2]int{{7000, 9100}}, 0}, verdicts{1, 1, 0, 0}},
		"too much lead":     {story{[]int{8000}, [][2]int{{6999, 9100}}, 0}, verdicts{1, 0, 0, 1}},
		"lead in a stall":   {story{[]int{8000}, [][2]int{{6000, 9100}}, 3 * time.Second}, verdicts{1, 1, 0, 0}},
		"just late":         {story{[]int{8000}, [][2]int{{8050, 9100}}, 0}, verdicts{1, 0, 0, 0}},
		"too late":          {story{[]int{8000}, [][2]int{{8051, 9100}}, 0}, verdicts{1, 0, 1, 0}},
		"closed too soon":   {story{[]int{8000}, [][2]int{{7500, 7900}}, 0}, verdicts{1, 0, 1, 0}},
		"nothing follows":   {story{nil, [][2]int{{6000, 7000}, {19_500, 0}}, 0}, verdicts{0, 0, 0, 2}},
		"warm-up":           {story{[]int{4000}, [][2]int{{1000, 2000}}, 0}, verdicts{}},
		"one episode flaps": {story{[]int{8000, 9099}, nil, 0}, verdicts{1, 0, 1, 0}},
		"two episodes":      {story{[]int{8000, 9100}, nil, 0}, verdicts{2, 0, 2, 0}},
	} {
		w := c.judge()
		if got := (verdicts{w.Episodes, w.Methods[0].Warned, w.Methods[0].Missed, w.Methods[0].False}); got != c.want {
			t.Errorf("%s: %+v, want %+v", name, got, c.want)
		}
	}
}

func TestProbabilityAndETAMeetWhatHappened(t *testing.T) {
	got := story{[]int{8000, 12_000, 16_000}, [][2]int{{6000, 6500}, {7900, 9100}, {11_800, 13_100}, {15_700, 17_100}}, 0}.judge()
	want := &Warnings{
		Episodes:    3,
		Methods:     []Method{{Method: "agent", Warned: 3, False: 1, LeadP10: 100, LeadP50: 200, LeadP90: 300}},
		Reliability: []Reliability{{From: 0.7, To: 0.75, Warnings: 4, Claimed: 0.72, Happened: 0.75}},
		ETA:         &ETA{Warnings: 3, Said: 80, Took: 200, OffP50: 120, OffP90: 220},
	}
	got.Methods = got.Methods[:1]
	if diff := cmp.Diff(want, got, cmpopts.EquateApprox(0, 1e-9)); diff != "" {
		t.Error(diff)
	}
}

// The plain monitors skip work inside an episode. This holds them against the
// definition, worked out with the whole recording in hand.
func TestLoweredThresholdsMatchTheDefinition(t *testing.T) {
	const threshold, floor = 60.0, 20.0
	random, rules := rand.New(rand.NewPCG(1, 1)), rules()
	w := newWarnings(rules)
	var rtts []float64
	var congested []bool
	for i, rtt := 0, floor; i < 60_000; i++ {
		at := time.Duration(i) * 5 * ms
		median := w.reply(at, at, time.Duration(rtt)*ms, threshold*ms)
		rtts, congested = append(rtts, rtt), append(congested, median > threshold)
		rtt = max(floor, rtt+math.Round(2.5*random.NormFloat64()-0.2))
	}
	got := w.finish()
	if got.episodes < 10 {
		t.Fatalf("only %d episodes", got.episodes)
	}
	const second, least, start = 200, 10, 1000 // in probes
	for k, percent := range rules[0].settings {
		var warned, falsely int
		opened, tripped := 0, -second-1
		for i, rtt := range rtts {
			if !congested[i] && 100*(threshold-rtt)/(threshold-floor) >= percent {
				continue
			}
			if i > tripped+second {
				opened = i
				if i > start && !slices.Contains(congested[i:min(i+second+1, len(rtts))], true) {
					falsely++
				}
			}
			tripped = i
			onset := i > start && congested[i] && !slices.Contains(congested[i-second:i], true)
			if onset && least <= i-opened && i-opened <= second {
				warned++
			}
		}
		if p := got.plains[k]; len(p.leads) != warned || p.falsely != falsely || p.missed != 0 {
			t.Errorf("%v %%: %d warned, %d false, %d missed; want %d, %d, 0", percent, len(p.leads), p.falsely, p.missed, warned, falsely)
		}
	}
}

func TestTheBestSettingKeepsToTheBudget(t *testing.T) {
	warned := func(n, falsely int) tally { return tally{leads: make([]float32, n), falsely: falsely} }
	r := record{episodes: 20, plains: []tally{warned(19, 3), warned(9, 2), warned(9, 1), warned(2, 0)}}
	only := rules()[:1]
	only[0].settings = []float64{40, 30, 20, 10}
	if got := r.best(only, lowered); got.Setting != "each RTT, 20 % lower" {
		t.Errorf("picked %+v", got)
	}
}
