package trace

import (
	"bytes"
	"slices"
	"strings"
	"time"
)

// isValue reports whether cell is a number, a time or the mark of a lost probe.
func isValue(cell []byte) bool {
	return len(cell) > 0 && (couldBeRTT(cell) || isDate(cell) || looksLikeTime(cell))
}

func couldBeRTT(cell []byte) bool {
	number, _ := cutUnit(cell)
	return isNumber(number) || isLossMark(cell)
}

// isNumber reports whether cell is made of what numbers are made of.
func isNumber(cell []byte) bool {
	return len(bytes.Trim(cell, "0123456789.,eE+-'’\u00a0\u202f")) == 0 && bytes.ContainsAny(cell, "0123456789") &&
		(!isDate(cell) || !contains(cell, "-"))
}

// cutUnit splits a cell such as "12.5 ms". The unit is zero if it has none.
func cutUnit(cell []byte) ([]byte, time.Duration) {
	end := len(cell)
	for end > 0 && !isDigit(cell[end-1]) {
		end--
	}
	if end > 0 && end < len(cell) {
		if unit := units(string(bytes.TrimSpace(cell[end:]))); unit != 0 {
			return cell[:end], unit
		}
	}
	return cell, 0
}

// isLossMark reports whether cell is what people and programs write for a probe
// that had no reply.
func isLossMark(cell []byte) bool {
	if len(cell) > 0 && isDigit(cell[0]) {
		return false
	}
	switch strings.ToLower(string(cell)) {
	case "", "-", "–", "—", "*", "?", "u", "na", "n/a", "#n/a", "nan", "null", `\n`, "none", "nil", "inf",
		"lost", "loss", "timeout", "timed out", "timedout", "request timed out", "request timed out.", "unreachable", "error", "fail", "failed":
		return true
	}
	return false
}

// looksLikeTime reports whether a cell can be nothing but a time.
func looksLikeTime(cell []byte) bool {
	if epochUnit(cell) != 0 {
		return true
	}
	layout, _ := tryLayouts(slices.Concat(dateLayouts, dayFirstLayouts, monthFirstLayouts), string(cell))
	return layout != ""
}
