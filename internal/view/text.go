package view

import (
	"fmt"
	"strings"
	"time"

	"charm.land/lipgloss/v2"
	"github.com/charmbracelet/x/ansi"
)

// The terminal's own sixteen colours suit its background, light or dark. No
// meaning rests on colour alone.
var (
	plain   = lipgloss.NewStyle()
	bold    = plain.Bold(true)
	faint   = plain.Faint(true)
	green   = plain.Foreground(lipgloss.Green)
	yellow  = plain.Foreground(lipgloss.Yellow)
	red     = plain.Foreground(lipgloss.Red)
	magenta = plain.Foreground(lipgloss.Magenta)
	cyan    = plain.Foreground(lipgloss.Cyan)
)

// unknown stands where there is no figure yet.
const unknown = "-"

func inMilliseconds(d time.Duration) float64 { return d.Seconds() * 1e3 }

// millis writes d in milliseconds, to about three digits.
func millis(d time.Duration) string {
	ms, decimals := inMilliseconds(d), 0
	if d <= 0 {
		return unknown
	}
	for _, limit := range []float64{99.95, 9.995, 0.9995} {
		if ms < limit {
			decimals++
		}
	}
	return fmt.Sprintf("%.*f ms", decimals, ms)
}

// seconds writes a length of time that a person waits through.
func seconds(d time.Duration) string {
	if d < time.Minute {
		return fmt.Sprintf("%.1f s", d.Seconds())
	}
	return d.Round(time.Second).String()
}

func count[N int | uint64](n N, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprint(n, " ", noun)
}

func spaces(n int) string { return strings.Repeat(" ", max(n, 0)) }

// fit cuts or pads text to width cells.
func fit(text string, width int) string {
	text = ansi.Truncate(text, width, "…")
	return text + spaces(width-ansi.StringWidth(text))
}

// spread puts left and right at the two ends of a line, with fill between them.
// It leaves right out where there is no room.
func spread(left, fill, right string, width int) string {
	room := width - ansi.StringWidth(left)
	if ansi.StringWidth(right) >= room {
		right = ""
	}
	return left + faint.Render(strings.Repeat(fill, max(room-ansi.StringWidth(right), 0))) + right
}

func rule(title, note string, width int) string {
	return spread(faint.Render("── ")+title+" ", "─", note, width)
}
