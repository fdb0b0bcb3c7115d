package config

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/kballard/go-shellquote"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"probe/sink"
)

// resolve makes a path in a file mean the same from any working directory.
func (in input) resolve(name string) string {
	if name == "" || in.dir == "" || filepath.IsAbs(name) {
		return name
	}
	return filepath.Join(in.dir, name)
}

func path(kind string) syntax[string] {
	return syntax[string]{kind: kind, parse: func(in input) (string, error) {
		name, ok := in.value.(string)
		if !ok {
			return "", errors.New(`want a path in quotes, or "" for none`)
		}
		name = strings.TrimSpace(name)
		return in.resolve(name), checkTilde(name)
	}}
}

// checkTilde keeps the agent from making a directory named ~, which is
// dangerous to remove.
func checkTilde(name string) error {
	if strings.HasPrefix(name, "~") {
		return errors.New("only a shell expands ~: write the whole path")
	}
	return nil
}

var socketPath = path("path").checkedBy(func(name string) error {
	const maxBytes = 107 // sun_path, less its terminator
	if len(name) > maxBytes {
		return fmt.Errorf("a socket's path has at most %d bytes", maxBytes)
	}
	return nil
})

var outputs = syntax[[]string]{
	kind:  "output",
	parse: func(in input) ([]string, error) { return parseAll(in.items(), parseOutput) },
	merge: func(earlier, later []string) []string { return slices.Concat(earlier, later) },
}

func parseOutput(in input) (string, error) {
	spec, _ := in.value.(string)
	spec = strings.TrimSpace(spec)
	if err := sink.CheckOutput(spec); err != nil {
		return "", selfExplained{err}
	}
	if spec == "-" || strings.Contains(spec, "://") {
		return spec, nil
	}
	return in.resolve(spec), checkTilde(spec)
}

// command is a line that sink splits into words, or a list of those words.
var command = syntax[string]{kind: "command", parse: func(in input) (string, error) {
	line, ok := in.value.(string)
	if !ok {
		words, err := parseAll(in.items(), input.verbatim)
		if err != nil {
			return "", err
		}
		line = shellquote.Join(words...)
	}
	line = strings.TrimSpace(line)
	if words, _ := shellquote.Split(line); len(words) > 0 && strings.Contains(words[0], "/") && in.resolve(words[0]) != words[0] {
		line = shellquote.Join(in.dir+"/") + line
	}
	alone := builtIn().agent.OnAlert
	alone.Line = line
	if err := alone.Validate(); err != nil {
		return "", selfExplained{err}
	}
	return line, nil
}}

var keyFile = syntax[[]byte]{kind: "file", parse: func(in input) ([]byte, error) {
	name, err := path("file").parse(in)
	if err != nil || name == "" {
		return nil, err
	}
	key, err := ReadKey(name)
	if err != nil {
		return nil, selfExplained{err}
	}
	return key, nil
}}

// ReadKey reads a STAMP key: the file's text, without the white space around it.
func ReadKey(name string) ([]byte, error) {
	// HMAC hashes a key down to 32 bytes; a file longer than this is a mistake.
	const maxBytes = 1024
	text, err := readText(name, maxBytes)
	key := bytes.TrimSpace(text)
	switch {
	case errors.Is(err, errTooLong):
		return nil, fmt.Errorf("key file %q is over %d bytes", name, maxBytes)
	case err != nil:
		return nil, fmt.Errorf("cannot read key file %q: %w", name, err)
	case len(key) == 0:
		return nil, fmt.Errorf("key file %q is empty", name)
	}
	return key, nil
}

var errTooLong = errors.New("the file is too long")

// readText reads up to limit bytes, decoded as their byte-order mark says. Its
// errors do not repeat the name.
func readText(name string, limit int) ([]byte, error) {
	file, err := os.Open(name)
	if err != nil {
		return nil, rootCause(err)
	}
	defer file.Close()
	text, err := io.ReadAll(io.LimitReader(transform.NewReader(file, unicode.BOMOverride(transform.Nop)), int64(limit)+1))
	if len(text) > limit {
		return nil, errTooLong
	}
	return text, rootCause(err)
}

// rootCause drops the operation and the unquoted path from an error.
func rootCause(err error) error {
	if e, ok := errors.AsType[*fs.PathError](err); ok {
		return e.Err
	}
	return err
}
