// Package metrics serves the state of targets, and of the agent, to Prometheus.
//
// Counters run from a target's start, so an episode that comes and goes between
// two scrapes is still seen. Nothing is kept between scrapes.
package metrics
