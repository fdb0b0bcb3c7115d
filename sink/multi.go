package sink

// Multi passes each event to all of its sinks, in order.
type Multi []Sink

// Sample implements [Sink].
func (m Multi) Sample(s *Sample) {
	for _, sink := range m {
		sink.Sample(s)
	}
}

// Summary implements [Sink].
func (m Multi) Summary(s *Summary) {
	for _, sink := range m {
		sink.Summary(s)
	}
}

// Alert implements [Sink].
func (m Multi) Alert(a *Alert) {
	for _, sink := range m {
		sink.Alert(a)
	}
}

// WithoutSamples returns a Sink that passes only summaries and alerts to s.
func WithoutSamples(s Sink) Sink { return withoutSamples{s} }

type withoutSamples struct{ Sink }

func (withoutSamples) Sample(*Sample) {}
