package plot

import (
	"bytes"
	"encoding/xml"
	"errors"
	"fmt"
	"image/color"
	"image/png"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"probe/sink"
)

const ms = time.Millisecond

var epoch = time.Unix(0, 0)

// reply is that to a probe every 5 ms.
func reply(origin *sink.Origin, seq int, rtt time.Duration, forecasts ...sink.Forecast) *sink.Sample {
	sent := time.Duration(seq) * 5 * ms
	return &sink.Sample{Origin: origin, Time: epoch.Add(sent), Elapsed: sent, Seq: uint64(seq), Status: sink.OK, RTT: rtt, Forecasts: forecasts}
}

func alert(origin *sink.Origin, at time.Duration, state sink.State, lead time.Duration) *sink.Alert {
	return &sink.Alert{Origin: origin, Time: epoch.Add(at), Kind: sink.Congestion, State: state, Lead: lead, Threshold: 50 * ms}
}

// picture returns the file that a figure makes of some events.
func picture(t *testing.T, name string, feed func(*Figure)) []byte {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	f, err := Create(path)
	if err != nil {
		t.Fatal(err)
	}
	defer f.Discard()
	feed(f)
	if err := f.Save(); err != nil {
		t.Fatal(err)
	}
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return data
}

// texts returns all that is written in an SVG picture, which must be well-formed.
func texts(t *testing.T, feed func(*Figure)) []string {
	t.Helper()
	data := picture(t, "p.svg", feed)
	var svg struct {
		Texts []string `xml:"g>text"`
	}
	if err := xml.Unmarshal(data, &svg); err != nil {
		t.Fatal(err)
	}
	if bytes.Contains(data, []byte("NaN,")) || bytes.Contains(data, []byte(",NaN")) {
		t.Error("a coordinate is NaN")
	}
	return svg.Texts
}

// episodes is 30 s with one episode that was warned of, then one that was not.
func episodes(f *Figure) {
	origin := &sink.Origin{Target: "gateway"}
	for seq := range 6000 {
		rtt := time.Duration(20+seq%40) * ms
		s := reply(origin, seq, rtt, sink.Forecast{Horizon: 10, RTT: rtt, Low: rtt - ms, High: rtt + ms})
		if seq%1000 == 999 {
			s.Status = sink.Lost
		}
		f.Sample(s)
		switch seq {
		case 2000:
			f.Alert(alert(origin, s.Elapsed, sink.Predicted, 0))
		case 2040:
			f.Alert(alert(origin, s.Elapsed, sink.Firing, 200*ms))
		case 4000:
			f.Alert(alert(origin, s.Elapsed, sink.Firing, 0))
		case 2400, 4400:
			f.Alert(alert(origin, s.Elapsed, sink.Resolved, 0))
		}
	}
	f.Summary(&sink.Summary{Origin: origin, Time: epoch.Add(30 * time.Second), Window: 30 * time.Second, Threshold: 50 * ms})
}

func TestPictureNamesWhatItShows(t *testing.T) {
	got := texts(t, episodes)
	for _, want := range []string{
		"gateway", "Close-up: the last episode that was warned of, 200 ms ahead", "40 ms", "25 s", "10.4 s",
		"forecast 10 probes earlier", "90 % interval", "threshold", "predicted", "congested", "lost",
	} {
		if !slices.Contains(got, want) {
			t.Errorf("no %q in %q", want, got)
		}
	}
}

func TestPNGHasEveryInk(t *testing.T) {
	img, err := png.Decode(bytes.NewReader(picture(t, "p.PNG", episodes)))
	if err != nil {
		t.Fatal(err)
	}
	missing := map[color.Color]bool{
		measuredColor: true, forecastColor: true, thresholdColor: true, markStyles[0].color: true, markStyles[1].color: true,
	}
	for y := range img.Bounds().Dy() - 2*legendHeight {
		for x := range img.Bounds().Dx() {
			delete(missing, color.NRGBAModel.Convert(img.At(x, y)))
		}
	}
	if len(missing) > 0 {
		t.Errorf("nothing is drawn in %v", missing)
	}
}

func TestALongRecordingKeepsItsSpike(t *testing.T) {
	const probes, spike = 100_000, 33_333
	target := newTarget("")
	for seq := range probes {
		rtt := 20 * ms
		if seq == spike {
			rtt = 900 * ms
		}
		target.sample(reply(nil, seq, rtt))
	}
	line := target.timeline
	if len(line.columns) > maxColumns {
		t.Errorf("%d columns", len(line.columns))
	}
	if got := line.columns[line.index(spike*5*ms+900*ms)].measured; got != (span{20, 900}) {
		t.Errorf("the spike's column spans %v", got)
	}
	if got := (chart{timeline: &line}).total().probes; got != probes {
		t.Errorf("%d probes kept", got)
	}
}

func TestAForecastIsDrawnWithTheReplyItWasMadeFor(t *testing.T) {
	target := newTarget("")
	rtt := func(seq int) time.Duration { return time.Duration(20+seq) * ms }
	for seq := range 100 {
		target.sample(reply(nil, seq, rtt(seq), sink.Forecast{Horizon: 1, RTT: ms}, sink.Forecast{Horizon: 12, RTT: rtt(seq + 12)}))
	}
	drawn := 0
	for _, c := range target.timeline.columns {
		if !c.forecast.empty() {
			if drawn++; c.forecast != c.measured {
				t.Errorf("a perfect forecast of %v is drawn with %v", c.forecast, c.measured)
			}
		}
	}
	if drawn != 88 {
		t.Errorf("%d forecasts drawn", drawn)
	}
}

func TestOddRecordings(t *testing.T) {
	origin := &sink.Origin{Target: "<b>&\x1b[2J\n"}
	for want, feed := range map[string]func(*Figure){
		"no probes":                            func(*Figure) {},
		`<b>&\x1b[2J\n`:                        func(f *Figure) { f.Sample(reply(origin, 0, 0)) },
		"no replies":                           func(f *Figure) { f.Sample(&sink.Sample{Origin: origin, Time: epoch, Status: sink.Lost}) },
		"0.01 ms":                              func(f *Figure) { f.Sample(reply(origin, 0, 5000)); f.Sample(reply(origin, 1, 10*time.Second)) },
		"host 11":                              manyTargets,
		"the 8 of 12 targets with most alerts": manyTargets,
	} {
		if got := texts(t, feed); !slices.Contains(got, want) {
			t.Errorf("no %q in %q", want, got)
		}
	}
}

func manyTargets(f *Figure) {
	var origin *sink.Origin
	for i := range 12 {
		origin = &sink.Origin{Target: fmt.Sprint("host ", i)}
		f.Sample(reply(origin, 0, ms))
	}
	f.Alert(alert(origin, ms, sink.Firing, 0))
}

func TestTimeTicks(t *testing.T) {
	evening := time.Date(2026, 3, 1, 21, 59, 58, 0, time.UTC)
	for _, c := range []struct {
		zero time.Time
		span time.Duration
		want string
	}{
		{epoch, 2 * time.Second, "0 s, 0.2 s"},
		{epoch, time.Hour, "0 min, 10 min"},
		{evening, 4 * time.Second, "21:59:58, 21:59:58.5"},
		{evening, 4 * time.Hour, "22:00, 22:30"},
		{evening, day, "Mar 2 00:00, Mar 2 03:00"},
		{evening, 9 * day, "Mar 2, Mar 3"},
	} {
		ticks := timeAxis{zero: c.zero, to: c.span, right: 100}.ticks()
		if got := ticks[0].label + ", " + ticks[1].label; got != c.want || len(ticks) > 11 {
			t.Errorf("%v: %d ticks from %q, want %q", c.span, len(ticks), got, c.want)
		}
	}
}

func TestCreate(t *testing.T) {
	dir := t.TempDir()
	old, folder := filepath.Join(dir, "old.png"), filepath.Join(dir, "folder.png")
	if err := errors.Join(os.WriteFile(old, []byte("old"), 0o600), os.Mkdir(folder, 0o700)); err != nil {
		t.Fatal(err)
	}
	for path, want := range map[string]string{
		filepath.Join(dir, "p.pdf"):            ".png or .svg",
		filepath.Join(dir, "missing", "p.png"): "no such file",
		folder:                                 "not a regular file",
	} {
		if _, err := Create(path); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: %v, want %q", path, err, want)
		}
	}
	f, err := Create(old)
	if err != nil {
		t.Fatal(err)
	}
	f.Discard()
	data, _ := os.ReadFile(old)
	if left, _ := os.ReadDir(dir); string(data) != "old" || len(left) != 2 {
		t.Errorf("a discarded figure left %q and %v", data, left)
	}
}
