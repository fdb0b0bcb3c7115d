package trace

import (
	"fmt"
	"time"

	"github.com/spf13/pflag"
)

// Options supply what a recording does not say. The zero value suits any file
// that explains itself.
type Options struct {
	// A table's columns are given by name or by number, from 1. The time and
	// target columns may be "none".
	TimeColumn, RTTColumn, TargetColumn string
	// Unit is that of a table's RTTs, TimeUnit that of its times: s, ms, us or ns.
	Unit, TimeUnit string
	// DecimalMark is "." or ",".
	DecimalMark string
	// DateOrder is "dmy" or "mdy".
	DateOrder string
	// Interval spaces the probes of a recording that has no times.
	Interval time.Duration
}

// AddFlags defines a flag for each option.
func (o *Options) AddFlags(flags *pflag.FlagSet) {
	flags.StringVar(&o.RTTColumn, "rtt-column", "", "a table's `column` of RTTs, by name or by number from 1")
	flags.StringVar(&o.TimeColumn, "time-column", "", "a table's `column` of send times, or none")
	flags.StringVar(&o.TargetColumn, "target-column", "", "a table's `column` of target names, or none")
	flags.StringVar(&o.Unit, "unit", "", "`unit` of a table's RTTs: s, ms, us or ns (default: the header's, or ms)")
	flags.StringVar(&o.TimeUnit, "time-unit", "", "`unit` of a table's times (default: the header's, or by their size)")
	flags.StringVar(&o.DecimalMark, "decimal-mark", "", "the `mark` in a table's numbers, . or , where 1,234 could be either")
	flags.StringVar(&o.DateOrder, "date-order", "", "`order` of a date such as 01/02/2027: dmy or mdy")
	flags.DurationVar(&o.Interval, "interval", 0, "time between probes in a recording without times (default: 1s for ping and fping, 5ms for a table)")
}

// Validate reports the first option that makes no sense.
func (o *Options) Validate() error {
	switch {
	case o.Unit != "" && units(o.Unit) == 0:
		return fmt.Errorf("--unit %q is not s, ms, us or ns", o.Unit)
	case o.TimeUnit != "" && units(o.TimeUnit) == 0:
		return fmt.Errorf("--time-unit %q is not s, ms, us or ns", o.TimeUnit)
	case o.DecimalMark != "" && o.DecimalMark != "." && o.DecimalMark != ",":
		return fmt.Errorf("--decimal-mark %q is neither a point nor a comma", o.DecimalMark)
	case o.DateOrder != "" && o.DateOrder != "dmy" && o.DateOrder != "mdy":
		return fmt.Errorf("--date-order %q is neither dmy nor mdy", o.DateOrder)
	case o.Interval != 0 && (o.Interval < minInterval || o.Interval > maxInterval):
		return fmt.Errorf("--interval %v is not between %v and %v", o.Interval, minInterval, maxInterval)
	}
	return nil
}
