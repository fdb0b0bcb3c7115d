package monitor

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"probe/predictor"
)

// Config is what a user can set about one target's monitor.
type Config struct {
	Threshold Threshold
	// Model names the forecaster, one of predictor.Names.
	Model    string
	Horizons []int
	// Confidence is the least probability of congestion at which a warning is
	// given. Lower warns earlier and is wrong more often; 1 never warns.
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
		Confidence:      0.76,
		ClearAfter:      time.Second,
		RebaselineAfter: 30 * time.Minute,
		LossRatio:       0.05,
		LossWindow:      10 * time.Second,
		DownAfter:       3 * time.Second,
		DownProbes:      5,
		SummaryEvery:    10 * time.Second,
	}
}

// Validate reports the first setting with which a target cannot be monitored.
func (c Config) Validate() error {
	switch {
	case !slices.Contains(predictor.Names(), c.Model):
		return fmt.Errorf("unknown model %q: want one of %s", c.Model, strings.Join(predictor.Names(), ", "))
	case !(c.Confidence > 0 && c.Confidence <= 1):
		return fmt.Errorf("confidence %v must be above 0 and at most 1", c.Confidence)
	case !(c.LossRatio > 0 && c.LossRatio <= 1):
		return fmt.Errorf("loss ratio %.4g%% must be above 0%% and at most 100%%", 100*c.LossRatio)
	case c.DownProbes < 1:
		return errors.New("down-probes must be at least 1")
	}
	for _, wait := range []struct {
		name  string
		value time.Duration
	}{
		{"clear-after", c.ClearAfter},
		{"rebaseline-after", c.RebaselineAfter},
		{"loss-window", c.LossWindow},
		{"down-after", c.DownAfter},
		{"summary-every", c.SummaryEvery},
	} {
		if wait.value < time.Millisecond || wait.value > outOfReach {
			return fmt.Errorf("%s %v must be from 1ms to a year", wait.name, wait.value)
		}
	}
	return predictor.CheckHorizons(c.Horizons)
}
