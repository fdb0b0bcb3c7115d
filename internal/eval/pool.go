package eval

import (
	"slices"

	"gonum.org/v1/gonum/stat"
)

// poolHorizons joins the paths' figures, at each horizon that any has.
func poolHorizons(steps []int, paths []Path) (pooled []Horizon) {
	for _, s := range steps {
		var alike []Horizon
		for _, p := range paths {
			if i := slices.IndexFunc(p.Horizons, func(h Horizon) bool { return h.Steps == s }); i >= 0 {
				alike = append(alike, p.Horizons[i])
			}
		}
		if len(alike) > 0 {
			pooled = append(pooled, poolHorizon(alike))
		}
	}
	return pooled
}

func poolHorizon(alike []Horizon) Horizon {
	pooled := Horizon{Steps: alike[0].Steps}
	var coverage, weights []float64
	for _, h := range alike {
		pooled.Checked += h.Checked
		if h.Coverage != nil {
			coverage, weights = append(coverage, *h.Coverage), append(weights, float64(h.Checked))
		}
	}
	if coverage != nil {
		pooled.Coverage = new(stat.Mean(coverage, weights))
	}
	for k, first := range alike[0].Models {
		var rmse, mae []float64
		for _, h := range alike {
			if a := h.Models[k]; a.RMSERatio > 0 && a.MAERatio > 0 {
				rmse, mae = append(rmse, a.RMSERatio), append(mae, a.MAERatio)
			}
		}
		a := Accuracy{Model: first.Model}
		if rmse != nil {
			a.RMSERatio, a.MAERatio, a.WorstRatio = stat.GeometricMean(rmse, nil), stat.GeometricMean(mae, nil), slices.Max(rmse)
		}
		pooled.Models = append(pooled.Models, a)
	}
	return pooled
}
