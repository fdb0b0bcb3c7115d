package config

import (
	"errors"
	"fmt"
	"reflect"
	"strconv"
	"strings"
)

// A setting is a row of the table, with its type erased.
type setting struct {
	scope             scope
	name, kind, usage string
	parse             func(input) (apply func(*values), err error)
	// show prints the value for --help, and nothing where it is off.
	show func(*values) string
}

// flag is the name on the command line, which takes labels one at a time.
func (s *setting) flag() string {
	if s.name == "labels" {
		return "label"
	}
	return s.name
}

// An input is a value as the user gave it.
type input struct {
	// value is a flag's text, or whatever TOML decodes to.
	value any
	// dir is what relative paths start from; empty for the working directory.
	dir string
}

// A syntax is the way in which values of one type are written.
type syntax[V any] struct {
	kind  string // the value's placeholder in --help
	parse func(input) (V, error)
	// format is fmt.Sprint if nil.
	format func(V) string
	// merge, if set, makes a later value add to an earlier one.
	merge func(earlier, later V) V
}

func define[V any](scope scope, name string, syn syntax[V], field func(*values) *V, usage string) setting {
	return setting{
		scope: scope, name: name, kind: syn.kind, usage: usage,
		parse: func(in input) (func(*values), error) {
			parsed, err := syn.parse(in)
			return func(v *values) {
				if syn.merge != nil {
					*field(v) = syn.merge(*field(v), parsed)
				} else {
					*field(v) = parsed
				}
			}, err
		},
		show: func(v *values) string {
			value := *field(v)
			switch {
			case syn.format != nil:
				return syn.format(value)
			case reflect.ValueOf(value).IsZero():
				return ""
			}
			return fmt.Sprint(value)
		},
	}
}

// text returns a single value as it would be written in a flag, so that
// size = 512 and size = "512" mean the same.
func (in input) text() (string, error) {
	switch value := in.value.(type) {
	case string:
		return value, nil
	case int64, bool:
		return fmt.Sprint(value), nil
	case float64:
		return strconv.FormatFloat(value, 'f', -1, 64), nil
	case []any:
		return "", errors.New("want one value, not a list")
	case map[string]any:
		return "", errors.New("want one value, not a table")
	}
	return "", errors.New("a date or time needs quotes")
}

// verbatim is text for a value that is passed on as it is. A bare 1.10 would
// arrive as 1.1.
func (in input) verbatim() (string, error) {
	if _, isFloat := in.value.(float64); isFloat {
		return "", errors.New("text that looks like a decimal number needs quotes")
	}
	return in.text()
}

// items returns the elements of a list, or a single value as a list of one.
func (in input) items() []input {
	list, ok := in.value.([]any)
	if !ok {
		return []input{in}
	}
	items := make([]input, len(list))
	for i, value := range list {
		items[i] = input{value, in.dir}
	}
	return items
}

// scalar is the syntax of a single value, around which spaces mean nothing.
func scalar[V any](kind string, parse func(string) (V, error)) syntax[V] {
	return syntax[V]{kind: kind, parse: func(in input) (V, error) {
		text, err := in.text()
		if err != nil {
			var zero V
			return zero, err
		}
		return parse(strings.TrimSpace(text))
	}}
}

// parseAll parses each of items.
func parseAll[V any](items []input, parse func(input) (V, error)) ([]V, error) {
	var list []V
	for i, item := range items {
		value, err := parse(item)
		if err != nil && len(items) > 1 {
			err = fmt.Errorf("item %d: %w", i+1, err)
		}
		if err != nil {
			return nil, err
		}
		list = append(list, value)
	}
	return list, nil
}

func (s syntax[V]) shownBy(format func(V) string) syntax[V] {
	s.format = format
	return s
}

// checkedBy adds a check of the parsed value.
func (s syntax[V]) checkedBy(check func(V) error) syntax[V] {
	parse := s.parse
	s.parse = func(in input) (V, error) {
		value, err := parse(in)
		if err == nil {
			err = check(value)
		}
		return value, err
	}
	return s
}
