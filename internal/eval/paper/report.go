package paper

import (
	"fmt"
	"strconv"
	"strings"

	"probe/internal/eval"
)

// A Report is the paper's Table 1, measured again. As JSON it is the output of
// --paper --json.
type Report struct {
	Windows  int       `json:"windows"`
	Horizons []Horizon `json:"horizons"`
}

// A Horizon is the table's rows for one number of steps.
type Horizon struct {
	Steps     int     `json:"steps"`
	Published []Cells `json:"published"` // AR, RBF and RNN
	Measured  []Cells `json:"measured"`  // those, the repeat, and the agent's model
}

// Cells are one model's figures. A measured one is the median over the windows.
type Cells struct {
	Model string  `json:"model"`
	Gamma float64 `json:"gamma,omitzero"`
	MSE   float64 `json:"mse"`
	MRE   float64 `json:"mre,omitzero"`
	Time  float64 `json:"time_ms"` // for 200 forecasts
}

// published is Table 1 and the timings as printed, by horizon. It gives MRE
// only at 10 steps.
var published = [][]Cells{
	{{"AR", 0.8871, 0.0023, 0, 16}, {"RBF", 0.9400, 0.0010, 0, 78}, {"RNN", 0.9718, 9.6492e-4, 0, 47}},
	{{"AR", 0.7694, 0.0214, 0, 16}, {"RBF", 0.8345, 0.0028, 0, 78}, {"RNN", 0.9635, 6.5014e-4, 0, 47}},
	{{"AR", 0.5807, 0.1146, 0.4761, 16}, {"RBF", 0.7048, 0.0046, 0.1653, 78}, {"RNN", 0.9086, 0.0015, 0.1521, 47}},
}

// String lays the report out for people.
func (r *Report) String() string {
	w := new(strings.Builder)
	eval.Paragraph(w, fmt.Sprintf("Table 1 of Hu et al. as published, and as measured here: the median over %s of %d samples, "+
		"%d to train and %d to test.", eval.Count(r.Windows, "window"), windowSize, trainSize, testSize))

	var t eval.Table
	row := func(h Horizon, steps, name string, cell func(Cells) string) {
		cells := []string{steps, name}
		for _, c := range h.Published {
			cells = append(cells, cell(c))
		}
		cells = append(cells, "|")
		for _, c := range h.Measured {
			cells = append(cells, cell(c))
		}
		t.Row(cells...)
	}
	first := r.Horizons[0]
	t.Row()
	t.Row("", "", "published", "", "", "|", "measured")
	row(first, "steps", "", func(c Cells) string { return c.Model })
	for _, h := range r.Horizons {
		row(h, strconv.Itoa(h.Steps), "γ", func(c Cells) string { return eval.Fixed(c.Gamma, 4) })
		row(h, "", "MSE", func(c Cells) string { return eval.Fixed(c.MSE, 6) })
		row(h, "", "MRE %", func(c Cells) string { return eval.Fixed(100*c.MRE, 2) })
	}
	row(first, "", "time ms", func(c Cells) string { return eval.Digits(c.Time, 2) })
	t.Write(w, 2)

	fmt.Fprintln(w)
	eval.Paragraph(w, "γ is the correlation, MSE the squared error over the squared RTT, and MRE the largest relative error. "+
		"Time is for 200 forecasts, and for the last column includes learning from each reply.")
	eval.Paragraph(w, r.verdict())
	return w.String()
}

// verdict holds the agent's model against the paper's RNN column.
func (r *Report) verdict() string {
	var short []string
	var model string
	for _, h := range r.Horizons {
		rnn, own := h.Published[len(h.Published)-1], h.Measured[len(h.Measured)-1]
		model = own.Model
		for _, cell := range []struct {
			name   string
			beaten bool
		}{{"γ", own.Gamma > rnn.Gamma}, {"MSE", own.MSE < rnn.MSE}, {"MRE", rnn.MRE == 0 || own.MRE < rnn.MRE}} {
			if !cell.beaten {
				short = append(short, cell.name+" at "+eval.Count(h.Steps, "step"))
			}
		}
	}
	if short == nil {
		return fmt.Sprintf("The %s model beats every published cell of the RNN column.", model)
	}
	return fmt.Sprintf("The %s model falls short of the published RNN column in %s.", model, strings.Join(short, ", "))
}
