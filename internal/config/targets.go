package config

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"probe/probe"
)

// An entry is a target as given.
type entry struct {
	name, address string
	at            place
	own           []change
}

// defaultTarget checks the defaults by themselves, so that a bad one is refused
// even while no target uses it.
func defaultTarget(changes []change, protocol probe.Protocol) (Target, error) {
	build := func(changes []change) Target {
		t := builtIn().with(changes).target
		if t.Probe.Protocol = protocol; t.Probe.Key != nil {
			t.Probe.Protocol = probe.UDP
		}
		return t
	}
	t := build(changes)
	if err := t.validate(); err != nil {
		return t, blame(err, changes, build, place{}).errorf("%w", err)
	}
	return t, nil
}

// checkDefaults holds the defaults to the limits of ICMP, which are the widest,
// but words a refusal for the protocol that is in use.
func checkDefaults(changes []change, entries []entry) error {
	_, err := defaultTarget(changes, probe.ICMP)
	if err != nil && len(entries) > 0 {
		first, _ := parseAddress(strings.TrimSpace(entries[0].address))
		_, err = defaultTarget(changes, first.protocol)
	}
	return err
}

func buildTargets(entries []entry, shared []change) ([]Target, error) {
	if len(entries) > maxTargets {
		return nil, entries[maxTargets].at.errorf("%d targets are over the limit of %d", len(entries), maxTargets)
	}
	defaults := builtIn().with(shared)
	targets := make([]Target, 0, len(entries))
	// The keys are names, and the addresses of targets that have none.
	seen := make(map[any]place, len(entries))
	for _, e := range entries {
		written := strings.TrimSpace(e.address)
		name := cmp.Or(e.name, written)
		addr, err := parseAddress(written)
		if err != nil {
			return nil, e.at.errorf("target %s: %w", quote(written), err)
		}
		addressed := func(v values) Target {
			t := v.target
			t.Name, t.Host, t.Probe.Protocol, t.Probe.Addr = name, addr.host, addr.protocol, addr.addr
			return t
		}
		t := addressed(defaults.with(e.own))
		if err := t.validate(); err != nil {
			build := func(changes []change) Target { return addressed(builtIn().with(changes)) }
			return nil, blame(err, slices.Concat(shared, e.own), build, e.at).errorf("target %s: %w", quote(name), err)
		}

		identities := []any{name}
		if e.name == "" {
			identities = append(identities, addr)
		}
		for _, id := range identities {
			if first, ok := seen[id]; ok {
				return nil, e.at.errorf("target %s repeats one %s: drop one, or give each its own name", quote(name), where(first))
			}
			seen[id] = e.at
		}
		targets = append(targets, t)
	}
	return targets, nil
}

func where(p place) string {
	if p.file == nil {
		return "on the command line"
	}
	return fmt.Sprintf("at %v", p)
}

// blame finds the setting behind a target's error: the last without which the
// error would not be the same. That spares Validate methods from knowing keys.
func blame(err error, changes []change, build func([]change) Target, otherwise place) place {
	for _, suspect := range slices.Backward(changes) {
		rest := slices.DeleteFunc(slices.Clone(changes), func(c change) bool { return c.name == suspect.name })
		if other := build(rest).validate(); other == nil || other.Error() != err.Error() {
			return suspect.at
		}
	}
	return otherwise
}
