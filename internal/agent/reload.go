package agent

import (
	"cmp"
	"errors"
	"net/netip"

	"probe/internal/config"
	"probe/sink"
)

// reload changes to a new configuration, or leaves the old one running.
func (a *Agent) reload() {
	notifyReloading()
	if err := a.reconfigure(); err != nil {
		a.reloadError.Store(&err)
		a.opt.Log.Error().Err(err).Msg("reload failed, so the old configuration stays")
	} else {
		a.reloadError.Store(nil)
		a.opt.Log.Info().Msgf("reloaded: %v", a.cfg.Cost())
	}
	notifyReady(a.headline())
}

func (a *Agent) reconfigure() error {
	cfg, err := a.opt.Load()
	if err != nil {
		return err
	}
	if err := a.servers.move(cfg); err != nil {
		return errors.Join(err, a.servers.move(a.cfg))
	}
	if err := a.sinks.set(cfg); err != nil {
		return errors.Join(err, a.servers.move(a.cfg))
	}
	if cfg.StateDir != a.cfg.StateDir || cfg.Duration != a.cfg.Duration ||
		cfg.RecorderDir != a.cfg.RecorderDir || cfg.RecorderMaxSize != a.cfg.RecorderMaxSize {
		a.opt.Log.Warn().Msg("state-dir, recorder-dir, recorder-max-size and duration change only at a restart")
	}
	return a.adopt(cfg)
}

// adopt makes cfg's targets the ones that run. Those that did not change are
// not touched, and one that did keeps its address and what was learned of
// its path.
func (a *Agent) adopt(cfg *config.Config) error {
	wanted := make(map[string]config.Target, len(cfg.Targets))
	for _, t := range cfg.Targets {
		wanted[t.Name] = t
	}
	kept, addresses := map[string]*target{}, map[string]netip.Addr{}
	for _, t := range a.list() {
		spec := wanted[t.cfg.Name]
		if t.cfg.Equal(spec) && cfg.Hostname == a.cfg.Hostname {
			kept[spec.Name] = t
			continue
		}
		if spec.Host == t.cfg.Host && spec.Probe.Source == t.cfg.Probe.Source {
			addresses[spec.Name] = t.addr
		}
		t.finish(a.prober.Now(), sink.Removed)
		a.memory.keep(t)
	}
	a.cfg = cfg
	a.memory.forgetAllBut(wanted)

	var failure error
	targets := make([]*target, 0, len(cfg.Targets))
	for _, spec := range cfg.Targets {
		t := kept[spec.Name]
		if t == nil {
			t = &target{cfg: spec, feed: feed{turn: uint64(len(targets) / targetsPerTurn)}}
			if err := a.begin(t, cmp.Or(spec.Probe.Addr.Addr(), addresses[spec.Name])); err != nil {
				failure = cmp.Or(failure, err)
				continue
			}
		}
		targets = append(targets, t)
	}
	a.targets.Store(&targets)
	return failure
}
