// Command bench measures probe beside fping, irtt, iputils ping and
// smokeping_prober between two network namespaces, and prints the tables of
// docs/performance.md. Run it as root from the checkout, on an idle machine:
//
//	go run ./bench [-window 5s] [-rounds 3] [SECTION...]
package main

import (
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"slices"
	"strings"
	"time"

	"probe/internal/netlab"
)

type section struct {
	name string
	run  func(*rig)
	// long sections run only when they are named.
	long bool
}

var sections = []section{
	{name: "cost", run: cost},
	{name: "scale", run: scale},
	{name: "truth", run: truth},
	{name: "cadence", run: cadence},
	{name: "alert", run: alertLatency},
	{name: "outputs", run: outputs},
	{name: "reflector", run: reflector},
	{name: "replay", run: replay},
	{name: "day", run: day, long: true},
	{name: "drift", run: drift, long: true},
	{name: "soak", run: soak, long: true},
}

func main() {
	log.SetFlags(0)
	window := flag.Duration("window", 5*time.Second, "length of one measurement")
	rounds := flag.Int("rounds", 3, "measurements to take the median of")
	flag.Parse()
	chosen := slices.DeleteFunc(slices.Clone(sections), func(s section) bool {
		return !slices.Contains(flag.Args(), s.name) && (s.long || flag.NArg() > 0)
	})
	if len(chosen) < flag.NArg() {
		log.Fatal("the sections are cost, scale, truth, cadence, alert, outputs, reflector, replay, day, drift and soak")
	}
	if err := run(chosen, *window, *rounds); err != nil {
		log.Fatal(err)
	}
}

func run(chosen []section, window time.Duration, rounds int) error {
	dir, err := os.MkdirTemp("", "probe-bench")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	build := exec.Command("go", "build", "-o", dir, "probe/cmd/probe", "probe/probe/internal/floor")
	build.Env = append(os.Environ(), "CGO_ENABLED=0")
	if out, err := build.CombinedOutput(); err != nil {
		return fmt.Errorf("%w: %s", err, out)
	}
	return netlab.Run(func(lab *netlab.Lab) error {
		r := newRig(lab, dir, window, rounds)
		for _, s := range chosen {
			s.run(r)
		}
		return nil
	})
}

// table starts a Markdown table.
func table(heads ...string) {
	fmt.Println()
	row(heads...)
	fmt.Println(strings.Repeat("|---", len(heads)) + "|")
}

func row(cells ...string) { fmt.Println("| " + strings.Join(cells, " | ") + " |") }

func micros(d time.Duration) string {
	if d >= 100*time.Microsecond {
		return fmt.Sprintf("%.0f µs", d.Seconds()*1e6)
	}
	return fmt.Sprintf("%.1f µs", d.Seconds()*1e6)
}

func percent(part, whole float64) string { return fmt.Sprintf("%.2f %%", 100*part/whole) }

// quantile sorts values.
func quantile[T time.Duration | float64](values []T, q float64) T {
	slices.Sort(values)
	return values[int(q*float64(len(values)-1)+0.5)]
}

// must is for steps without which the benchmark means nothing. Its panic lets
// the lab clean up.
func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}
