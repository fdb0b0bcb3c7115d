package contrib

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"regexp"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"probe/internal/netlab"
	"probe/sink"
	"probe/sink/metrics"
)

func TestRules(t *testing.T) {
	netlab.Need(t, "promtool")
	run(t, "", "promtool", "test", "rules", "prometheus/rules_test.yml")
}

// busyAgent serves two targets whose counters grow with each scrape.
func busyAgent(t *testing.T) *httptest.Server {
	var scrapes atomic.Uint64
	server := httptest.NewServer(metrics.Handler(func() []sink.Status {
		n := scrapes.Add(1)
		plain := sink.Status{
			Origin: &sink.Origin{Target: "gw", Address: "192.0.2.1"}, Counts: sink.Counts{Sent: 100 * n, Lost: n},
			Baseline: time.Millisecond, Threshold: time.Second, Forecast: sink.Forecast{RTT: time.Millisecond},
		}
		for range n {
			plain.RTTs.Add(time.Millisecond)
		}
		odd := plain
		odd.Origin = &sink.Origin{Target: hostile, Labels: []sink.Label{{Name: "le", Value: "\xff"}, {Name: "site", Value: hostile}}}
		return []sink.Status{plain, odd}
	}, func() metrics.Agent {
		return metrics.Agent{Version: "1", Drops: map[string]sink.Drops{"stdout": {}}}
	}))
	t.Cleanup(server.Close)
	return server
}

type series struct {
	Metric map[string]string
	Value  [2]any
}

// query returns nothing while Prometheus is starting.
func query(t *testing.T, server, expr string) []series {
	t.Helper()
	response, err := http.PostForm("http://"+server+"/api/v1/query", url.Values{"query": {expr}})
	if err != nil {
		return nil
	}
	defer response.Body.Close()
	var answer struct {
		Error string
		Data  struct{ Result []series }
	}
	if json.NewDecoder(response.Body).Decode(&answer) == nil && answer.Error != "" {
		t.Fatalf("%s: %s", expr, answer.Error)
	}
	return answer.Data.Result
}

func TestPrometheus(t *testing.T) {
	t.Parallel()
	netlab.Need(t, "prometheus", "promtool")
	agent := busyAgent(t)
	response := must(http.Get(agent.URL))
	defer response.Body.Close()
	run(t, string(must(io.ReadAll(response.Body))), "promtool", "check", "metrics")

	server := "127.0.0.1:" + freePort()
	config := write(t, "prometheus.yml", fmt.Sprintf(
		"scrape_configs: [{job_name: probe, scrape_interval: 500ms, static_configs: [{targets: [%q]}]}]", agent.Listener.Addr()))
	serve(t, "prometheus", "--config.file", config, "--storage.tsdb.path", t.TempDir(), "--web.listen-address", server)
	eventually(t, "two scrapes", func() bool { return len(query(t, server, "rate(probe_sent_total[1m])")) == 2 })

	if got := query(t, server, `probe_sent_total{site!=""}`); len(got) != 1 || got[0].Metric["target"] != hostile || got[0].Metric["site"] != hostile {
		t.Errorf("the hostile name came out as %q", got)
	}

	var dashboard struct {
		Panels []struct {
			Title   string
			Targets []struct{ Expr string }
		}
	}
	text := must(os.ReadFile("grafana/dashboard.json"))
	if err := json.Unmarshal(text, &dashboard); err != nil || len(dashboard.Panels) == 0 {
		t.Fatalf("the dashboard has no panels: %v", err)
	}
	variables := strings.NewReplacer("$instance", ".*", "$target", "gw", "$__rate_interval", "1m")
	for _, panel := range dashboard.Panels {
		for _, target := range panel.Targets {
			if got := query(t, server, variables.Replace(target.Expr)); len(got) == 0 || got[0].Value[1] == "NaN" {
				t.Errorf("panel %q: %s gives %v", panel.Title, target.Expr, got)
			}
		}
	}

	// The rules' own tests feed them made-up series, which would outlive a renaming.
	text = append(text, must(os.ReadFile("prometheus/rules.yml"))...)
	for _, name := range regexp.MustCompile(`probe_\w+`).FindAllString(string(text), -1) {
		if len(query(t, server, name)) == 0 {
			t.Errorf("the agent serves no %s", name)
		}
	}
}
