// Package probe measures round-trip times with ICMP echoes or STAMP over UDP:
// targets in, samples out. It runs on Linux.
//
// Both ends of an RTT are kernel timestamps, so load on the host is not taken
// for delay on the path. That also means that a reply need not wake the process.
// Targets that are probed alike form a shard, which wakes once a tick to send a
// burst with one system call and to read whatever has arrived since the last.
// Nothing on that path allocates.
//
// To follow a probe: shard.go paces it, packet.go builds it, send.go sends it,
// receive.go reads its reply, and session.go turns that into a [Sample].
package probe
