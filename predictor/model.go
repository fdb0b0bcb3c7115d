package predictor

import "time"

// MaxHorizon is the furthest that a model forecasts, in probes.
const MaxHorizon = 200

// A Reply is one measured round trip.
type Reply struct {
	// Seq is the probe's slot. A gap is a probe that was lost or never sent,
	// and replies may come out of order.
	Seq uint64
	// Sent is when the probe left, on any steady clock.
	Sent time.Duration
	// RTT is in milliseconds.
	RTT float64
}

// A Forecast is the RTT expected of a later probe, in milliseconds.
type Forecast struct {
	RTT float64
	// Low and High bound the interval that claims to hold the truth with
	// probability Coverage. Both are zero from a model that has no interval.
	Low, High float64
}

// Coverage is the share of outcomes that a forecast's interval claims to hold.
const Coverage = 0.9

// A Model forecasts one path's RTT at a fixed list of horizons, and learns as
// it goes. It is not safe for concurrent use.
type Model interface {
	// Update learns from a reply and returns, for each horizon h, the forecast
	// for probe Seq+h. Replies are given in the order in which they arrived. The
	// slice is the model's own and is overwritten by the next call.
	Update(Reply) []Forecast
}
