package monitor

import (
	"math"
	"strings"
	"testing"
)

func TestValidate(t *testing.T) {
	for want, spoil := range map[string]func(*Config){
		"model":         func(c *Config) { c.Model = "lstm" },
		"horizon 201":   func(c *Config) { c.Horizons = []int{201} },
		"confidence":    func(c *Config) { c.Confidence = math.NaN() },
		"loss":          func(c *Config) { c.LossRatio = 5 },
		"down-probes":   func(c *Config) { c.DownProbes = 0 },
		"clear-after":   func(c *Config) { c.ClearAfter = -second },
		"down-after":    func(c *Config) { c.DownAfter = never },
		"summary-every": func(c *Config) { c.SummaryEvery = 0 },
	} {
		cfg := Defaults()
		spoil(&cfg)
		if _, err := New(cfg, nil, nil, nil); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("error = %v, want %q in it", err, want)
		}
	}
}

func TestBadThresholds(t *testing.T) {
	for _, text := range []string{"", "80", "0ms", "-5ms", "+", "1x", "x", "nanx", "infx"} {
		var threshold Threshold
		if threshold.Set(text) == nil {
			t.Errorf("%q gives %+v", text, threshold)
		}
	}
}

func FuzzThreshold(f *testing.F) {
	for _, text := range []string{"auto", "80ms", " +30MS", "1.5x"} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		var first, again Threshold
		if first.Set(text) != nil {
			return
		}
		if err := again.Set(first.String()); err != nil || again != first {
			t.Errorf("%q prints as %q, which gives %+v, %v", text, first, again, err)
		}
	})
}
