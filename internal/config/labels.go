package config

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"probe/sink"
)

var labels = syntax[[]sink.Label]{kind: "name=value", parse: parseLabels, merge: mergeLabels}

func parseLabels(in input) ([]sink.Label, error) {
	table, ok := in.value.(map[string]any)
	if !ok {
		text, _ := in.value.(string)
		name, value, ok := strings.Cut(text, "=")
		if !ok {
			return nil, errors.New(`want name=value in a flag, or { name = "value" } in a file`)
		}
		table = map[string]any{name: value}
	}
	var list []sink.Label
	for _, name := range slices.Sorted(maps.Keys(table)) {
		value, err := input{value: table[name]}.verbatim()
		if err := cmp.Or(checkLabelName(name), err, checkText(value)); err != nil {
			return nil, fmt.Errorf("label %s: %w", quote(name), err)
		}
		list = append(list, sink.Label{Name: name, Value: value})
	}
	return list, checkLabelCount(list)
}

// checkLabelName allows what serves as a JSON field, an environment variable
// and a Prometheus label alike.
func checkLabelName(name string) error {
	if name == "" || len(name) > maxLabelNameBytes || strings.Trim(name, letters+digits+"_") != "" || !strings.Contains(letters, name[:1]) {
		return fmt.Errorf("a label's name is a letter and then letters, digits and underscores, at most %d in all", maxLabelNameBytes)
	}
	return nil
}

func checkLabelCount(list []sink.Label) error {
	if len(list) > maxLabels {
		return fmt.Errorf("%d labels are over the limit of %d", len(list), maxLabels)
	}
	return nil
}

// mergeLabels lets a later label replace an earlier one of its name. An empty
// value removes the label, as it does in Prometheus.
func mergeLabels(earlier, later []sink.Label) []sink.Label {
	var merged []sink.Label
	for _, label := range slices.Concat(earlier, later) {
		merged = slices.DeleteFunc(merged, func(l sink.Label) bool { return l.Name == label.Name })
		if label.Value != "" {
			merged = append(merged, label)
		}
	}
	if len(merged) == 0 {
		return nil
	}
	slices.SortFunc(merged, func(a, b sink.Label) int { return strings.Compare(a.Name, b.Name) })
	return merged
}
