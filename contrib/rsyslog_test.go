package contrib

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"probe/internal/netlab"
	"probe/sink"
)

func TestRsyslog(t *testing.T) {
	t.Parallel()
	netlab.Need(t, "rsyslogd")
	dir, port := t.TempDir(), freePort()
	if err := os.Mkdir(filepath.Join(dir, "probe"), 0o700); err != nil {
		t.Fatal(err)
	}
	// The outputs start first, and must find the collector by themselves.
	outputs := sink.NewOutputs(nil, sink.NewLog(t.Output()))
	if err := outputs.Set([]string{dir + "/probe/probe.jsonl", "tcp://127.0.0.1:" + port, "udp://127.0.0.1:" + port}, 0); err != nil {
		t.Fatal(err)
	}
	defer outputs.Close(t.Context())

	var alerts, summaries strings.Builder
	alertLines, summaryLines := sink.NewWriter(&alerts), sink.NewWriter(&summaries)
	origin := &sink.Origin{Host: "web1", Target: hostile}
	outputs.Sample(&sink.Sample{Origin: origin, Time: time.Now(), Status: sink.Lost})
	sink.Multi{outputs, summaryLines}.Summary(&sink.Summary{Origin: origin, Time: time.Now()})
	sink.Multi{outputs, alertLines}.Alert(&sink.Alert{Origin: origin, Time: time.Now(), Kind: sink.Down, State: sink.Firing})
	if alertLines.Flush() != nil || summaryLines.Flush() != nil {
		t.Fatal("cannot write to memory")
	}

	shipped := adapt(t, "rsyslog/probe.conf", "/var/log", dir, "9514", port)
	config := write(t, "rsyslog.conf", `global(workDirectory="`+dir+`") include(file="`+shipped+`")`)
	serve(t, "rsyslogd", "-n", "-iNONE", "-f", config)
	for name, line := range map[string]string{"probe-alerts.jsonl": alerts.String(), "probe-summaries.jsonl": summaries.String()} {
		eventually(t, "the line from each output in "+name, func() bool {
			text, _ := os.ReadFile(filepath.Join(dir, name))
			return string(text) == strings.Repeat(line, 3)
		})
	}
}
