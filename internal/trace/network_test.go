package trace

import (
	"cmp"
	"errors"
	"math/rand/v2"
	"slices"
	"time"

	"probe/probe"
)

// A network is a seeded path with congestion, loss and outages, seen by a prober.
type network struct {
	seed              uint64
	slots             int
	interval, timeout time.Duration
	// faults adds what only the agent records: stalls, local faults, refusals,
	// duplicates and a reflector's own time.
	faults bool
}

// samples returns what the prober would tell, if it ran until all is settled.
func (n network) samples() []probe.Sample {
	rng := rand.New(rand.NewPCG(n.seed, 1))
	var all []probe.Sample
	var queue, drift time.Duration
	var outage int
	for seq := uint64(0); seq < uint64(n.slots); seq++ {
		if n.faults && rng.IntN(700) == 0 {
			slots := 1 + rng.Uint64N(50)
			at := time.Duration(seq+slots) * n.interval
			all = append(all, probe.Sample{Status: probe.Skipped, Seq: seq, Slots: slots, Sent: at, At: at})
			seq += slots
		}
		sent := time.Duration(seq) * n.interval
		if seq > 0 {
			sent += time.Duration(rng.Int64N(int64(n.interval / 10)))
		}
		tell := func(status probe.Status, rtt, after time.Duration, err error) {
			all = append(all, probe.Sample{Status: status, Seq: seq, Sent: sent, At: sent + after, RTT: rtt, Err: err})
		}
		if rng.IntN(200) == 0 {
			drift = time.Duration(rng.IntN(1500)-900) * time.Microsecond
		}
		if seq/100 == 8 { // every run is congested at least once
			drift = time.Millisecond
		}
		queue = min(max(queue+drift, 0), 150*time.Millisecond)
		if outage--; rng.IntN(3000) == 0 {
			outage = rng.IntN(1500)
		}
		rtt := 20*time.Millisecond + queue + time.Duration(rng.ExpFloat64()*1e6)
		if rng.IntN(300) == 0 {
			rtt += time.Duration(rng.Int64N(int64(2 * n.timeout)))
		}
		var held time.Duration
		fault := -1
		if n.faults {
			held, fault = time.Duration(rng.IntN(50_000)), rng.IntN(200)
		}

		if fault == 0 {
			tell(probe.NotSent, 0, 0, errors.New("network is unreachable"))
			continue
		}
		tell(probe.Sent, 0, 0, nil)
		switch {
		case fault == 1:
			tell(probe.Refused, 0, rtt%n.timeout, errors.New("host unreachable"))
		case fault == 2:
			tell(probe.Dropped, 0, n.timeout, nil)
		case outage > 0 || rng.IntN(40) == 0:
			tell(probe.Lost, 0, n.timeout, nil)
		case rtt+held > n.timeout:
			tell(probe.Lost, 0, n.timeout, nil)
			tell(probe.Late, rtt, rtt+held, nil)
		default:
			tell(probe.Answered, rtt, rtt+held, nil)
			if fault == 3 {
				tell(probe.Duplicate, rtt+time.Millisecond, rtt+held+time.Millisecond, nil)
			}
		}
	}
	slices.SortStableFunc(all, func(a, b probe.Sample) int { return cmp.Compare(a.At, b.At) })
	var replied uint64
	for i, s := range all {
		if s.Status == probe.Answered || s.Status == probe.Late {
			all[i].Reordered = s.Status == probe.Answered && s.Seq < replied
			replied = max(replied, s.Seq)
		}
	}
	return all
}

// rtts returns when each probe left, and its RTT or noReply.
func rtts(samples []probe.Sample) (sent, rtt []time.Duration) {
	for _, s := range samples {
		switch s.Status {
		case probe.Sent:
			sent, rtt = append(sent, s.Sent), append(rtt, noReply)
		case probe.Answered, probe.Late:
			rtt[s.Seq] = s.RTT
		}
	}
	return sent, rtt
}
