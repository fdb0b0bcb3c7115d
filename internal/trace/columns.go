package trace

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"
)

// absent is the index of a column that a table lacks.
const absent = -1

// columns says where a table keeps what.
type columns struct {
	rtt, time, target int
	date              int // a date that belongs before the time
	seq               int
	status            int // says that a probe was lost, whatever its RTT
}

// A header is the headings of a table, empty ones if it has none.
type header []heading

func (h header) String() string {
	const shown = 20
	var names []string
	for _, heading := range h[:min(len(h), shown)] {
		names = append(names, fmt.Sprintf("%.40q", heading.text))
	}
	return strings.Join(names, ", ")
}

// takeUnits reports whether row is one of units rather than of values, and if
// so gives them to the headings.
func (h header) takeUnits(row [][]byte) bool {
	unit := func(cell []byte) time.Duration { return units(string(bytes.Trim(cell, "()[]"))) }
	bracketed := func(cell []byte) bool { return len(cell) > 0 && (cell[0] == '(' || cell[0] == '[') }
	if len(row) > len(h) || slices.ContainsFunc(row, func(cell []byte) bool { return isNumber(cell) || looksLikeTime(cell) }) ||
		len(h) == 1 && unit(row[0]) == 0 && !bracketed(row[0]) {
		return false
	}
	for i, cell := range row {
		h[i].unit = cmp.Or(h[i].unit, unit(cell))
	}
	return true
}

// best returns the columns that share the highest rank.
func (h header) best(rank rank, except int) (found []int) {
	top := 1
	for i, heading := range h {
		if r := rank(heading); i != except && r > top {
			top, found = r, []int{i}
		} else if i != except && r == top {
			found = append(found, i)
		}
	}
	return found
}

// choose returns the column that the user named with flag, or else the one
// that fits best.
func (h header) choose(flag, named string, rank rank, except int) (int, error) {
	if named == "none" {
		return absent, nil
	}
	if named != "" {
		if i := slices.IndexFunc(h, func(c heading) bool { return strings.EqualFold(c.text, named) }); i >= 0 {
			return i, nil
		}
		if n, err := strconv.Atoi(named); err == nil && n >= 1 && n <= len(h) {
			return n - 1, nil
		}
		return absent, fmt.Errorf("%s %q is none of the %d columns: %v", flag, named, len(h), h)
	}
	switch found := h.best(rank, except); len(found) {
	case 0:
		return absent, nil
	case 1:
		return found[0], nil
	default:
		return absent, fmt.Errorf("columns %.40q and %.40q fit equally well; choose one with %s", h[found[0]].text, h[found[1]].text, flag)
	}
}

// columns finds the role of each column, given the table's first row.
func (h header) columns(opt Options, row [][]byte) (c columns, err error) {
	if c.rtt, err = h.choose("--rtt-column", opt.RTTColumn, rankRTT, absent); err != nil {
		return c, err
	}
	unnamed := !slices.ContainsFunc(h, func(c heading) bool { return c.text != "" })
	switch {
	case c.rtt != absent:
	case unnamed && len(h) > 2:
		return c, fmt.Errorf("%d columns and no header; number them with --rtt-column and --time-column", len(h))
	case unnamed, len(h) == 1 && !h[0].has("timestamp date epoch elapsed t ts seq") && h[0].unit != time.Second:
		c.rtt = len(h) - 1 // with one column, or two unnamed, there is one usual layout
	default:
		return c, fmt.Errorf("no column is named as an RTT: %v; choose one with --rtt-column", h)
	}
	if c.time, err = h.choose("--time-column", opt.TimeColumn, rankTime, c.rtt); err != nil {
		return c, err
	}
	if c.time == absent && opt.TimeColumn == "" {
		c.time = slices.IndexFunc(row, looksLikeTime)
		if c.time == absent && unnamed && len(h) == 2 && opt.Interval == 0 {
			c.time = 1 - c.rtt
		}
	}
	if c.time == c.rtt {
		return c, fmt.Errorf("column %d cannot hold both the times and the RTTs; give --rtt-column and --time-column", c.rtt+1)
	}
	c.date = absent
	if c.time != absent && isTimeOfDay(row[c.time]) {
		c.date = slices.IndexFunc(row, isDate)
	}
	c.status = absent
	if found := h.best(rankStatus, c.rtt); len(found) > 0 {
		c.status = found[0]
	}
	c.seq = slices.IndexFunc(h, func(c heading) bool { return c.has("seq seqno sequence") })
	c.target, err = h.choose("--target-column", opt.TargetColumn, rankTarget, c.rtt)
	return c, err
}
