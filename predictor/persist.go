package predictor

import (
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"

	"probe/predictor/internal/network"
	"probe/predictor/internal/signal"
)

// A saved model is a header, the gram, a savedHorizon for each horizon, and a
// CRC-32 of all that, little-endian. It holds what takes minutes to learn. The
// last replies are left out: they would be stale by the time it is read.
type header struct {
	Version uint32
	// Network is the fingerprint of the weights that the fit belongs to.
	Network uint32
}

type savedHorizon struct {
	Steps  uint32
	Record record
	Fit    fit
}

const (
	savedVersion = 1
	checksumSize = 4
	// maxSaved exceeds any sum that a model reaches, yet none of its products
	// with a weight overflows.
	maxSaved = 1e20
)

var savedOrder = binary.LittleEndian

func (f *forecaster) header() header {
	if f.layer == nil {
		return header{savedVersion, ^network.Fingerprint()}
	}
	return header{savedVersion, network.Fingerprint()}
}

// MarshalBinary returns what the model has learned of its path.
func (f *forecaster) MarshalBinary() (data []byte, err error) {
	horizons := make([]savedHorizon, len(f.horizons))
	for i := range horizons {
		h := &f.horizons[i]
		horizons[i] = savedHorizon{uint32(h.steps), h.record, h.readout.fit}
	}
	for _, part := range []any{f.header(), f.gram.Pages, f.gram.G[:], horizons} {
		if data, err = binary.Append(data, savedOrder, part); err != nil {
			return nil, err
		}
	}
	return savedOrder.AppendUint32(data, crc32.ChecksumIEEE(data)), nil
}

// UnmarshalBinary gives the model what one with the same horizons had learned.
// An error changes nothing. Nor does a model saved by a release with other
// starting weights: it is sound, but of no use with these.
func (f *forecaster) UnmarshalBinary(data []byte) error {
	var head header
	n, err := binary.Decode(data, savedOrder, &head)
	end := len(data) - checksumSize
	switch {
	case err != nil || end < n:
		return errors.New("model is cut short")
	case head.Version != savedVersion:
		return fmt.Errorf("model has version %d, and this release reads %d", head.Version, savedVersion)
	case savedOrder.Uint32(data[end:]) != crc32.ChecksumIEEE(data[:end]):
		return errors.New("model is damaged: its checksum is wrong")
	case head != f.header():
		return nil
	}
	return f.restore(data[n:end])
}

var (
	errOtherHorizons = errors.New("model has other horizons")
	errImpossible    = errors.New("model holds an impossible value")
)

func (f *forecaster) restore(body []byte) error {
	var g gram
	horizons := make([]savedHorizon, len(f.horizons))
	if len(body) != binary.Size(&g)+binary.Size(horizons) {
		return errOtherHorizons
	}
	for _, part := range []any{&g, horizons} {
		n, err := binary.Decode(body, savedOrder, part)
		if err != nil {
			return err
		}
		body = body[n:]
	}
	if !g.possible() {
		return errImpossible
	}
	for i := range horizons {
		if int(horizons[i].Steps) != f.horizons[i].steps {
			return errOtherHorizons
		}
		if !horizons[i].possible() {
			return errImpossible
		}
	}
	f.gram = g
	for i := range horizons {
		f.horizons[i].record, f.horizons[i].readout.fit = horizons[i].Record, horizons[i].Fit
	}
	return nil
}

func (g *gram) possible() bool {
	for i := range network.Features {
		if g.row(i)[i] < 0 {
			return false
		}
	}
	return within(-maxSaved, maxSaved, g.G[:]...)
}

func (h *savedHorizon) possible() bool {
	r := &h.Record
	return within(signal.Tiny, maxSaved, r.Error) && within(0, maxSaved, r.Boldness) &&
		within(-maxSaved, maxSaved, r.Agreement) &&
		within(minMargin, maxMargin, float32(r.Below), float32(r.Above)) &&
		within(-maxWeight, maxWeight, h.Fit.W[:]...) && within(-maxSaved, maxSaved, h.Fit.B[:]...)
}

// within reports whether every value is a number from low to high.
func within(low, high float32, values ...float32) bool {
	for _, v := range values {
		if !(low <= v && v <= high) {
			return false
		}
	}
	return true
}
