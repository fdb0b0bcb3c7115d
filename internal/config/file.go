package config

import (
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/pelletier/go-toml/v2"
	"github.com/pelletier/go-toml/v2/unstable"
)

// formatVersion is the newest "version" of a file that this release reads.
const formatVersion = 1

// A document is what a main file and its drop-ins say, in the order read.
type document struct {
	settings []setting
	files    []string
	// shared holds the agent's settings and the targets' defaults.
	shared  []change
	targets []entry
}

// read adds the file at name, then the drop-ins beside it.
func (d *document) read(name string) error {
	names, err := dropIns(filepath.Dir(name))
	if err != nil {
		return err
	}
	d.files = append([]string{name}, names...)
	budget := maxFileBytes
	for _, name := range d.files {
		text, err := readText(name, budget)
		if errors.Is(err, errTooLong) {
			err = fmt.Errorf("the configuration is over the limit of %d MiB", maxFileBytes>>20)
		}
		if err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
		budget -= len(text)
		dir, err := filepath.Abs(filepath.Dir(name))
		if err != nil {
			return err
		}
		if err := d.parse(&file{name, dir, text}); err != nil {
			return err
		}
	}
	return nil
}

func (d *document) parse(f *file) error {
	if err := f.checkKeyCount(); err != nil {
		return err
	}
	var root map[string]any
	if err := toml.Unmarshal(f.text, &root); err != nil {
		return syntaxError(f, err)
	}
	top := place{file: f}
	// First, because a newer file's keys would be reported as mistakes.
	if version, ok := root["version"]; ok && version != int64(formatVersion) {
		return top.at("version").errorf("this release of probe reads only version = %d", formatVersion)
	}
	defaults, targets := root["defaults"], root["target"]
	changes, err := d.table(root, top, true, "version", "defaults", "target")
	if err != nil {
		return err
	}
	d.shared = append(d.shared, changes...)
	if defaults != nil {
		table, ok := defaults.(map[string]any)
		if !ok {
			return top.at("defaults").errorf("want one table, headed [defaults]")
		}
		if changes, err = d.table(table, top.at("defaults"), false); err != nil {
			return err
		}
		d.shared = append(d.shared, changes...)
	}
	if targets == nil {
		return nil
	}
	list, ok := targets.([]any)
	if !ok {
		return top.at("target").errorf(wantTargetTable)
	}
	for i, target := range list {
		if err := d.addTarget(target, top.at("target").at(strconv.Itoa(i))); err != nil {
			return err
		}
	}
	return nil
}

// checkKeyCount runs ahead of the decoder, whose time grows with the square of
// the keys in a table. Syntax errors are left to the decoder.
func (f *file) checkKeyCount() error {
	var parser unstable.Parser
	parser.Reset(f.text)
	keys := map[string]bool{}
	var walk func(*unstable.Node) error
	walk = func(node *unstable.Node) error {
		if node.Kind == unstable.Key {
			if keys[string(node.Data)] = true; len(keys) > maxKeys {
				return fmt.Errorf("%s:%d: over the limit of %d different keys", f.name, parser.Shape(node.Raw).Start.Line, maxKeys)
			}
		}
		for it := node.Children(); it.Next(); {
			if err := walk(it.Node()); err != nil {
				return err
			}
		}
		return nil
	}
	for parser.NextExpression() {
		if err := walk(parser.Expression()); err != nil {
			return err
		}
	}
	return nil
}

const wantTargetTable = `want a table headed [[target]] for each target, with address = "HOST" in it`

func (d *document) addTarget(value any, at place) (err error) {
	table, ok := value.(map[string]any)
	if !ok {
		return at.errorf(wantTargetTable)
	}
	e := entry{at: at.at("address")}
	if e.own, err = d.table(table, at, false, "address", "name"); err != nil {
		return err
	}
	if e.address, ok = table["address"].(string); !ok {
		return at.errorf(`the target needs address = "HOST"`)
	}
	if name, ok := table["name"]; ok {
		if e.name, err = displayName.parse(input{value: name}); err != nil {
			return at.at("name").errorf("name: %w", err)
		}
	}
	d.targets = append(d.targets, e)
	return nil
}

// table parses the settings in a table, which is the file's top level or else
// describes targets. The caller sees to the keys in others.
func (d *document) table(table map[string]any, at place, isTop bool, others ...string) ([]change, error) {
	var changes []change
	for _, key := range slices.Sorted(maps.Keys(table)) {
		i := slices.IndexFunc(d.settings, func(s setting) bool { return s.name == key })
		switch {
		case slices.Contains(others, key):
			continue
		case i < 0:
			return nil, at.at(key).errorf("unknown key %s%s", quote(key), d.suggest(key, others))
		case isTop && d.settings[i].scope != perAgent:
			return nil, at.at(key).errorf("%s is a target's setting: put it under [defaults] or a [[target]]", key)
		case !isTop && d.settings[i].scope == perAgent:
			return nil, at.at(key).errorf("%s is the whole agent's setting: put it above the file's first table", key)
		}
		c, err := newChange(&d.settings[i], input{table[key], at.file.dir}, at.at(key))
		if err != nil {
			return nil, err
		}
		changes = append(changes, c)
	}
	return changes, nil
}
