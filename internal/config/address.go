package config

import (
	"errors"
	"fmt"
	"net/netip"
	"strconv"
	"strings"

	"probe/probe"
)

// stampPort is the port of STAMP and TWAMP-light reflectors.
const stampPort = 862

// An address is a target as written: host, icmp://host or udp://host[:port].
type address struct {
	protocol probe.Protocol
	host     string
	// addr holds only the port if host is a name.
	addr netip.AddrPort
}

func parseAddress(text string) (address, error) {
	var a address
	if scheme, rest, ok := strings.Cut(text, "://"); ok {
		switch strings.ToLower(scheme) {
		case "icmp":
		case "udp":
			a.protocol = probe.UDP
		default:
			return a, fmt.Errorf("unknown scheme %s: want HOST, icmp://HOST or udp://HOST[:PORT]", quote(scheme))
		}
		text = strings.TrimSuffix(rest, "/")
	}

	host, portText, hasPort := splitPort(text)
	var port uint64
	var err error
	switch {
	case a.protocol == probe.ICMP && hasPort:
		return a, errors.New("ICMP has no ports: want HOST, or udp://HOST:PORT")
	case hasPort:
		if port, err = strconv.ParseUint(portText, 10, 16); err != nil || port == 0 {
			return a, errors.New("want a port from 1 to 65535")
		}
	case a.protocol == probe.UDP && mayEndInPort(text):
		return a, errors.New("the last number could be a port: put the address in brackets, as in udp://[2001:db8::1]:862")
	case a.protocol == probe.UDP:
		port = stampPort
	}

	ip, err := netip.ParseAddr(host)
	if err == nil {
		ip = ip.Unmap()
		a.host, err = ip.String(), checkInterface(ip.Zone())
	} else {
		a.host, err = strings.ToLower(host), checkHostName(host)
	}
	a.addr = netip.AddrPortFrom(ip, uint16(port))
	return a, err
}

// splitPort differs from net.SplitHostPort in that the port may be absent, and
// with it the brackets around an IPv6 address.
func splitPort(text string) (host, port string, hasPort bool) {
	if inner, ok := strings.CutPrefix(text, "["); ok {
		if host, port, ok := strings.Cut(inner, "]:"); ok {
			return host, port, true
		}
		if host, ok := strings.CutSuffix(inner, "]"); ok {
			return host, "", false
		}
	}
	if strings.Count(text, ":") == 1 {
		return strings.Cut(text, ":")
	}
	return text, "", false
}

// mayEndInPort reports whether text also reads as a bare IPv6 address and a port.
func mayEndInPort(text string) bool {
	i := strings.LastIndexByte(text, ':')
	_, addrErr := netip.ParseAddr(text[:max(i, 0)])
	_, portErr := strconv.ParseUint(text[i+1:], 10, 16)
	return addrErr == nil && portErr == nil
}

// checkHostName refuses what no DNS answer could mend, so that a mistyped
// address is an error now and not a target that is down for ever.
func checkHostName(name string) error {
	const maxName, maxLabel = 253, 63 // RFC 1035
	labels := strings.Split(strings.TrimSuffix(name, "."), ".")
	switch {
	case name == "":
		return errors.New("the host is missing")
	case strings.HasSuffix(name, ".toml"):
		return errors.New("a configuration file goes after --config")
	case strings.Contains(name, "/"):
		return errors.New("want one host, without a path or a prefix length")
	case strings.ContainsAny(name, ", \t\n"):
		return errors.New("want one host: give each target by itself")
	case strings.Contains(name, ":") || strings.Trim(labels[len(labels)-1], digits) == "":
		return errors.New("not a valid IP address")
	case len(name) > maxName:
		return fmt.Errorf("a host name has at most %d bytes", maxName)
	}
	for _, label := range labels {
		if label == "" || len(label) > maxLabel || label[0] == '-' || strings.Trim(label, letters+digits+"-_") != "" {
			return errors.New("not a valid host name: want ASCII letters, digits and hyphens between dots")
		}
	}
	return nil
}
