package config

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/pelletier/go-toml/v2/unstable"
)

// A file is the text of one TOML file.
type file struct {
	name string
	dir  string // absolute
	text []byte
}

// A place is where a value was given. The zero value is the command line.
type place struct {
	file *file
	// keys lead from the file's root to the value, with array indexes as text.
	keys []string
}

func (p place) at(key string) place {
	return place{p.file, append(slices.Clip(p.keys), key)}
}

func (p place) String() string {
	return fmt.Sprintf("%s:%d", p.file.name, p.line())
}

// errorf starts an error with the file and line, if there are any.
func (p place) errorf(format string, args ...any) error {
	err := fmt.Errorf(format, args...)
	if p.file == nil {
		return err
	}
	return fmt.Errorf("%v: %w", p, err)
}

// line finds the first key that is p or lies within it. The decoder keeps no
// positions, so this parses the file again; only errors pay for that.
func (p place) line() int {
	var parser unstable.Parser
	parser.Reset(p.file.text)
	var table []string
	lastIndex := map[string]int{} // of each array of tables
	for parser.NextExpression() {
		expr := parser.Expression()
		var found *unstable.Node
		if expr.Kind == unstable.KeyValue {
			found = p.findInPair(table, expr)
		} else if table = tablePath(expr, lastIndex); p.holds(table) {
			found = expr.Child()
		}
		if found != nil {
			return parser.Shape(found.Raw).Start.Line
		}
	}
	return 1
}

func (p place) holds(keys []string) bool {
	return len(keys) >= len(p.keys) && slices.Equal(keys[:len(p.keys)], p.keys)
}

// tablePath returns the keys of a [table] or [[table]] header. Only top-level
// arrays are counted, for the format has no others.
func tablePath(header *unstable.Node, lastIndex map[string]int) []string {
	keys := appendKeys(nil, header)
	index, isArray := lastIndex[keys[0]]
	if header.Kind == unstable.ArrayTable && len(keys) == 1 {
		if isArray {
			index++
		}
		lastIndex[keys[0]], isArray = index, true
	}
	if isArray {
		keys = slices.Insert(keys, 1, strconv.Itoa(index))
	}
	return keys
}

func appendKeys(keys []string, node *unstable.Node) []string {
	keys = slices.Clip(keys)
	for it := node.Key(); it.Next(); {
		keys = append(keys, string(it.Node().Data))
	}
	return keys
}

func (p place) findInPair(table []string, pair *unstable.Node) *unstable.Node {
	keys := appendKeys(table, pair)
	if p.holds(keys) {
		return pair.Value().Next()
	}
	return p.findInValue(keys, pair.Value())
}

func (p place) findInValue(keys []string, value *unstable.Node) *unstable.Node {
	for i, it := 0, value.Children(); it.Next(); i++ {
		var found *unstable.Node
		if value.Kind == unstable.InlineTable {
			found = p.findInPair(keys, it.Node())
		} else if element := append(slices.Clip(keys), strconv.Itoa(i)); p.holds(element) {
			found = it.Node()
		} else {
			found = p.findInValue(element, it.Node())
		}
		if found != nil {
			return found
		}
	}
	return nil
}
