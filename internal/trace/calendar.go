package trace

import (
	"errors"
	"fmt"
	"strings"
	"time"
)

var errNotTime = errors.New("is not a time in a known form, such as 2027-01-31T23:59:59.5Z or seconds since 1970")

// A calendar reads the dates and times of one recording, as time since 1970.
// Those without a zone are in UTC.
type calendar struct {
	*decoder
	layout string // of the last one read
	last   time.Duration
	// carried is the days that a clock without a year has run past its end.
	carried time.Duration
}

func (c *calendar) read(s string) (time.Duration, error) {
	t, err := time.ParseInLocation(c.layout, s, time.UTC)
	if err != nil || c.layout == "" {
		if t, err = c.findLayout(s); err != nil {
			return 0, err
		}
	}
	yearless := t.Year() == 0
	if yearless {
		t = t.AddDate(1970, 0, 0)
	}
	at := t.Sub(time.Unix(0, 0))
	for yearless && at+c.carried < c.last-day/2 {
		c.carried += day
	}
	if at < -day || at > maxTime-c.carried {
		return 0, errRange
	}
	c.last = at + c.carried
	return c.last, nil
}

// The parts of a layout. Any seconds may have a fraction.
var (
	dateLayouts = []string{
		"2006-1-2T", "2006-1-2 ", "2006-1-2_", "2006/1/2 ", "2006.1.2 ", "20060102T", "20060102 ", "20060102-", "20060102_",
		"2.1.2006 ", "2.1.06 ", "2.1.2006, ", "2 Jan 2006 ", "2-Jan-2006 ", "2-Jan-06 ", "2 January 2006 ",
		"Jan 2 2006 ", "Jan 2, 2006 ", "Jan 2, 2006, ", "Jan 2, 2006 @ ", "January 2, 2006 ",
		"Mon 2 Jan 2006 ", "Mon, 2 Jan 2006 ", "Mon Jan 2 2006 ", "Mon Jan 2 ", "Mon 2 Jan ", "Jan 2 ", "",
	}
	dayFirstLayouts   = []string{"2/1/2006 ", "2/1/2006, ", "2/1/06 ", "2/1/06, ", "2-1-2006 "}
	monthFirstLayouts = []string{"1/2/2006 ", "1/2/2006, ", "1/2/06 ", "1/2/06, ", "1-2-2006 "}
	timeLayouts       = []string{"15:04:05", "3:04:05 PM", "3:04:05 pm", "15:04", "3:04 PM", "150405"}
	zoneLayouts       = []string{"", "Z07:00", "Z0700", "Z07", " Z07:00", " Z0700", " MST", " -0700 MST", " MST 2006", " 2006"}
)

func (c *calendar) findLayout(s string) (time.Time, error) {
	layout, t := tryLayouts(dateLayouts, s)
	if layout == "" {
		var err error
		if layout, t, err = c.findOrder(s); err != nil {
			return t, err
		}
	}
	if zone, offset := t.Zone(); offset == 0 && zone != "UTC" && zone != "GMT" && zone != "" {
		c.note("reading %q as UTC: the name of a zone does not fix its offset", s)
	}
	c.layout = layout
	return t, nil
}

// findOrder reads a date that begins with either its day or its month.
func (c *calendar) findOrder(s string) (string, time.Time, error) {
	dmyLayout, dmy := tryLayouts(dayFirstLayouts, s)
	mdyLayout, mdy := tryLayouts(monthFirstLayouts, s)
	switch order := c.opt.DateOrder; {
	case dmyLayout == "" && mdyLayout == "":
		return "", dmy, errNotTime
	case order == "dmy" && dmyLayout != "", order == "" && mdyLayout == "":
		c.opt.DateOrder = "dmy"
		return dmyLayout, dmy, nil
	case order == "mdy" && mdyLayout != "", order == "" && dmyLayout == "":
		c.opt.DateOrder = "mdy"
		return mdyLayout, mdy, nil
	case order != "":
		return "", dmy, fmt.Errorf("is not a date in the order %s", order)
	}
	return "", dmy, errors.New("could have the day or the month first; give --date-order dmy or mdy")
}

// tryLayouts returns the first layout that fits s, or none.
func tryLayouts(dates []string, s string) (string, time.Time) {
	const longest, compact = 64, len("20060102T150405")
	if len(s) > longest || !strings.Contains(s, ":") && len(s) != compact && !strings.HasSuffix(s, "Z") {
		return "", time.Time{}
	}
	for _, date := range dates {
		if !begins(s, date) {
			continue
		}
		for _, clock := range timeLayouts {
			for _, zone := range zoneLayouts {
				layout := date + clock + zone
				if t, err := time.ParseInLocation(layout, s, time.UTC); err == nil {
					return layout, t
				}
			}
		}
	}
	return "", time.Time{}
}

// begins reports whether s could begin with layout: parsing fails at no part of it.
func begins(s, layout string) bool {
	_, err := time.Parse(layout, s)
	failure, ok := errors.AsType[*time.ParseError](err)
	return !ok || failure.LayoutElem == ""
}

// epochUnit returns the unit in which the number in b is a time since 1970 that
// falls after 1973, or zero if it is too small to be one.
func epochUnit(b []byte) time.Duration {
	for _, unit := range []time.Duration{time.Second, time.Millisecond, time.Microsecond, time.Nanosecond} {
		if d, err := decimal(b, unit); err == nil && d >= 1e8*time.Second {
			return unit
		}
	}
	return 0
}
