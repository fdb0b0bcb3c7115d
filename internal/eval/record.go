package eval

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"
)

// falseBudget is the false alerts an episode that a plain monitor may raise. It
// is what the agent's defaults aim to stay within.
const falseBudget = 0.1

// A record is how the warnings did on one path, or on several.
type record struct {
	episodes int
	agent    tally
	outcomes []outcome
	plains   []tally // for each rule, every setting's
}

func (r *record) merge(o *record) {
	r.episodes += o.episodes
	r.agent.merge(&o.agent)
	r.outcomes = append(r.outcomes, o.outcomes...)
	if r.plains == nil {
		r.plains = make([]tally, len(o.plains))
	}
	for i := range o.plains {
		r.plains[i].merge(&o.plains[i])
	}
}

func (r *record) report(rules []rule) *Warnings {
	return &Warnings{
		Episodes:    r.episodes,
		Methods:     []Method{r.agent.report("agent", ""), r.best(rules, lowered), r.best(rules, straightLine)},
		Reliability: reliability(r.outcomes),
		ETA:         checkETA(r.outcomes),
	}
}

// best picks the setting of a method that warned of most episodes within the
// budget, or that was least over it.
func (r *record) best(rules []rule, method string) Method {
	budget := int(falseBudget * float64(r.episodes))
	rank := func(t *tally) []int { return []int{max(t.falsely, budget), -len(t.leads), t.falsely} }
	var (
		best    *tally
		setting string
		next    int
	)
	for _, rule := range rules {
		for _, s := range rule.settings {
			t := &r.plains[next]
			next++
			if rule.method == method && (best == nil || slices.Compare(rank(t), rank(best)) < 0) {
				best, setting = t, rule.describe(s)
			}
		}
	}
	return best.report(method, setting)
}

func (t *tally) report(method, setting string) Method {
	m := Method{Method: method, Setting: setting, Warned: len(t.leads), Missed: t.missed, False: t.falsely}
	if len(t.leads) > 0 {
		leads := make([]float64, len(t.leads))
		for i, lead := range t.leads {
			leads[i] = math.Round(float64(lead))
		}
		m.LeadP10, m.LeadP50, m.LeadP90 = Quantile(0.1, leads), Quantile(0.5, leads), Quantile(0.9, leads)
	}
	return m
}

// reliability groups warnings by the probability that they claimed.
func reliability(outcomes []outcome) []Reliability {
	const bins = 20
	table := make([]Reliability, bins)
	for _, o := range outcomes {
		// A warning at just the confidence asked for may be a rounding under it.
		bin := &table[min(int((o.probability+5e-4)*bins), bins-1)]
		bin.Warnings++
		bin.Claimed += o.probability
		if o.after != never {
			bin.Happened++
		}
	}
	for i := range table {
		bin := &table[i]
		bin.From, bin.To = share(i, bins), share(i+1, bins)
		bin.Claimed, bin.Happened = share(bin.Claimed, float64(bin.Warnings)), share(bin.Happened, float64(bin.Warnings))
	}
	return slices.DeleteFunc(table, func(bin Reliability) bool { return bin.Warnings == 0 })
}

func checkETA(outcomes []outcome) *ETA {
	var said, took, off []float64
	for _, o := range outcomes {
		if o.after != never {
			said, took = append(said, milliseconds(o.eta)), append(took, milliseconds(o.after))
			off = append(off, milliseconds((o.eta - o.after).Abs()))
		}
	}
	if len(said) == 0 {
		return nil
	}
	return &ETA{len(said), Quantile(0.5, said), Quantile(0.5, took), Quantile(0.5, off), Quantile(0.9, off)}
}

// Quantile returns the value that a share p are at or under. It sorts values.
func Quantile(p float64, values []float64) float64 {
	slices.Sort(values)
	return stat.Quantile(p, stat.Empirical, values, nil)
}
