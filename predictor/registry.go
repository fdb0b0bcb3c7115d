package predictor

import (
	"errors"
	"fmt"
	"slices"
	"strings"
)

// Default names the model that the agent uses unless told otherwise. It also
// implements [encoding.BinaryMarshaler] and [encoding.BinaryUnmarshaler].
const Default = "default"

// MaxHorizons is the most horizons that one model forecasts. Each costs time
// on every reply and memory for every target.
const MaxHorizons = 8

// models lists every model, the default first. A constructor is given valid
// horizons, and may keep the slice.
var models = []struct {
	name string
	new  func(horizons []int) Model
}{
	{Default, newForecaster},
	{"linear", newLinear}, // the default without its hidden layer
	{"last", newLast},
	{"ewma", newEWMA},
	{"ar", newAR},
	{"rbf", newRBF},
	{"paper", newPaper},
}

// Names lists the models that New knows, the default first.
func Names() []string {
	names := make([]string, len(models))
	for i, m := range models {
		names[i] = m.name
	}
	return names
}

// New returns the named model, which will forecast at the given horizons, in
// the given order. A horizon is counted in probes.
func New(name string, horizons []int) (Model, error) {
	if err := CheckHorizons(horizons); err != nil {
		return nil, err
	}
	for _, m := range models {
		if m.name == name {
			return m.new(slices.Clone(horizons)), nil
		}
	}
	return nil, fmt.Errorf("unknown model %q: choose from %s", name, strings.Join(Names(), ", "))
}

// CheckHorizons reports why New would refuse a list of horizons, if it would.
func CheckHorizons(horizons []int) error {
	if len(horizons) == 0 {
		return errors.New("no horizons: give at least one")
	}
	if len(horizons) > MaxHorizons {
		return fmt.Errorf("%d horizons: give at most %d", len(horizons), MaxHorizons)
	}
	for i, h := range horizons {
		if h < 1 || h > MaxHorizon {
			return fmt.Errorf("horizon %d: must be from 1 to %d probes", h, MaxHorizon)
		}
		if slices.Contains(horizons[:i], h) {
			return fmt.Errorf("horizon %d is given twice", h)
		}
	}
	return nil
}
