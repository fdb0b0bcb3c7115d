package view

import (
	"fmt"
	"io"
	"strings"

	"probe/sink"
)

// roomyTargets is the most whose summaries fit a screen at a paragraph each.
// More get a line each.
const roomyTargets = 4

// WriteSummary writes what became of each target's probes, as ping does on exit.
func WriteSummary(w io.Writer, statuses []sink.Status) error {
	var text strings.Builder
	for _, s := range statuses {
		parts := []string{probesSummary(&s)}
		if s.RTTs.Max > 0 {
			parts = append(parts, rttSummary(&s))
		}
		parts = append(parts, alertsSummary(&s))
		if len(statuses) > roomyTargets {
			fmt.Fprintf(&text, "%s: %s\n", title(s.Origin), strings.Join(parts, "; "))
		} else {
			fmt.Fprintf(&text, "\n--- %s probe statistics ---\n%s\n", title(s.Origin), strings.Join(parts, "\n"))
		}
	}
	_, err := io.WriteString(w, text.String())
	return err
}

func times(n uint64) string {
	if n == 1 {
		return "once"
	}
	return count(n, "time")
}

func title(o *sink.Origin) string {
	if address(o) == "" {
		return sink.Printable(o.Target)
	}
	return sink.Printable(o.Target + " (" + o.Address + ")")
}

func probesSummary(s *sink.Status) string {
	parts := []string{count(s.Sent, "probe") + " sent", fmt.Sprint(s.Received, " received")}
	// Probes still in flight are neither received nor lost.
	if settled := s.Received + s.Lost; settled > 0 {
		parts = append(parts, fmt.Sprintf("%.3g%% loss", 100*float64(s.Lost)/float64(settled)))
	}
	for _, rare := range []struct {
		n    uint64
		what string
	}{
		{s.Late, "late"}, {s.Refused, "refused"}, {s.Duplicate, "duplicated"}, {s.Reordered, "reordered"},
		{s.SendErrors, "not sent"}, {s.LocalDrops, "dropped by this host"}, {s.Skipped, "skipped"},
	} {
		if rare.n > 0 {
			parts = append(parts, fmt.Sprint(rare.n, " ", rare.what))
		}
	}
	return strings.Join(parts, ", ")
}

func rttSummary(s *sink.Status) string {
	mean := 1e3 * s.RTTs.Sum / float64(s.Received+s.Late)
	text := fmt.Sprintf("rtt min/avg/max = %.3f/%.3f/%.3f ms", inMilliseconds(s.RTTs.Min), mean, inMilliseconds(s.RTTs.Max))
	if s.Baseline > 0 {
		text += ", baseline " + millis(s.Baseline) + ", threshold " + millis(s.Threshold)
	}
	return text
}

func alertsSummary(s *sink.Status) string {
	var parts []string
	w := s.Warnings
	if w.Episodes > 0 {
		parts = append(parts, fmt.Sprintf("congested %s for %s", times(w.Episodes), seconds(s.Congested)))
	}
	if w.Right > 0 {
		parts = append(parts, fmt.Sprintf("%d predicted with a mean lead time of %s", w.Right, millis(w.MeanLead)))
	}
	if w.Wrong > 0 {
		parts = append(parts, count(w.Wrong, "false warning"))
	}
	if s.LossEpisodes > 0 {
		parts = append(parts, "lossy "+times(s.LossEpisodes))
	}
	if s.DownEpisodes > 0 {
		parts = append(parts, "down "+times(s.DownEpisodes))
	}
	if parts == nil {
		return "no alerts"
	}
	return strings.Join(parts, ", ")
}
