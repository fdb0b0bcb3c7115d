// Package view shows targets to a person at a terminal: live, as a table, and
// as a summary on exit.
package view

import (
	"context"
	"io"
	"os"
	"slices"
	"sync/atomic"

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
	tracks   atomic.Pointer[map[*sink.Origin]*track]
	alerts   chan *sink.Alert
	logTail
}

// New returns a view that draws on screen. It calls statuses for each frame.
// When it ends, the log's last lines and all later ones go to log.
func New(statuses func() []sink.Status, screen, log io.Writer) *View {
	v := &View{statuses: statuses, screen: screen, alerts: make(chan *sink.Alert, alertQueue), logTail: logTail{after: log}}
	v.tracks.Store(new(map[*sink.Origin]*track))
	return v
}

// Run shows the view until the user quits or ctx ends, neither of which is an
// error, and restores the terminal.
func (v *View) Run(ctx context.Context) error {
	defer v.release()
	// A Quit that comes before the program has begun is lost, so each message checks too.
	quitIfDone := func(_ tea.Model, msg tea.Msg) tea.Msg {
		if ctx.Err() != nil {
			return tea.QuitMsg{}
		}
		return msg
	}
	program := tea.NewProgram(newScreen(v), tea.WithOutput(v.screen), tea.WithInput(keyboard()), tea.WithFilter(quitIfDone),
		tea.WithoutSignalHandler(), tea.WithFPS(2*framesPerSecond))
	defer context.AfterFunc(ctx, program.Quit)()
	_, err := program.Run()
	return err
}

// keyboard returns standard input if it is a terminal that is ours to read. A
// background job that touched it would be stopped, probes and all.
func keyboard() io.Reader {
	if group, err := unix.IoctlGetUint32(unix.Stdin, unix.TIOCGPGRP); err != nil || int(group) != unix.Getpgrp() {
		return nil
	}
	return os.Stdin
}

// Sample implements [sink.Sink].
func (v *View) Sample(s *sink.Sample) {
	if t := v.track(s.Origin); t != nil {
		t.add(s)
	}
}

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

// track returns nil for a target that no frame has shown yet.
func (v *View) track(origin *sink.Origin) *track { return (*v.tracks.Load())[origin] }

// follow keeps a track for each of these targets, and for no other. The map is
// replaced rather than changed, so that the probe loop reads it without a lock.
func (v *View) follow(statuses []sink.Status) {
	isNew := func(s sink.Status) bool { return v.track(s.Origin) == nil }
	if len(statuses) == len(*v.tracks.Load()) && !slices.ContainsFunc(statuses, isNew) {
		return
	}
	tracks := make(map[*sink.Origin]*track, len(statuses))
	for _, s := range statuses {
		tracks[s.Origin] = v.track(s.Origin)
		if isNew(s) {
			tracks[s.Origin] = new(track)
		}
	}
	v.tracks.Store(&tracks)
}
