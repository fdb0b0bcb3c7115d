package trace

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"
)

// A tableFinder looks for where a table begins, under whatever title, comments
// and header come first.
type tableFinder struct {
	*decoder
	above []string // the lines so far
}

// delimiters are tried in this order: a comma or a space may be part of a cell
// in a table that uses an earlier one.
const delimiters = "\t;|, \n"

// maxBetween is how far above its first row a header is looked for.
const maxBetween = 5

// try returns the table whose first row is line, if there is one.
func (f *tableFinder) try(line string) (*table, error) {
	if strings.ContainsRune(line, 0) {
		return nil, errors.New("this is not text; save a spreadsheet as CSV, and unpack any archive but gzip")
	}
	comment := isComment([]byte(line))
	if isFiller([]byte(line)) && !comment {
		return nil, nil
	}
	defer func() { f.above = append(f.above, line) }()
	if comment {
		return nil, nil
	}
	if t, err := f.underNamedRTT(line); t != nil || err != nil {
		return t, err
	}
	return f.bare(line)
}

// underNamedRTT looks for a header that names a column in which line has an RTT.
func (f *tableFinder) underNamedRTT(line string) (*table, error) {
	near := f.above[max(len(f.above)-maxBetween, 0):]
	for i, above := range slices.Backward(near) {
		h, delimiter := headerOf(above, line)
		rtt, _ := h.choose("", f.opt.RTTColumn, rankRTT, absent)
		if row := splitRow(line, delimiter); rtt == absent || rtt < len(row) && !couldBeRTT(row[rtt]) ||
			len(h) == 1 && h[0].isTitle() && strings.Contains(line, ",") {
			continue
		}
		if len(h[rtt].words) == 0 && h[rtt].unit != 0 && i > 0 && len(splitRow(near[i-1], delimiter)) == len(h) {
			continue // a row of units under the header
		}
		for _, between := range near[i+1:] {
			switch {
			case isComment([]byte(between)), between == above, h.takeUnits(splitRow(between, delimiter)):
			case len(h) == 1:
				return nil, nil // it was a title
			default:
				return nil, fmt.Errorf("the row above it has no RTT in column %.40q: %.60q", h[rtt].text, between)
			}
		}
		if delimiter == spaces && len(h) == 2 && rtt == 0 && h[0].unit == 0 && f.opt.RTTColumn == "" && rankTime(h[1]) == 0 {
			return nil, fmt.Errorf("%.60q could be a title or a header; give --rtt-column 1 or 2", above)
		}
		return f.newTable(h, above, delimiter, line)
	}
	return nil, nil
}

// bare takes line for a first row if its values alone show it to be one.
func (f *tableFinder) bare(line string) (*table, error) {
	for _, delimiter := range []byte(delimiters) {
		row := splitRow(line, delimiter)
		if len(row) == 1 && delimiter != noDelimiter || !isBareRow(row) {
			continue
		}
		if delimiter == ',' && len(row) == 2 && len(row[1]) > 0 && strings.Trim(line, "0123456789") == "," && !f.underCommas() {
			switch {
			case f.opt.DecimalMark == "," || f.opt.RTTColumn == "1" && f.opt.TimeColumn == "":
				continue
			case f.opt.DecimalMark == "" && f.opt.RTTColumn == "":
				return nil, fmt.Errorf("%.40q could be one RTT or two columns; give --decimal-mark , or --rtt-column 2", line)
			}
		}
		if n := len(f.above); n > 0 {
			above := f.above[n-1]
			if h, d := headerOf(above, line); d == delimiter && len(h) >= len(row) && (len(h) == len(row) || d != spaces) {
				return f.newTable(h, above, delimiter, line)
			}
		}
		return f.newTable(make(header, len(row)), "", delimiter, line)
	}
	return nil, nil
}

func (f *tableFinder) underCommas() bool {
	return len(f.above) > 0 && len(splitRow(f.above[len(f.above)-1], ',')) == 2
}

// headerOf returns above as a header, if line can be a row under it.
func headerOf(above, line string) (header, byte) {
	for _, delimiter := range []byte(delimiters) {
		names, row := splitRow(strings.TrimLeft(above, "#%"), delimiter), splitRow(line, delimiter)
		if delimiter != noDelimiter && (len(names) == 1 || len(row) == 1) ||
			len(trimEmpty(row)) > len(names) || !slices.ContainsFunc(row, isValue) {
			continue
		}
		h := make(header, len(names))
		for i, name := range names {
			h[i] = newHeading(string(name))
		}
		return h, delimiter
	}
	return nil, noDelimiter
}

// failure explains why no table was found.
func (f *tableFinder) failure() error {
	if len(f.above) == 0 {
		return errors.New("the recording is empty")
	}
	first := f.above[0]
	if !utf8.ValidString(first) {
		return errors.New("this is not text in UTF-8, or in UTF-16 with a byte-order mark")
	}
	return fmt.Errorf("%w: no line is from ping, fping, irtt or probe, or a row with an RTT; the first is %.60q", errNoProbes, first)
}

func splitRow(line string, delimiter byte) [][]byte {
	return splitCells(nil, []byte(line), delimiter)
}

func trimEmpty(cells [][]byte) [][]byte {
	for len(cells) > 0 && len(cells[len(cells)-1]) == 0 {
		cells = cells[:len(cells)-1]
	}
	return cells
}

// isBareRow reports whether row is data even without a header to say so: more
// of it is values than words.
func isBareRow(row [][]byte) bool {
	balance := 0
	for _, cell := range trimEmpty(row) {
		if isValue(cell) {
			balance++
		} else {
			balance--
		}
	}
	// A time alone is part of a title.
	return balance > 0 && (len(row) > 1 || !isDate(row[0]) && !looksLikeTime(row[0]))
}

func isComment(line []byte) bool {
	spreadsheetErrors := []string{"#N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NAME?", "#NUM!", "#NULL!"}
	return line[0] == '#' && !slices.ContainsFunc(spreadsheetErrors, func(e string) bool { return bytes.HasPrefix(line, []byte(e)) })
}

// isFiller reports whether line is an empty row, a rule or a comment.
func isFiller(line []byte) bool {
	if isDigit(line[0]) {
		return false
	}
	rest := bytes.Trim(line, " \t,;|\"-=+:`")
	lone := bytes.TrimSpace(line)
	return isComment(line) || len(rest) == 0 && string(lone) != "-" && string(lone) != `""`
}
