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

// try returns the table whose first row is line, if there is one.
func (f *tableFinder) try(line string) (*table, error) {
	if strings.ContainsRune(line, 0) {
		return nil, errors.New("this is not text; a spreadsheet or an archive must first be saved as CSV or unpacked")
	}
	if isFiller([]byte(line)) && !isComment([]byte(line)) {
		return nil, nil
	}
	defer func() { f.above = append(f.above, line) }()
	if isComment([]byte(line)) {
		return nil, nil
	}
	// The header is the nearest line above that names an RTT, for a row of
	// units or a comment may come between.
	for _, above := range slices.Backward(f.above) {
		if h, delimiter := f.headerOf(above, line); h != nil && f.namesRTT(h) {
			return f.newTable(h, above, delimiter, line)
		}
	}
	for _, delimiter := range []byte(delimiters) {
		row := splitRow(line, delimiter)
		if len(row) == 1 && delimiter != noDelimiter || !isBareRow(row) {
			continue
		}
		if n := len(f.above); n > 0 {
			if h, d := f.headerOf(f.above[n-1], line); h != nil && (len(h) > 1 || len(row) == 1) {
				return f.newTable(h, f.above[n-1], d, line)
			}
		}
		if _, err := decimal([]byte(strings.TrimSpace(line)), 1); err == nil && delimiter == ',' && !strings.Contains(line, ".") && len(row[1]) > 0 {
			switch {
			case f.opt.DecimalMark == "," || f.opt.RTTColumn == "1" && f.opt.TimeColumn == "":
				continue
			case f.opt.DecimalMark == "" && f.opt.RTTColumn == "":
				return nil, fmt.Errorf("%q could be one RTT or two columns; give --decimal-mark , or --rtt-column 2", line)
			}
		}
		return f.newTable(make(header, len(row)), "", delimiter, line)
	}
	return nil, nil
}

// headerOf returns above as a header, if line can be a row under it.
func (f *tableFinder) headerOf(above, line string) (header, byte) {
	for _, delimiter := range []byte(delimiters) {
		names, row := splitRow(strings.TrimLeft(above, "#%"), delimiter), splitRow(line, delimiter)
		if len(names) == 1 && delimiter != noDelimiter || !slices.ContainsFunc(row, isValue) {
			continue
		}
		if len(row) < len(names) && len(row) == 1 && delimiter == spaces {
			continue // one column whose name has a space in it
		}
		if len(row) == 1 && len(names) > 1 || len(trimEmpty(row)) > len(names) {
			continue
		}
		h := make(header, len(names))
		for i, name := range names {
			h[i] = newHeading(string(name))
		}
		if len(h) == 1 && bytes.ContainsAny(names[0], "\t;|,") && !isValue(row[0]) {
			continue
		}
		return h, delimiter
	}
	return nil, 0
}

func (f *tableFinder) namesRTT(h header) bool {
	i, _ := h.choose("", f.opt.RTTColumn, rankRTT, absent)
	return i != absent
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
	return fmt.Errorf("found no probes: this is not the output of ping, fping, irtt or probe, nor a table with rows of RTTs; it begins %.60q", first)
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

// isValue reports whether cell is a number, a time or the mark of a lost probe.
func isValue(cell []byte) bool {
	number, _ := cutUnit(cell)
	return isNumber(number) || len(cell) > 0 && (isLossMark(cell) || looksLikeTime(cell))
}

// isNumber reports whether cell is made of what numbers are made of.
func isNumber(cell []byte) bool {
	return len(bytes.Trim(cell, "0123456789.,eE+-'’\u00a0\u202f")) == 0 && bytes.ContainsAny(cell, "0123456789")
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
	return balance > 0
}

func isComment(line []byte) bool {
	return line[0] == '#' && !bytes.HasPrefix(line, []byte("#N/A"))
}

// isFiller reports whether line is an empty row, a rule or a comment.
func isFiller(line []byte) bool {
	if isDigit(line[0]) {
		return false
	}
	rest := bytes.Trim(line, " \t,;|\"-=+:")
	lone := bytes.TrimSpace(line)
	return isComment(line) || len(rest) == 0 && string(lone) != "-" && string(lone) != `""`
}
