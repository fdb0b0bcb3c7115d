package eval

import (
	"fmt"
	"io"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"probe/predictor"
	"probe/sink"
)

// String lays the report out for people.
func (r *Report) String() string {
	w := new(strings.Builder)
	for i := range r.Paths {
		if i > 0 {
			fmt.Fprintln(w)
		}
		r.Paths[i].write(w, r.Threshold)
	}
	if r.Pooled != nil {
		r.writePooled(w)
	}
	return w.String()
}

func (p *Path) name() string {
	if p.File == "-" {
		return sink.Printable(p.Target)
	}
	if p.Target == p.File || p.Target == filepath.Base(p.File) {
		return sink.Printable(p.File)
	}
	return sink.Printable(p.Target + " in " + p.File)
}

func (p *Path) write(w io.Writer, rule string) {
	fmt.Fprintf(w, "== %s\n%s", p.name(), Count(p.Probes, "probe"))
	if p.Interval > 0 {
		fmt.Fprintf(w, " in %s, one every %s", duration(1000*p.Duration), duration(p.Interval))
	}
	if p.Replies > 0 {
		fmt.Fprintf(w, "; %.2f %% lost", 100*share(p.Lost, p.Probes))
		if p.Late > 0 {
			fmt.Fprintf(w, ", %d late", p.Late)
		}
		fmt.Fprintf(w, "; RTT min/mean/max %s/%s/%s ms", Digits(p.Min, 3), Digits(p.Mean, 3), Digits(p.Max, 3))
	}
	fmt.Fprintln(w)
	p.writeAccuracy(w)
	if p.Warnings != nil && p.Threshold > 0 {
		if _, err := time.ParseDuration(rule); err != nil || rule[0] == '+' {
			rule += fmt.Sprintf(" (%s ms at the end)", Digits(p.Threshold, 3))
		}
		p.Warnings.write(w, rule)
	}
	p.writeThresholds(w)
	fmt.Fprintln(w)
	Paragraph(w, p.Verdict)
	if s := p.Suggested; s != nil {
		fmt.Fprintf(w, "Suggested: --threshold %gms, for %s incidents an hour (%d in %s, congested %.1f %% of it).\n",
			s.RTT, Digits(s.PerHour, 2), s.Incidents, duration(1000*p.Duration), 100*s.Congested)
	}
}

func (p *Path) writeAccuracy(w io.Writer) {
	if len(p.Horizons) == 0 {
		return
	}
	fmt.Fprintln(w, "\nForecast error (/last is the ratio to repeating the last RTT: under 1 is better)")
	t := Table{{"ahead", "model", "RMSE ms", "/last", "MAE ms", "/last", "γ", "MSE", "MRE"}}
	for _, h := range p.Horizons {
		if len(t) > 1 {
			t.Row()
		}
		labels := []string{Count(h.Steps, "step"), "= " + duration(float64(h.Steps)*p.Interval)}
		for k, a := range h.Models {
			label := ""
			if k < len(labels) {
				label = labels[k]
			}
			t.Row(label, a.Model, Digits(a.RMSE, 3), Fixed(a.RMSERatio, 2), Digits(a.MAE, 3), Fixed(a.MAERatio, 2),
				Fixed(a.Gamma, 4), Digits(a.MSE, 2), percent(a.MRE))
		}
	}
	t.Write(w, 2)
	writeCoverage(w, p.Horizons)
}

func writeCoverage(w io.Writer, horizons []Horizon) {
	var held []string
	for _, h := range horizons {
		if h.Coverage != nil {
			held = append(held, fmt.Sprintf("%.1f %% at %d", 100**h.Coverage, h.Steps))
		}
	}
	if held != nil {
		fmt.Fprintln(w)
		Paragraph(w, fmt.Sprintf("The %s interval held %s steps.", percent(predictor.Coverage), strings.Join(held, ", ")))
	}
}

func (s *Warnings) write(w io.Writer, rule string) {
	fmt.Fprintf(w, "\nWarnings for --threshold %s: %s", rule, Count(s.Episodes, "episode"))
	if s.Episodes == 0 {
		fmt.Fprintf(w, ", %s\n", Count(s.Methods[0].False, "false alert"))
		return
	}
	fmt.Fprintln(w)
	t := Table{{"method", "best setting, with hindsight", "warned", "", "lead ms p10/50/90", "missed", "false"}}
	for _, m := range s.Methods {
		lead := none
		if m.Warned > 0 {
			lead = fmt.Sprintf("%.0f/%.0f/%.0f", m.LeadP10, m.LeadP50, m.LeadP90)
		}
		t.Row(m.Method, m.Setting, strconv.Itoa(m.Warned), percent(share(m.Warned, s.Episodes)), lead,
			strconv.Itoa(m.Missed), strconv.Itoa(m.False))
	}
	t.Write(w, 2)
	if len(s.Reliability) == 0 {
		return
	}
	t = Table{{}, {"probability", "warnings", "claimed", "happened"}}
	for _, bin := range s.Reliability {
		t.Row(fmt.Sprintf("%.2f to %.2f", bin.From, bin.To), strconv.Itoa(bin.Warnings), percent(bin.Claimed), percent(bin.Happened))
	}
	t.Write(w, 1)
	if e := s.ETA; e != nil {
		fmt.Fprintf(w, "  eta_ms: median %.0f said, %.0f taken; within %.0f ms for half of the warnings, %.0f for 9 in 10\n",
			e.Said, e.Took, e.OffP50, e.OffP90)
	}
}

func (p *Path) writeThresholds(w io.Writer) {
	if p.Suggested == nil {
		return
	}
	fmt.Fprintln(w, "\nWhat other thresholds would give")
	t := Table{{"threshold", "congested", "incidents", "an hour"}}
	for _, rung := range p.Thresholds {
		t.Row(fmt.Sprintf("%g ms", rung.RTT), fmt.Sprintf("%.2f %%", 100*rung.Congested),
			strconv.Itoa(rung.Incidents), Digits(rung.PerHour, 2))
	}
	t.Write(w, 0)
}

func (r *Report) writePooled(w io.Writer) {
	fmt.Fprintf(w, "\n== All %d paths\n", len(r.Paths))
	r.writeOverview(w)
	if horizons := r.Pooled.Horizons; len(horizons) > 0 {
		fmt.Fprintln(w, "\nRMSE over that of repeating the last RTT (geometric mean, and the worst of any path)")
		header := []string{"model"}
		for _, h := range horizons {
			header = append(header, Count(h.Steps, "step"))
		}
		t := Table{append(header, "worst")}
		for k, a := range horizons[0].Models {
			row, worst := []string{a.Model}, 0.0
			for _, h := range horizons {
				row, worst = append(row, Fixed(h.Models[k].RMSERatio, 3)), max(worst, h.Models[k].WorstRatio)
			}
			t.Row(append(row, Fixed(worst, 2))...)
		}
		t.Write(w, 1)
		writeCoverage(w, horizons)
	}
	if r.Pooled.Warnings != nil {
		r.Pooled.Warnings.write(w, r.Threshold)
	}
	fmt.Fprintln(w)
	Paragraph(w, r.Pooled.Verdict)
}

// writeOverview gives each path a line.
func (r *Report) writeOverview(w io.Writer) {
	const nameWidth = 40
	t := Table{{}, {"path", "RMSE/last", "episodes", "warned", "missed", "false", "suggested"}}
	for _, p := range r.Paths {
		name := []rune(sink.Printable(p.Target))
		if len(name) > nameWidth {
			name = append(name[:nameWidth-1], '…')
		}
		row := []string{string(name), Fixed(meanRatio(p.Horizons), 2), none, none, none, none, none}
		if s := p.Warnings; s != nil {
			for i, n := range []int{s.Episodes, s.Methods[0].Warned, s.Methods[0].Missed, s.Methods[0].False} {
				row[2+i] = strconv.Itoa(n)
			}
		}
		if p.Suggested != nil {
			row[6] = fmt.Sprintf("%g ms", p.Suggested.RTT)
		}
		t.Row(row...)
	}
	t.Write(w, 1)
}

// duration prints milliseconds to three digits, in the unit that suits them.
func duration(ms float64) string {
	for _, unit := range []struct {
		ms   float64
		name string
	}{{24 * 3600e3, "days"}, {3600e3, "h"}, {60e3, "min"}, {1e3, "s"}} {
		if ms >= 2*unit.ms {
			return fmt.Sprintf("%.3g %s", ms/unit.ms, unit.name)
		}
	}
	if ms >= 999.5 {
		return fmt.Sprintf("%.3g s", ms/1e3)
	}
	return fmt.Sprintf("%.3g ms", ms)
}
