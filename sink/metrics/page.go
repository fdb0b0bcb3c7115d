package metrics

import (
	"slices"
	"strings"

	dto "github.com/prometheus/client_model/go"

	"probe/sink"
)

// A page gathers the series of one scrape into their families.
type page struct {
	families []*dto.MetricFamily
	byName   map[string]*dto.MetricFamily
}

func (p *page) add(name, help string, kind dto.MetricType, m *dto.Metric) {
	family := p.byName[name]
	if family == nil {
		family = &dto.MetricFamily{Name: new(name), Help: new(help), Type: new(kind)}
		p.byName[name] = family
		p.families = append(p.families, family)
	}
	family.Metric = append(family.Metric, m)
}

func (p *page) gauge(name, help string, value float64, l labels) {
	p.add(name, help, dto.MetricType_GAUGE, &dto.Metric{Label: l, Gauge: &dto.Gauge{Value: &value}})
}

func (p *page) counter(name, help string, value float64, l labels) {
	p.add(name, help, dto.MetricType_COUNTER, &dto.Metric{Label: l, Counter: &dto.Counter{Value: &value}})
}

func (p *page) histogram(name, help string, h *sink.Histogram, l labels) {
	var count uint64
	buckets := make([]*dto.Bucket, len(sink.HistogramBounds))
	for i, bound := range sink.HistogramBounds {
		count += h.Buckets[i]
		buckets[i] = &dto.Bucket{UpperBound: new(float64(bound) / 1e9), CumulativeCount: new(count)}
	}
	count += h.Buckets[len(buckets)]
	p.add(name, help, dto.MetricType_HISTOGRAM, &dto.Metric{
		Label: l, Histogram: &dto.Histogram{SampleCount: &count, SampleSum: new(h.Sum), Bucket: buckets},
	})
}

type labels []*dto.LabelPair

// with leaves l as it is, for other series to share.
func (l labels) with(name, value string) labels {
	return slices.Concat(l, labels{{Name: &name, Value: new(strings.ToValidUTF8(value, "\uFFFD"))}})
}

func (l labels) has(name string) bool {
	return slices.ContainsFunc(l, func(pair *dto.LabelPair) bool { return pair.GetName() == name })
}

func bit(set bool) float64 {
	if set {
		return 1
	}
	return 0
}
