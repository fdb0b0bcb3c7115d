package config

import (
	"slices"

	"github.com/spf13/pflag"

	"probe/probe"
)

// Flags holds the settings given on a command line.
type Flags struct {
	settings []setting
	given    []givenFlag
	file     string
	service  bool
}

// A givenFlag is kept as text, so that each Load reads a key file afresh.
type givenFlag struct {
	setting *setting
	text    string
}

// AddFlags adds a flag for every setting, and --config and --service.
func AddFlags(set *pflag.FlagSet) *Flags {
	f := &Flags{settings: settings()}
	set.StringVar(&f.file, "config", "", "read this TOML `file`, and conf.d/*.toml beside it")
	set.BoolVar(&f.service, "service", false, "default to the system service's paths in /var/log, /var/lib and /run")
	f.add(set, func(*setting) bool { return true })
	return f
}

// AddMonitorFlags adds the flags that apply to a recording as well as to a live
// path, and those of the other settings named.
func AddMonitorFlags(set *pflag.FlagSet, others ...string) *Flags {
	f := &Flags{settings: settings()}
	f.add(set, func(s *setting) bool { return s.scope == perMonitor || slices.Contains(others, s.name) })
	return f
}

func (f *Flags) add(set *pflag.FlagSet, wanted func(*setting) bool) {
	// The table's order keeps related flags together.
	set.SortFlags = false
	for i := range f.settings {
		if s := &f.settings[i]; wanted(s) {
			flag := set.VarPF(flagValue{f, s}, s.flag(), "", s.usage)
			if s.kind == boolean.kind {
				flag.NoOptDefVal = "true"
			}
		}
	}
}

// flagValue is a setting as a pflag.Value.
type flagValue struct {
	flags *Flags
	*setting
}

func (v flagValue) Type() string { return v.kind }

func (v flagValue) String() string {
	defaults := builtIn()
	return v.show(&defaults)
}

func (v flagValue) Set(text string) error {
	v.flags.given = append(v.flags.given, givenFlag{v.setting, text})
	return nil
}

func (f *Flags) changes() ([]change, error) {
	var changes []change
	for _, flag := range f.given {
		c, err := newChange(flag.setting, input{value: flag.text}, place{})
		if err != nil {
			return nil, err
		}
		changes = append(changes, c)
	}
	return changes, nil
}

// Target returns the settings that the flags give a target without an address,
// such as a recording: Monitor, Samples and Probe.Timeout.
func (f *Flags) Target() (Target, error) {
	changes, err := f.changes()
	if err != nil {
		return Target{}, err
	}
	return defaultTarget(changes, probe.ICMP)
}
