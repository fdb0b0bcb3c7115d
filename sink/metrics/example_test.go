package metrics_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"

	"probe/sink"
	"probe/sink/metrics"
)

func ExampleHandler() {
	targets := func() []sink.Status {
		gateway := &sink.Origin{Target: "gateway", Labels: []sink.Label{{Name: "site", Value: "ams"}}}
		return []sink.Status{{Origin: gateway, Counts: sink.Counts{Sent: 2000}}}
	}
	handler := metrics.Handler(targets, func() metrics.Agent { return metrics.Agent{Version: "1.0"} })

	page := httptest.NewRecorder()
	handler.ServeHTTP(page, httptest.NewRequest(http.MethodGet, "/metrics", nil))
	for line := range strings.Lines(page.Body.String()) {
		if strings.HasPrefix(line, "probe_sent_total") {
			fmt.Print(line)
		}
	}
	// Output: probe_sent_total{target="gateway",site="ams"} 2000
}
