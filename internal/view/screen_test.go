package view

import (
	"fmt"
	"strings"
	"testing"
	"time"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"
	"pgregory.net/rapid"

	"probe/internal/property"
	"probe/sink"
)

func TestScreenFitsAnyTerminal(t *testing.T) {
	property.Check(t, func(t *rapid.T) {
		width, height := rapid.IntRange(0, 400).Draw(t, "width"), rapid.IntRange(1, 90).Draw(t, "height")
		s := newScene(rapid.IntRange(0, 40).Draw(t, "targets"), width, height)
		if len(s.statuses) > 0 {
			s.statuses[0].Target = rapid.String().Draw(t, "name")
			s.statuses[0].Threshold = time.Duration(rapid.Int64Range(0, int64(time.Hour)).Draw(t, "threshold"))
			interval := rapid.SampledFrom([]time.Duration{ms, 70 * ms, 4 * time.Minute}).Draw(t, "interval")
			rtts := rapid.SliceOfN(rapid.Int64Range(0, int64(time.Minute)), 1, 9).Draw(t, "rtts")
			s.probe(interval, 500*interval, func(sent time.Duration) time.Duration { return time.Duration(rtts[int(sent/interval)%len(rtts)]) })
			s.alert(400*interval, sink.Alert{Kind: sink.Down, State: sink.Firing})
		}
		s.key(rapid.SampledFrom([]rune{tea.KeyUp, tea.KeyEnd, tea.KeyHome, tea.KeyPgDown}).Draw(t, "key"))
		lines := strings.Split(s.frame(), "\n")
		if len(lines) != height || height > 3 && width > 30 && !strings.Contains(lines[height-1], "q quit") {
			t.Fatalf("%d lines:\n%s", len(lines), s.frame())
		}
		for _, line := range lines {
			if ansi.StringWidth(line) > width {
				t.Fatalf("too wide: %q", line)
			}
		}
	})
}

func TestTroubleAmongManyTargetsComesFirst(t *testing.T) {
	s := newScene(500, 100, 30)
	s.statuses[321].Open.Congestion = sink.Firing
	s.statuses[444].Open.Down, s.statuses[444].Cause = sink.Firing, "no route"
	contains(t, s.frame(), "500 targets  ✗ 1 down  ▲ 1 congested  ● 498 ok", "❯ host-444", "no route", "  host-321")

	s.key(tea.KeyDown)
	s.statuses[321].Open = sink.OpenAlerts{}
	contains(t, s.frame(), "❯ host-321", "── host-321")
	s.key(tea.KeyEnd)
	contains(t, s.frame(), "❯ host-499", "–500")
	s.key(tea.KeyHome)
	contains(t, s.frame(), "❯ host-444")
}

func TestFewTargetsKeepTheirOrder(t *testing.T) {
	s := newScene(3, 100, 30)
	s.statuses[2].Open.Down = sink.Firing
	contains(t, s.frame(), "❯ host-0")
}

func TestPauseFreezesTheChart(t *testing.T) {
	s := newScene(1, 100, 30)
	s.key(tea.KeySpace)
	before := s.frame()
	s.episode()
	if after := s.frame(); after != before {
		t.Errorf("paused, and yet\n%s\nbecame\n%s", before, after)
	}
	s.key(tea.KeySpace)
	contains(t, s.frame(), "lead time 240 ms")
}

func TestUsersTextStaysText(t *testing.T) {
	const text, escaped = "a\x1b[2J\n\u202eb", `a\x1b[2J\n\u202eb`
	s := newScene(1, 200, 40)
	s.statuses[0].Target, s.statuses[0].Cause = text, text
	s.alert(0, sink.Alert{Kind: sink.Down, State: sink.Firing, Cause: text})
	fmt.Fprintln(s.view, text)
	var table, summary strings.Builder
	if WriteTable(&table, s.statuses) != nil || WriteSummary(&summary, s.statuses) != nil {
		t.Fatal("cannot write")
	}
	s.frame()
	for _, output := range []string{s.View().Content, table.String(), summary.String()} {
		if strings.Contains(output, "\x1b[2J") || strings.Contains(output, "\u202e") || !strings.Contains(output, escaped) {
			t.Errorf("output = %q", output)
		}
	}
}
