package trace

import (
	"bytes"
	"slices"
	"strings"
)

// rankStatus finds the column that says whether a probe was answered. Many
// programs give a lost probe an RTT of 0, or of their timeout.
func rankStatus(h heading) int {
	switch h.subject() {
	case "status", "result", "lost", "dropped", "success", "ok", "reachable", "alive":
		return 2
	case "timeout", "timed out":
		return 1
	}
	return 0
}

// subject is a heading less the words that only make it a question, as in is_lost.
func (h heading) subject() string {
	words := h.words
	if len(words) > 1 && slices.Contains([]string{"is", "was", "ping", "probe", "reply"}, words[0]) {
		words = words[1:]
	}
	return strings.Join(words, " ")
}

// saysLost reports whether a cell of the status column h stands for a lost probe.
func (h heading) saysLost(cell []byte) bool {
	is := func(word string) bool { return bytes.EqualFold(cell, []byte(word)) }
	endsIn := func(word string) bool { return bytes.EqualFold(cell[max(len(cell)-len(word), 0):], []byte(word)) }
	switch h.words[len(h.words)-1] {
	case "lost", "dropped":
		return is("true") || is("yes") || is("1")
	case "timeout", "out": // a number is the time limit
		return is("true") || is("yes")
	case "success", "ok", "reachable", "alive":
		return is("false") || is("no") || is("0")
	}
	// Windows has many, such as DestinationHostUnreachable and TtlExpired.
	return is("error") || is("down") || slices.ContainsFunc([]string{
		"lost", "dropped", "timeout", "timedout", "timed out", "fail", "failed", "failure", "unreachable", "expired", "exceeded",
	}, endsIn)
}
