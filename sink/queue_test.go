package sink

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"pgregory.net/rapid"

	"probe/internal/property"
)

// The model is a plain list, from which the first line of the lowest rank is dropped.
func TestQueueAgainstModel(t *testing.T) {
	type entry struct {
		rank rank
		text string
	}
	property.Check(t, func(t *rapid.T) {
		const width, room = 5, 6
		q := newQueue(room * width)
		var model []entry
		var dropped [ranks]uint64
		var b batch
		defer q.abandon(&b)
		pushed := 0
		t.Repeat(map[string]func(*rapid.T){
			"push": func(t *rapid.T) {
				for _, r := range rapid.SliceOfN(rapid.IntRange(0, 2), 1, 5).Draw(t, "ranks") {
					pushed++
					e := entry{rank(r), fmt.Sprintf("%04d\n", pushed)}
					q.push(e.rank, []byte(e.text))
					if model = append(model, e); len(model) > room {
						least := slices.MinFunc(model, func(a, b entry) int { return int(a.rank - b.rank) })
						model = slices.DeleteFunc(model, func(e entry) bool { return e == least })
						dropped[least.rank]++
					}
				}
			},
			"take": func(t *rapid.T) {
				limit := rapid.IntRange(0, 3*width).Draw(t, "limit")
				n := min(len(model), max(1, limit/width))
				var want strings.Builder
				for _, e := range model[:n] {
					want.WriteString(e.text)
				}
				model = model[n:]
				if ok := q.take(&b, limit); ok != (n > 0) || string(b.text) != want.String() {
					t.Fatalf("took %q, want %q", b.text, want.String())
				}
			},
			"": func(t *rapid.T) {
				if q.dropped != dropped {
					t.Fatalf("dropped %v, want %v", q.dropped, dropped)
				}
			},
		})
	})
}

func TestSamplesAreBatchedAndAlertsAreNot(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var text buffer
		writes := make(chan struct{}, 1000)
		o := NewOutputs(writerFunc(func(p []byte) (int, error) {
			writes <- struct{}{}
			return text.Write(p)
		}), NewLog(t.Output()))
		if err := o.Set([]string{"-"}, 0); err != nil {
			t.Fatal(err)
		}
		defer o.Close(t.Context())

		for seq := range 200 {
			o.Sample(sample(seq))
			time.Sleep(5 * ms)
		}
		time.Sleep(linger)
		synctest.Wait()
		wantSamples(t, text.String(), 0, 200)
		if len(writes) > 50 {
			t.Errorf("%d writes for 200 samples", len(writes))
		}

		o.Sample(sample(200))
		o.Alert(alert(gateway, 0, Down, Firing))
		synctest.Wait()
		if got := parse(t, text.String())[200:]; len(got) != 2 || got[1].Type != "alert" {
			t.Errorf("with no time passed, got %v, want the sample and then the alert", got)
		}
	})
}
