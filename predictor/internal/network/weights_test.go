package network

import (
	"math"
	"slices"
	"testing"
)

func TestShippedRatesAreRates(t *testing.T) {
	layer := &Shipped().Layer
	for i, rates := range append(layer.Links[:], layer.Own) {
		if !(slices.Min(rates[:]) >= 0) {
			t.Errorf("row %d has a negative rate: %v", i, rates)
		}
	}
	if r := layer.Own.Minus(); slices.Min(r) == 0 {
		t.Errorf("a neuron never fires: r = %v", r)
	}
}

func TestPriorInterpolatesInTheLogarithm(t *testing.T) {
	var prior Prior
	for k, horizon := range Knots {
		prior[k][3] = float32(math.Log(float64(horizon)))
	}
	for horizon := 1; horizon <= Knots[len(Knots)-1]; horizon++ {
		if got, want := prior.At(horizon)[3], math.Log(float64(horizon)); math.Abs(float64(got)-want) > 1e-5 {
			t.Errorf("At(%d) = %v, want %v", horizon, got, want)
		}
	}
}
