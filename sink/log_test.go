package sink

import (
	"errors"
	"io"
	"strings"
	"testing"
	"testing/synctest"
	"time"
	"unicode"

	"github.com/coreos/go-systemd/v22/journal"
	"github.com/google/go-cmp/cmp"
)

func TestLogLines(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var text buffer
		log := NewLog(&text)
		log.Info().Msg("started")
		time.Sleep(1500 * ms)
		log.Warn().Err(errors.New("bad\nline")).Int("targets", 12345678).Str("file", "é\x1b").Msg("reload failed")
		want := "2000-01-01T00:00:00.000Z INFO  started\n" +
			`2000-01-01T00:00:01.500Z WARN  reload failed: bad\nline file=é\x1b targets=12345678` + "\n"
		if diff := cmp.Diff(want, text.String()); diff != "" {
			t.Error(diff)
		}
	})
}

func TestHostileNameStaysTextInTheLog(t *testing.T) {
	var text buffer
	NewNarrator(NewLog(&text)).Alert(alert(&Origin{Target: hostile}, 0, Down, Firing))
	line := strings.TrimSuffix(text.String(), "\n")
	if strings.ContainsFunc(line, unicode.IsControl) || !strings.Contains(line, `c\\n\r\x1b[2J\x00\u009b\u202e $(touch x)`) {
		t.Errorf("logged %q", line)
	}
}

func TestJournalEntries(t *testing.T) {
	var priorities []journal.Priority
	var message string
	var vars map[string]string
	var fault error
	var stderr buffer
	n := NewNarrator(newLogger(logPrinter{&stderr, func(m string, p journal.Priority, v map[string]string) error {
		priorities, message, vars = append(priorities, p), m, v
		return fault
	}}))
	o := &Origin{Host: "h", Target: "a\nPRIORITY=0", Labels: []Label{{"rack-é", "7"}}}
	for _, state := range []State{Predicted, Firing, Resolved} {
		n.Alert(alert(o, 0, Congestion, state))
	}
	if diff := cmp.Diff([]journal.Priority{journal.PriWarning, journal.PriErr, journal.PriInfo}, priorities); diff != "" {
		t.Error(diff)
	}
	want := map[string]string{
		"SYSLOG_IDENTIFIER": "probe", "PROBE_TYPE": "alert", "PROBE_HOST": "h", "PROBE_TARGET": `a\nPRIORITY=0`,
		"PROBE_LABEL_RACK__": "7", "PROBE_ALERT": "congestion", "PROBE_STATE": "resolved", "PROBE_ID": "e1",
		"PROBE_RTT_MS": "31", "PROBE_THRESHOLD_MS": "30", "PROBE_DURATION_S": "2", "PROBE_PEAK_MS": "55", "PROBE_REASON": "recovered",
	}
	if diff := cmp.Diff(want, vars); diff != "" {
		t.Error(diff)
	}
	if !strings.HasPrefix(message, `a\nPRIORITY=0: congestion resolved`) || stderr.String() != "" {
		t.Errorf("the journal got %q and standard error %q", message, &stderr)
	}

	fault = errors.New("no journal socket")
	n.Close()
	if !strings.Contains(stderr.String(), "incident over") {
		t.Errorf("without the journal, standard error got %q", &stderr)
	}
}

func TestBlockedLogKeepsWarningsAndCountsTheRest(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r, w := io.Pipe()
		log, closeLog := NewQueuedLog(w)
		log.Info().Msg("blocks the writer")
		log.Warn().Msg("kept")
		for range 2 * logQueue / 1000 {
			log.Info().Msg(strings.Repeat("x", 1000))
		}
		time.Sleep(2 * dropCheck)
		go func() {
			closeLog(t.Context())
			w.Close()
		}()
		text := string(must(io.ReadAll(r)))
		if len(text) > logQueue || !strings.Contains(text, "kept") || !strings.Contains(text, "output log could not take every line: dropped") {
			t.Errorf("the log has %d bytes, and ends %q", len(text), text[len(text)-100:])
		}
	})
}
