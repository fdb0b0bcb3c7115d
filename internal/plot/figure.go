// Package plot draws a recording: the RTT measured against the RTT forecast,
// with the interval, the threshold, loss and alerts.
//
// It draws on gonum/plot's canvases and lays out its own axes. Importing that
// module's root package would load a dozen fonts at the start of every command,
// and keep 4 MB more resident in an agent that never plots.
package plot

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/google/renameio/v2"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/vgimg"
	"gonum.org/v1/plot/vg/vgsvg"

	"probe/sink"
)

// Usage is the help text of the flag that names a Figure's file.
const Usage = "draw RTTs, forecasts and alerts to `FILE`, a .png or .svg"

// dotsPerInch gives two pixels a point, which is sharp on a dense screen.
const dotsPerInch = 144

var formats = map[string]func(width, height vg.Length) vg.CanvasWriterTo{
	".png": func(w, h vg.Length) vg.CanvasWriterTo {
		return vgimg.PngCanvas{Canvas: vgimg.NewWith(vgimg.UseWH(w, h), vgimg.UseDPI(dotsPerInch))}
	},
	".svg": func(w, h vg.Length) vg.CanvasWriterTo {
		return vgsvg.NewWith(vgsvg.UseWH(w, h), vgsvg.EmbedFonts(true))
	},
}

// A Figure is a sink.Sink that ends as a picture. Its memory does not grow with
// the length of the recording. It is not safe for concurrent use.
type Figure struct {
	path      string
	file      *renameio.PendingFile
	newCanvas func(width, height vg.Length) vg.CanvasWriterTo

	targets  []*target
	byOrigin map[*sink.Origin]*target
}

// Create checks that a picture can be written to path. What is there stays
// until Save.
func Create(path string) (*Figure, error) {
	newCanvas, ok := formats[strings.ToLower(filepath.Ext(path))]
	if !ok {
		return nil, fmt.Errorf("cannot plot to %q: the name must end in .png or .svg", path)
	}
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return nil, fmt.Errorf("cannot plot to %q: it is not a regular file", path)
	}
	file, err := renameio.NewPendingFile(path, renameio.WithTempDir(filepath.Dir(path)), renameio.WithPermissions(0o666))
	if err != nil {
		if inner := new(os.PathError); errors.As(err, &inner) {
			err = inner.Err // its path is the temporary file's
		}
		return nil, fmt.Errorf("cannot plot to %q: %w", path, err)
	}
	return &Figure{path: path, file: file, newCanvas: newCanvas, byOrigin: map[*sink.Origin]*target{}}, nil
}

// Sample draws a probe's outcome.
func (f *Figure) Sample(s *sink.Sample) { f.target(s.Origin).sample(s) }

// Summary draws the threshold over its window.
func (f *Figure) Summary(s *sink.Summary) { f.target(s.Origin).summary(s) }

// Alert marks an episode.
func (f *Figure) Alert(a *sink.Alert) { f.target(a.Origin).alert(a) }

func (f *Figure) target(origin *sink.Origin) *target {
	t := f.byOrigin[origin]
	if t == nil {
		t = newTarget(origin.Target)
		f.byOrigin[origin] = t
		f.targets = append(f.targets, t)
		if len(f.targets) == 1 {
			t.closeUp = new(closeUp)
		} else {
			f.targets[0].closeUp = nil // there is no room for it
		}
	}
	return t
}

// Save draws the picture and puts it in place.
func (f *Figure) Save() error {
	sheet := compose(f.targets)
	canvas := f.newCanvas(sheet.size())
	err := sheet.draw(canvas)
	if err == nil {
		_, err = canvas.WriteTo(f.file)
	}
	if err == nil {
		err = f.file.CloseAtomicallyReplace()
	}
	if err != nil {
		return fmt.Errorf("cannot plot to %q: %w", f.path, err)
	}
	return nil
}

// Discard leaves nothing behind of a Figure that was not saved.
func (f *Figure) Discard() { _ = f.file.Cleanup() }
