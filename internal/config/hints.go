package config

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/agnivade/levenshtein"
	"github.com/pelletier/go-toml/v2"
)

// suggest names the known key that key is a slip for, if there is one.
func (d *document) suggest(key string, others []string) string {
	key = strings.ReplaceAll(strings.ToLower(fmt.Sprintf("%.*s", maxQuoted, key)), "_", "-")
	if slices.Contains(others, "address") && slices.Contains([]string{"host", "addr", "ip", "url", "target"}, key) {
		key = "address"
	}
	known := slices.Clone(others)
	for _, s := range d.settings {
		known = append(known, s.name)
	}
	// Two edits cover a swap of neighbours; more would match unrelated words.
	best, bound := "", min(2, len(key)/2)+1
	for _, name := range known {
		if distance := levenshtein.ComputeDistance(key, name); distance < bound {
			best, bound = name, distance
		}
	}
	if best == "" {
		return ""
	}
	return fmt.Sprintf("; did you mean %q?", best)
}

// syntaxError words an error of the decoder, which speaks of characters and
// floats where a person wrote 5ms or an address without quotes.
func syntaxError(f *file, err error) error {
	cause := printable(strings.TrimPrefix(err.Error(), "toml: "))
	decodeErr, ok := errors.AsType[*toml.DecodeError](err)
	if !ok {
		return fmt.Errorf("%s: %s", f.name, cause)
	}
	number, _ := decodeErr.Position()
	line := bytes.SplitN(f.text, []byte("\n"), number+1)[number-1]
	uncommented, _, _ := strings.Cut(string(line), "#")
	key, value, _ := strings.Cut(uncommented, "=")
	key, value = strings.TrimSpace(key), strings.TrimSpace(value)
	parses := func(value string) bool { return isTOML(key + "=" + value) }
	switch {
	case strings.ContainsAny(value, "“”‘’") && !parses(value):
		cause = `want straight quotes (") in place of curly ones`
	case strings.Contains(uncommented, "\u00a0") && isTOML(strings.ReplaceAll(uncommented, "\u00a0", " ")) && !isTOML(uncommented):
		cause = "want plain spaces in place of no-break ones"
	case value != "" && !strings.ContainsAny(value, `"'[]{}`) && !parses(value) && parses(quote(value)):
		if key == "on-alert" || strings.Contains(value, "://") {
			value = "..." // it may hold a token, and a failed reload is logged
		}
		cause = fmt.Sprintf("the value needs quotes: %s = %s", printable(key), quote(value))
	}
	return fmt.Errorf("%s:%d: %s", f.name, number, cause)
}

func isTOML(line string) bool { return toml.Unmarshal([]byte(line), new(any)) == nil }

// maxQuoted is how many characters of a user's text an error repeats.
const maxQuoted = 80

// quote makes a user's text safe and short enough for one line of an error.
func quote(text string) string {
	if short := fmt.Sprintf("%.*s", maxQuoted, text); short != text {
		return strconv.Quote(short) + "..."
	}
	return strconv.Quote(text)
}

// printable leaves alone text that is already fit for one line.
func printable(text string) string {
	if len(text) > 2*maxQuoted || strings.ContainsFunc(text, func(r rune) bool { return !unicode.IsPrint(r) }) {
		return quote(text)
	}
	return text
}
