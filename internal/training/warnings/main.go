// Command warnings trains the network of package crossing. From the
// repository's root:
//
//	go run ./internal/training/traces -count 300 DIR
//	go run ./internal/training/warnings DIR predictor/crossing/weights.bin
//
// The same traces give the same weights.
package main

import (
	"encoding/binary"
	"fmt"
	"log"
	"math/rand/v2"
	"os"
	"path/filepath"
)

func main() {
	if len(os.Args) != 3 {
		log.Fatal("usage: warnings TRACE_DIR WEIGHTS_FILE")
	}
	if err := run(os.Args[1], os.Args[2]); err != nil {
		log.Fatal(err)
	}
}

func run(dir, weightsFile string) error {
	files, err := filepath.Glob(filepath.Join(dir, "*.csv"))
	if err != nil {
		return err
	}
	random := rand.New(rand.NewPCG(1, 1))
	var examples []example
	for _, file := range files {
		replies, err := read(file)
		if err != nil {
			return err
		}
		for _, threshold := range thresholds(random, filepath.Base(file), replies) {
			examples = appendExamples(examples, random, replies, threshold)
		}
	}
	if len(examples) == 0 {
		return fmt.Errorf("no examples in %s", dir)
	}
	log.Printf("%d examples from %d traces", len(examples), len(files))
	data, err := binary.Append(nil, binary.LittleEndian, fit(random, examples, steps)[:])
	if err != nil {
		return err
	}
	return os.WriteFile(weightsFile, data, 0o666)
}
