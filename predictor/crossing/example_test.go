package crossing_test

import (
	"fmt"
	"time"

	"probe/predictor/crossing"
)

func Example() {
	// After two idle seconds, a queue grows by a millisecond with every probe.
	const interval, threshold = 5 * time.Millisecond, 70
	var model crossing.Model
	for seq := range uint64(500) {
		rtt := 20 + max(float64(seq)-400, 0)
		sent := time.Duration(seq) * interval
		outlook := model.Reply(&crossing.Moment{
			Seq: seq, Sent: sent, Now: sent + time.Duration(rtt)*time.Millisecond, Interval: interval,
			RTT: rtt, Median: max(rtt-2, 20), Threshold: threshold,
		})
		if outlook.Merit > 0.76 {
			fmt.Println("warned while under the threshold:", rtt < threshold)
			break
		}
	}
	// Output: warned while under the threshold: true
}
