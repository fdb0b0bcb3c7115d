package monitor

import (
	"bytes"
	"encoding"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"time"

	"probe/predictor"
)

const stateVersion = 1

// A savedState is one line of JSON, which the model's own bytes follow.
type savedState struct {
	Version  int           `json:"version"`
	Baseline calm          `json:"baseline"`
	Warnings savedWarnings `json:"warnings"`
	Model    string        `json:"model"`
	Horizons []int         `json:"horizons"`
}

// MarshalBinary saves what the monitor has learned: the baseline, the model and
// the record of its warnings.
func (m *Monitor) MarshalBinary() ([]byte, error) {
	head, err := json.Marshal(savedState{stateVersion, m.baseline.calm, m.warner.saved(), m.cfg.Model, m.cfg.Horizons})
	if err != nil {
		return nil, err
	}
	var learned []byte
	if model, ok := m.forecaster.model.(encoding.BinaryMarshaler); ok {
		if learned, err = model.MarshalBinary(); err != nil {
			return nil, err
		}
	}
	return slices.Concat(head, []byte{'\n'}, learned), nil
}

// UnmarshalBinary gives a new monitor what MarshalBinary saved. A model saved
// under another name or other horizons starts afresh. An error changes nothing.
func (m *Monitor) UnmarshalBinary(data []byte) error {
	head, learned, _ := bytes.Cut(data, []byte{'\n'})
	var saved savedState
	if err := json.Unmarshal(head, &saved); err != nil {
		return fmt.Errorf("saved state: %w", err)
	}
	if saved.Version != stateVersion {
		return fmt.Errorf("saved state has version %d, and this release reads %d", saved.Version, stateVersion)
	}
	if !saved.Baseline.valid() {
		return errors.New("saved state has an impossible baseline")
	}
	warner := m.warner
	if err := warner.restore(saved.Warnings); err != nil {
		return fmt.Errorf("saved state: %w", err)
	}
	if saved.Model == m.cfg.Model && slices.Equal(saved.Horizons, m.cfg.Horizons) && len(learned) > 0 {
		if err := m.restoreModel(learned); err != nil {
			return fmt.Errorf("saved model: %w", err)
		}
	}
	m.warner, m.baseline.calm = warner, saved.Baseline
	m.path.baseline, m.path.threshold = m.baseline.estimate()
	return nil
}

func (m *Monitor) restoreModel(learned []byte) error {
	model, err := predictor.New(m.cfg.Model, m.cfg.Horizons)
	if err != nil {
		return err
	}
	if restorable, ok := model.(encoding.BinaryUnmarshaler); ok {
		if err := restorable.UnmarshalBinary(learned); err != nil {
			return err
		}
	}
	m.forecaster.model = model
	return nil
}

func (c *calm) valid() bool {
	times := []time.Duration{c.EraAge}
	for _, l := range append(c.Eras[:], c.Typical) {
		times = append(times, l.Median, l.Upper, l.Spread)
	}
	return c.Blocks >= 0 && c.Blocks <= calmBlocks && slices.Min(times) >= 0 && slices.Max(times) <= outOfReach
}
