package config

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"probe/probe"
)

// A change is one setting, parsed, and where it was given.
type change struct {
	name  string
	at    place
	apply func(*values)
}

// A selfExplained error already names the setting and its value.
type selfExplained struct{ error }

func newChange(s *setting, in input, at place) (change, error) {
	apply, err := s.parse(in)
	if err == nil {
		return change{s.name, at, apply}, nil
	}
	if explained, ok := errors.AsType[selfExplained](err); ok {
		return change{}, at.errorf("%w", explained.error)
	}
	subject := s.name
	if at.file == nil {
		subject = "--" + s.flag()
	}
	if text, err := in.text(); err == nil {
		subject += " " + quote(text)
	}
	return change{}, at.errorf("%s: %w", subject, err)
}

func (v values) with(changes []change) values {
	for _, c := range changes {
		c.apply(&v)
	}
	return v
}

// An entry is a target as given.
type entry struct {
	name, address string
	at            place
	own           []change
}

// Load makes a Config of the flags, the files that --config names and the
// targets given as arguments. Each call reads the files again. An error is one
// line, for the user.
func (f *Flags) Load(targets []string) (*Config, error) {
	flags, err := f.changes()
	if err != nil {
		return nil, err
	}
	doc := document{settings: f.settings}
	if f.file != "" {
		if err := doc.read(f.file); err != nil {
			return nil, err
		}
	} else if len(targets) == 0 {
		return nil, errors.New("no targets: give a host, or --config FILE")
	}
	for _, address := range targets {
		doc.targets = append(doc.targets, entry{address: address})
	}
	// Outputs add up from file to file, but flags overrule the files.
	isOutput := func(c change) bool { return c.name == "output" }
	if slices.ContainsFunc(flags, isOutput) {
		doc.shared = slices.DeleteFunc(doc.shared, isOutput)
	}
	shared := slices.Concat(doc.shared, flags)
	if _, err := defaultTarget(shared); err != nil {
		return nil, err
	}

	cfg := f.agent(shared)
	if cfg.Targets, err = buildTargets(doc.targets, shared); err != nil {
		return nil, err
	}
	if err := cfg.checkRate(); err != nil {
		return nil, lastPlace(shared, "max-rate").errorf("%w", err)
	}
	return cfg, nil
}

func (f *Flags) agent(changes []change) *Config {
	v := builtIn()
	if f.service {
		v.agent.OutputMaxSize = serviceOutputMaxSize
		v.agent.StateDir = serviceStateDir
		v.agent.RecorderDir = serviceRecorderDir
		v.agent.StatusSocket = ServiceStatusSocket
	}
	cfg := v.with(changes).agent
	if f.service && len(cfg.Outputs) == 0 {
		cfg.Outputs = []string{serviceOutput}
	}
	if cfg.Hostname == "" {
		cfg.Hostname, _ = os.Hostname() // uname does not fail
	}
	return &cfg
}

func lastPlace(changes []change, name string) place {
	for _, c := range slices.Backward(changes) {
		if c.name == name {
			return c.at
		}
	}
	return place{}
}

// defaultTarget checks the defaults by themselves, so that a bad one is refused
// even while no target uses it.
func defaultTarget(changes []change) (Target, error) {
	build := func(changes []change) Target {
		t := builtIn().with(changes).target
		if t.Probe.Key != nil {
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
