package trace

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"
)

// absent is the index of a column that a table lacks.
const absent = -1

// columns says where a table keeps what.
type columns struct {
	rtt, time, target int
	date              int // a date that belongs before the time
	status            int // says that a probe was lost, whatever its RTT
}

// A heading is the name of a column, in lower-case words.
type heading struct {
	text  string
	words []string
	unit  time.Duration
}

func newHeading(text string) heading {
	h := heading{text: text}
	var spaced strings.Builder
	var previous rune
	for _, r := range text {
		if unicode.IsUpper(r) && unicode.IsLower(previous) {
			spaced.WriteByte(' ')
		}
		spaced.WriteRune(unicode.ToLower(r))
		previous = r
	}
	words := strings.NewReplacer("rttms", "rtt ms", "rttus", "rtt us", "round trip", "rtt").Replace(
		strings.Join(strings.FieldsFunc(spaced.String(), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }), " "))
	for word := range strings.FieldsSeq(words) {
		if unit := units(word); unit != 0 {
			h.unit = unit
		} else {
			h.words = append(h.words, word)
		}
	}
	return h
}

// has reports whether any of the words, given with spaces between, is in h.
func (h heading) has(words string) bool {
	return slices.ContainsFunc(strings.Fields(words), func(w string) bool { return slices.Contains(h.words, w) })
}

// is reports whether h is just one of the words.
func (h heading) is(words string) bool { return len(h.words) == 1 && h.has(words) }

// A rank says how well a heading fits a role. Zero is not at all.
type rank func(heading) int

func rankRTT(h heading) int {
	switch {
	case h.has("forecast baseline threshold jitter loss lost count id seq sent send start timestamp"):
		return 0
	case h.is("rtt"):
		return 5
	case h.has("rtt roundtrip"):
		return 4
	case h.has("latency delay"):
		return 3
	case h.is("ping"), h.has("ping response reply") && (h.unit != 0 || h.has("time")):
		return 2
	case len(h.words) == 0 && h.unit != 0 && h.unit < time.Second:
		return 1
	}
	return 0
}

func rankTime(h heading) int {
	switch {
	case h.has("zone rtt roundtrip latency delay response"):
		return 0
	case h.has("send sent tx pub start") && (h.has("time timestamp ts t at") || h.unit != 0):
		return 4
	case h.has("time timestamp datetime epoch ts t elapsed unix unixtime utc clock"):
		return 3
	case h.has("date when at offset"), len(h.words) == 0 && h.unit == time.Second:
		return 2
	}
	return 0
}

func rankTarget(h heading) int {
	switch {
	case h.has("src source from local"):
		return 0
	case h.is("target destination dest dst"):
		return 3
	case h.has("target destination dest dst") && h.has("name host ip addr address"):
		return 2
	case h.is("host hostname server ip addr address peer"):
		return 1
	}
	return 0
}

// rankExactly ranks the headings that are just one of the words.
func rankExactly(words string) rank {
	return func(h heading) int {
		if h.is(words) {
			return 1
		}
		return 0
	}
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
	if c.rtt == absent {
		// With one column, or two unnamed ones, there is only one usual layout.
		if c.rtt = len(h) - 1; len(h) > 2 && unnamed {
			return c, fmt.Errorf("%d columns and no header; number them with --rtt-column and --time-column", len(h))
		} else if len(h) > 1 && !unnamed || len(h) == 1 && h[0].has("timestamp date epoch seq") {
			return c, fmt.Errorf("no column is named as an RTT: %v; choose one with --rtt-column", h)
		}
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
	c.date, c.status = absent, absent
	if c.time != absent && !isDate(row[c.time]) && strings.IndexByte(string(row[c.time]), ':') <= 2 && slices.Contains(row[c.time], ':') {
		c.date = slices.IndexFunc(row, isDate)
	}
	if found := h.best(rankExactly("status result lost timeout success ok"), c.rtt); len(found) > 0 {
		c.status = found[0]
	}
	c.target, err = h.choose("--target-column", opt.TargetColumn, rankTarget, c.rtt)
	return c, err
}

// looksLikeTime reports whether a cell can be nothing but a time.
func looksLikeTime(cell []byte) bool {
	if epochUnit(cell) != 0 {
		return true
	}
	layout, _ := tryLayouts(slices.Concat(dateLayouts, dayFirstLayouts, monthFirstLayouts), string(cell))
	return layout != ""
}
