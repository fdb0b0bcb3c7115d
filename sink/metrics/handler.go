package metrics

import (
	"net/http"
	"runtime"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promhttp"
	dto "github.com/prometheus/client_model/go"

	"probe/sink"
)

// maxScrapes serves a pair of Prometheus servers and a person, and bounds the
// memory that a flood of requests can take.
const maxScrapes = 3

// Agent is what the agent says about itself.
type Agent struct {
	Version      string
	ReloadFailed bool                  // the last reload did
	Drops        map[string]sink.Drops // by output
	Command      sink.CommandCounts
	// RecordingFailures counts the parts of flight recordings that were not saved.
	RecordingFailures uint64
}

// Handler serves the metrics. It calls each function once for each scrape.
func Handler(targets func() []sink.Status, agent func() Agent) http.Handler {
	process := prometheus.NewRegistry()
	process.MustRegister(collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	// A Collector would have every series built, hashed and sorted again at each
	// scrape. A Gatherer hands over the result, with a target's labels made once.
	gather := prometheus.GathererFunc(func() ([]*dto.MetricFamily, error) {
		p := page{byName: make(map[string]*dto.MetricFamily)}
		p.families, _ = process.Gather() // without /proc, the rest is still worth having
		p.addAgent(agent())
		for _, status := range targets() {
			p.addTarget(&status)
		}
		return p.families, nil
	})
	return promhttp.HandlerFor(gather, promhttp.HandlerOpts{MaxRequestsInFlight: maxScrapes})
}

func (p *page) addAgent(a Agent) {
	threads, _ := runtime.ThreadCreateProfile(nil)
	p.gauge("go_goroutines", "Goroutines that exist.", float64(runtime.NumGoroutine()), nil)
	p.gauge("go_threads", "Threads that have been created.", float64(threads), nil)
	p.gauge("probe_build_info", "The agent's version.", 1, labels{}.with("version", a.Version))
	p.gauge("probe_config_last_reload_successful", "Whether the last reload of the configuration worked.", bit(!a.ReloadFailed), nil)
	for name, drops := range a.Drops {
		const family, help = "probe_output_dropped_lines_total", "Lines that an output could not deliver."
		output := labels{}.with("output", name)
		p.counter(family, help, float64(drops.Samples), output.with("type", "sample"))
		p.counter(family, help, float64(drops.Summaries), output.with("type", "summary"))
		p.counter(family, help, float64(drops.Alerts), output.with("type", "alert"))
	}
	p.counter("probe_command_runs_total", "Runs of the alert command.", float64(a.Command.Runs), nil)
	p.counter("probe_command_failures_total", "Runs of the alert command that failed or were killed.", float64(a.Command.Failures), nil)
	p.counter("probe_command_skipped_total", "Episodes that ended before the alert command was free to run.", float64(a.Command.Skipped), nil)
	p.counter("probe_recording_failures_total", "Parts of flight recordings that were not saved.", float64(a.RecordingFailures), nil)
}
