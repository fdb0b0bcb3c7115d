package trace

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"
)

// maxRowLines bounds what a quote that is never closed can swallow.
const maxRowLines = 50

// wholeRow returns line, the current one. If a quoted cell goes on past its end,
// it reads on, and returns the row with spaces for its line ends.
func (d *decoder) wholeRow(line []byte) ([]byte, error) {
	// JSON that begins in mid-line has stray quotes too, and so has what is not text.
	if !endsInQuotes(line) || isComment(line) || line[len(line)-1] == '}' || slices.Contains(line, 0) {
		return line, nil
	}
	first, row := d.lines.number, slices.Clone(line)
	for endsInQuotes(row) {
		if d.lines.number-first+1 >= maxRowLines || len(row) > maxLine || !d.lines.next() {
			// The rows that it swallowed are more than a last line cut short.
			d.lines.unended = d.lines.unended && d.lines.number == first
			return nil, fmt.Errorf("the quote that opens in line %d is not closed", first)
		}
		row = append(append(row, ' '), d.lines.line...)
	}
	d.note("taking lines %d to %d for one row, since a quoted cell spans them", first, d.lines.number)
	return row, nil
}

// endsInQuotes reports whether a cell begins with a quote that line does not close.
func endsInQuotes(line []byte) bool {
	for at := 0; ; at++ {
		next := bytes.IndexByte(line[at:], '"')
		if next < 0 {
			return false
		}
		at += next
		if before := bytes.TrimRight(line[:at], " "); len(before) == 0 || strings.IndexByte("\t;|,", before[len(before)-1]) >= 0 {
			length := closingQuote(line[at:])
			if length == 0 {
				return true
			}
			at += length
		}
	}
}

// namesStatistic reports whether cell heads one of the rows that people add
// under a table in a spreadsheet.
func namesStatistic(cell []byte) bool {
	if len(cell) == 0 || isDigit(cell[0]) {
		return false
	}
	switch strings.ToLower(strings.TrimSuffix(string(cell), ":")) {
	case "average", "avg", "mean", "median", "min", "minimum", "max", "maximum", "sum", "total", "count", "stdev", "stddev":
		return true
	}
	return false
}

// An ending is what the last cells of the rows so far looked like.
type ending struct {
	length   int // of the latest
	decimals int // of the latest RTT, if that is the last column
	alike    int // RTTs in a row with that many
}

// fixedRun is how many RTTs with the same number of decimals show a fixed format.
// Where trailing zeros are dropped, such a run has a chance of 1 in 200.
const fixedRun = 50

// checkEnd judges a last row without a line end, which editors save as often as
// crashes leave. It is refused only if the rows above show that it is cut short.
func (t *table) checkEnd() error {
	last := len(t.header) - 1
	cell, above := t.cells[last], t.ending
	t.ending.length = len(cell)
	if last == t.rtt && len(cell) > 0 && isDigit(cell[0]) {
		t.ending.decimals = 0
		if mark := bytes.LastIndexByte(cell, t.rtts.mark); mark >= 0 {
			t.ending.decimals = len(cell) - mark - 1
		}
		if t.ending.alike++; t.ending.decimals != above.decimals {
			t.ending.alike = 1
		}
	}
	if !t.lines.unended {
		return nil
	}
	isLonger := func(p *tablePath) bool { return strings.HasPrefix(p.track.origin.Target, string(cell)) }
	switch {
	case above.alike >= fixedRun && t.ending.decimals < above.decimals:
		return errors.New("its RTT has fewer decimals than those above")
	case last == t.target && t.byName[string(cell)] == nil && slices.ContainsFunc(t.paths, isLonger):
		return errors.New("its target is the beginning of another's name")
	case last == t.rtt && len(cell) < above.length:
		t.note("taking line %d, the last, as whole, though it has no line end", t.lines.number)
	}
	return nil
}
