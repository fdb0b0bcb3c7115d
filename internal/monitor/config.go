package monitor

import "time"

// Config is what a user can set about one target's monitor.
type Config struct {
	Threshold Threshold
	// Model names the forecaster, one of predictor.Names.
	Model    string
	Horizons []int
	// Confidence is the probability of congestion at which a warning is given.
	// Lower warns earlier and is wrong more often; 1 never warns.
	Confidence float64
	// ClearAfter is the calm that resolves a congestion alert.
	ClearAfter time.Duration
	// RebaselineAfter is how long a higher RTT must last to become the baseline.
	RebaselineAfter time.Duration
	// The loss alert fires above LossRatio of the probes in LossWindow, and
	// clears under half of that.
	LossRatio  float64
	LossWindow time.Duration
	// The down alert fires after DownAfter, and DownProbes, without a reply.
	DownAfter    time.Duration
	DownProbes   int
	SummaryEvery time.Duration
}

// Defaults returns the settings that every path starts from.
func Defaults() Config {
	return Config{
		Model:           "default",
		Horizons:        []int{1, 5, 10, 40},
		Confidence:      0.8,
		ClearAfter:      time.Second,
		RebaselineAfter: 30 * time.Minute,
		LossRatio:       0.05,
		LossWindow:      10 * time.Second,
		DownAfter:       3 * time.Second,
		DownProbes:      5,
		SummaryEvery:    10 * time.Second,
	}
}
