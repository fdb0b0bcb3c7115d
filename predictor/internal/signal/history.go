package signal

// slots is how many probes back a history goes. It exceeds the longest span of
// lags and the longest horizon, and makes a uint8 wrap as the ring does.
const slots = 256

// A history holds the RTTs of the latest probes by slot, so that a lag is the
// same time ago whatever was lost. A probe without a reply holds a value on
// the line between its neighbours, which serves as an input, never as a truth.
type history struct {
	newest   uint64
	answered [slots / 64]uint64
	rtt      [slots]float32
}

// start makes a history that has always been at rtt, up to the slot before seq.
func (h *history) start(seq uint64, rtt float32) {
	h.newest = seq - 1
	for i := range h.rtt {
		h.rtt[i] = rtt
	}
}

// ago returns the RTT of the probe so many slots before the newest.
func (h *history) ago(lag uint8) float32 { return h.rtt[uint8(h.newest)-lag] }

// advance makes seq the newest probe.
func (h *history) advance(seq uint64, rtt float32) {
	if gap := seq - h.newest; gap > 1 {
		rise := h.ago(0) - rtt
		for lag := uint64(1); lag < min(gap, slots); lag++ {
			slot := uint8(seq - lag)
			h.rtt[slot] = rtt + rise*float32(lag)/float32(gap)
			h.answered[slot/64] &^= 1 << (slot % 64)
		}
	}
	h.newest = seq
	h.Record(seq, rtt)
}

// Record notes the reply to a probe that is not after the newest.
func (h *history) Record(seq uint64, rtt float32) {
	if slot := uint8(seq); h.newest-seq < slots {
		h.rtt[slot] = rtt
		h.answered[slot/64] |= 1 << (slot % 64)
	}
}

// Answer returns the RTT of a probe, if it is recent and has been answered.
func (h *history) Answer(seq uint64) (rtt float32, ok bool) {
	slot := uint8(seq)
	return h.rtt[slot], h.newest-seq < slots && h.answered[slot/64]&(1<<(slot%64)) != 0
}
