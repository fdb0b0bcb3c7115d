package config

import (
	"fmt"
	"math"
	"time"
)

// A Cost is the traffic of a configuration's probes, as IP packets. Replies are
// as large as probes.
type Cost struct {
	Targets int
	// PacketsPerSecond and Rate are what is sent; as much again comes back.
	PacketsPerSecond float64
	Rate             BitRate
}

// Cost returns the traffic while every target answers.
func (c *Config) Cost() Cost {
	cost := Cost{Targets: len(c.Targets)}
	for _, t := range c.Targets {
		perSecond := float64(time.Second) / float64(t.Probe.Interval)
		cost.PacketsPerSecond += perSecond
		cost.Rate += BitRate(perSecond * float64(8*t.Probe.PacketSize()))
	}
	return cost
}

// GigabytesPerMonth counts both directions, over 30 days.
func (c Cost) GigabytesPerMonth() float64 {
	const month = 30 * 24 * time.Hour
	return 2 * float64(c.Rate) / 8 * month.Seconds() / 1e9
}

// String is a sentence for people.
func (c Cost) String() string {
	subject := fmt.Sprintf("%d targets cost", c.Targets)
	switch c.Targets {
	case 0:
		return "no targets, so nothing is sent"
	case 1:
		subject = "1 target costs"
	}
	rate, prefix := scaled(float64(c.Rate))
	return fmt.Sprintf("%s %s packets a second and %s %sbit/s each way, %s GB a month in all",
		subject, threeDigits(c.PacketsPerSecond), rate, prefix, threeDigits(c.GigabytesPerMonth()))
}

func (c *Config) checkRate() error {
	rate := c.Cost().Rate
	if rate <= c.MaxRate {
		return nil
	}
	// Round up to two digits, so that the rate suggested is enough.
	step := math.Pow(10, math.Floor(math.Log10(float64(rate)))-1)
	enough := BitRate((math.Floor(float64(rate)/step) + 1) * step)
	remedy := fmt.Sprint("--max-rate ", enough)
	if len(c.Files) > 0 {
		remedy = fmt.Sprintf("max-rate = %q", enough)
	}
	return fmt.Errorf("the probes would send %v, over the max-rate of %v: set %s, a longer interval or a smaller size",
		rate, c.MaxRate, remedy)
}
