package sink

import (
	"fmt"
	"strconv"
	"time"
)

// sentence says what a reports, for a person.
func sentence(a *Alert) string {
	text := fmt.Sprintf("%s: %s %s", a.Target, a.Kind, a.State)
	switch a.State {
	case Predicted:
		return text + fmt.Sprintf(": RTT is %s and should pass %s in about %s (%.0f%% sure)",
			span(a.RTT), span(a.Threshold), span(a.ETA), 100*a.Probability)
	case Firing:
		return text + ": " + symptom(a) + advice(a)
	}
	if a.Reason == NeverCame {
		return text + ": it never came"
	}
	text += " after " + span(a.Duration)
	switch a.Reason {
	case Rebaselined:
		text += ": the higher RTT has lasted, and is now the baseline"
	case WentDown:
		text += ", only because the target is down"
	case Stopped:
		text += ", only because probing stopped"
	case Removed:
		text += ", only because the target was removed or changed"
	}
	if a.Kind == Congestion && a.Peak > 0 {
		text += "; peak RTT " + span(a.Peak)
	}
	return text
}

// lastingSentence tells of a folded episode that is still firing.
func lastingSentence(a *Alert, now time.Time) string {
	return fmt.Sprintf("%s: %s firing again, for %s now%s", a.Target, a.Kind, span(now.Sub(a.Time)), advice(a))
}

func symptom(a *Alert) string {
	switch a.Kind {
	case Loss:
		return fmt.Sprintf("%.1f%% of probes are lost", 100*a.LossRatio)
	case Down:
		return "no probe is answered"
	}
	text := fmt.Sprintf("RTT is %s, over the threshold of %s", span(a.RTT), span(a.Threshold))
	if a.Baseline > 0 {
		text += " (baseline " + span(a.Baseline) + ")"
	}
	if a.Lead > 0 {
		text += "; predicted with a lead time of " + span(a.Lead)
	}
	return text
}

func advice(a *Alert) (text string) {
	if a.Cause != "" {
		text = " (" + a.Cause + ")"
	}
	if a.Hint != "" {
		text += "; " + a.Hint
	}
	return text
}

func adjective(kind Kind) string {
	switch kind {
	case Congestion:
		return "congested"
	case Loss:
		return "lossy"
	}
	return "down"
}

// span writes d to about three digits.
func span(d time.Duration) string {
	value, unit := d.Seconds()*1e3, " ms"
	switch {
	case d >= 100*time.Second:
		return d.Round(time.Second).String()
	case value >= 999.5:
		value, unit = d.Seconds(), " s"
	}
	return strconv.FormatFloat(value, 'g', 3, 64) + unit
}
