// Command traces writes a set of simulated RTT traces as CSV files. Run it from
// the repository's root; it needs ns-2.
//
//	go run ./internal/training/traces DIR            the training set
//	go run ./internal/training/traces -holdout DIR   other seeds, to test on
package main

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"path/filepath"

	"probe/internal/training"
)

const seconds = 240

// The two sets start far enough apart to share no seed.
const firstTraining, firstHoldout = 1000, 9000

func main() {
	holdout := flag.Bool("holdout", false, "write the hold-out set in place of the training set")
	count := flag.Uint64("count", 0, "the traces of each kind (default 60, or 12 with -holdout)")
	flag.Parse()
	if flag.NArg() != 1 {
		log.Fatal("usage: traces [-holdout] [-count N] DIR")
	}
	seeds := set{firstTraining, cmp.Or(*count, 60)}
	if *holdout {
		seeds = set{firstHoldout, cmp.Or(*count, 12)}
	}
	if err := seeds.write(flag.Arg(0)); err != nil {
		log.Fatal(err)
	}
}

// A set is a range of seeds.
type set struct{ first, count uint64 }

func (s set) write(dir string) error {
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return err
	}
	save := func(name string, csv []byte) error {
		return os.WriteFile(filepath.Join(dir, name+".csv"), csv, 0o666)
	}
	for _, kind := range training.Kinds() {
		for i := range s.count {
			var csv bytes.Buffer
			trace := training.Simulate(kind, s.first+i, seconds)
			if err := errors.Join(trace.WriteCSV(&csv), save(trace.Name, csv.Bytes())); err != nil {
				return err
			}
		}
	}
	for i := range s.count {
		csv, err := training.NS2(context.Background(), "paper/dumbbell.tcl", s.first+i, seconds)
		if err != nil {
			return err
		}
		if err := save(fmt.Sprintf("ns2-%d", s.first+i), csv); err != nil {
			return err
		}
	}
	return nil
}
