// Package systemd holds no code: only the units, the default configuration and
// the packaging, with tests that install the packages under a real systemd.
package systemd
