package view

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"probe/sink"
)

// keptEpisodes, of each target and of all, is more than a screen has room for.
const keptEpisodes = 32

// An episode is what has been said under one alert id.
type episode struct {
	id, target string
	kind       sink.Kind
	// The times are zero for a state that has not been reached.
	opened, fired, resolved       time.Time
	outlook, onset, outcome, hint string
}

// episodes holds the latest episodes, oldest first.
type episodes struct {
	all      []*episode
	byTarget map[*sink.Origin][]*episode
}

func (l *episodes) add(a *sink.Alert) {
	own := l.byTarget[a.Origin]
	for _, known := range [][]*episode{own, l.all} {
		if i := slices.IndexFunc(known, func(e *episode) bool { return e.id == a.ID }); i >= 0 {
			known[i].update(a)
			return
		}
	}
	e := &episode{id: a.ID, target: sink.Printable(a.Target), kind: a.Kind, opened: a.Time}
	e.update(a)
	l.all = last(append(l.all, e), keptEpisodes)
	l.byTarget[a.Origin] = last(append(own, e), keptEpisodes)
}

func (e *episode) update(a *sink.Alert) {
	switch a.State {
	case sink.Predicted:
		e.outlook = fmt.Sprintf("over %s in %s, %.0f%% sure", millis(a.Threshold), millis(a.ETA), 100*a.Probability)
	case sink.Firing:
		e.fired, e.outlook, e.onset, e.hint = a.Time, "", onset(a), a.Hint
	case sink.Resolved:
		e.resolved, e.outcome = a.Time, outcome(a)
	}
}

func onset(a *sink.Alert) string {
	switch {
	case a.Kind == sink.Congestion && a.Lead > 0:
		return bold.Render("lead time " + millis(a.Lead))
	case a.Kind == sink.Congestion:
		return "no warning"
	case a.Kind == sink.Loss:
		return fmt.Sprintf("%.1f%% lost", 100*a.LossRatio)
	}
	return sink.Printable(cmp.Or(a.Cause, "no reply"))
}

func outcome(a *sink.Alert) string {
	text := "lasted " + seconds(a.Duration)
	switch {
	case a.Reason == sink.NeverCame:
		return string(a.Reason)
	case a.Reason != sink.Recovered:
		text += ", then " + string(a.Reason)
	}
	if a.Kind == sink.Congestion {
		return join("peak "+millis(a.Peak), text)
	}
	return text
}

func join(parts ...string) string {
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), faint.Render(" · "))
}

// condition is the worst that the episode came to.
func (e *episode) condition() condition {
	switch {
	case e.kind == sink.Down:
		return down
	case e.kind == sink.Loss:
		return lossy
	case e.fired.IsZero():
		return predicted
	}
	return congested
}

func (e *episode) line(nameWidth int) string {
	c := e.condition()
	state, story := c.paint(conditions[c].word), join(e.outlook, e.onset, e.hint)
	if !e.resolved.IsZero() {
		state, story = faint.Render("✓ "+conditions[c].word), join(e.onset, e.outcome)
	}
	return "  " + faint.Render(e.opened.Local().Format(time.TimeOnly)) + "  " + fit(e.target, nameWidth) + "  " + fit(state, stateWidth) + "  " + story
}
