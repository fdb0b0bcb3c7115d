package probe

import (
	"errors"
	"net/netip"

	"golang.org/x/net/bpf"
	"golang.org/x/net/ipv4"
	"golang.org/x/net/ipv6"
	"golang.org/x/sys/unix"
)

// filter lets a raw socket see only the echo replies that carry its id, and the
// errors that quote a probe with it.
func (s *socket) filter(v6 bool) error {
	// An IPv4 socket's packets start with the IP header; X is put past it.
	var skipHeader bpf.Instruction = bpf.LoadMemShift{}
	reply, quotedID := uint32(ipv4.ICMPTypeEchoReply), uint32(icmpHeaderSize+ipv4.HeaderLen+echoID)
	if v6 {
		skipHeader = bpf.LoadConstant{Dst: bpf.RegX}
		reply, quotedID = uint32(ipv6.ICMPTypeEchoReply), icmpHeaderSize+ipv6.HeaderLen+echoID
	}
	program, err := bpf.Assemble([]bpf.Instruction{
		skipHeader,
		bpf.LoadIndirect{Off: 0, Size: 1},
		bpf.JumpIf{Cond: bpf.JumpEqual, Val: reply, SkipFalse: 2},
		bpf.LoadIndirect{Off: echoID, Size: 2},
		bpf.Jump{Skip: 1},
		bpf.LoadIndirect{Off: quotedID, Size: 2},
		bpf.JumpIf{Cond: bpf.JumpEqual, Val: uint32(s.id), SkipFalse: 1},
		bpf.RetConstant{Val: 1<<32 - 1},
		bpf.RetConstant{Val: 0},
	})
	if err != nil {
		return err
	}
	code := make([]unix.SockFilter, len(program))
	for i, in := range program {
		code[i] = unix.SockFilter{Code: in.Op, Jt: in.Jt, Jf: in.Jf, K: in.K}
	}
	return errors.Join(
		unix.SetsockoptSockFprog(s.fd, unix.SOL_SOCKET, unix.SO_ATTACH_FILTER, &unix.SockFprog{Len: uint16(len(code)), Filter: &code[0]}),
		s.filterTypes(v6, reply),
	)
}

// filterTypes blocks all other ICMP types, which the kernel checks before it
// copies a packet for the socket.
func (s *socket) filterTypes(v6 bool, reply uint32) error {
	var blocked unix.ICMPv6Filter
	for icmpType := range uint32(256) {
		if icmpType != reply && refusal(v6, uint8(icmpType), 0) == nil {
			blocked.Data[icmpType/32] |= 1 << (icmpType % 32)
		}
	}
	if v6 {
		return unix.SetsockoptICMPv6Filter(s.fd, unix.SOL_ICMPV6, unix.ICMPV6_FILTER, &blocked)
	}
	return unix.SetsockoptInt(s.fd, unix.SOL_RAW, unix.ICMP_FILTER, int(blocked.Data[0]))
}

// skipIPv4Header returns the payload of an IPv4 packet, or nil.
func skipIPv4Header(packet []byte) []byte {
	if len(packet) < ipv4.HeaderLen || len(packet) < int(packet[0]&0xf)*4 {
		return nil
	}
	return packet[int(packet[0]&0xf)*4:]
}

// parseRawError reads an ICMP error message: its cause, and the destination and
// the first bytes of the probe that it quotes. For anything else, cause is nil.
func parseRawError(v6 bool, message []byte) (to netip.Addr, quote []byte, cause error) {
	const ipv4Destination, ipv6Destination = 16, 24
	if len(message) < icmpHeaderSize {
		return to, nil, nil
	}
	cause, inner := refusal(v6, message[0], message[1]), message[icmpHeaderSize:]
	switch {
	case cause != nil && v6 && len(inner) >= ipv6.HeaderLen:
		return netip.AddrFrom16([16]byte(inner[ipv6Destination:])), inner[ipv6.HeaderLen:], cause
	case cause != nil && !v6 && len(inner) >= ipv4.HeaderLen:
		return netip.AddrFrom4([4]byte(inner[ipv4Destination:])), skipIPv4Header(inner), cause
	}
	return to, nil, nil
}
