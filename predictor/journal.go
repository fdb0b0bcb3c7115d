package predictor

import (
	"probe/predictor/internal/network"
	"probe/predictor/internal/signal"
)

// pageSize is how many probes are learned from at once. Their values of one
// feature fit the processor's registers.
const pageSize = 8

// featureUnit is the step in which an entry keeps a feature, as an int16. That
// halves the journal, which is most of a model with long horizons.
const featureUnit = maxLeverage / float32(1<<15-2)

// A journal keeps each forecast, and what it was made from, until its truth has
// had time to arrive. It is a ring of pages, indexed by the probe's slot.
type journal []page

// A page covers the slots from pageSize·number on.
type page struct {
	number  uint64
	claims  []claim // by entry, then by horizon
	entries [pageSize]entry
}

// An entry is what was known when a reply arrived. Its scale is zero for a
// probe that gave no forecast.
type entry struct {
	rtt, scale float32
	// weight is ω, by which the features have been multiplied.
	weight   float32
	bounds   signal.Bounds
	features [network.Features]int16
}

// A claim is a forecast for one horizon.
type claim struct {
	// target is the change that the readout will learn, in units of the scale.
	// It starts as the readout's own forecast, so a lost probe teaches nothing.
	target float32
	// low and high are the interval, in milliseconds.
	low, high float32
}

func newJournal(furthest, horizons int) journal {
	j := make(journal, (furthest+pageSize-1)/pageSize+1)
	for i := range j {
		j[i].claims = make([]claim, pageSize*horizons)
	}
	return j
}

func (j journal) pageOf(seq uint64) *page { return &j[seq/pageSize%uint64(len(j))] }

func (p *page) claimsOf(row int) []claim {
	horizons := len(p.claims) / pageSize
	return p.claims[row*horizons:][:horizons]
}

// turnTo returns the page for seq, and whether it still holds older slots, which
// the next write will erase.
func (j journal) turnTo(seq uint64) (p *page, full bool) {
	p = j.pageOf(seq)
	return p, p.number != seq/pageSize
}

// write makes the entry for seq, and returns its claims for the caller to fill.
func (j journal) write(seq uint64, f *signal.Frame, x *network.Vector) []claim {
	p, full := j.turnTo(seq)
	if full {
		p.number = seq / pageSize
		for row := range p.entries {
			p.entries[row].scale = 0
		}
	}
	row := int(seq % pageSize)
	e := &p.entries[row]
	e.rtt, e.scale, e.bounds = f.RTT, f.Scale, f.Bounds
	e.weight = influence(x)
	perUnit := e.weight / featureUnit
	for i, value := range x {
		e.features[i] = int16(value * perUnit)
	}
	return p.claimsOf(row)
}

// find returns the entry and the claims for seq, or nil if there are none.
func (j journal) find(seq uint64) (*entry, []claim) {
	p, row := j.pageOf(seq), int(seq%pageSize)
	if p.number != seq/pageSize || p.entries[row].scale == 0 {
		return nil, nil
	}
	return &p.entries[row], p.claimsOf(row)
}

// A block is the features of a page's entries; zeros where there is no entry.
type block [network.Features][pageSize]float32

func (p *page) features(x *block) {
	for row := range p.entries {
		if e := &p.entries[row]; e.scale != 0 {
			for i, value := range &e.features {
				x[i][row] = featureUnit * float32(value)
			}
		}
	}
}
