package trace

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"probe/probe"
	"probe/sink"
)

var episodeID = regexp.MustCompile(`"id":"[^"]*",`)

// linesWith returns the lines that have part in them, without their episodes' ids.
func linesWith(text, part string) []string {
	return slices.DeleteFunc(strings.SplitAfter(episodeID.ReplaceAllString(text, ""), "\n"), func(line string) bool { return !strings.Contains(line, part) })
}

func replayed(t *testing.T, recording string) string {
	var b strings.Builder
	replayTo(t, sink.NewWriter(&b), recording)
	return b.String()
}

func sameLines(t *testing.T, what, live, replay, part string) {
	t.Helper()
	want, got := linesWith(live, part), linesWith(replay, part)
	if len(want) == 0 {
		t.Fatalf("%s: the run has no line with %s", what, part)
	}
	for i := range max(len(want), len(got)) {
		if a, b := want[min(i, len(want)):min(i+1, len(want))], got[min(i, len(got)):min(i+1, len(got))]; !slices.Equal(a, b) {
			t.Fatalf("%s: line %d with %s\n   run: %vreplay: %v", what, i, part, a, b)
		}
	}
}

func faultyNetwork(seed uint64, slots int) network {
	timeouts := []time.Duration{testTimeout, 300 * time.Millisecond, 7 * time.Second}
	return network{seed: seed, slots: slots, interval: 5 * time.Millisecond, timeout: timeouts[seed%3], faults: true}
}

func TestReplayGivesTheRunsAlerts(t *testing.T) {
	seen := map[string]bool{}
	for seed := range uint64(9) {
		n := faultyNetwork(seed, 5000)
		live := asEvents(t, n.samples())
		replay := replayed(t, live)
		sameLines(t, fmt.Sprint("seed ", seed), live, replay, `"type":"alert"`)
		sameLines(t, fmt.Sprint("seed ", seed), live, replay, `"type":"sample"`)
		for _, kind := range []string{`"predicted"`, `"alert":"congestion"`, `"alert":"loss"`, `"alert":"down"`, `"status":"late"`} {
			seen[kind] = seen[kind] || strings.Contains(live, kind)
		}
	}
	for kind, ok := range seen {
		if !ok {
			t.Errorf("no run had %s", kind)
		}
	}
}

func TestReplayOfARunStoppedWithProbesInFlight(t *testing.T) {
	counts := regexp.MustCompile(`"time".*"skipped"|"in_flight":\d+`)
	for seed := range uint64(12) {
		n := faultyNetwork(seed, 3000)
		live := runAgent(t, testOrigin, steadyClock, n.samples(), 9*time.Second+time.Duration(seed)*1703*time.Microsecond)
		replay := replayed(t, live)
		sameLines(t, fmt.Sprint("seed ", seed), live, replay, `"type":"alert"`)
		last := func(text string) []string { return counts.FindAllString(linesWith(text, `"type":"summary"`)[0], -1) }
		if diff := cmp.Diff(last(live), last(replay)); diff != "" {
			t.Errorf("seed %d: the summary differs:\n%s", seed, diff)
		}
	}
}

func TestReplayThroughStepsOfTheWallClock(t *testing.T) {
	samples := faultyNetwork(3, 5000).samples()
	end := samples[len(samples)-1].At
	withoutTimes := regexp.MustCompile(`"time":"[^"]*"`)
	for _, step := range []time.Duration{time.Hour, -time.Hour} {
		var stepped bool
		live := runAgent(t, testOrigin, func(d time.Duration) time.Time {
			if stepped = stepped || d > end/2; stepped {
				d += step
			}
			return steadyClock(d)
		}, samples, end)
		replay := replayed(t, live)
		sameLines(t, step.String(), withoutTimes.ReplaceAllString(live, ""), withoutTimes.ReplaceAllString(replay, ""), `"type":"alert"`)
		sameLines(t, step.String(), live, replay, `"reason":"stopped"`)
	}
}

func TestRunsMixedInOneFile(t *testing.T) {
	run := func(seed uint64, start time.Duration, change func(*sink.Origin)) string {
		origin := testOrigin
		change(&origin)
		samples := faultyNetwork(seed, 1500).samples()
		return runAgent(t, origin, func(d time.Duration) time.Time { return steadyClock(start + d) }, samples, samples[len(samples)-1].At)
	}
	same := func(*sink.Origin) {}
	first := run(0, 0, same)
	for name, file := range map[string][]string{
		"restart":                 {first + run(3, time.Minute, same)},
		"removed and added again": {first + run(3, 0, same)},
		"newest first":            {run(3, time.Hour, same) + first},
		"new address":             {first + run(3, time.Minute, func(o *sink.Origin) { o.Address = "192.0.2.2" })},
		"two targets":             {first, run(3, 0, func(o *sink.Origin) { o.Target = "other" })},
		"two hosts":               {first, run(3, 0, func(o *sink.Origin) { o.Host = "b" })},
		"two agents":              {first, run(3, time.Second, same)},
	} {
		live := interleave(file)
		replay := replayed(t, live)
		for _, part := range []string{`"type":"alert"`, `"type":"sample"`} {
			sorted := func(text string) string { return strings.Join(slices.Sorted(slices.Values(linesWith(text, part))), "") }
			sameLines(t, name, sorted(live), sorted(replay), part)
		}
	}
}

func interleave(files []string) string {
	var lines [][]string
	for _, file := range files {
		lines = append(lines, strings.SplitAfter(file, "\n"))
	}
	var b strings.Builder
	for i := 0; slices.ContainsFunc(lines, func(l []string) bool { return i < len(l) }); i++ {
		for _, file := range lines {
			if i < len(file) {
				b.WriteString(file[i])
			}
		}
	}
	return b.String()
}

func TestFileThatStartsMidRun(t *testing.T) {
	live := asEvents(t, faultyNetwork(0, 3000).samples())
	tail := live[len(live)/2:]
	got := play(t, tail, Options{})
	if got.err != nil || len(got.series) != 1 {
		t.Fatalf("%d series, error %v", len(got.series), got.err)
	}
	_, whole, _ := strings.Cut(tail, "\n")
	for status, word := range map[probe.Status]string{probe.Answered: `"status":"ok"`, probe.Lost: `"status":"lost"`} {
		if n, want := got.series[0].count(status), strings.Count(whole, word); n != want {
			t.Errorf("%d samples for %d lines with %s", n, want, word)
		}
	}
}

// firstVersion is lines as the first release writes them. They must always play.
const firstVersion = `{"type":"sample","time":"2027-01-15T08:00:00.005000Z","host":"a","target":"gw","seq":1,"status":"ok","elapsed_ns":5000000,"rtt_ms":1.5,"held_ms":0.02,"forecast_1_ms":1.5}
{"type":"sample","time":"2027-01-15T08:00:00.020000Z","host":"a","target":"gw","seq":4,"status":"error","elapsed_ns":20000000,"held_ms":1,"fault":"refused","error":"host unreachable"}
{"type":"sample","time":"2027-01-15T08:00:00.000000Z","host":"a","target":"gw","seq":0,"status":"lost","elapsed_ns":0,"held_ms":100}
{"type":"sample","time":"2027-01-15T08:00:00.000000Z","host":"a","target":"gw","seq":0,"status":"late","elapsed_ns":0,"rtt_ms":150}
{"type":"summary","time":"2027-01-15T08:00:00.200000Z","host":"a","target":"gw","in_flight":0}
`

func TestOwnLines(t *testing.T) {
	const want = "gw: 0s=-150ms 5ms=1.5ms 20ms=!"
	line, rest, _ := strings.Cut(firstVersion, "\n")
	check(t, []example{
		{name: "first version", text: firstVersion, want: want, start: "2027-01-15T08:00:00Z"},
		{name: "cut short", text: firstVersion + line[:90], want: want, note: "left out line 6"},
		{name: "torn by a crash", text: line + "\n" + line[:90] + rest, want: want},
		{name: "mixed with the log", text: "INFO probing\n" + line + "\nWARN loss\n" + rest, want: want, note: "from line 3"},
		{name: "late before it is lost", text: strings.Replace(firstVersion, "150", "9", 1), want: "gw: 0s=-9ms 5ms=1.5ms 20ms=!"},
		{name: "no samples", text: rest[strings.Index(rest, `{"type":"summary"`):], err: "--samples"},
		{name: "no RTT", text: strings.Replace(firstVersion, "1.5", `"fast"`, 1), err: "line 1: a reply needs an rtt_ms"},
		{name: "unknown status", text: strings.Replace(firstVersion, "lost", "gone", 1), err: `line 3: status "gone"`},
	})
}

func TestOwnLinesWithOnlyAWallClock(t *testing.T) {
	got := play(t, regexp.MustCompile(`"elapsed_ns":\d+,`).ReplaceAllString(firstVersion, ""), Options{})
	if got.err != nil || len(got.series) != 1 {
		t.Fatalf("%d series, error %v", len(got.series), got.err)
	}
	w := got.series[0]
	if first, end := w.Wall(w.samples[0].Sent), w.Wall(w.now); !first.Equal(testEpoch) || end.Sub(first) != 200*time.Millisecond || w.count(probe.Sent) != 3 {
		t.Errorf("%d probes from %v to %v", w.count(probe.Sent), first, end)
	}
}
