package trace

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"net"
	"time"

	"github.com/go-faster/jx"

	"probe/sink"
)

// isDocument reports whether in begins with JSON that is not a line of ours.
func isDocument(in *bufio.Reader) bool {
	_, _ = in.Peek(1) // more could wait on a live pipe
	start, _ := in.Peek(in.Buffered())
	first, _, _ := cut(bytes.TrimSpace(start), "\n")
	first = bytes.TrimSpace(first)
	return string(first) == "{" || string(first) == "[" ||
		bytes.HasPrefix(first, []byte(`{"version"`)) || bytes.HasPrefix(first, []byte(`{"config"`))
}

var errOtherJSON = errors.New("this JSON is neither irtt's nor probe's own, one object a line (jq -c restores those)")

// An irttLog is the results of irtt client -o. It is read a round trip at a time.
type irttLog struct {
	*decoder
	json *jx.Decoder
	// unbroken is the bytes read since the last round trip.
	unbroken int
	readErr  error
	trips    int

	host, remote string // of the current result
}

func (d *decoder) readIRTT(in io.Reader) error {
	l := &irttLog{decoder: d}
	l.json = jx.Decode(readerFunc(func(p []byte) (n int, err error) {
		if l.unbroken > maxLine {
			l.readErr = fmt.Errorf("a JSON value is longer than the limit, %d MiB", maxLine>>20)
		} else {
			n, l.readErr = io.ReadAtLeast(in, p, 1)
		}
		l.unbroken += n
		return n, l.readErr
	}), readSize)

	var err error
	for err == nil && l.json.Next() == jx.Object {
		l.host, l.remote = unknownHost, d.name
		err = l.json.ObjBytes(l.readField)
	}
	switch atEnd := errors.Is(l.readErr, io.EOF); {
	case l.readErr != nil && !atEnd:
		err = l.readErr
	case err != nil && atEnd:
		err = io.ErrUnexpectedEOF
	case err == nil && (!atEnd || l.trips == 0):
		return errOtherJSON
	}
	if l.trips > 0 {
		err = d.forgiveCut(err)
	}
	if err != nil {
		// The decoder wraps a cause once for each level of the document.
		for errors.Unwrap(err) != nil {
			err = errors.Unwrap(err)
		}
		return fmt.Errorf("after %d round trips: %w", l.trips, err)
	}
	return nil
}

func (l *irttLog) readField(dec *jx.Decoder, key []byte) error {
	switch string(key) {
	case "version":
		return within(dec, func() error {
			format, err := dec.Int()
			if err == nil && format > 1 {
				return fmt.Errorf("irtt's JSON format %d is newer than the one known, 1", format)
			}
			return err
		}, "json_format")
	case "system_info":
		return within(dec, func() (err error) { l.host, err = dec.Str(); return err }, "hostname")
	case "config":
		return within(dec, func() (err error) { l.remote, err = dec.Str(); return err }, "remote_address")
	case "round_trips":
		return l.readTrips()
	}
	return dec.Skip()
}

// within calls read at the value that path leads to in the next value, if any,
// and skips the rest.
func within(dec *jx.Decoder, read func() error, path ...string) error {
	switch {
	case len(path) == 0:
		return read()
	case dec.Next() != jx.Object:
		return dec.Skip()
	}
	return dec.ObjBytes(func(dec *jx.Decoder, key []byte) error {
		if string(key) != path[0] {
			return dec.Skip()
		}
		return within(dec, read, path[1:]...)
	})
}

func (l *irttLog) readTrips() error {
	address, _, _ := net.SplitHostPort(l.remote)
	path, err := l.newLedger(sink.Origin{Host: l.host, Target: l.remote, Address: address, Protocol: "udp"})
	if err != nil {
		return err
	}
	defer func() {
		path.close()
		l.series--
	}()
	var epoch time.Duration
	return l.json.Arr(func(dec *jx.Decoder) error {
		trip := irttTrip{rtt: noReply}
		if err := dec.ObjBytes(trip.readField); err != nil {
			return err
		}
		if !inRange(trip.wall) || !inRange(trip.monotonic) || trip.wall == 0 {
			return errors.New("a round trip has no send time")
		}
		if path.next == 0 {
			epoch = trip.wall - trip.monotonic
		}
		path.probe(epoch+trip.monotonic, trip.rtt)
		l.trips, l.unbroken = l.trips+1, 0
		return nil
	})
}

// An irttTrip is when a probe left, by two clocks, and its RTT.
type irttTrip struct{ wall, monotonic, rtt time.Duration }

func (t *irttTrip) readField(dec *jx.Decoder, key []byte) error {
	switch string(key) {
	case "timestamps":
		return within(dec, func() error { return dec.ObjBytes(t.readClock) }, "client", "send")
	case "delay":
		return within(dec, func() error {
			ns, err := dec.Int64()
			// irtt takes off the server's time, which can leave less than nothing.
			t.rtt = max(time.Duration(ns), 0)
			return cmp.Or(err, checkRTT(t.rtt))
		}, "rtt")
	}
	return dec.Skip()
}

func (t *irttTrip) readClock(dec *jx.Decoder, key []byte) error {
	ns, err := dec.Int64()
	switch string(key) {
	case "wall":
		t.wall = time.Duration(ns)
	case "monotonic":
		t.monotonic = time.Duration(ns)
	}
	return err
}
