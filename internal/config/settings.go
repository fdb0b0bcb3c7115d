package config

import (
	"net/netip"
	"strings"
	"time"

	"probe/internal/monitor"
	"probe/internal/recorder"
	"probe/predictor"
	"probe/probe"
	"probe/sink"
)

// minOutputSize leaves each of a file's parts room for hundreds of lines.
const minOutputSize = 1e6

// values is what settings write to.
type values struct {
	agent  Config
	target Target
}

func builtIn() values {
	return values{
		agent: Config{
			MaxRate:         10e6,
			RecorderMaxSize: recorder.DefaultSize,
			OnAlert: sink.CommandConfig{
				States:  []sink.State{sink.Predicted, sink.Firing, sink.Resolved},
				Timeout: 10 * time.Second,
			},
		},
		target: Target{
			Probe:   probe.Target{Interval: 5 * time.Millisecond, Timeout: 2 * time.Second, Size: 512},
			Monitor: monitor.Defaults(),
		},
	}
}

// A scope says where a setting applies.
type scope int

const (
	perAgent   scope = iota
	perTarget        // to the sending of a target's probes
	perMonitor       // to a target, and to a recording too
)

// settings is the table of all settings, by their keys.
func settings() []setting {
	return []setting{
		define(perTarget, "interval", duration, func(v *values) *time.Duration { return &v.target.Probe.Interval },
			"time between probes, 1ms or more"),
		define(perTarget, "size", integer[int]("bytes"), func(v *values) *int { return &v.target.Probe.Size },
			"payload of a probe, as ping -s counts it"),
		define(perTarget, "dscp", dscp, func(v *values) *uint8 { return &v.target.Probe.DSCP },
			"DSCP of the probes: 0 to 63, or a class such as ef, af41 or cs1"),
		define(perTarget, "source", ipAddress, func(v *values) *netip.Addr { return &v.target.Probe.Source },
			"address to send from"),
		define(perTarget, "interface", interfaceName, func(v *values) *string { return &v.target.Probe.Interface },
			"interface or VRF to send through"),
		define(perTarget, "mark", integer[uint32]("number"), func(v *values) *uint32 { return &v.target.Probe.Mark },
			"firewall mark of the probes"),
		define(perTarget, "key-file", keyFile, func(v *values) *[]byte { return &v.target.Probe.Key },
			"file with the key that authenticates UDP probes"),
		define(perTarget, "labels", labels, func(v *values) *[]sink.Label { return &v.target.Labels },
			"label for events and metrics; repeatable"),

		define(perMonitor, "timeout", duration, func(v *values) *time.Duration { return &v.target.Probe.Timeout },
			"wait for a reply; a later one counts as late"),
		define(perMonitor, "threshold", threshold, func(v *values) *monitor.Threshold { return &v.target.Monitor.Threshold },
			"congestion is an RTT above: 80ms, the baseline +30ms, 2x the baseline, or auto"),
		define(perMonitor, "horizons", listOf(integer[int]("probes")), func(v *values) *[]int { return &v.target.Monitor.Horizons },
			"how many probes ahead to forecast"),
		define(perMonitor, "model", oneOf("name", predictor.Names()...), func(v *values) *string { return &v.target.Monitor.Model },
			"forecaster: "+strings.Join(predictor.Names(), ", ")),
		define(perMonitor, "confidence", share, func(v *values) *float64 { return &v.target.Monitor.Confidence },
			"probability of congestion at which to warn; lower is earlier and wrong more often, 1 never warns"),
		define(perMonitor, "clear-after", duration, func(v *values) *time.Duration { return &v.target.Monitor.ClearAfter },
			"calm that resolves a congestion alert"),
		define(perMonitor, "rebaseline-after", duration, func(v *values) *time.Duration { return &v.target.Monitor.RebaselineAfter },
			"how long a higher RTT must last to become the baseline"),
		define(perMonitor, "loss-ratio", share, func(v *values) *float64 { return &v.target.Monitor.LossRatio },
			"share of lost probes that fires the loss alert, as 0.05 or 5%"),
		define(perMonitor, "loss-window", duration, func(v *values) *time.Duration { return &v.target.Monitor.LossWindow },
			"time over which loss is counted"),
		define(perMonitor, "down-after", duration, func(v *values) *time.Duration { return &v.target.Monitor.DownAfter },
			"time without a reply that fires the down alert"),
		define(perMonitor, "down-probes", integer[int]("probes"), func(v *values) *int { return &v.target.Monitor.DownProbes },
			"unanswered probes that the down alert also needs"),
		define(perMonitor, "summary-every", duration, func(v *values) *time.Duration { return &v.target.Monitor.SummaryEvery },
			"time between summaries"),
		define(perMonitor, "samples", boolean, func(v *values) *bool { return &v.target.Samples },
			"write a line for every probe: gigabytes a day"),

		define(perAgent, "output", outputs, func(v *values) *[]string { return &v.agent.Outputs },
			"where JSON lines go: - (standard output), a file, tcp://, udp:// or unix://; repeatable"),
		define(perAgent, "output-max-size", byteSize(minOutputSize, true), func(v *values) *int64 { return &v.agent.OutputMaxSize },
			"rotate each output file, to keep it and its older parts within this size"),
		define(perAgent, "listen", listenAddress, func(v *values) *string { return &v.agent.Listen },
			"serve /metrics and /healthz here, as in 127.0.0.1:9862"),
		define(perAgent, "max-rate", bitRate, func(v *values) *BitRate { return &v.agent.MaxRate },
			"refuse a configuration that would send more"),
		define(perAgent, "duration", duration, func(v *values) *time.Duration { return &v.agent.Duration },
			"stop after this long"),
		define(perAgent, "hostname", displayName, func(v *values) *string { return &v.agent.Hostname },
			"name of this host in events, if not the system's"),
		define(perAgent, "on-alert", command, func(v *values) *string { return &v.agent.OnAlert.Line },
			"program and arguments to run for each alert, without a shell"),
		define(perAgent, "on-alert-states", listOf(oneOf("states", sink.Predicted, sink.Firing, sink.Resolved)), func(v *values) *[]sink.State { return &v.agent.OnAlert.States },
			"states that the program runs for; resolved always follows what it ran for"),
		define(perAgent, "on-alert-cooldown", duration, func(v *values) *time.Duration { return &v.agent.OnAlert.Cooldown },
			"least time between the episodes of one target that the program runs for"),
		define(perAgent, "on-alert-timeout", positive(duration), func(v *values) *time.Duration { return &v.agent.OnAlert.Timeout },
			"time after which the program is killed"),
		define(perAgent, "state-dir", path("directory"), func(v *values) *string { return &v.agent.StateDir },
			"save baselines and models here, so that a restart is warm"),
		define(perAgent, "recorder-dir", path("directory"), func(v *values) *string { return &v.agent.RecorderDir },
			"save the probes around each incident here"),
		define(perAgent, "recorder-max-size", byteSize(recorder.MinSize, false), func(v *values) *int64 { return &v.agent.RecorderMaxSize },
			"disk space for saved incidents"),
		define(perAgent, "status-socket", socketPath, func(v *values) *string { return &v.agent.StatusSocket },
			"answer probe status on this Unix socket"),
	}
}
