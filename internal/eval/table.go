package eval

import (
	"fmt"
	"io"
	"math"
	"strconv"
	"strings"
	"unicode/utf8"
)

// none stands in a table for a figure that has no value.
const none = "-"

// A Table is rows of cells. A row without cells is a blank line.
type Table [][]string

// Row adds a row.
func (t *Table) Row(cells ...string) { *t = append(*t, cells) }

// Write aligns the first labels columns to the left and the figures after them
// to the right, which text/tabwriter cannot mix.
func (t Table) Write(w io.Writer, labels int) {
	var widths []int
	for _, row := range t {
		for i, cell := range row {
			if i == len(widths) {
				widths = append(widths, 0)
			}
			widths[i] = max(widths[i], utf8.RuneCountInString(cell))
		}
	}
	for _, row := range t {
		var line strings.Builder
		for i, cell := range row {
			fmt.Fprintf(&line, either(i < labels, "  %-*s", "  %*s"), widths[i], cell)
		}
		fmt.Fprintln(w, strings.TrimRight(line.String(), " "))
	}
}

// Fixed prints x with the given decimals, or a dash for 0, which has no value.
func Fixed(x float64, decimals int) string {
	if x == 0 {
		return none
	}
	return strconv.FormatFloat(x, 'f', decimals, 64)
}

// Digits prints at least n significant digits of x, without an exponent.
func Digits(x float64, n int) string {
	const mostDecimals = 8
	if x == 0 {
		return "0"
	}
	return Fixed(x, min(max(0, n-1-int(math.Floor(math.Log10(math.Abs(x))))), mostDecimals))
}

func percent(share float64) string { return fmt.Sprintf("%.0f %%", 100*share) }

// Count prints a number of things.
func Count(n int, noun string) string {
	return fmt.Sprintf("%d %s%s", n, noun, either(n == 1, "", "s"))
}

// Paragraph writes text in lines that fit a terminal of 100 columns.
func Paragraph(w io.Writer, text string) {
	const width = 100
	line := ""
	// A unit stays on the line of its number.
	for word := range strings.SplitSeq(strings.ReplaceAll(text, " %", "\x00%"), " ") {
		word = strings.ReplaceAll(word, "\x00", " ")
		if line != "" && utf8.RuneCountInString(line+word) > width {
			fmt.Fprintln(w, strings.TrimSpace(line))
			line = ""
		}
		line += word + " "
	}
	fmt.Fprintln(w, strings.TrimSpace(line))
}
