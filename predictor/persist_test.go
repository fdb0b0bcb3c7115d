package predictor

import (
	"bytes"
	"hash/crc32"
	"math"
	"os"
	"slices"
	"strings"
	"testing"

	"probe/internal/training"
	"probe/predictor/internal/network"
)

func cold(horizons ...int) *forecaster { return newForecaster(horizons).(*forecaster) }

func saved(t testing.TB, f *forecaster) []byte {
	t.Helper()
	data, err := f.MarshalBinary()
	if err != nil {
		t.Fatal(err)
	}
	return data
}

// sealed returns data with its checksum made right.
func sealed(data []byte) []byte {
	body := slices.Clone(data[:max(len(data)-checksumSize, 0)])
	return savedOrder.AppendUint32(body, crc32.ChecksumIEEE(body))
}

// fixture returns a model of horizons 1 and 40, as version 1 saved it, marked as
// belonging to the present weights.
func fixture(t testing.TB) []byte {
	t.Helper()
	data, err := os.ReadFile("testdata/model-v1.bin")
	if err != nil {
		t.Fatal(err)
	}
	savedOrder.PutUint32(data[4:], network.Fingerprint())
	return sealed(data)
}

func TestARestartIsWarm(t *testing.T) {
	replies := make([]Reply, 10_000)
	for i := range replies {
		replies[i] = replyAt(i, 50+10*math.Sin(float64(i)/21))
	}
	old, restored := cold(40), cold(40)
	backtest(t, old, []int{40}, replies, 0)
	if err := restored.UnmarshalBinary(saved(t, old)); err != nil {
		t.Fatal(err)
	}
	warm, fresh := backtest(t, restored, []int{40}, replies[:500], 200), backtest(t, cold(40), []int{40}, replies[:500], 200)
	if warm[0].ratio > fresh[0].ratio*0.75 {
		t.Errorf("RMSE is %.2f of the repeat's after a restart, and %.2f from cold", warm[0].ratio, fresh[0].ratio)
	}
}

func TestVersion1Opens(t *testing.T) {
	data, f := fixture(t), cold(1, 40)
	if err := f.UnmarshalBinary(data); err != nil {
		t.Fatal(err)
	}
	if f.gram.Pages == 0 || !bytes.Equal(saved(t, f), data) {
		t.Error("the model is not the one saved")
	}
}

func TestUnfitStateChangesNothing(t *testing.T) {
	good := fixture(t)
	edited := func(at int, value uint32) []byte {
		data := slices.Clone(good)
		savedOrder.PutUint32(data[at:], value)
		return data
	}
	for _, c := range []struct {
		data []byte
		want string
	}{
		{nil, "cut short"},
		{good[:len(good)/2], "checksum"},
		{edited(100, 7), "checksum"},
		{edited(0, 2), "version 2"},
		{sealed(edited(100, math.Float32bits(float32(math.NaN())))), "impossible"},
		{sealed(edited(len(good)-8, math.Float32bits(1e30))), "impossible"},
		{saved(t, cold(40, 1)), "other horizons"},
		{saved(t, cold(1)), "other horizons"},
		{sealed(edited(4, 0)), ""}, // from other weights
	} {
		f := cold(1, 40)
		err := f.UnmarshalBinary(c.data)
		if (err == nil) != (c.want == "") || err != nil && !strings.Contains(err.Error(), c.want) {
			t.Errorf("error %v, want %q", err, c.want)
		}
		if !bytes.Equal(saved(t, f), saved(t, cold(1, 40))) {
			t.Errorf("%q: the model changed", c.want)
		}
	}
}

func FuzzUnmarshalBinary(f *testing.F) {
	f.Add(fixture(f))
	replies := unseen(training.Mixed, 0)[:300]
	f.Fuzz(func(t *testing.T, data []byte) {
		model := cold(1, 40)
		if model.UnmarshalBinary(data) != nil && model.UnmarshalBinary(sealed(data)) != nil {
			return
		}
		backtest(t, model, []int{1, 40}, replies, 0)
	})
}
