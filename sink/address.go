package sink

import (
	"errors"
	"fmt"
	"io"
	"net"
	"path/filepath"
	"strconv"
	"strings"
	"sync/atomic"
)

// An address is a parsed output.
type address struct {
	scheme string // "-", "file", "tcp", "udp" or "unix"
	where  string
}

// maxSocketPath is the room in a sockaddr_un.
const maxSocketPath = 107

// CheckOutput reports what is wrong with an output, without opening it. An
// output is "-" for standard output, a file's path, tcp://host:port,
// udp://host:port or unix:///path.
func CheckOutput(spec string) error {
	_, err := parseAddress(spec)
	return err
}

// OutputFile returns the path of the file that an output names, if it names one.
func OutputFile(spec string) (path string, ok bool) {
	a, _ := parseAddress(spec)
	return a.where, a.scheme == "file"
}

func parseAddress(spec string) (address, error) {
	if spec == "-" || spec == "/dev/stdout" {
		return address{scheme: "-"}, nil
	}
	scheme, where, found := strings.Cut(spec, "://")
	if !found {
		scheme, where = "file", spec
	}
	a := address{strings.ToLower(scheme), where}
	if err := a.check(); err != nil {
		return address{}, fmt.Errorf("output %q: %w", withoutSecrets(spec), err)
	}
	if a.scheme == "file" {
		a.where = filepath.Clean(where)
	}
	return a, nil
}

func (a address) check() error {
	switch a.scheme {
	case "file":
		switch prefix, _, found := strings.Cut(a.where, ":"); {
		case a.where == "" || strings.HasSuffix(a.where, "/") || strings.ContainsRune(a.where, 0):
			return errors.New("want the path of a file, or - for standard output")
		case found && (prefix == "tcp" || prefix == "udp" || prefix == "unix"):
			return fmt.Errorf("a socket starts with %s://, and a file of this name with ./", prefix)
		}
	case "unix":
		if a.where == "" || len(a.where) > maxSocketPath {
			return fmt.Errorf("want a socket's path of at most %d bytes, as in unix:///run/collector.sock", maxSocketPath)
		}
	case "tcp", "udp":
		host, port, err := net.SplitHostPort(a.where)
		if number, portErr := strconv.ParseUint(port, 10, 16); err != nil || portErr != nil || host == "" || number == 0 {
			return fmt.Errorf("want a host and a port from 1 to 65535, as in %s://127.0.0.1:9000 or %[1]s://[::1]:9000", a.scheme)
		}
	default:
		return fmt.Errorf("unknown scheme %q: want -, a file, tcp://, udp:// or unix://", a.scheme)
	}
	return nil
}

// open opens a file at once, and a socket at its first write.
func (a address) open(stdout io.Writer, fileCap *atomic.Int64) (destination, error) {
	switch a.scheme {
	case "-":
		return newStream(stdout), nil
	case "file":
		dest, err := openFile(a.where, fileCap)
		if err != nil {
			return nil, fmt.Errorf("output: %w", err)
		}
		return dest, nil
	}
	return &socket{address: a}, nil
}

func (a address) String() string {
	switch a.scheme {
	case "-":
		return "stdout"
	case "file":
		return a.where
	}
	return a.scheme + "://" + a.where
}
