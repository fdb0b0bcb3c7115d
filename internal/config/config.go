// Package config turns flags, arguments and TOML files into the checked
// settings of an agent. It sends no packet and resolves no name.
//
// The table in settings.go defines each setting once, for flags and files
// alike. A target's value is the last of: the built-in default, the files'
// [defaults], a flag that was given, and the target's own.
package config

import (
	"cmp"
	"reflect"
	"time"

	"probe/internal/monitor"
	"probe/probe"
	"probe/sink"
)

// The service's paths, and its cap on the log.
const (
	ServiceFile         = "/etc/probe/probe.toml"
	ServiceStatusSocket = "/run/probe/status.sock"
	serviceOutput       = "/var/log/probe/probe.jsonl"
	serviceRecorderDir  = "/var/log/probe/incidents"
	serviceStateDir     = "/var/lib/probe"
	// serviceOutputMaxSize holds five days of summaries from ten targets.
	serviceOutputMaxSize = 500e6
)

// Limits on a configuration.
const (
	// maxTargets fit in the service's memory limit.
	maxTargets = 10_000
	// maxFileBytes, over all files, leaves 400 bytes for each of maxTargets.
	maxFileBytes = 4 << 20
	// maxKeys counts the different keys of a file, which label names are.
	maxKeys = 1000
	// maxOutputs each have a queue of megabytes.
	maxOutputs = 16
	// Names and labels are repeated in every line and every series.
	maxLabels    = 16
	maxTextBytes = 256
	// maxLabelNameBytes keeps PROBE_LABEL_NAME within the journal's 64 bytes.
	maxLabelNameBytes = 48
)

// A Config is everything that an agent is told.
type Config struct {
	// Files were read, in this order.
	Files   []string
	Targets []Target
	// Hostname is the "host" of every event.
	Hostname string
	// Outputs is empty if none was asked for.
	Outputs []string
	// OutputMaxSize caps each output file together with its rotated parts. At
	// zero files are not rotated.
	OutputMaxSize int64
	MaxRate       BitRate
	// Duration is zero for a run without end.
	Duration time.Duration
	OnAlert  sink.CommandConfig
	// Listen, StateDir, RecorderDir and StatusSocket are off when empty.
	Listen          string
	StateDir        string
	RecorderDir     string
	RecorderMaxSize int64
	StatusSocket    string
}

// A Target is one path and all its settings. Targets share their slices, which
// must not be changed.
type Target struct {
	// Name is unique in a Config: the configured name, or the address as written.
	Name string
	// Host is a DNS name or an IP address.
	Host   string
	Labels []sink.Label // sorted by name
	// Probe.Addr holds the port, and the address too if Host is one.
	Probe   probe.Target
	Monitor monitor.Config
	Samples bool
}

// Equal reports whether a reload may leave t running in place of other.
func (t Target) Equal(other Target) bool { return reflect.DeepEqual(t, other) }

// validate checks what no single value shows, and leaves ranges to the packages
// that depend on them.
func (t Target) validate() error {
	if err := checkLabelCount(t.Labels); err != nil {
		return err
	}
	return cmp.Or(t.Probe.Validate(), t.Monitor.Validate())
}
