package sink

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/rs/zerolog"
	"pgregory.net/rapid"

	"probe/internal/property"
)

func newCommand(t *testing.T, cfg CommandConfig) (*Command, *buffer) {
	t.Helper()
	log := new(buffer)
	c := NewCommand(NewLog(log))
	if err := c.Set(cfg); err != nil {
		t.Fatal(err)
	}
	return c, log
}

// noteRuns has c write each run's second and state in place of starting it.
func noteRuns(c *Command, takes time.Duration) *buffer {
	runs, start := new(buffer), time.Now()
	c.run = func(_ context.Context, _ *program, event []byte) error {
		fmt.Fprintf(runs, "%.0f:%s ", time.Since(start).Seconds(), flatten(event)["state"])
		time.Sleep(takes)
		return nil
	}
	return runs
}

// play sends an alert a second: Predicted, Firing, Resolved, or none for a dot.
func play(c *Command, script string) {
	for _, step := range script {
		if state, ok := map[rune]State{'P': Predicted, 'F': Firing, 'R': Resolved}[step]; ok {
			c.Alert(alert(gateway, 0, Congestion, state))
		}
		time.Sleep(sec)
	}
}

func TestWhatTheCommandRunsFor(t *testing.T) {
	for name, test := range map[string]struct {
		states       []State
		cooldown     time.Duration
		script, want string
		skipped      uint64
	}{
		"everything":              {nil, 0, "PFRPR", "0:predicted 1:firing 2:resolved 3:predicted 4:resolved ", 0},
		"firing":                  {[]State{Firing}, 0, "PFRPR", "1:firing 2:resolved ", 0},
		"firing and resolved":     {[]State{Firing, Resolved}, 0, "PFRPR", "1:firing 2:resolved ", 0},
		"predicted":               {[]State{Predicted}, 0, "PFRFR", "0:predicted 2:resolved ", 0},
		"resolved alone":          {[]State{Resolved}, 0, "FRFR", "1:resolved 3:resolved ", 0},
		"flaps within a cooldown": {nil, 6500 * ms, "PFRFRFR.FR", "0:predicted 1:firing 2:resolved 8:firing 9:resolved ", 2},
		"one that outlasts it":    {nil, 5 * sec, "FRPF...R", "0:firing 1:resolved 5:firing 7:resolved ", 0},
		"resolved, in a cooldown": {[]State{Resolved}, 3500 * ms, "FRFRFR", "1:resolved 5:resolved ", 1},
	} {
		synctest.Test(t, func(t *testing.T) {
			c, _ := newCommand(t, CommandConfig{"true", test.states, test.cooldown, time.Minute})
			runs := noteRuns(c, 0)
			play(c, test.script)
			time.Sleep(time.Minute)
			c.Close(t.Context())
			if runs.String() != test.want || c.Counts().Skipped != test.skipped || len(c.lanes) > 0 {
				t.Errorf("%s: ran %q with %+v and %d lanes left, want %q", name, runs, c.Counts(), len(c.lanes), test.want)
			}
		})
	}
}

func TestResolvedFollowsAcrossAReload(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c, _ := newCommand(t, CommandConfig{Line: "true", Timeout: sec})
		runs := noteRuns(c, 0)
		play(c, "F")
		if err := c.Set(CommandConfig{}); err != nil {
			t.Fatal(err)
		}
		play(c, "RFR")
		c.Close(t.Context())
		if got := runs.String(); got != "0:firing 1:resolved " {
			t.Errorf("ran %q", got)
		}
	})
}

func TestSlowCommandPairsItsRunsAndEndsOnTheTruth(t *testing.T) {
	property.Check(t, func(t *rapid.T) {
		episodes := rapid.SliceOfN(rapid.SampledFrom([]string{"PFR", "PR", "FR", "F...R", "."}), 0, 60).Draw(t, "episodes")
		takes := time.Duration(rapid.IntRange(0, 20).Draw(t, "takes")) * sec
		cooldown := time.Duration(rapid.IntRange(0, 9).Draw(t, "cooldown")) * sec
		rapid.SyncTest(t, func(t *rapid.T) {
			c := NewCommand(zerolog.Nop())
			c.program = &program{CommandConfig: CommandConfig{States: []State{Firing}, Cooldown: cooldown, Timeout: time.Hour}}
			runs := noteRuns(c, takes)
			play(c, strings.Join(episodes, "")+"F")
			c.mu.Lock()
			backlog := len(c.lanes[gateway.key()].backlog)
			c.mu.Unlock()
			time.Sleep(time.Hour)
			c.Close(t.Context())
			got := strings.Fields(runs.String())
			for i, run := range got {
				if strings.HasSuffix(run, "resolved") != (i%2 == 1) {
					t.Fatalf("ran %v", got)
				}
			}
			if len(got)%2 != 1 || backlog > maxBacklog+1 {
				t.Fatalf("ran %v with a backlog of %d", got, backlog)
			}
		})
	})
}

func TestHungCommandsAreBounded(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c, log := newCommand(t, CommandConfig{Line: "true", Timeout: time.Hour})
		var started atomic.Int64
		c.run = func(ctx context.Context, _ *program, _ []byte) error {
			started.Add(1)
			<-ctx.Done()
			return ctx.Err()
		}
		for i := range 500 {
			c.Alert(alert(&Origin{Target: strconv.Itoa(i)}, 0, Down, Firing))
		}
		synctest.Wait()
		if started.Load() != maxRunning {
			t.Errorf("%d run at once", started.Load())
		}
		c.Close(within(t, sec))
		if lines := slices.Collect(strings.Lines(log.String())); c.Counts().Failures != 500 || len(lines) != 5 {
			t.Errorf("counts are %+v, and the log %q", c.Counts(), lines)
		}
	})
}
