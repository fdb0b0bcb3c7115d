package eval

import (
	"strings"
	"testing"
)

func TestVerdict(t *testing.T) {
	of100 := func(warned, falsely, plain int) *Warnings {
		return &Warnings{Episodes: 100, Methods: []Method{{Warned: warned, False: falsely}, {}, {Warned: plain}}}
	}
	for _, c := range []struct {
		ratio    float64
		warnings *Warnings
		want     string
	}{
		{0.7, of100(50, 5, 10), "helps here: its error is 30 % under that of repeating the last RTT, and it warned of 50 %"},
		{1.0, of100(50, 5, 10), "helps here: its error is about that of repeating the last RTT, but"},
		{0.7, of100(50, 5, 50), "helps little"},
		{0.7, of100(50, 40, 10), "helps little"},
		{1.5, of100(0, 0, 0), "does not help here: its error is 50 % over"},
		{0.7, &Warnings{}, "may help here: its error is 30 % under that of repeating the last RTT, but there was no congestion"},
		{0.7, &Warnings{Episodes: 2}, "too few episodes"},
		{0.99, nil, "does not help here: its error is about that of repeating the last RTT, and judging warnings takes"},
	} {
		got := verdict("here", []Horizon{{Models: []Accuracy{{RMSERatio: c.ratio}}}}, c.warnings)
		if !strings.Contains(got, c.want) {
			t.Errorf("got  %q\nwant %q in it", got, c.want)
		}
	}
}
