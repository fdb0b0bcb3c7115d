package eval

import (
	"fmt"
	"math"

	"gonum.org/v1/gonum/stat"
)

const (
	// realGain is the least cut in error, or gain in episodes warned of, that is
	// more than chance.
	realGain = 0.05
	// enoughEpisodes is the fewest that say anything of warnings.
	enoughEpisodes = 5
)

// verdict says in a sentence whether forecasting helps. where is "on this path"
// or the like, and warnings is nil if they could not be judged.
func verdict(where string, horizons []Horizon, warnings *Warnings) string {
	ratio := meanRatio(horizons)
	switch {
	case len(horizons) == 0:
		return fmt.Sprintf("Too few replies to judge forecasts: the first %d probes only train the models.", warmUpProbes)
	case ratio == 0:
		return "There is nothing to forecast " + where + ": the RTT never changed."
	}
	gain := 1 - ratio
	accurate := gain >= realGain
	errors := "its error is about that of repeating the last RTT"
	if math.Abs(gain) >= realGain {
		errors = fmt.Sprintf("its error is %s %s that of repeating the last RTT", percent(math.Abs(gain)), either(accurate, "under", "over"))
	}
	say := func(answer string, agree bool, rest string) string {
		return fmt.Sprintf("Forecasting %s %s: %s, %s %s.", answer, where, errors, either(agree, "and", "but"), rest)
	}

	unjudged := ""
	switch {
	case warnings == nil:
		unjudged = "judging warnings takes several probes a second for more than a few seconds"
	case warnings.Episodes == 0:
		unjudged = "there was no congestion to warn of"
	case warnings.Episodes < enoughEpisodes:
		unjudged = "there were too few episodes to judge warnings by"
	}
	if unjudged != "" {
		return say(either(accurate, "may help", "does not help"), !accurate, unjudged)
	}

	agent := warnings.Methods[0]
	warned := share(agent.Warned, warnings.Episodes)
	plain := share(max(warnings.Methods[1].Warned, warnings.Methods[2].Warned), warnings.Episodes)
	record := fmt.Sprintf("it warned of %s of episodes, with %s, where the best plain rule warned of %s",
		percent(warned), Count(agent.False, "false alert"), percent(plain))
	// Twice the budget leaves room for chance in a few dozen episodes.
	if warned >= plain+realGain && share(agent.False, warnings.Episodes) <= 2*falseBudget {
		return say("helps", accurate, record)
	}
	return say(either(accurate, "helps little", "does not help"), !accurate, record)
}

// meanRatio is the agent's RMSE over the repeat's across horizons, or 0 for none.
func meanRatio(horizons []Horizon) float64 {
	var ratios []float64
	for _, h := range horizons {
		if r := h.Models[0].RMSERatio; r > 0 {
			ratios = append(ratios, r)
		}
	}
	if ratios == nil {
		return 0
	}
	return stat.GeometricMean(ratios, nil)
}

func either(first bool, a, b string) string {
	if first {
		return a
	}
	return b
}
