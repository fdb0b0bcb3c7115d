package sink

import "time"

// A Sink takes events. Its methods never block and keep no reference to the
// event, apart from its Origin. They are safe for concurrent use, except in a
// Sink that is documented to serve one target.
type Sink interface {
	Sample(*Sample)
	Summary(*Summary)
	Alert(*Alert)
}

// An Origin says who probed what. One value is shared by a target's events and
// must not change once it is in use.
type Origin struct {
	Host    string
	Target  string // as the user wrote it, or its configured name
	Address string // empty while unknown
	// Protocol is "icmp" or "udp", or empty where a recording does not say.
	Protocol string
	Labels   []Label // sorted by name
}

// A Label is a user's own tag on a target.
type Label struct{ Name, Value string }

// Outcome is what became of a probe.
type Outcome string

// The outcomes. A probe that is Lost is reported again if its reply comes Late.
const (
	OK        Outcome = "ok"
	Lost      Outcome = "lost"
	Late      Outcome = "late"
	Duplicate Outcome = "duplicate"
	Error     Outcome = "error"
)

// Fault is the kind of an Error outcome.
type Fault string

// The faults.
const (
	Refused   Fault = "refused"    // an ICMP error came in place of a reply
	NotSent   Fault = "not_sent"   // the probe never left the host
	LocalDrop Fault = "local_drop" // the host's receive buffer overflowed
)

// A Sample is the outcome of one probe.
type Sample struct {
	*Origin
	Time time.Time // when the probe was sent
	// Elapsed is Time on the run's monotonic clock, which a replay goes by.
	Elapsed time.Duration
	Seq     uint64
	Status  Outcome
	RTT     time.Duration // for OK, Late and Duplicate
	// Held is how long after Time + RTT the outcome was known: the reflector's
	// own time for a reply, the whole wait for anything else.
	Held      time.Duration
	Reordered bool
	Fault     Fault  // for Error
	Cause     string // for Error, in words
	Forecasts []Forecast
}

// A Forecast is the RTT expected of the probe Horizon slots after a reply's.
// Low and High bound its interval, and are zero where the model has none.
type Forecast struct {
	Horizon        int
	RTT, Low, High time.Duration
}

// Counts accounts for probes. Over a run, Sent = Received + Lost + LocalDrops +
// those in flight. Late and Refused are parts of Lost, and Reordered is a part
// of Received. Skipped and SendErrors never left the host.
type Counts struct {
	Sent, Received, Lost, Late, Refused uint64
	Duplicate, Reordered                uint64
	Skipped, SendErrors, LocalDrops     uint64
}

// A Summary covers one window of one target.
type Summary struct {
	*Origin
	Time   time.Time // the window's end
	Window time.Duration
	Counts
	InFlight int // at the window's end
	// The RTT figures are unset in a window without a reply.
	Min, Mean, P50, P99, Max, Jitter time.Duration
	// Baseline and Threshold are zero until known.
	Baseline, Threshold time.Duration
	Congested           time.Duration
	Open                OpenAlerts
	Forecasts           []ForecastScore
	Warnings            WarningScore
}

// OpenAlerts holds the state of each kind of alert: Predicted, Firing, or empty.
type OpenAlerts struct{ Congestion, Loss, Down State }

// A ForecastScore says how the forecasts at one horizon did in a window.
type ForecastScore struct {
	Horizon int
	Checked int // forecasts whose probe was answered; the rest is unset at 0
	// RMSE is the model's error, RepeatRMSE that of repeating the last RTT.
	RMSE, RepeatRMSE time.Duration
	// Covered counts the outcomes that fell in the forecast's interval.
	Covered int
}

// A WarningScore is a path's record of congestion warnings since the agent
// first saw the path.
type WarningScore struct {
	Episodes uint64 // times congestion fired
	Right    uint64 // warnings that congestion followed
	Wrong    uint64 // warnings that it did not
	Withheld uint64 // warnings not given, because recent ones were mostly wrong
	// MeanLead is over the Right warnings.
	MeanLead time.Duration
	// Holding is set while warnings are being withheld.
	Holding bool
}

// Kind is what an alert is about.
type Kind string

// The kinds of alert.
const (
	Congestion Kind = "congestion"
	Loss       Kind = "loss"
	Down       Kind = "down"
)

// State is a step in an alert's episode. Each is said at most once, in this
// order, and every episode ends Resolved.
type State string

// The states.
const (
	Predicted State = "predicted"
	Firing    State = "firing"
	Resolved  State = "resolved"
)

// Reason is why an alert was resolved.
type Reason string

// The reasons.
const (
	Recovered   Reason = "recovered"
	NeverCame   Reason = "never came"
	Rebaselined Reason = "rebaselined"
	WentDown    Reason = "down" // the down alert took over
	Stopped     Reason = "stopped"
	Removed     Reason = "removed"
)

// An Alert is a change in an episode's state.
type Alert struct {
	*Origin
	Time  time.Time // when the agent knew
	Kind  Kind
	State State
	// ID is shared by an episode's events, and unique across hosts and restarts.
	ID string
	// RTT, Threshold and Baseline are zero where the path has none yet.
	RTT, Threshold, Baseline time.Duration

	// For Predicted: the RTT expected, the time until the threshold is crossed,
	// and the probability that it will be.
	Forecast, ETA time.Duration
	Probability   float64

	// For Firing congestion: the time since Predicted, zero without a warning.
	Lead time.Duration
	// For Loss: the share of probes lost in the window, from 0 to 1.
	LossRatio float64
	// For Firing Loss and Down: the cause where known, and what might help.
	Cause, Hint string

	// For Resolved.
	Duration, Peak time.Duration
	Reason         Reason
}
