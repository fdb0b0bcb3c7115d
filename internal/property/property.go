// Package property runs property tests from a fixed seed, so that a test which
// passes here passes everywhere. To explore further: go test -rapid.seed=0.
package property

import (
	"flag"
	"testing"

	"pgregory.net/rapid"
)

func init() {
	if err := flag.Set("rapid.seed", "1"); err != nil {
		panic(err)
	}
}

// Check is rapid.Check.
func Check(t *testing.T, holds func(*rapid.T)) {
	t.Helper()
	rapid.Check(t, holds)
}
