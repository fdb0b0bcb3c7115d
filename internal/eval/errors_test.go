package eval

import (
	"math"
	"testing"

	"gonum.org/v1/gonum/stat"
)

func TestErrors(t *testing.T) {
	forecasts, truths := []float64{11, 18, 40}, []float64{10, 20, 50}
	var e Errors
	for i := range truths {
		e.Add(forecasts[i], truths[i])
	}
	for name, c := range map[string]struct{ got, want float64 }{
		"RMSE":  {e.RMSE(), math.Sqrt(105.0 / 3)},
		"MAE":   {e.MAE(), 13.0 / 3},
		"MSE":   {e.MSE(), 105.0 / 3000},
		"MRE":   {e.MRE(), 0.2},
		"Gamma": {e.Gamma(), stat.Correlation(forecasts, truths, nil)},
	} {
		if !(math.Abs(c.got-c.want) < 1e-12) {
			t.Errorf("%s = %v, want %v", name, c.got, c.want)
		}
	}
}

func TestAConstantHasNoCorrelation(t *testing.T) {
	var e Errors
	for i := range 1_000_000 {
		e.Add(0.1, float64(i%7))
	}
	if got := e.Gamma(); got != 0 {
		t.Errorf("γ = %v", got)
	}
}
