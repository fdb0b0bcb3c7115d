// Command train learns the default model's starting weights from simulated
// paths. The same traces give the same weights. From the repository's root:
//
//	go run ./internal/training/traces DIR
//	go run ./predictor/internal/train DIR > weights.bin
//	mv weights.bin predictor/internal/network/
//
// It reads the ns-2 traces from DIR, and simulates the other kinds itself.
package main

import (
	"encoding/binary"
	"log"
	"os"

	"probe/predictor/internal/network"
)

// steps of gradient descent: each example is seen about three times.
const steps = 32_000

func main() {
	if len(os.Args) != 2 {
		log.Fatal("usage: train DIR > weights.bin")
	}
	families, err := gather(os.Args[1])
	if err != nil {
		log.Fatal(err)
	}
	var weights network.Weights
	weights.Prior = descend(families, &weights.Layer, steps)
	weights.Linear = descend(families, nil, steps)
	if err := binary.Write(os.Stdout, binary.LittleEndian, &weights); err != nil {
		log.Fatal(err)
	}
}
