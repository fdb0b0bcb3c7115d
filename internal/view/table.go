package view

import (
	"cmp"
	"fmt"
	"io"
	"math"
	"strings"

	"charm.land/lipgloss/v2"
	"github.com/charmbracelet/x/ansi"

	"probe/sink"
)

// A condition is the one word for how a target is, the worst first.
type condition int

const (
	down condition = iota
	congested
	lossy
	predicted
	waiting
	calm
)

var conditions = [...]struct {
	word, sign string
	style      *lipgloss.Style
}{
	down:      {"down", "✗", &magenta},
	congested: {"congested", "▲", &red},
	lossy:     {"lossy", "×", &red},
	predicted: {"predicted", "△", &yellow},
	waiting:   {"waiting", "○", &faint},
	calm:      {"ok", "●", &green},
}

func conditionOf(s *sink.Status) condition {
	switch {
	case s.Open.Down != "":
		return down
	case s.Open.Congestion == sink.Firing:
		return congested
	case s.Open.Loss != "":
		return lossy
	case s.Open.Congestion == sink.Predicted:
		return predicted
	case s.Received+s.Late == 0:
		return waiting
	}
	return calm
}

// paint writes text after the condition's sign, in its colour.
func (c condition) paint(text string) string {
	return conditions[c].style.Render(conditions[c].sign + " " + text)
}

const (
	stateWidth  = len("* congested")
	figureWidth = len("  THRESHOLD")
)

// figures are the columns after a target's name and state. A narrow terminal
// shows those of the lowest rank.
var figures = []struct {
	title string
	rank  int
	of    func(*sink.Status) string
}{
	{"RTT", 0, func(s *sink.Status) string { return ifUp(s, millis(s.RTT)) }},
	{"FORECAST", 3, func(s *sink.Status) string { return ifUp(s, millis(s.Forecast.RTT)) }},
	{"BASELINE", 2, func(s *sink.Status) string { return millis(s.Baseline) }},
	{"THRESHOLD", 4, func(s *sink.Status) string { return millis(s.Threshold) }},
	{"LOSS", 1, func(s *sink.Status) string { return fmt.Sprintf("%.1f%%", 100*s.LossRatio) }},
	{"ALERTS", 5, func(s *sink.Status) string { return fmt.Sprint(s.Warnings.Episodes + s.LossEpisodes + s.DownEpisodes) }},
}

// ifUp hides a figure that an outage has made stale.
func ifUp(s *sink.Status, figure string) string {
	if s.Open.Down != "" {
		return unknown
	}
	return figure
}

// A table lays out one row for each target. Its columns keep their places as
// the figures change.
type table struct{ nameWidth, figures int }

func newTable(statuses []sink.Status, width int) table {
	name := len("TARGET")
	for _, s := range statuses {
		name = max(name, ansi.StringWidth(sink.Printable(s.Target)))
	}
	// Long names give way to the figures, down to a quarter of the line.
	room := width - 2 - stateWidth
	name = min(name, max(room-(len(figures)-1)*figureWidth, width/4))
	return table{name, (room - name) / figureWidth}
}

func (t table) header() string {
	return t.line("TARGET", "STATE", "", func(i int) string { return figures[i].title })
}

func (t table) row(s *sink.Status, name lipgloss.Style, state string) string {
	return t.line(name.Render(sink.Printable(s.Target)), state, sink.Printable(cmp.Or(s.Cause, address(s.Origin))),
		func(i int) string { return figures[i].of(s) })
}

func (t table) line(name, state, note string, figure func(int) string) string {
	line := []byte(fit(name, t.nameWidth) + "  " + fit(state, stateWidth))
	for i, f := range figures {
		if f.rank < t.figures {
			line = fmt.Appendf(line, "%*s", figureWidth, figure(i))
		}
	}
	return strings.TrimRight(string(line)+"  "+note, " ")
}

// address is the target's address, if that says more than its name.
func address(o *sink.Origin) string {
	if strings.Contains(o.Target, o.Address) {
		return ""
	}
	return o.Address
}

// WriteTable writes a row of plain text for each target.
func WriteTable(w io.Writer, statuses []sink.Status) error {
	t := newTable(statuses, math.MaxInt)
	lines := []string{t.header()}
	for _, s := range statuses {
		lines = append(lines, t.row(&s, plain, conditions[conditionOf(&s)].word))
	}
	_, err := fmt.Fprintln(w, strings.Join(lines, "\n"))
	return err
}
