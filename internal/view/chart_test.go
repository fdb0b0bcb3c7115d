package view

import (
	"strings"
	"testing"
	"time"

	"github.com/charmbracelet/x/ansi"
	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"probe/internal/property"
	"probe/sink"
)

func (s *scene) chart(width int) string {
	s.frame()
	lines := drawChart(&s.past, s.episodes.byTarget[s.rows[0].Origin], s.rows[0].Threshold, width, 10)
	for i, line := range lines {
		lines[i] = strings.TrimRight(ansi.Strip(line), " ")
	}
	return strings.Join(lines, "\n")
}

func TestChart(t *testing.T) {
	const want = `
    60 ms ┤                        ⢀⡤⢦⡀
          │                      ⣠⠔⠋  ⠙⠲⣄
    40 ms ┤                   ⢀⡴⠚⠁      ⠈⠳⢄⡀
  30.0 ms ┤╌╌╌╌╌╌╌╌╌╌╌╌╌╌╌╌⢀⣠⠞⠉╌╌╌╌╌╌╌╌╌╌╌╌⠙⢦⣀╌╌╌╌╌╌╌╌╌╌╌╌╌╌╌╌╌╌╌╌╌╌╌
    20 ms ┤⠒⠒⠒⠒⠒⠒⠒⠒⠒⠒⠒⠒⠒⠒⠒⠒⠋                 ⠈⠓⠒⠒⠒⠒⠒⠒⠒⠒⠒⠒⠒⠒⠒⠒⠒⠒⠒⠒⠒⠒⠒⠒
          │
     0 ms ┤
   alerts │                △┄▲━━━━━━━━━━━━━━━━━━━━━━━━━ ×
          └───────────────┬───────────────────┬───────────────────┬──
                         -4s                 -2s                 now`
	s := newScene(1, 80, 24)
	s.episode()
	if diff := cmp.Diff(want[1:], s.chart(70)); diff != "" {
		t.Errorf("%s\n%s", diff, s.chart(70))
	}
	contains(t, s.frame(), "03:04:07  host-0  ✓ congested  lead time 240 ms · peak 60.0 ms · lasted 2.7 s")
}

func TestChartKeepsOneSpikeAndForgetsAnOldOne(t *testing.T) {
	s := newScene(1, 80, 24)
	s.probe(5*ms, time.Minute, func(sent time.Duration) time.Duration {
		return max(20*ms, map[time.Duration]time.Duration{42 * time.Second: 900 * ms, 58 * time.Second: 60 * ms}[sent])
	})
	if top, _, _ := strings.Cut(s.chart(170), "\n"); !strings.HasPrefix(top, "    60 ms ┤ ") {
		t.Errorf("the top row is %q", top)
	}
}

func TestChartFollowsASlowInterval(t *testing.T) {
	s := newScene(1, 80, 24)
	s.probe(3*time.Second, time.Hour, func(time.Duration) time.Duration { return 20 * ms })
	contains(t, s.frame(), "-2m0s", "forecast made 2m0s before")
}

func TestChartExplainsAnOutage(t *testing.T) {
	s := newScene(1, 80, 24)
	s.probe(5*ms, 5*time.Second, func(time.Duration) time.Duration { return 0 })
	s.alert(3*time.Second, sink.Alert{Kind: sink.Down, State: sink.Firing, Cause: "refused", Hint: "open the port"})
	contains(t, s.chart(80), "down since 03:04:08", "refused", "open the port", "××━━")
}

func TestScaleHoldsItsRange(t *testing.T) {
	property.Check(t, func(t *rapid.T) {
		high, rows := rapid.Float64Range(0.1, 1e6).Draw(t, "high"), rapid.IntRange(3, 80).Draw(t, "rows")
		low := rapid.Float64Range(0, high).Draw(t, "low")
		if s := newScale(low, high, rows); s.dot(low) < 0 || s.dot(high) >= rows*dotsUp || s.bottom < 0 {
			t.Fatalf("%+v", s)
		}
	})
}
