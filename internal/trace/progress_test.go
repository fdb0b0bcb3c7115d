package trace

import (
	"fmt"
	"strings"
	"testing"
	"time"
)

func TestProgressMakesWayForTheLog(t *testing.T) {
	var screen strings.Builder
	p := ShowProgress(&screen, new(Reader))
	defer p.Stop()
	fmt.Fprintln(p, "first")
	p.draw(progressLine("a\x1b.csv", 0.25, 10*time.Second))
	fmt.Fprintln(p, "second")
	if want := "first\n" + eraseLine + ` 25% of a\x1b.csv, 30s left` + "\r" + eraseLine + "second\n"; screen.String() != want {
		t.Errorf("wrote %q, want %q", screen.String(), want)
	}
}
