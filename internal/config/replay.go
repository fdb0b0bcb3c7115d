package config

// ReplayFlags returns the flags with which a replay judges t's samples as the
// agent does, apart from the threshold: a recording is too short to learn that.
func (t Target) ReplayFlags() []string {
	var flags []string
	defaults, own := builtIn(), values{target: t}
	for _, s := range settings() {
		if s.scope == perMonitor && s.name != "threshold" && s.name != "samples" && s.show(&own) != s.show(&defaults) {
			flags = append(flags, "--"+s.name, s.show(&own))
		}
	}
	return flags
}
