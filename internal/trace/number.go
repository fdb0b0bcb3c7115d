package trace

import (
	"bytes"
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"
)

var (
	errNotNumber = errors.New("is not a number")
	errRange     = errors.New("is out of range")
)

// units returns the unit of time that word names, or zero.
func units(word string) time.Duration {
	switch strings.ToLower(word) {
	case "s", "sec", "secs", "second", "seconds":
		return time.Second
	case "ms", "msec", "msecs", "millis", "millisec", "millisecond", "milliseconds":
		return time.Millisecond
	case "us", "µs", "μs", "usec", "usecs", "µsec", "micros", "microsecond", "microseconds":
		return time.Microsecond
	case "\ufffds", "\ufffdsec": // µ as a spreadsheet saves it in a code page
		return time.Microsecond
	case "ns", "nsec", "nanos", "nanosecond", "nanoseconds":
		return time.Nanosecond
	}
	return 0
}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

// leadingInt splits the digits off the front of b. It fails without any, or
// with more than an int64 holds.
func leadingInt(b []byte) (n int64, rest []byte, ok bool) {
	i := 0
	for ; i < len(b) && isDigit(b[i]); i++ {
		if n > (math.MaxInt64-9)/10 {
			return 0, b, false
		}
		n = n*10 + int64(b[i]-'0')
	}
	return n, b[i:], i > 0
}

// decimal reads a number of units whose decimal mark is a point or a comma.
// Plain digits are read exactly: a float64 would round an epoch time to 238 ns.
func decimal(b []byte, unit time.Duration) (time.Duration, error) {
	whole, rest, ok := leadingInt(b)
	if ok && whole <= int64(maxTime/unit) {
		d := time.Duration(whole) * unit
		if len(rest) > 0 && (rest[0] == '.' || rest[0] == ',') {
			place := unit
			for rest = rest[1:]; len(rest) > 0 && isDigit(rest[0]); rest = rest[1:] {
				if place == 1 && rest[0] >= '5' {
					d++
				}
				place /= 10
				d += time.Duration(rest[0]-'0') * place
			}
		}
		if len(rest) == 0 {
			return d, nil
		}
	}
	if len(bytes.Trim(b, "0123456789.,eE+-")) > 0 {
		return 0, errNotNumber
	}
	f, err := strconv.ParseFloat(strings.Replace(string(b), ",", ".", 1), 64)
	if err != nil {
		return 0, errNotNumber
	}
	if f *= float64(unit); math.Abs(f) > float64(maxTime) {
		return 0, errRange
	}
	return time.Duration(math.Round(f)), nil
}

func checkRTT(rtt time.Duration) error {
	if rtt < 0 || rtt > maxRTT {
		return fmt.Errorf("an RTT of %v is not between 0 and the limit, %v", rtt, maxRTT)
	}
	return nil
}

// A numbers reads the numbers of one column, and learns from them whether a
// point or a comma is the decimal mark, and which groups thousands.
type numbers struct {
	*decoder
	mark    byte // zero until known
	guessed bool // the mark is from a value such as 1,234
	whole   int  // values without a mark before the first with one
}

// wholeRun is how many whole numbers in a row make 1,234 look like another.
const wholeRun = 8

func (n *numbers) read(b []byte, unit time.Duration) (time.Duration, error) {
	marks, last := 0, 0
	for i, c := range b {
		if !isDigit(c) && c != '-' && c != '+' && c|0x20 != 'e' {
			marks, last = marks+1, i
		}
	}
	switch {
	case marks == 0:
		n.whole++
		return decimal(b, unit)
	case marks == 1 && b[last] == n.mark:
		return decimal(b, unit)
	}
	plain, err := n.ungroup(string(b))
	if err != nil {
		return 0, err
	}
	return decimal([]byte(plain), unit)
}

// ungroup returns s without its thousands separators.
func (n *numbers) ungroup(s string) (string, error) {
	if strings.Trim(s, "0123456789.,eE+- '’\u00a0\u202f") != "" {
		return "", errNotNumber
	}
	whole, fraction := s, ""
	if at := strings.LastIndexAny(s, ".,"); at >= 0 {
		mark := s[at]
		couldGroup := len(s)-at == 4 && at >= 1 && at <= 3 && s[0] != '0'
		switch {
		case strings.IndexByte(s, mark) < at: // twice, so it groups
		case n.mark == mark:
			whole, fraction = s[:at], s[at:]
		case n.mark != 0 && couldGroup && !n.guessed:
		case n.mark != 0:
			return "", errors.New("has another decimal mark than the rows above; give --decimal-mark")
		case couldGroup && mark == ',' && n.whole >= wholeRun:
			return "", errors.New("could have a decimal comma or a thousands separator; give --decimal-mark")
		default:
			if n.mark, n.guessed = mark, couldGroup; couldGroup && mark == ',' {
				n.note("taking the comma in %q for a decimal mark; --decimal-mark . says that it groups thousands", s)
			}
			whole, fraction = s[:at], s[at:]
		}
	}
	groups := strings.FieldsFunc(whole, func(r rune) bool { return strings.ContainsRune("., '’\u00a0\u202f", r) })
	for i, group := range groups {
		if i > 0 && len(group) != 3 {
			return "", errNotNumber
		}
	}
	return strings.Join(groups, "") + fraction, nil
}
