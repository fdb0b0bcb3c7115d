package training

import (
	"bytes"
	"context"
	"fmt"
	"math"
	"os/exec"
	"strconv"
)

// NS2 runs script, the paper's experiment, under ns-2 with settings drawn from
// seed, and returns the trace as CSV. Seeds 101 to 105 are those of the
// published figures, and must stay out of training.
func NS2(ctx context.Context, script string, seed uint64, seconds int) ([]byte, error) {
	d := newDice(seed, "ns2")
	mbit, delay := 10.0, 10.0
	if d.chance(0.35) { // the rest keep the paper's link
		mbit, delay = math.Round(d.between(6, 14)), math.Round(d.scale(2, 30))
	}
	// A 1 Mbit/s source is on half the time: from seldom congested to mostly so.
	sources := math.Round(mbit * d.between(1.3, 2.6))
	queue := math.Round(d.scale(40, 250))

	args := []string{script, strconv.FormatUint(seed, 10)}
	for _, setting := range []float64{sources, queue, float64(seconds), mbit, delay} {
		args = append(args, fmt.Sprint(setting))
	}
	var complaint bytes.Buffer
	ns := exec.CommandContext(ctx, "ns", args...)
	ns.Stderr = &complaint
	csv, err := ns.Output()
	if err != nil {
		return nil, fmt.Errorf("%s (Debian's ns2): %w %s", ns, err, bytes.TrimSpace(complaint.Bytes()))
	}
	return csv, nil
}
