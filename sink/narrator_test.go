package sink

import (
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
)

const sec = time.Second

func TestNarrator(t *testing.T) {
	episode := func(n *Narrator, at time.Duration, kind Kind) {
		n.Alert(alert(gateway, at, kind, Firing))
		n.Alert(alert(gateway, at+2*sec, kind, Resolved))
	}
	resolve := func(n *Narrator, at time.Duration, kind Kind, why Reason) {
		a := alert(gateway, at, kind, Resolved)
		a.Reason = why
		n.Alert(a)
	}
	for name, test := range map[string]struct {
		play func(*Narrator)
		want string
	}{
		"flapping congestion": {func(n *Narrator) {
			n.Alert(alert(gateway, 0, Congestion, Predicted))
			a := alert(gateway, 85*ms, Congestion, Firing)
			a.Lead, a.Baseline = 85*ms, 12340*time.Microsecond
			n.Alert(a)
			resolve(n, 2*sec, Congestion, Recovered)
			for i := range time.Duration(100) {
				episode(n, (i+1)*31*sec, Congestion)
			}
			n.Advance(epoch.Add(3131 * sec))
			n.Advance(epoch.Add(time.Hour))
		}, `
			00:00.000Z WARN  gw: congestion predicted: RTT is 25 ms and should pass 30 ms in about 90 ms (88% sure)
			00:00.085Z ERROR gw: congestion firing: RTT is 31 ms, over the threshold of 30 ms (baseline 12.3 ms); predicted with a lead time of 85 ms
			00:02.000Z INFO  gw: congestion resolved after 2 s; peak RTT 55 ms
			52:12.000Z INFO  gw: incident over after 51m42s: congested 101 times, with the alert open for 3m22s in all (1 predicted, peak RTT 55 ms)`},
		"30 s of quiet part two incidents": {func(n *Narrator) {
			episode(n, 0, Down)
			episode(n, 32*sec, Down)
			n.Summary(&Summary{Origin: gateway, Time: epoch.Add(70 * sec)})
		}, `
			00:00.000Z ERROR gw: down firing: no probe is answered
			00:02.000Z INFO  gw: down resolved after 2 s
			00:32.000Z INFO  gw: incident over after 2 s: down once for 2 s
			00:32.000Z ERROR gw: down firing: no probe is answered
			00:34.000Z INFO  gw: down resolved after 2 s
			01:04.000Z INFO  gw: incident over after 2 s: down once for 2 s`},
		"a false warning hides no firing, nor one kind another": {func(n *Narrator) {
			n.Alert(alert(gateway, 0, Congestion, Predicted))
			resolve(n, sec, Congestion, NeverCame)
			n.Alert(alert(gateway, 2*sec, Congestion, Predicted))
			episode(n, 3*sec, Congestion)
			a := alert(gateway, 6*sec, Loss, Firing)
			a.LossRatio, a.Hint = 0.25, "try UDP"
			n.Alert(a)
			resolve(n, 7*sec, Loss, Recovered)
			episode(n, 8*sec, Loss)
			n.Close()
		}, `
			00:00.000Z WARN  gw: congestion predicted: RTT is 25 ms and should pass 30 ms in about 90 ms (88% sure)
			00:01.000Z INFO  gw: congestion resolved: it never came
			00:03.000Z ERROR gw: congestion firing: RTT is 31 ms, over the threshold of 30 ms
			00:05.000Z INFO  gw: congestion resolved after 2 s; peak RTT 55 ms
			00:06.000Z ERROR gw: loss firing: 25.0% of probes are lost; try UDP
			00:07.000Z INFO  gw: loss resolved after 2 s
			00:10.000Z INFO  gw: incident over after 10 s: congested once, with the alert open for 2 s (0 predicted, peak RTT 55 ms); lossy 2 times for 4 s in all; 1 warning that no congestion followed`},
		"a folded episode that lasts is told": {func(n *Narrator) {
			episode(n, 0, Down)
			a := alert(gateway, 5*sec, Down, Firing)
			a.Cause = "no route to host"
			n.Alert(a)
			for at := 6 * sec; at < 600*sec; at += sec {
				n.Advance(epoch.Add(at))
			}
			resolve(n, 600*sec, Down, Stopped)
			n.Close()
		}, `
			00:00.000Z ERROR gw: down firing: no probe is answered
			00:02.000Z INFO  gw: down resolved after 2 s
			00:35.000Z ERROR gw: down firing again, for 30 s now (no route to host)
			10:00.000Z INFO  gw: down resolved after 2 s, only because probing stopped
			10:00.000Z INFO  gw: incident still open when probing stopped, after 10m0s: down 2 times for 4 s in all`},
		"a clock set back hides no outage": {func(n *Narrator) {
			episode(n, 40*time.Minute, Down)
			n.Alert(alert(gateway, 40*time.Minute+5*sec, Down, Firing))
			n.Advance(epoch)
			n.Advance(epoch.Add(30 * sec))
			n.Alert(alert(gateway, 40*sec, Down, Resolved))
			n.Advance(epoch.Add(70 * sec))
		}, `
			40:00.000Z ERROR gw: down firing: no probe is answered
			40:02.000Z INFO  gw: down resolved after 2 s
			00:30.000Z ERROR gw: down firing again, for 30 s now
			00:40.000Z INFO  gw: down resolved after 2 s
			01:10.000Z INFO  gw: incident over after 5 s: down 2 times for 4 s in all`},
		"a clock set back ends the incident": {func(n *Narrator) {
			episode(n, 40*time.Minute, Down)
			n.Advance(epoch)
		}, `
			40:00.000Z ERROR gw: down firing: no probe is answered
			40:02.000Z INFO  gw: down resolved after 2 s
			00:00.000Z INFO  gw: incident over after 2 s: down once for 2 s`},
	} {
		var text buffer
		test.play(NewNarrator(NewLog(&text)))
		want := strings.ReplaceAll(test.want[1:], "\t\t\t", "2026-03-01T12:") + "\n"
		if diff := cmp.Diff(want, text.String()); diff != "" {
			t.Errorf("%s: %s", name, diff)
		}
	}
}

func TestNarratorBoundsAStorm(t *testing.T) {
	var text buffer
	n := NewNarrator(NewLog(&text))
	storm := func(at time.Duration, state State) {
		for i := range 500 {
			n.Alert(alert(&Origin{Target: strconv.Itoa(i)}, at, Down, state))
		}
	}
	storm(0, Firing)
	n.Advance(epoch.Add(omittedAfter))
	if got := text.String(); strings.Count(got, "\n") != lineBurst+1 || !strings.Contains(got, "400 lines left out") {
		t.Fatalf("500 alerts were logged as:\n%s", got)
	}
	storm(20*sec, Resolved)
	n.Advance(epoch.Add(time.Minute))
	if lines := strings.Count(text.String(), "\n"); lines > lineBurst+60+2 || len(n.stories) > 0 {
		t.Errorf("after a minute there are %d lines, and %d incidents", lines, len(n.stories))
	}
}

func TestSpan(t *testing.T) {
	for d, want := range map[time.Duration]string{
		0: "0 ms", 5000: "0.005 ms", 12345678: "12.3 ms", 999 * ms: "999 ms", 999900000: "1 s", 99990 * ms: "100 s", time.Hour: "1h0m0s",
	} {
		if got := span(d); got != want {
			t.Errorf("span(%v) = %q, want %q", d, got, want)
		}
	}
}
