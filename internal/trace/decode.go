package trace

import (
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"time"

	"probe/sink"
)

// unknownHost stands for the probing host in a recording that does not name it.
const unknownHost = "replay"

// maxNotes keeps a file that is damaged throughout from flooding the log.
const maxNotes = 10

// A decoder holds what the readers of all formats share.
type decoder struct {
	opt     Options
	name    string // the target of a recording that names none
	timeout time.Duration
	tape    *tape
	lines   *lines
	series  int // how many are open
	notes   int
}

// A format reads a recording line by line.
type format interface {
	// read takes a line that is not blank, and keeps no reference to it.
	read(line []byte) error
	// close ends every series, and reports a recording that had none.
	close() error
}

// decode puts the recording in src on the tape.
func decode(src io.Reader, r *Reader, timeout time.Duration, t *tape) error {
	d := &decoder{opt: r.opt, name: filepath.Base(r.name), timeout: timeout, tape: t}
	in, err := text(readerFunc(func(p []byte) (int, error) {
		t.flush() // the read may wait for long
		n, err := src.Read(p)
		t.read += int64(n)
		return n, err
	}))
	if err != nil {
		return err
	}
	if isDocument(in) {
		return d.readIRTT(in)
	}
	d.lines = newLines(in)
	f, err := d.detect()
	if err != nil {
		return err
	}
	err = d.readAll(f)
	if closeErr := f.close(); err == nil {
		err = closeErr
	}
	return err
}

// detect reads up to the first line that shows what the recording is.
func (d *decoder) detect() (format, error) {
	tables := tableFinder{decoder: d}
	for seen := 0; d.lines.next(); {
		line := d.lines.line
		switch {
		case isEvent(line):
			return d.newEventLog(), nil
		case isPing(line):
			return &pingLog{echoLog: d.newEchoLog(), byAddress: map[string]*pinger{}}, nil
		case isFping(line):
			return &fpingLog{d.newEchoLog()}, nil
		case isWindowsPing(line):
			return nil, d.atLine(errors.New("this is ping from Windows, which is not supported: it numbers no probe"))
		}
		line, err := d.wholeRow(line)
		if err != nil {
			return nil, d.atLine(err)
		}
		d.lines.line = line
		if seen += len(line); seen > maxPreamble {
			return nil, fmt.Errorf("%w in the first %d KiB: no line is from ping, fping, irtt or probe, or a row with an RTT", errNoProbes, maxPreamble>>10)
		}
		if t, err := tables.try(string(line)); err != nil {
			return nil, d.atLine(err)
		} else if t != nil {
			return t, nil
		}
	}
	if err := d.lines.err(); err != nil {
		return nil, err
	}
	return nil, tables.failure()
}

// readAll gives f the current line and all that follow.
func (d *decoder) readAll(f format) error {
	for more := true; more; more = d.lines.next() {
		if err := f.read(d.lines.line); err != nil {
			if !d.lines.unended {
				return d.atLine(err)
			}
			d.note("left out line %d, the last, which is cut short: %v", d.lines.number, err)
		}
	}
	return d.forgiveCut(d.lines.err())
}

// forgiveCut turns the error of a file that stops short into a note.
func (d *decoder) forgiveCut(err error) error {
	if errors.Is(err, io.ErrUnexpectedEOF) {
		d.note("the file is cut short; read all that is whole")
		return nil
	}
	return err
}

func (d *decoder) atLine(err error) error {
	return fmt.Errorf("line %d: %w", d.lines.number, err)
}

// note tells the user of an assumption, or of something left out.
func (d *decoder) note(format string, args ...any) {
	switch d.notes++; {
	case d.notes <= maxNotes:
		d.tape.notes = append(d.tape.notes, fmt.Sprintf(format, args...))
	case d.notes == maxNotes+1:
		d.tape.notes = append(d.tape.notes, "further warnings are not shown")
	}
}

// interval is the spacing of probes in a recording without times.
func (d *decoder) interval(usual time.Duration) time.Duration {
	if d.opt.Interval == 0 {
		d.opt.Interval = usual
		d.note("no times: assuming a probe every %v; --interval sets another", usual)
	}
	return d.opt.Interval
}

func (d *decoder) newTimeline(origin sink.Origin) (timeline, error) {
	if d.series++; d.series > maxTargets {
		return timeline{}, fmt.Errorf("more targets than the limit, %d", maxTargets)
	}
	return timeline{tape: d.tape, track: &track{origin: &origin}}, nil
}

func (d *decoder) newLedger(origin sink.Origin) (ledger, error) {
	line, err := d.newTimeline(origin)
	line.judgeOrder = true
	return ledger{timeline: line, timeout: d.timeout}, err
}
