package view

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"

	"probe/sink"
)

// framesPerSecond scrolls the chart one character at a time.
const framesPerSecond = 10

type frameMsg struct{}

// A screen is the live view's state. It belongs to the terminal's goroutine.
type screen struct {
	view          *View
	width, height int
	rows          []sink.Status
	// chosen names the selected target. Until the user chooses, it is the top one.
	chosen   string
	top      int // the first row in sight
	episodes episodes
	past     past // the selected target's
	paused   bool
}

func newScreen(v *View) *screen {
	return &screen{view: v, episodes: episodes{byTarget: map[*sink.Origin][]*episode{}}}
}

func (s *screen) Init() tea.Cmd { return func() tea.Msg { return frameMsg{} } }

func (s *screen) Update(msg tea.Msg) (tea.Model, tea.Cmd) {
	var next tea.Cmd
	switch msg := msg.(type) {
	case tea.WindowSizeMsg:
		s.width, s.height = msg.Width, msg.Height
	case tea.KeyPressMsg:
		next = s.press(msg.String())
	case frameMsg:
		s.refresh()
		next = tea.Every(time.Second/framesPerSecond, func(time.Time) tea.Msg { return frameMsg{} })
	}
	// Scroll no further than keeps the selection in sight.
	selected, visible := s.selected(), s.layout().rows
	s.top = max(min(s.top, selected, len(s.rows)-visible), selected-visible+1, 0)
	if len(s.rows) > 0 && !s.paused {
		s.past = s.view.track(s.rows[selected].Origin).snapshot()
	}
	return s, next
}

func (s *screen) press(key string) tea.Cmd {
	switch key {
	case "q", "ctrl+c":
		return tea.Quit
	case "space":
		s.paused = !s.paused
	case "up", "k":
		s.choose(s.selected() - 1)
	case "down", "j":
		s.choose(s.selected() + 1)
	case "pgup":
		s.choose(s.selected() - s.layout().rows)
	case "pgdown":
		s.choose(s.selected() + s.layout().rows)
	case "end", "G":
		s.choose(len(s.rows))
	case "home", "g":
		s.chosen, s.paused = "", false
	}
	return nil
}

func (s *screen) choose(row int) {
	if len(s.rows) > 0 {
		s.chosen, s.paused = s.rows[min(max(row, 0), len(s.rows)-1)].Target, false
	}
}

func (s *screen) selected() int {
	return max(slices.IndexFunc(s.rows, func(row sink.Status) bool { return row.Target == s.chosen }), 0)
}

func (s *screen) refresh() {
	if s.paused {
		return
	}
	for range len(s.view.alerts) {
		s.episodes.add(<-s.view.alerts)
	}
	s.rows = slices.Clone(s.view.statuses())
	s.view.follow(s.rows)
	maps.DeleteFunc(s.episodes.byTarget, func(origin *sink.Origin, _ []*episode) bool { return s.view.track(origin) == nil })
	// Rows keep their places, unless that could leave trouble out of sight.
	if s.layout().rows < len(s.rows) {
		slices.SortStableFunc(s.rows, func(a, b sink.Status) int {
			return int(min(conditionOf(&a), waiting) - min(conditionOf(&b), waiting))
		})
	}
}

// A layout gives the lines that each part has, not counting its heading.
type layout struct{ rows, chart, alerts, log int }

func (s *screen) layout() layout {
	const frame, headings = 3, 2 // title, table header and keys; the chart's and the alerts'
	room := s.height - frame
	l := layout{rows: min(len(s.rows), room/3), alerts: min(room/6, 8), log: min(room/16, 2)}
	l.chart = room - headings - l.rows - l.alerts - l.log
	if l.chart < minChartHeight {
		return layout{rows: max(min(len(s.rows), room), 1)}
	}
	return l
}

func (s *screen) View() tea.View {
	l, selected := s.layout(), s.selected()
	t := newTable(s.rows, s.width-2)
	lines := []string{s.heading(l), "  " + faint.Render(t.header())}
	for i := s.top; i < min(s.top+l.rows, len(s.rows)); i++ {
		cursor, name, c := "  ", plain, conditionOf(&s.rows[i])
		if i == selected {
			cursor, name = cyan.Render("❯ "), bold
		}
		lines = append(lines, cursor+t.row(&s.rows[i], name, c.paint(conditions[c].word)))
	}
	if l.chart > 0 && len(s.rows) > 0 {
		row := &s.rows[selected]
		lines = append(lines, rule(bold.Render(title(row.Origin)), legend(&s.past), s.width))
		lines = append(lines, drawChart(&s.past, s.episodes.byTarget[row.Origin], row.Threshold, s.width, l.chart)...)
		lines = append(lines, rule(bold.Render("Alerts"), marksLegend(), s.width))
		for _, e := range slices.Backward(last(s.episodes.all, l.alerts)) {
			lines = append(lines, e.line(t.nameWidth))
		}
		if len(s.episodes.all) == 0 {
			lines = append(lines, faint.Render("  none so far"))
		}
	}
	foot := append(s.logLines(l.log), s.keys())
	lines = slices.Concat(lines, make([]string, max(s.height-len(lines)-len(foot), 0)), foot)
	for i, line := range lines {
		lines[i] = ansi.Truncate(line, s.width, "…")
	}
	return tea.View{Content: strings.Join(lines[:min(len(lines), s.height)], "\n"), AltScreen: true}
}

func (s *screen) heading(l layout) string {
	var counts [len(conditions)]int
	for i := range s.rows {
		counts[conditionOf(&s.rows[i])]++
	}
	parts := []string{bold.Reverse(true).Render(" probe "), count(len(s.rows), "target")}
	for c, n := range counts {
		if n > 0 {
			parts = append(parts, condition(c).paint(fmt.Sprint(n, " ", conditions[c].word)))
		}
	}
	note := ""
	switch {
	case s.paused:
		note = yellow.Render("paused; probing goes on ")
	case l.rows < len(s.rows):
		note = faint.Render(fmt.Sprintf("%d–%d, trouble first ", s.top+1, s.top+l.rows))
	}
	return spread(strings.Join(parts, "  "), " ", note, s.width)
}

func (s *screen) logLines(n int) []string {
	lines := s.view.tail(n)
	for i, line := range lines {
		lines[i] = "  " + faint.Render(sink.Printable(line))
	}
	return lines
}

func (s *screen) keys() string {
	keys := []string{"q" + faint.Render(" quit"), "space" + faint.Render(" pause")}
	if len(s.rows) > 1 {
		keys = append(keys, "↑↓"+faint.Render(" select"), "pgup pgdn home end"+faint.Render(" jump"))
	}
	return "  " + join(keys...)
}
