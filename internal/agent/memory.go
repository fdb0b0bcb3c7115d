package agent

import (
	"fmt"
	"maps"
	"net/netip"
	"time"

	"github.com/rs/zerolog"

	"probe/internal/config"
	"probe/internal/state"
)

// saveEvery is what a crash can cost. A new agent saves sooner, at firstSave,
// by when it has a baseline worth having.
const (
	saveEvery = 5 * time.Minute
	firstSave = 10 * time.Second
)

// A memory holds what was learned of paths that have no monitor just now, and
// saves it with what the monitors know.
type memory struct {
	store   *state.Store // nil if nothing is saved
	log     zerolog.Logger
	dormant state.Blobs
	saveAt  time.Duration
	// writing is held during a write, which a slow disk must not make others wait for.
	writing chan struct{}
}

func openMemory(dir string, log zerolog.Logger) *memory {
	m := &memory{log: log, dormant: state.Blobs{}, saveAt: firstSave, writing: make(chan struct{}, 1)}
	if dir != "" {
		store, saved, err := state.Open(dir)
		if err != nil {
			log.Warn().Err(err).Msg("starting cold")
		}
		m.store = store
		maps.Copy(m.dormant, saved)
	}
	return m
}

// keyOf names a path by all that sets its RTT. A baseline from another interface
// or class of traffic would be a false alert. The text is part of the saved format.
func keyOf(t *target, addr netip.Addr) state.Key {
	p := t.cfg.Probe
	source, _ := p.Source.MarshalText()
	return state.Key{Name: t.cfg.Name, Address: fmt.Sprintf("%v://%v size=%d source=%s interface=%s mark=%d dscp=%d",
		p.Protocol, netip.AddrPortFrom(addr, p.Addr.Port()), p.Size, source, p.Interface, p.Mark, p.DSCP)}
}

func (m *memory) knows(t *target, addr netip.Addr) bool { return m.dormant[keyOf(t, addr)] != nil }

// recall warms t's new monitor, which the caller has locked.
func (m *memory) recall(t *target) {
	if !t.addr.IsValid() {
		return
	}
	if blob := m.dormant[keyOf(t, t.addr)]; blob != nil {
		if err := t.monitor.UnmarshalBinary(blob); err != nil {
			m.log.Warn().Err(err).Msgf("%s: starting cold", t.cfg.Name)
		}
		delete(m.dormant, keyOf(t, t.addr))
	}
}

// keep holds on to what a finished target learned.
func (m *memory) keep(t *target) { m.learned(t, m.dormant) }

func (m *memory) forgetAllBut(targets map[string]config.Target) {
	maps.DeleteFunc(m.dormant, func(key state.Key, _ []byte) bool { return targets[key.Name].Name == "" })
}

func (m *memory) learned(t *target, into state.Blobs) {
	if !t.addr.IsValid() {
		return
	}
	t.mu.Lock()
	blob, err := t.monitor.MarshalBinary()
	t.mu.Unlock()
	if err != nil {
		m.log.Warn().Err(err).Msgf("%s: cannot save what was learned", t.cfg.Name)
		return
	}
	into[keyOf(t, t.addr)] = blob
}

func (m *memory) snapshot(targets []*target) state.Blobs {
	// A name that has resolved has no use for what was learned of other addresses.
	resolved := make(map[string]bool, len(targets))
	for _, t := range targets {
		resolved[t.cfg.Name] = t.addr.IsValid()
	}
	maps.DeleteFunc(m.dormant, func(key state.Key, _ []byte) bool { return resolved[key.Name] })
	blobs := maps.Clone(m.dormant)
	for _, t := range targets {
		m.learned(t, blobs)
	}
	return blobs
}

func (m *memory) saveIfDue(targets []*target, now time.Duration) {
	if m.store == nil || now < m.saveAt {
		return
	}
	select {
	case m.writing <- struct{}{}:
		m.saveAt = now + saveEvery
		go m.write(m.snapshot(targets))
	default:
	}
}

func (m *memory) close(targets []*target) {
	if m.store != nil {
		m.writing <- struct{}{}
		m.write(m.snapshot(targets))
		m.store.Close()
	}
}

func (m *memory) write(blobs state.Blobs) {
	if err := m.store.Save(blobs); err != nil {
		m.log.Warn().Err(err).Msg("cannot save the state")
	}
	<-m.writing
}
