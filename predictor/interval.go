package predictor

const (
	// tail is the share of outcomes that may fall on each side of an interval.
	tail = (1 - Coverage) / 2
	// firstMargin is right for Gaussian errors.
	firstMargin = 2
	// marginPace is how much a miss widens a margin at one step. Further ahead
	// misses come in runs, and each counts for less.
	marginPace = 0.1
	// A margin stays in a range from which it comes back in a few dozen misses.
	minMargin, maxMargin = 0.05, 50
)

// A margin is one side of an interval. It tracks a quantile of the error with
// no assumption about its law: a miss widens it and a hit narrows it, by amounts
// that balance only when the share of misses is tail.
type margin float32

func (m *margin) adapt(missed bool, pace float32) {
	if missed {
		*m = min(*m*margin(1+pace*(1-tail)), maxMargin)
	} else {
		*m = max(*m*margin(1-pace*tail), minMargin)
	}
}
