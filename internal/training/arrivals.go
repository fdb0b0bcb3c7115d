package training

import (
	"cmp"
	"slices"
)

// Arrivals returns the indexes of the answered probes, in the order in which
// their replies came.
func Arrivals(probes []Probe) []int {
	var order []int
	for i, p := range probes {
		if !p.Lost() {
			order = append(order, i)
		}
	}
	slices.SortStableFunc(order, func(a, b int) int {
		return cmp.Compare(probes[a].Sent+probes[a].RTT, probes[b].Sent+probes[b].RTT)
	})
	return order
}
