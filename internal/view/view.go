// Package view shows targets to a person at a terminal: live, as a table, and
// as a summary on exit.
package view

import (
	"context"
	"io"
	"os"
	"sync"

	tea "charm.land/bubbletea/v2"
	"golang.org/x/sys/unix"

	"probe/sink"
)

// alertQueue holds the alerts between two frames, even if a thousand targets
// go down at once. Beyond it the view misses some; the other outputs do not.
const alertQueue = 4096

// A View is the live view. It is a [sink.Sink] for every target's events,
// samples included, and an [io.Writer] for the log. Neither waits for the
// terminal.
type View struct {
	statuses func() []sink.Status
	screen   io.Writer
	tracks   sync.Map // *sink.Origin to *track
	alerts   chan *sink.Alert
	logTail
}

// New returns a view that draws on screen. It calls statuses for each frame.
// When it ends, the log's last lines and all later ones go to log.
func New(statuses func() []sink.Status, screen, log io.Writer) *View {
	return &View{statuses: statuses, screen: screen, alerts: make(chan *sink.Alert, alertQueue), logTail: logTail{after: log}}
}

// Run shows the view until the user quits or ctx ends, neither of which is an
// error, and restores the terminal.
func (v *View) Run(ctx context.Context) error {
	defer v.release()
	program := tea.NewProgram(newScreen(v), tea.WithOutput(v.screen), tea.WithInput(keyboard()),
		tea.WithoutSignalHandler(), tea.WithFPS(2*framesPerSecond))
	defer context.AfterFunc(ctx, program.Quit)()
	_, err := program.Run()
	return err
}

// keyboard returns standard input if it is a terminal that is ours to read. A
// background job that touched it would be stopped, probes and all.
func keyboard() io.Reader {
	if group, err := unix.IoctlGetInt(unix.Stdin, unix.TIOCGPGRP); err != nil || group != unix.Getpgrp() {
		return nil
	}
	return os.Stdin
}

// Sample implements [sink.Sink].
func (v *View) Sample(s *sink.Sample) { v.track(s.Origin).add(s) }

// Summary implements [sink.Sink].
func (v *View) Summary(*sink.Summary) {}

// Alert implements [sink.Sink].
func (v *View) Alert(a *sink.Alert) {
	kept := *a
	select {
	case v.alerts <- &kept:
	default:
	}
}

func (v *View) track(origin *sink.Origin) *track {
	t, ok := v.tracks.Load(origin)
	if !ok {
		t, _ = v.tracks.LoadOrStore(origin, new(track))
	}
	return t.(*track)
}

// keepOnly forgets the targets that were removed, or have a new address.
func (v *View) keepOnly(statuses []sink.Status) {
	current := make(map[any]bool, len(statuses))
	for _, s := range statuses {
		current[s.Origin] = true
	}
	for origin := range v.tracks.Range {
		if !current[origin] {
			v.tracks.Delete(origin)
		}
	}
}
