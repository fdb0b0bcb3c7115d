package trace

import (
	"slices"
	"strings"
	"time"
	"unicode"
)

// A heading is the name of a column, in lower-case words.
type heading struct {
	text  string
	words []string
	unit  time.Duration
	// unsure is set if the unit may be part of a name, as in latency_us_east.
	unsure bool
}

func newHeading(text string) heading {
	h := heading{text: text}
	var spaced strings.Builder
	var previous rune
	for _, r := range text {
		if unicode.IsUpper(r) && unicode.IsLower(previous) {
			spaced.WriteByte(' ')
		}
		spaced.WriteRune(unicode.ToLower(r))
		previous = r
	}
	words := strings.NewReplacer("rttms", "rtt ms", "rttus", "rtt us", "round trip", "rtt").Replace(
		strings.Join(strings.FieldsFunc(withoutPossessives(spaced.String()), partsWords), " "))
	for word := range strings.FieldsSeq(words) {
		if unit := units(word); unit != 0 {
			h.unit, h.unsure = unit, false
		} else {
			h.words = append(h.words, word)
			h.unsure = h.unit != 0
		}
	}
	return h
}

// withoutPossessives keeps "Bob's RTT" from being in seconds.
func withoutPossessives(text string) string {
	return strings.NewReplacer("'s ", " ", "’s ", " ").Replace(text)
}

// partsWords takes a byte that was not UTF-8 for a letter.
func partsWords(r rune) bool {
	return !unicode.IsLetter(r) && !unicode.IsDigit(r) && r != unicode.ReplacementChar
}

// has reports whether any of the words, given with spaces between, is in h.
func (h heading) has(words string) bool {
	return slices.ContainsFunc(strings.Fields(words), func(w string) bool { return slices.Contains(h.words, w) })
}

// is reports whether h is just one of the words.
func (h heading) is(words string) bool { return len(h.words) == 1 && h.has(words) }

// isTitle reports whether h reads more like a sentence than like a name.
func (h heading) isTitle() bool { return len(h.words) > 1 && h.unit == 0 }

// A rank says how well a heading fits a role. Zero is not at all.
type rank func(heading) int

func rankRTT(h heading) int {
	switch {
	case h.has("forecast baseline threshold jitter loss lost count id seq sent send start timestamp"),
		h.has("var variance variation dev mdev std stdev stddev deviation"):
		return 0
	case h.is("rtt"):
		return 5
	case h.has("rtt roundtrip"):
		return 4
	case h.has("latency delay"):
		return 3
	case h.is("ping"), h.has("ping response reply") && (h.unit != 0 || h.has("time")):
		return 2
	case len(h.words) == 0 && h.unit != 0 && h.unit < time.Second:
		return 1
	}
	return 0
}

func rankTime(h heading) int {
	switch {
	case h.has("zone rtt roundtrip latency delay response"):
		return 0
	case h.has("send sent tx pub start") && (h.has("time timestamp ts t at") || h.unit != 0):
		return 4
	case h.has("time timestamp datetime epoch ts t elapsed unix unixtime utc clock"):
		return 3
	case h.has("date when at offset"), len(h.words) == 0 && h.unit == time.Second:
		return 2
	}
	return 0
}

func rankTarget(h heading) int {
	switch {
	case h.has("src source from local"):
		return 0
	case h.is("target destination dest dst"):
		return 3
	case h.has("target destination dest dst") && h.has("name host ip addr address"):
		return 2
	case h.is("host hostname server ip addr address peer"):
		return 1
	}
	return 0
}
