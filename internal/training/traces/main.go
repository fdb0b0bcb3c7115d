// Command traces writes a set of simulated RTT traces as CSV files. Run it from
// the repository's root; it needs ns-2.
//
//	go run ./internal/training/traces DIR            the training set
//	go run ./internal/training/traces -holdout DIR   other seeds, to test on
package main

import (
	"bytes"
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

// A set is a range of seeds: so many of each simulated kind, and so many of ns-2.
type set struct{ first, simulated, ns2 uint64 }

func main() {
	holdout := flag.Bool("holdout", false, "write the hold-out set in place of the training set")
	flag.Parse()
	if flag.NArg() != 1 {
		log.Fatal("usage: traces [-holdout] DIR")
	}
	seeds := set{first: 1000, simulated: 60, ns2: 60}
	if *holdout {
		seeds = set{first: 9000, simulated: 12, ns2: 12}
	}
	if err := seeds.write(flag.Arg(0)); err != nil {
		log.Fatal(err)
	}
}

func (s set) write(dir string) error {
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return err
	}
	save := func(name string, csv []byte) error {
		return os.WriteFile(filepath.Join(dir, name+".csv"), csv, 0o666)
	}
	for _, kind := range training.Kinds() {
		for i := range s.simulated {
			var csv bytes.Buffer
			trace := training.Simulate(kind, s.first+i, seconds)
			if err := errors.Join(trace.WriteCSV(&csv), save(trace.Name, csv.Bytes())); err != nil {
				return err
			}
		}
	}
	for i := range s.ns2 {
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
