package trace

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"probe/internal/monitor"
	"probe/probe"
	"probe/sink"
)

// These write a network's samples as each kind of recording.

var testEpoch = time.Unix(1800000000, 0)

func asCSV(samples []probe.Sample) string {
	var b strings.Builder
	b.WriteString("t_s,rtt_ms\n")
	sent, rtt := rtts(samples)
	for i := range sent {
		if fmt.Fprintf(&b, "%.9f,", sent[i].Seconds()); rtt[i] != noReply {
			fmt.Fprintf(&b, "%.6f", rtt[i].Seconds()*1000)
		}
		b.WriteByte('\n')
	}
	return b.String()
}

func asEchoes(samples []probe.Sample, line func(stamp string, seq uint64, ms float64) string) string {
	var b strings.Builder
	for _, s := range samples {
		if at := testEpoch.Add(s.At); s.Status == probe.Answered || s.Status == probe.Late {
			b.WriteString(line(fmt.Sprintf("[%d.%09d]", at.Unix(), at.Nanosecond()), s.Seq, s.RTT.Seconds()*1000))
		}
	}
	return b.String()
}

func asPing(samples []probe.Sample) string {
	sent, _ := rtts(samples)
	replies := asEchoes(samples, func(stamp string, seq uint64, ms float64) string {
		return pong(stamp+" ", int(seq+1)%seqSpace, fmt.Sprintf("%.6f", ms))
	})
	return iputilsHeading + replies + fmt.Sprintf("%d packets transmitted, %d received\n", len(sent), strings.Count(replies, "\n"))
}

func asFping(samples []probe.Sample) string {
	return asEchoes(samples, func(stamp string, seq uint64, ms float64) string {
		return fmt.Sprintf("%s gw : [%d], 64 bytes, %.3f ms (20.0 avg, 2%% loss)\n", stamp, seq, ms)
	})
}

func asIRTT(samples []probe.Sample) string {
	var trips []string
	sent, rtt := rtts(samples)
	for i := range sent {
		stamp, delay := fmt.Sprintf(`{"wall": %d, "monotonic": %d}`, testEpoch.Add(sent[i]).UnixNano(), sent[i]), ""
		if rtt[i] != noReply {
			delay = fmt.Sprintf(`"rtt": %d`, rtt[i])
		}
		trips = append(trips, fmt.Sprintf(`{"seqno": %d, "timestamps": {"client": {"receive": %s, "send": %[2]s}, "server": {"receive": %[2]s, "send": %[2]s}}, "delay": {%s}}`, i, stamp, delay))
	}
	return "{\n\"round_trips\": [" + strings.Join(trips, ",\n") + "]}"
}

var testOrigin = sink.Origin{Host: "a", Target: "gw", Address: "192.0.2.1", Protocol: "icmp", Labels: []sink.Label{{Name: "site", Value: `"x"`}}}

func steadyClock(d time.Duration) time.Time { return testEpoch.Add(d) }

func asEvents(tb testing.TB, samples []probe.Sample) string {
	return runAgent(tb, testOrigin, steadyClock, samples, samples[len(samples)-1].At)
}

// runAgent returns the lines of an agent that is stopped at end.
func runAgent(tb testing.TB, origin sink.Origin, wall func(time.Duration) time.Time, samples []probe.Sample, end time.Duration) string {
	var b strings.Builder
	out := sink.NewWriter(&b)
	m, err := monitor.New(monitor.Defaults(), &origin, wall, out)
	if err != nil {
		tb.Fatal(err)
	}
	for _, s := range samples {
		if s.At <= end {
			m.Observe(s)
		}
	}
	m.Close(end, sink.Stopped)
	if err := out.Flush(); err != nil {
		tb.Fatal(err)
	}
	return b.String()
}

// replayTo does what probe replay --samples does.
func replayTo(tb testing.TB, out *sink.Writer, recording string) {
	r, err := NewReader(strings.NewReader(recording), "file", Options{})
	if err == nil {
		r.Flush = out.Flush
		err = Play(tb.Context(), r, testTimeout, func(s Series) (Observer, error) {
			return monitor.New(monitor.Defaults(), s.Origin, s.Wall, out)
		})
	}
	if err != nil {
		tb.Fatal(err)
	}
}
