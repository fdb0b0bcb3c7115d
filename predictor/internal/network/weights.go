package network

import (
	_ "embed" // for the weights
	"encoding/binary"
	"hash/crc32"
	"math"
	"slices"
	"sync"
)

// Knots are the horizons that starting weights are learned for.
var Knots = [...]int{1, 2, 5, 10, 20, 40, 100, 200}

// A Prior is a readout's starting weights at each of the Knots.
type Prior [len(Knots)]Vector

// At returns the starting weights for a horizon within the Knots. Between two
// of them it interpolates on a logarithmic scale.
func (p *Prior) At(horizon int) Vector {
	i, exact := slices.BinarySearch(Knots[:], horizon)
	w := p[i]
	if !exact {
		far := float64(Knots[i])
		share := float32(math.Log(far/float64(horizon)) / math.Log(far/float64(Knots[i-1])))
		for j := range w {
			w[j] += share * (p[i-1][j] - w[j])
		}
	}
	return w
}

// Weights is all that is learned beforehand. Its file is the fields in order,
// as little-endian float32.
type Weights struct {
	Layer Layer
	Prior Prior
	// Linear is the prior of a model without the Layer.
	Linear Prior
}

//go:embed weights.bin
var file []byte

// Shipped returns the weights that the train command made. They are shared by
// every model, and must not be changed.
var Shipped = sync.OnceValue(func() *Weights {
	w := new(Weights)
	if n, err := binary.Decode(file, binary.LittleEndian, w); err != nil || n != len(file) {
		panic("network: weights.bin does not fit the network; train it again")
	}
	return w
})

// Fingerprint tells these shipped weights from those of another release.
var Fingerprint = sync.OnceValue(func() uint32 { return crc32.ChecksumIEEE(file) })
