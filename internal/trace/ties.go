package trace

import (
	"fmt"
	"time"
)

// ties spreads rows that share a time, because the clock that stamped them was
// coarse, evenly over that clock's step. Left together, their replies would
// arrive sorted by RTT.
type ties[Row any] struct {
	emit func(at time.Duration, row Row) error

	rows []Row
	at   time.Duration
	step time.Duration // the smallest seen so far
	gap  time.Duration // between the rows last given out
}

func (t *ties[Row]) add(at time.Duration, row Row) error {
	if len(t.rows) > 0 && at != t.at {
		if step := at - t.at; step > 0 && (t.step == 0 || step < t.step) {
			t.step = step
		}
		if err := t.spread(t.step / time.Duration(len(t.rows))); err != nil {
			return err
		}
	}
	if len(t.rows) == maxTies {
		return fmt.Errorf("more than %d rows have the same time", maxTies)
	}
	t.rows, t.at = append(t.rows, row), at
	return nil
}

// flush gives out the last rows. They may fill only a part of their step, so
// they keep the pace of those before, or failing that the given interval.
func (t *ties[Row]) flush(interval func() time.Duration) error {
	switch {
	case len(t.rows) < 2:
		return t.spread(t.gap)
	case t.step == 0:
		return t.spread(interval())
	}
	return t.spread(min(t.gap, t.step/time.Duration(len(t.rows))))
}

func (t *ties[Row]) spread(gap time.Duration) error {
	rows := t.rows
	t.rows, t.gap = t.rows[:0], gap
	for i, row := range rows {
		if err := t.emit(t.at+time.Duration(i)*gap, row); err != nil {
			return err
		}
	}
	return nil
}
