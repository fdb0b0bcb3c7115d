// Package integration tests the built program from outside, on real links,
// queues and firewalls in network namespaces. Its tests need root.
package integration
