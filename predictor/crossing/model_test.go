package crossing

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
	"time"
)

const interval = 5 * time.Millisecond

// A path feeds a Model one reply every interval.
type path struct {
	Model
	threshold float64
	seq       uint64
	last      [5]float64
}

func (p *path) reply(rtt float64) Outlook {
	if p.seq == 0 {
		p.last = [5]float64{rtt, rtt, rtt, rtt, rtt}
	}
	p.seq++
	p.last[p.seq%5] = rtt
	sorted := p.last
	slices.Sort(sorted[:])
	now := time.Duration(p.seq) * interval
	return p.Reply(&Moment{
		Seq: p.seq, Sent: now, Now: now, Interval: interval,
		RTT: rtt, Median: sorted[2], Threshold: p.threshold, Congested: sorted[2] > p.threshold,
	})
}

// approach idles for two seconds and then climbs to top. It returns the outlook at 60 ms.
func (p *path) approach(top float64) (at60 Outlook) {
	for range 400 {
		p.reply(20)
	}
	for rtt := 20.0; rtt <= top; rtt++ {
		if outlook := p.reply(rtt); rtt == 60 {
			at60 = outlook
		}
	}
	return at60
}

func TestPathsOwnRecordMovesTheProbability(t *testing.T) {
	p := path{threshold: 70}
	var after [3]float64
	for i, top := range []float64{90, 69, 90} {
		for range 100 {
			after[i] = p.approach(top).Probability
		}
	}
	if after[0] < 0.9 || after[1] > 0.7 || after[2] < 0.9 {
		t.Errorf("probability after crossings, near misses and crossings again = %.2f", after)
	}
}

func TestCalmPathIsNotJudged(t *testing.T) {
	p := path{threshold: 30}
	for i := range 1000 {
		if got := p.reply(20 + float64(i%3)); got != (Outlook{}) {
			t.Fatalf("reply %d: %+v", i, got)
		}
	}
}

func TestOutlookIsSoundOnAnyPath(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	anyRTT := func() float64 { return 0.005 * math.Pow(2e6, random.Float64()) }
	var p path
	judged := 0
	for range 300 {
		level, spread := anyRTT(), float64(random.IntN(3))*random.Float64()
		p.threshold = level * (0.5 + 4*random.Float64())
		for range 300 {
			o := p.reply(level * math.Exp(spread*random.NormFloat64()))
			if !(0 <= o.Merit && o.Merit <= o.Probability && o.Probability < 1) || o.ETA < 0 || o.ETA > Window {
				t.Fatalf("outlook %+v from signs %v", o, p.signs)
			}
			if o.Probability > 0 {
				judged++
			}
		}
		if err := new(Model).Restore(p.Record()); err != nil {
			t.Fatal(err, p.Record())
		}
	}
	if judged < 2000 {
		t.Errorf("only %d replies were judged", judged)
	}
}

func TestEverySignIsSet(t *testing.T) {
	p := path{threshold: 70}
	p.approach(60)
	var signs Signs
	signs[len(signs)-1] = -100
	if p.watch.Signs(&signs); slices.Contains(signs[:], -100) {
		t.Error("Signs is longer than what Watch puts in it")
	}
}

func TestRestore(t *testing.T) {
	learned := path{threshold: 70}
	learned.approach(90)
	var m Model
	if err := m.Restore(learned.Record()); err != nil || m.Record() != learned.Record() || m.Record() == (Record{}) {
		t.Errorf("restored %+v, %v", m.Record(), err)
	}
	for name, spoil := range map[string]func(*Record){
		"bias":           func(r *Record) { r.Bias = math.NaN() },
		"negative count": func(r *Record) { r.Approaches[1].Failed = -2 },
		"huge count":     func(r *Record) { r.Stalls[0].Came = 1e300 },
		"wait":           func(r *Record) { r.Stalls[2].Wait = time.Hour },
	} {
		var r Record
		spoil(&r)
		if m.Restore(r) == nil || m.Record() != learned.Record() {
			t.Errorf("a record with a bad %s was taken", name)
		}
	}
}

func TestReplyAllocatesNothing(t *testing.T) {
	p := path{threshold: 70}
	if n := testing.AllocsPerRun(3, func() { p.approach(90) }); n != 0 {
		t.Errorf("%v allocations", n)
	}
}

func BenchmarkReply(b *testing.B) {
	for name, swing := range map[string]float64{"calm": 1, "near the threshold": 40} {
		b.Run(name, func(b *testing.B) {
			var model Model
			m := Moment{Interval: interval, RTT: 20, Median: 20, Threshold: 70}
			for b.Loop() {
				model.Reply(&m)
				m.Seq++
				m.Sent, m.Now = m.Sent+interval, m.Now+interval
				m.RTT = 20 + swing*float64(min(m.Seq%64, 1))
			}
		})
	}
}
