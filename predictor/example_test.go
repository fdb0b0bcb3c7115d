package predictor_test

import (
	"fmt"
	"log"
	"time"

	"probe/predictor"
)

// A queue fills by half a millisecond a probe, and is emptied after 100 probes.
func Example() {
	model, err := predictor.New(predictor.Default, []int{20})
	if err != nil {
		log.Fatal(err)
	}
	var reply predictor.Reply
	var forecast predictor.Forecast
	for seq := range 10_041 {
		reply.Seq, reply.Sent = uint64(seq), time.Duration(seq)*100*time.Millisecond
		reply.RTT = 20 + float64(seq%100)/2
		forecast = model.Update(reply)[0]
	}
	fmt.Printf("now %.0f ms, in 20 probes %.0f ms\n", reply.RTT, forecast.RTT)
	// Output: now 40 ms, in 20 probes 50 ms
}
