package trace

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"time"

	"probe/sink"
)

// tableInterval is the agent's own default.
const tableInterval = 5 * time.Millisecond

// A table has a row for each probe, in order of sending.
type table struct {
	*decoder
	columns
	header    header
	headerRow string // skipped where it comes again, as in files joined by cat
	delimiter byte

	unit, timeUnit time.Duration // zero until known
	calendar       *calendar     // nil unless the times are dates
	rtts, times    numbers

	ending ending
	cells  [][]byte
	joined []byte
	byName map[string]*tablePath
	paths  []*tablePath
}

// A tablePath is the rows of one target.
type tablePath struct {
	ledger
	ties ties[time.Duration]
	rows int64
	seq  int64 // of the last row
}

func (d *decoder) newTable(h header, headerRow string, delimiter byte, firstRow string) (*table, error) {
	row := splitRow(firstRow, delimiter)
	row = append(row, make([][]byte, max(len(h)-len(row), 0))...)[:len(h)]
	c, err := h.columns(d.opt, row)
	if err != nil {
		return nil, err
	}
	t := &table{decoder: d, columns: c, header: h, headerRow: headerRow, delimiter: delimiter, byName: map[string]*tablePath{}}
	t.rtts.decoder = d
	if d.opt.DecimalMark != "" {
		t.rtts.mark = d.opt.DecimalMark[0]
	}
	t.times = t.rtts
	t.unit = cmp.Or(units(d.opt.Unit), h[c.rtt].unit)
	if h[c.rtt].unsure && d.opt.Unit == "" && t.unit != time.Millisecond {
		d.note("taking the RTTs of column %.40q to be in units of %v; --unit sets another", h[c.rtt].text, t.unit)
	}
	if c.time == absent {
		d.interval(tableInterval)
		return t, nil
	}
	return t, t.chooseClock(row[c.time])
}

// chooseClock decides from the first time in the table how to read them all.
func (t *table) chooseClock(first []byte) error {
	number, unit := cutUnit(first)
	if !isNumber(number) || isDate(number) {
		t.calendar = &calendar{decoder: t.decoder}
		return nil
	}
	if t.timeUnit = cmp.Or(units(t.opt.TimeUnit), unit, t.header[t.time].unit, epochUnit(number)); t.timeUnit != 0 {
		return nil
	}
	// A spreadsheet counts days from 1900. These are the years 2009 to 2050.
	if days, _, _ := leadingInt(number); days > 40_000 && days < 55_000 {
		return fmt.Errorf("time %.40q could be seconds or a spreadsheet's day number; give --time-unit s, or format the column as dates", first)
	}
	t.timeUnit = time.Second
	t.note("taking column %d for send times in seconds; --time-unit or --time-column says otherwise", t.time+1)
	return nil
}

func (t *table) read(line []byte) error {
	line, err := t.wholeRow(line)
	if err != nil || isFiller(line) || string(bytes.TrimPrefix(line, []byte("\ufeff"))) == t.headerRow {
		return err
	}
	t.cells = splitCells(t.cells[:0], line, t.delimiter)
	if t.target != 0 && len(t.cells) > 0 && namesStatistic(t.cells[0]) {
		t.note("left out line %d, which is no probe: %.60q", t.lines.number, line)
		return nil
	}
	if n := len(t.cells); n != len(t.header) {
		// Between spaces an empty cell leaves no trace, so only the last may be.
		short := n < len(t.header) && (t.lines.unended || n <= t.time || t.delimiter == spaces && t.rtt != n || n < t.rtt)
		if short || len(trimEmpty(t.cells)) > len(t.header) {
			return fmt.Errorf("%d cells in a table of %d columns: %.60q", n, len(t.header), line)
		}
		for len(t.cells) < len(t.header) {
			t.cells = append(t.cells, nil)
		}
	}
	rtt, err := t.readRTT()
	if err = cmp.Or(err, t.checkEnd()); err != nil {
		return err
	}
	p, err := t.path()
	if err != nil {
		return err
	}
	t.checkSeq(p)
	if t.time == absent {
		if p.rows++; p.rows > int64(maxTime/t.opt.Interval) {
			return fmt.Errorf("the time %w", errRange)
		}
		p.probe(time.Duration(p.rows-1)*t.opt.Interval, rtt)
		return nil
	}
	at, err := t.readTime()
	if err != nil {
		return fmt.Errorf("time %.40q %w", t.cells[t.time], err)
	}
	if p.rows++; p.rows > 1 && at < p.ties.at {
		return fmt.Errorf("time %.40q is %v before the row above; sort the rows oldest first, or give --target-column if they are of several targets",
			t.cells[t.time], p.ties.at-at)
	}
	return p.ties.add(at, rtt)
}

// checkSeq warns of a table that has rows for replies only, and so hides loss.
func (t *table) checkSeq(p *tablePath) {
	if t.seq == absent {
		return
	}
	seq, _, _ := leadingInt(t.cells[t.seq])
	if p.rows > 0 && seq > p.seq+1 {
		t.note("line %d: column %.40q skips from %d to %d; probes without a row are not counted, as sent or as lost", t.lines.number, t.header[t.seq].text, p.seq, seq)
		t.seq = absent
	}
	p.seq = seq
}

func (t *table) readRTT() (time.Duration, error) {
	cell := t.cells[t.rtt]
	if isLossMark(cell) || t.status != absent && t.header[t.status].saysLost(t.cells[t.status]) {
		return noReply, nil
	}
	number, unit := cutUnit(cell)
	if unit == 0 && t.unit == 0 {
		t.unit = time.Millisecond
		t.note("the RTTs have no unit: assuming milliseconds; --unit sets another")
	}
	rtt, err := t.rtts.read(number, cmp.Or(unit, t.unit))
	if err != nil {
		return 0, fmt.Errorf("RTT %.40q %w", cell, err)
	}
	if rtt < 0 {
		return noReply, nil
	}
	if err := checkRTT(rtt); err != nil {
		return 0, fmt.Errorf("%w; check --unit and --rtt-column", err)
	}
	return rtt, nil
}

func (t *table) readTime() (time.Duration, error) {
	cell := t.cells[t.time]
	if t.calendar == nil {
		number, unit := cutUnit(cell)
		return t.times.read(number, cmp.Or(unit, t.timeUnit))
	}
	if t.date != absent {
		t.joined = append(append(append(t.joined[:0], t.cells[t.date]...), ' '), cell...)
		cell = t.joined
	}
	return t.calendar.read(string(cell))
}

func (t *table) path() (*tablePath, error) {
	var name []byte
	if t.target != absent {
		name = t.cells[t.target]
	} else if len(t.paths) > 0 {
		return t.paths[0], nil
	}
	if p := t.byName[string(name)]; p != nil {
		return p, nil
	}
	l, err := t.newLedger(sink.Origin{Host: unknownHost, Target: cmp.Or(string(name), t.name)})
	if err != nil {
		return nil, err
	}
	p := &tablePath{ledger: l}
	p.ties.emit = func(at, rtt time.Duration) error {
		p.probe(at, rtt)
		return nil
	}
	t.byName[string(name)], t.paths = p, append(t.paths, p)
	return p, nil
}

func (t *table) close() error {
	err := errNoProbes
	for _, p := range t.paths {
		if p.rows > 0 {
			err = p.ties.flush(func() time.Duration { return t.interval(tableInterval) })
			p.close()
		}
	}
	return err
}

var errNoProbes = errors.New("found no probes")
