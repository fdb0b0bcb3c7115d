package eval

// A Report is the result of a backtest. As JSON it is the output of --json, in
// which a figure that has no value is absent.
type Report struct {
	// Model is the agent's, and Threshold the rule that it was given.
	Model     string `json:"model"`
	Threshold string `json:"threshold"`
	Paths     []Path `json:"paths"`
	// Pooled is there for more than one path.
	Pooled *Pooled `json:"pooled,omitzero"`
}

// A Path is one target of one file.
type Path struct {
	File     string  `json:"file"`
	Target   string  `json:"target"`
	Probes   int     `json:"probes"`
	Replies  int     `json:"replies"` // late ones too
	Late     int     `json:"late"`
	Lost     int     `json:"lost"` // and never answered
	Duration float64 `json:"duration_s"`
	Interval float64 `json:"interval_ms,omitzero"`
	Min      float64 `json:"rtt_min_ms,omitzero"`
	Mean     float64 `json:"rtt_mean_ms,omitzero"`
	Max      float64 `json:"rtt_max_ms,omitzero"`
	// Threshold is the one in force at the end.
	Threshold float64 `json:"threshold_ms,omitzero"`

	Horizons []Horizon `json:"horizons,omitzero"`
	// Warnings is absent where the recording is too short or its probes too far apart.
	Warnings   *Warnings   `json:"warnings,omitzero"`
	Thresholds []Threshold `json:"thresholds,omitzero"`
	Suggested  *Threshold  `json:"suggested,omitzero"`
	Verdict    string      `json:"verdict"`
}

// Pooled is all the paths together. Counts are summed and ratios are geometric
// means, so that a slow path weighs no more than a fast one.
type Pooled struct {
	Horizons []Horizon `json:"horizons,omitzero"`
	Warnings *Warnings `json:"warnings,omitzero"`
	Verdict  string    `json:"verdict"`
}

// A Horizon is how the forecasts some steps ahead did.
type Horizon struct {
	Steps   int `json:"steps"`
	Checked int `json:"checked"`
	// Coverage is the share of RTTs that fell in the agent's interval.
	Coverage *float64   `json:"coverage,omitzero"`
	Models   []Accuracy `json:"models"` // the agent's first
}

// Accuracy is one model's errors. Ratios are to those of repeating the last RTT.
type Accuracy struct {
	Model     string  `json:"model"`
	RMSE      float64 `json:"rmse_ms,omitzero"`
	MAE       float64 `json:"mae_ms,omitzero"`
	RMSERatio float64 `json:"rmse_ratio,omitzero"`
	MAERatio  float64 `json:"mae_ratio,omitzero"`
	Gamma     float64 `json:"gamma,omitzero"`
	MSE       float64 `json:"mse,omitzero"`
	MRE       float64 `json:"mre,omitzero"`
	// WorstRatio is the highest RMSERatio among pooled paths.
	WorstRatio float64 `json:"worst_rmse_ratio,omitzero"`
}

// Warnings is how well congestion was foreseen.
type Warnings struct {
	Episodes    int           `json:"episodes"`
	Methods     []Method      `json:"methods"` // the agent first
	Reliability []Reliability `json:"reliability,omitempty"`
	ETA         *ETA          `json:"eta,omitzero"`
}

// A Method is one way of warning, at its best setting if it has any.
type Method struct {
	Method  string  `json:"method"`
	Setting string  `json:"setting,omitzero"`
	Warned  int     `json:"warned"`
	Missed  int     `json:"missed"`
	False   int     `json:"false"`
	LeadP10 float64 `json:"lead_p10_ms,omitzero"`
	LeadP50 float64 `json:"lead_p50_ms,omitzero"`
	LeadP90 float64 `json:"lead_p90_ms,omitzero"`
}

// Reliability is the warnings whose probability lay in one range: its mean, and
// the share of them that congestion followed.
type Reliability struct {
	From     float64 `json:"from"`
	To       float64 `json:"to"`
	Warnings int     `json:"warnings"`
	Claimed  float64 `json:"claimed"`
	Happened float64 `json:"happened"`
}

// ETA holds eta_ms against the time that congestion took, where it came.
type ETA struct {
	Warnings int     `json:"warnings"`
	Said     float64 `json:"said_p50_ms"`
	Took     float64 `json:"took_p50_ms"`
	OffP50   float64 `json:"error_p50_ms"`
	OffP90   float64 `json:"error_p90_ms"`
}

// A Threshold is what one absolute threshold would have given.
type Threshold struct {
	RTT       float64 `json:"threshold_ms"`
	Congested float64 `json:"congested_share"`
	Incidents int     `json:"incidents"`
	PerHour   float64 `json:"incidents_per_hour"`
}
