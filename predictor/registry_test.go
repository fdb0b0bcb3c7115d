package predictor

import (
	"strings"
	"testing"
)

func TestNewRefuses(t *testing.T) {
	for _, c := range []struct {
		name     string
		horizons []int
		want     string
	}{
		{"lstm", []int{1}, `unknown model "lstm": choose from default, linear,`},
		{Default, nil, "no horizons"},
		{Default, []int{0}, "horizon 0: must be from 1 to 200"},
		{Default, []int{1, 201}, "horizon 201: must be from 1 to 200"},
		{Default, []int{5, 1, 5}, "horizon 5 is given twice"},
		{Default, []int{1, 2, 3, 4, 5, 6, 7, 8, 9}, "9 horizons: give at most 8"},
	} {
		if _, err := New(c.name, c.horizons); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("New(%q, %v): error %v, want %q", c.name, c.horizons, err, c.want)
		}
	}
}

func TestEveryModelForecastsEachHorizon(t *testing.T) {
	for _, name := range Names() {
		model, err := New(name, []int{MaxHorizon, 1, 7})
		if err != nil {
			t.Fatal(err)
		}
		if got := model.Update(Reply{RTT: 20}); len(got) != 3 {
			t.Errorf("%s gave %d forecasts, want 3", name, len(got))
		}
	}
}
