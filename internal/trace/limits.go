package trace

import (
	"time"

	"probe/probe"
)

// Limits on a recording. They bound the memory and the time that a wrong or
// damaged file can cost; docs/recordings.md lists them.
const (
	// maxLine holds fping -C's single line for half a million probes.
	maxLine = 4 << 20
	// maxPreamble is how many bytes may come before the first probe: 400 lines of
	// comments. Each of their words is tried as every kind of value.
	maxPreamble = 32 << 10
	// maxTargets is twice what one agent is built for.
	maxTargets = 10_000
	// maxRTT is far past any real reply, and far short of a timestamp taken for one.
	maxRTT = 10 * time.Minute
	// maxGap is the most probes that one line may imply: a day's outage at 5 ms.
	maxGap = 20_000_000
	// maxTies is the most rows that may share a time: a minute's worth at 1 ms.
	maxTies = 60_000
	// maxTime keeps sums of times from overflowing. From 1970, it ends in 2109.
	maxTime = 140 * 365 * day

	minInterval = probe.MinInterval
	maxInterval = day
	day         = 24 * time.Hour
)

func inRange(at time.Duration) bool { return 0 <= at && at <= maxTime }
