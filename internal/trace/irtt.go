package trace

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"time"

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

// irttHead is the part of irtt's result that comes before the round trips.
type irttHead struct {
	version struct {
		Format int `json:"json_format"`
	}
	system struct {
		Hostname string `json:"hostname"`
	}
	config struct {
		Remote string `json:"remote_address"`
	}
}

type irttTrip struct {
	Timestamps struct {
		Client struct {
			Send struct{ Wall, Monotonic time.Duration }
		}
	}
	Delay struct{ RTT *time.Duration }
}

// readIRTT reads the results of irtt client -o, one round trip at a time.
func (d *decoder) readIRTT(in io.Reader) error {
	var pending int64 // read since the last whole value
	var dec *json.Decoder
	dec = json.NewDecoder(readerFunc(func(p []byte) (int, error) {
		if pending-dec.InputOffset() > maxLine {
			return 0, fmt.Errorf("a JSON value is longer than the limit, %d MiB", maxLine>>20)
		}
		n, err := in.Read(p)
		pending += int64(n)
		return n, err
	}))
	var trips uint64
	for {
		n, err := d.readIRTTResult(dec)
		if trips += n; err == nil && dec.More() {
			continue
		}
		if errors.Is(err, io.EOF) {
			err = io.ErrUnexpectedEOF
		}
		if trips > 0 {
			err = d.forgiveCut(err)
		} else if err == nil {
			return errNoProbes
		}
		if err != nil && !errors.Is(err, errOtherJSON) {
			return fmt.Errorf("near byte %d: %w", dec.InputOffset(), err)
		}
		return err
	}
}

func (d *decoder) readIRTTResult(dec *json.Decoder) (trips uint64, err error) {
	if token, err := dec.Token(); err != nil || token != json.Delim('{') {
		return 0, cmp.Or(err, errOtherJSON)
	}
	var head irttHead
	found := false
	for err == nil && dec.More() {
		var key json.Token
		if key, err = dec.Token(); err != nil {
			break
		}
		switch key {
		case "version":
			if err = dec.Decode(&head.version); err == nil && head.version.Format > 1 {
				err = fmt.Errorf("irtt's JSON format %d is newer than the one known, 1", head.version.Format)
			}
		case "system_info":
			err = dec.Decode(&head.system)
		case "config":
			err = dec.Decode(&head.config)
		case "round_trips":
			found = true
			trips, err = d.readIRTTTrips(dec, head)
		default:
			err = dec.Decode(new(json.RawMessage))
		}
	}
	if err == nil {
		_, err = dec.Token()
	}
	if err == nil && !found {
		err = errOtherJSON
	}
	return trips, err
}

func (d *decoder) readIRTTTrips(dec *json.Decoder, head irttHead) (uint64, error) {
	if token, err := dec.Token(); err != nil || token != json.Delim('[') {
		return 0, cmp.Or(err, errNoProbes)
	}
	address, _, _ := net.SplitHostPort(head.config.Remote)
	l, err := d.newLedger(sink.Origin{
		Host: cmp.Or(head.system.Hostname, unknownHost), Target: cmp.Or(head.config.Remote, d.name), Address: address, Protocol: "udp",
	})
	if err != nil {
		return 0, err
	}
	defer func() {
		l.close()
		d.series--
	}()
	var epoch time.Duration
	for dec.More() {
		var trip irttTrip
		if err := dec.Decode(&trip); err != nil {
			return l.next, err
		}
		send, rtt := trip.Timestamps.Client.Send, noReply
		if !inRange(send.Wall) || !inRange(send.Monotonic) || send.Wall == 0 {
			return l.next, errors.New("a round trip has no send time")
		}
		if l.next == 0 {
			epoch = send.Wall - send.Monotonic
		}
		if trip.Delay.RTT != nil {
			// irtt takes off the server's time, which can leave less than nothing.
			rtt = max(*trip.Delay.RTT, 0)
			if err := checkRTT(rtt); err != nil {
				return l.next, err
			}
		}
		l.probe(epoch+send.Monotonic, rtt)
	}
	_, err = dec.Token()
	return l.next, err
}
