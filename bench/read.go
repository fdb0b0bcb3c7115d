package main

import (
	"bufio"
	"bytes"
	"encoding/json"
	"math"
	"net"
	"net/http"
	"os"
	"time"

	dto "github.com/prometheus/client_model/go"
	"github.com/prometheus/common/expfmt"
	"github.com/prometheus/common/model"
)

// A line holds the fields of the agent's JSON that the benchmark reads.
type line struct {
	Type, State             string
	Time                    time.Time
	Sent, Received, Skipped float64
	P50                     float64 `json:"rtt_p50_ms"`
	P99                     float64 `json:"rtt_p99_ms"`
	Max                     float64 `json:"rtt_max_ms"`
}

// A totals sums up the agent's output. Its RTTs are those of the worst summary.
type totals struct {
	samples, alerts         int
	sent, received, skipped float64
	p50, p99, max           time.Duration
}

func readRun(path string) (t totals) {
	file := must(os.Open(path))
	defer file.Close()
	for lines := bufio.NewScanner(file); lines.Scan(); {
		if bytes.HasPrefix(lines.Bytes(), []byte(`{"type":"sample"`)) {
			t.samples++
			continue
		}
		var l line
		must(0, json.Unmarshal(lines.Bytes(), &l))
		if l.Type == "alert" {
			t.alerts++
		}
		t.sent, t.received, t.skipped = t.sent+l.Sent, t.received+l.Received, t.skipped+l.Skipped
		t.p50, t.p99, t.max = max(t.p50, time.Duration(l.P50*1e6)), max(t.p99, time.Duration(l.P99*1e6)), max(t.max, time.Duration(l.Max*1e6))
	}
	return t
}

type page map[string]*dto.MetricFamily

// fetch gets /metrics from the near host, as Prometheus would.
func (r *rig) fetch(read func(*http.Response)) {
	var conn net.Conn
	r.near.Do(func() (err error) { conn, err = net.Dial("tcp", metricsAddress); return err })
	defer conn.Close()
	client := http.Client{Transport: &http.Transport{Dial: func(string, string) (net.Conn, error) { return conn, nil }}}
	response := must(client.Get("http://" + metricsAddress + "/metrics"))
	defer response.Body.Close()
	read(response)
}

func (r *rig) scrape() (p page) {
	r.fetch(func(response *http.Response) {
		parser := expfmt.NewTextParser(model.UTF8Validation)
		p = must(parser.TextToMetricFamilies(response.Body))
	})
	return p
}

func sum(p page, name string) (total float64) {
	for _, m := range p[name].GetMetric() {
		total += m.GetCounter().GetValue() + m.GetGauge().GetValue()
	}
	return total
}

// bucketOf returns the upper bound of the bucket that holds a quantile.
func bucketOf(family *dto.MetricFamily, q float64) time.Duration {
	histogram := family.GetMetric()[0].GetHistogram()
	for _, b := range histogram.GetBucket() {
		if float64(b.GetCumulativeCount()) >= q*float64(histogram.GetSampleCount()) {
			return time.Duration(b.GetUpperBound() * 1e9)
		}
	}
	return math.MaxInt64
}
