package main

import (
	"strings"
	"testing"
	"time"

	"github.com/rs/zerolog"

	"probe/probe/stamp"
)

func TestDropLogIsPromptBoundedAndComplete(t *testing.T) {
	var out strings.Builder
	drops, now := dropLog{log: zerolog.New(&out)}, time.Now().Add(-time.Hour)
	var stats stamp.Stats
	for range 90 {
		stats[stamp.Answered].Packets += 7
		stats[stamp.OverRate].Packets++
		drops.report(stats, now)
		now = now.Add(time.Second)
	}
	drops.flush(stats)
	lines := strings.Split(strings.TrimSpace(out.String()), "\n")
	want := []string{"dropped 1 packet: over --rate", "dropped 60 packets", "dropped 29 packets"}
	if len(lines) != len(want) {
		t.Fatalf("logged:\n%s", &out)
	}
	for i, line := range lines {
		if !strings.Contains(line, want[i]) {
			t.Errorf("got %s, want %s", line, want[i])
		}
	}
}
