package trace

import (
	"fmt"
	"io"
	"os"
	"sync"
	"time"

	"golang.org/x/term"

	"probe/sink"
)

// progressEvery is also how long a play must last to show progress at all.
const progressEvery = 500 * time.Millisecond

// A Progress shows on the last line of a terminal how much of a recording has
// been played. What is written through it appears above that line.
type Progress struct {
	w    io.Writer
	stop func()

	mu    sync.Mutex
	shown bool
}

// ShowProgress starts to show r's progress on w, provided that w is a terminal
// and r a file of known size.
func ShowProgress(w io.Writer, r *Reader) *Progress {
	p := &Progress{w: w, stop: func() {}}
	if file, ok := w.(*os.File); !ok || !term.IsTerminal(int(file.Fd())) || r.info == nil {
		return p
	}
	done := make(chan struct{})
	var drawing sync.WaitGroup
	drawing.Go(func() {
		start := time.Now()
		for tick := time.Tick(progressEvery); ; {
			select {
			case <-done:
				return
			case now := <-tick:
				p.draw(progressLine(r.name, float64(r.played.Load())/float64(max(r.info.Size(), 1)), now.Sub(start)))
			}
		}
	})
	p.stop = sync.OnceFunc(func() {
		close(done)
		drawing.Wait()
		_, _ = p.Write(nil)
	})
	return p
}

func progressLine(name string, share float64, spent time.Duration) string {
	share = min(max(share, 0.001), 1)
	left := time.Duration(float64(spent) * (1 - share) / share)
	return fmt.Sprintf("%3.0f%% of %.40s, %v left", 100*share, sink.Printable(name), left.Round(time.Second))
}

const eraseLine = "\r\x1b[K"

func (p *Progress) draw(line string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.shown = true
	// With the cursor back at the start, a line on standard output covers this one.
	fmt.Fprint(p.w, eraseLine, line, "\r")
}

func (p *Progress) Write(text []byte) (int, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.shown {
		p.shown = false
		fmt.Fprint(p.w, eraseLine)
	}
	return p.w.Write(text)
}

// Stop erases the line. It may be called more than once.
func (p *Progress) Stop() { p.stop() }
