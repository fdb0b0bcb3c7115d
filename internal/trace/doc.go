// Package trace plays recordings of round-trip times as the stream of samples
// that a live prober would have given.
//
// It reads the output of ping, fping and irtt, the agent's own JSON lines, and
// tables, and tells them apart by content. A format's reader turns lines into
// sends and outcomes; a timeline for each target puts those in order of time;
// and a tape carries them from the goroutine that reads to the one that plays.
// Memory depends on the probes in flight, not on the length of the file.
package trace
