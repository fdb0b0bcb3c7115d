// Package stamp implements the Simple Two-way Active Measurement Protocol:
// the packets of RFC 8762, with and without authentication, the session
// identifier and padding of RFC 8972, and a stateless reflector.
//
// A sender stamps a request as it leaves. The reflector echoes that stamp with
// the times at which it received the request and sent the reply, so that the
// sender can take the reflector's own time out of the round trip.
package stamp
