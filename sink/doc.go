// Package sink holds the events that the agent produces and the places they go.
//
// A [Sink] takes three kinds of event: a [Sample] for each probe, a [Summary]
// for each window, and an [Alert] for each step of an episode.
//
//   - [Writer] encodes them as JSON lines and loses none.
//   - [Outputs] sends those lines to files and collectors without ever blocking.
//   - [Narrator] tells of alerts in sentences, in a log such as [NewLog] makes.
//   - [Command] runs a program for each alert.
//
// [Multi] and [WithoutSamples] combine them.
package sink
