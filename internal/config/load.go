package config

import (
	"errors"
	"os"
	"slices"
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
	if err := checkDefaults(shared, doc.targets); err != nil {
		return nil, err
	}

	cfg := f.agent(shared)
	cfg.Files = doc.files
	if len(cfg.Outputs) > maxOutputs {
		return nil, lastPlace(shared, "output").errorf("%d outputs are over the limit of %d", len(cfg.Outputs), maxOutputs)
	}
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
