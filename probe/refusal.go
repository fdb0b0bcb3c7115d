package probe

import (
	"syscall"

	"golang.org/x/net/ipv4"
	"golang.org/x/net/ipv6"
	"golang.org/x/sys/unix"
)

// An icmpError is the cause of a Refused probe. It wraps the errno that the
// kernel would give a connected socket.
type icmpError struct {
	text  string
	errno syscall.Errno
}

func (e *icmpError) Error() string { return "ICMP " + e.text + " (" + e.errno.Error() + ")" }
func (e *icmpError) Unwrap() error { return e.errno }

var (
	errNetwork    error = &icmpError{"network unreachable", unix.ENETUNREACH}
	errHost       error = &icmpError{"host unreachable", unix.EHOSTUNREACH}
	errPort       error = &icmpError{"port unreachable", unix.ECONNREFUSED}
	errProhibited error = &icmpError{"administratively prohibited", unix.EACCES}
	errTooBig     error = &icmpError{"packet too big", unix.EMSGSIZE}
	errTTL        error = &icmpError{"time to live exceeded", unix.EHOSTUNREACH}
	errProtocol   error = &icmpError{"protocol or parameter problem", unix.EPROTO}
)

// The codes of "destination unreachable" (RFC 1812 and RFC 4443) that say more
// than errHost does.
var (
	unreachable4 = [256]error{0: errNetwork, 2: errProtocol, 3: errPort, 4: errTooBig, 6: errNetwork, 9: errProhibited, 10: errProhibited, 13: errProhibited}
	unreachable6 = [256]error{0: errNetwork, 1: errProhibited, 4: errPort, 5: errProhibited, 6: errProhibited}
)

// refusal returns the cause that an ICMP type and code give for discarding a
// probe. It is nil for the others, such as a redirect, which is only advice.
func refusal(v6 bool, icmpType, code uint8) error {
	type4, type6 := ipv4.ICMPType(icmpType), ipv6.ICMPType(icmpType)
	var cause error
	switch {
	case !v6 && type4 == ipv4.ICMPTypeDestinationUnreachable:
		cause = unreachable4[code]
	case v6 && type6 == ipv6.ICMPTypeDestinationUnreachable:
		cause = unreachable6[code]
	case v6 && type6 == ipv6.ICMPTypePacketTooBig:
		return errTooBig
	case !v6 && type4 == ipv4.ICMPTypeTimeExceeded, v6 && type6 == ipv6.ICMPTypeTimeExceeded:
		return errTTL
	case !v6 && type4 == ipv4.ICMPTypeParameterProblem, v6 && type6 == ipv6.ICMPTypeParameterProblem:
		return errProtocol
	default:
		return nil
	}
	if cause == nil {
		return errHost
	}
	return cause
}
