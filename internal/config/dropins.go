package config

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
)

// dropIns lists parent/conf.d/*.toml in order of name.
func dropIns(parent string) ([]string, error) {
	dir := filepath.Join(parent, "conf.d")
	info, err := os.Lstat(dir)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	if err == nil && isPlanted(info, parent) {
		return nil, fmt.Errorf("%s: another user made it, and anyone can write beside it: move the configuration elsewhere", dir)
	}
	entries, err := os.ReadDir(dir)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", dir, rootCause(err))
	}
	var names []string
	for _, entry := range entries {
		// Editors and deployment tools keep their scratch files behind a dot.
		if name := entry.Name(); filepath.Ext(name) == ".toml" && name[0] != '.' {
			names = append(names, filepath.Join(dir, name))
		}
	}
	return names, nil
}

// isPlanted spots a stranger's /tmp/conf.d, whose on-alert would otherwise run
// as whoever tries out /tmp/probe.toml.
func isPlanted(dir fs.FileInfo, parent string) bool {
	const othersWrite = 0o002
	owner := int(dir.Sys().(*syscall.Stat_t).Uid)
	info, err := os.Stat(parent)
	return err == nil && info.Mode()&othersWrite != 0 && owner != 0 && owner != os.Geteuid()
}
