package sink_test

import (
	"context"
	"log"
	"os"
	"time"

	"probe/sink"
)

// An alert goes out as JSON for programs, and as a sentence for people.
func Example() {
	people := sink.NewLog(os.Stdout)
	programs := sink.NewOutputs(os.Stdout, people)
	if err := programs.Set([]string{"-"}, 0); err != nil {
		log.Fatal(err)
	}
	defer programs.Close(context.Background())

	events := sink.Multi{sink.NewNarrator(people), sink.WithoutSamples(programs)}
	gateway := &sink.Origin{Host: "web1", Target: "gateway"}
	now := time.Date(2026, 3, 1, 12, 0, 0, 0, time.UTC)
	events.Sample(&sink.Sample{Origin: gateway, Time: now, Status: sink.Lost})
	events.Alert(&sink.Alert{Origin: gateway, Time: now, Kind: sink.Down, State: sink.Firing, ID: "1"})
	// Output:
	// 2026-03-01T12:00:00.000Z ERROR gateway: down firing: no probe is answered
	// {"type":"alert","time":"2026-03-01T12:00:00.000000Z","host":"web1","target":"gateway","alert":"down","state":"firing","id":"1"}
}
