// Package predictor forecasts a network path's round-trip time from the replies
// to probes sent at a steady rate.
//
// [New] returns a [Model] by name. The default has Gelenbe's random neural
// network at its core; the others are the rivals that it is measured against.
// Every model learns as replies arrive and needs no training phase.
//
// The package does no I/O and reads no clock, so the same replies always give
// the same forecasts.
package predictor
