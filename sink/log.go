package sink

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"

	"github.com/coreos/go-systemd/v22/journal"
	"github.com/rs/zerolog"
)

// logQueue, in bytes, holds a few thousand entries.
const logQueue = 1 << 20

// NewLog returns a logger for people, which writes a readable line to w for
// each entry, with control characters escaped. If w is standard error and that
// is the systemd journal, it sends native entries instead: the level becomes
// the priority, and a field such as target becomes PROBE_TARGET.
func NewLog(w io.Writer) zerolog.Logger {
	return newLogger(zerolog.SyncWriter(newLogPrinter(w)))
}

// NewQueuedLog is like [NewLog], but logging never blocks: if w stalls, entries
// are queued and then dropped, the least severe first. The function returned
// writes out what is queued, until its context is done, and ends the log.
func NewQueuedLog(w io.Writer) (zerolog.Logger, func(context.Context)) {
	out := newOutput("log", newLogPrinter(w), logQueue)
	out.dropsInWords = func(d Drops) string { return count(d.Samples+d.Summaries+d.Alerts, "line") }
	log := newLogger(logQueuer{out.queue})
	out.start(log)
	return log, out.close
}

func newLogger(w io.Writer) zerolog.Logger {
	return zerolog.New(w).Hook(zerolog.HookFunc(func(e *zerolog.Event, _ zerolog.Level, _ string) {
		fields{e}.timestamp("logged", time.Now())
	}))
}

type logQueuer struct{ *queue }

func (q logQueuer) Write(entry []byte) (int, error) { return q.WriteLevel(zerolog.NoLevel, entry) }

func (q logQueuer) WriteLevel(level zerolog.Level, entry []byte) (int, error) {
	if level < zerolog.WarnLevel {
		q.push(summaryRank, entry)
		q.signal()
	} else {
		q.push(alertRank, entry)
	}
	return len(entry), nil
}

// A logPrinter turns zerolog's entries into lines, or into journal entries.
type logPrinter struct {
	w       io.Writer
	journal func(string, journal.Priority, map[string]string) error // nil outside systemd
}

func newLogPrinter(w io.Writer) logPrinter {
	if ok, _ := journal.StderrIsJournalStream(); ok && w == os.Stderr {
		return logPrinter{w, journal.Send}
	}
	return logPrinter{w: w}
}

var priorities = map[string]journal.Priority{
	"debug": journal.PriDebug, "info": journal.PriInfo, "warn": journal.PriWarning, "error": journal.PriErr,
}

func (p logPrinter) Write(entry []byte) (int, error) {
	values := flatten(entry)
	pop := func(key string) string {
		defer delete(values, key)
		return values[key]
	}
	level, logged := pop(zerolog.LevelFieldName), pop("logged")
	at := cmp.Or(pop("time"), logged) // an event's own time, which in a replay is not now
	message := pop(zerolog.MessageFieldName)
	if cause := pop(zerolog.ErrorFieldName); cause != "" {
		message += ": " + cause
	}
	// An event's sentence says it all, and its fields are for filtering only.
	if values["type"] == "" {
		for _, key := range slices.Sorted(maps.Keys(values)) {
			message += " " + key + "=" + values[key]
		}
	}
	message = Printable(message)

	if p.journal != nil {
		vars := map[string]string{"SYSLOG_IDENTIFIER": "probe"}
		for key, value := range values {
			vars[variableName(key)] = Printable(value)
		}
		if p.journal(message, cmp.Or(priorities[level], journal.PriNotice), vars) == nil {
			return len(entry), nil
		}
	}
	if t, err := time.Parse(time.RFC3339, at); err == nil {
		at = t.UTC().Format("2006-01-02T15:04:05.000Z")
	}
	_, err := fmt.Fprintf(p.w, "%s %-5s %s\n", at, strings.ToUpper(level), message)
	return len(entry), err
}

func (p logPrinter) write(_ context.Context, entry []byte) error {
	_, err := p.Write(entry)
	return err
}

func (logPrinter) batchSize() int { return 0 }
func (logPrinter) close()         {}

// flatten returns the fields of a JSON line of our own, as text.
func flatten(line []byte) map[string]string {
	var object map[string]any
	decoder := json.NewDecoder(bytes.NewReader(line))
	decoder.UseNumber()
	_ = decoder.Decode(&object) // zerolog wrote it
	values := make(map[string]string, len(object))
	for key, value := range object {
		values[key] = fmt.Sprint(value)
	}
	return values
}

// variableName is a field's name in the journal and in a command's environment.
func variableName(key string) string {
	return "PROBE_" + strings.Map(func(r rune) rune {
		if r > unicode.MaxASCII || !unicode.IsLetter(r) && !unicode.IsDigit(r) {
			return '_'
		}
		return unicode.ToUpper(r)
	}, key)
}

// Printable escapes whatever in text could start a line or steer a terminal,
// as Go would in a string, and leaves the rest as it is.
func Printable(text string) string {
	var b strings.Builder
	for _, r := range text {
		if unicode.IsGraphic(r) {
			b.WriteRune(r)
		} else {
			b.WriteString(strings.Trim(strconv.QuoteRune(r), "'"))
		}
	}
	return b.String()
}
