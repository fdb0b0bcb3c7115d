package stamp

import (
	"bytes"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"os/exec"
	"slices"
	"strings"
	"testing"
	"time"
)

var (
	testKey     = []byte("sixteen byte key")
	testRequest = Request{Seq: 0x01020304, Time: 3_900_000_000<<32 | 1<<31, Session: 0xbeef}
	testReply   = Reply{Request: testRequest, Received: 3_900_000_001<<32 | 1<<30, Sent: 3_900_000_002<<32 | 3<<30, TTL: 61}
)

func request(c *Codec, size int) []byte {
	packet := make([]byte, size)
	c.Pad(packet)
	c.PutRequest(packet, testRequest)
	return packet
}

func reply(c *Codec) []byte {
	packet := make([]byte, c.Size())
	c.PutReply(packet, testReply)
	return packet
}

func unhex(s string) []byte {
	b, err := hex.DecodeString(strings.Join(strings.Fields(s), ""))
	if err != nil {
		panic(err)
	}
	return b
}

func TestAgainstScapy(t *testing.T) {
	const python, imports = "/usr/bin/python3", "import sys; from scapy.contrib.stamp import *"
	if err := exec.Command(python, "-c", "import scapy").Run(); err != nil {
		t.Skip("needs python3-scapy")
	}
	c := NewCodec(nil)
	out, err := exec.Command(python, "-c", imports+`
Request, Reply = STAMPSessionSenderTestUnauthenticated, STAMPSessionReflectorTestUnauthenticated
request, reply = map(bytes.fromhex, sys.argv[1:])
q, tlv, r = Request(request[:44]), STAMPTestTLV(request[44:]), Reply(reply)
print(q.seq, float(q.ts), q.ssid, q.mbz, q.err_estimate.Z, q.err_estimate.multiplier, tlv.type, tlv.len)
print(r.seq_sender, float(r.ts_sender), r.ssid, float(r.ts_rx), float(r.ts), r.ttl_sender, r.mbz1, r.mbz2)
print(bytes(Request(seq=0x01020304, ts=3900000000.5, ssid=0xbeef)).hex())
print(bytes(Reply(seq=9, seq_sender=0x01020304, ts_sender=3900000000.5, ssid=0xbeef,
                  ts_rx=3900000001.25, ts=3900000002.75, ttl_sender=61)).hex())
`, hex.EncodeToString(request(c, 512)), hex.EncodeToString(reply(c))).Output()
	lines := strings.Split(strings.TrimSpace(string(out)), "\n")
	if err != nil || len(lines) != 4 {
		t.Fatalf("scapy: %v: %s", err, out)
	}
	if want := []string{
		"16909060 3900000000.5 48879 0 0 1 1 464",
		"16909060 3900000000.5 48879 3900000001.25 3900000002.75 61 0 0",
	}; !slices.Equal(lines[:2], want) {
		t.Errorf("scapy read %q, want %q", lines[:2], want)
	}
	if got, err := c.ParseRequest(unhex(lines[2])); got != testRequest {
		t.Errorf("scapy's request reads as %+v, %v", got, err)
	}
	if got, err := c.ParseReply(unhex(lines[3])); got != testReply {
		t.Errorf("scapy's reply reads as %+v, %v", got, err)
	}
}

// Scapy has no authenticated mode, so these are laid out from the RFC's figures.
func TestAuthenticatedLayout(t *testing.T) {
	c := NewCodec(testKey)
	for name, test := range map[string]struct {
		got  []byte
		want string
	}{
		"request": {request(c, 112), `
			01020304 00000000 00000000 00000000  e8754700 80000000 2001beef 00000000` + strings.Repeat("00", 64)},
		"reply": {reply(c), `
			01020304 00000000 00000000 00000000  e8754702 c0000000 2001beef 00000000
			e8754701 40000000 00000000 00000000  01020304 00000000 00000000 00000000
			e8754700 80000000 20010000 00000000  3d000000 00000000 00000000 00000000`},
	} {
		want := unhex(test.want)
		mac := hmac.New(sha256.New, testKey)
		mac.Write(want)
		if want = mac.Sum(want)[:112]; !bytes.Equal(test.got, want) {
			t.Errorf("%s:\n got %x\nwant %x", name, test.got, want)
		}
	}
}

func TestEveryAuthenticatedByteCounts(t *testing.T) {
	c := NewCodec(testKey)
	for i := range c.Size() {
		q, r := request(c, 112), reply(c)
		q[i] ^= 1
		r[i] ^= 1
		_, requestErr := c.ParseRequest(q)
		_, replyErr := c.ParseReply(r)
		if !errors.Is(requestErr, ErrHMAC) || !errors.Is(replyErr, ErrHMAC) {
			t.Errorf("byte %d altered: %v, %v", i, requestErr, replyErr)
		}
	}
}

func TestTWAMPLightReply(t *testing.T) {
	c := NewCodec(nil)
	if got, err := c.ParseReply(reply(c)[:41]); got != testReply {
		t.Errorf("41 bytes: %+v, %v", got, err)
	}
	if _, err := c.ParseReply(reply(c)[:40]); !errors.Is(err, ErrShort) {
		t.Errorf("40 bytes: %v", err)
	}
}

func TestReplyWithPTPTimes(t *testing.T) {
	c := NewCodec(nil)
	packet := make([]byte, c.Size())
	c.PutReply(packet, Reply{Received: 7<<32 | 999_999_000, Sent: 8<<32 | 2000})
	packet[12] |= 0x40
	if r, err := c.ParseReply(packet); r.Sent.Sub(r.Received) != 3*time.Microsecond {
		t.Errorf("held for %v, want 3µs: %v", r.Sent.Sub(r.Received), err)
	}
}

func TestTimestampSub(t *testing.T) {
	wrap := time.Date(2036, 2, 7, 6, 28, 16, 0, time.UTC)
	if got := NewTimestamp(wrap); got != 0 {
		t.Errorf("era 1 starts at %#x", got)
	}
	from := wrap.Add(-123456789)
	for _, d := range []time.Duration{0, 1, -1, 999_999_999, time.Second, -time.Hour - 7, 500_000 * time.Hour} {
		if got := NewTimestamp(from.Add(d)).Sub(NewTimestamp(from)); got != d {
			t.Errorf("got %v, want %v", got, d)
		}
	}
}

func TestTLVs(t *testing.T) {
	for size, want := range map[int]string{44: "", 47: "000000", 48: "80010000", 50: "80010002 0000"} {
		if got := request(NewCodec(nil), size)[44:]; !bytes.Equal(got, unhex(want)) {
			t.Errorf("size %d is padded with %x, want %s", size, got, want)
		}
	}
	for asked, want := range map[string]string{
		"80010001 aa":          "00010001 aa",
		"00630001 aa 80010000": "80630001 aa 00010000",
		"80010002 aa":          "c0010002 aa",
		"00000000 00000000":    "00000000 00000000",
	} {
		got := unhex(asked)
		if answerTLVs(got); !bytes.Equal(got, unhex(want)) {
			t.Errorf("%s is answered with %x, want %s", asked, got, want)
		}
	}
}

func TestCodecDoesNotAllocate(t *testing.T) {
	for _, c := range []*Codec{NewCodec(nil), NewCodec(testKey)} {
		packet := request(c, 512)
		if n := testing.AllocsPerRun(100, func() {
			c.PutRequest(packet, testRequest)
			q, _ := c.ParseRequest(packet)
			c.PutReply(packet, Reply{Request: q, Received: testReply.Received, Sent: testReply.Sent, TTL: testReply.TTL})
			if got, err := c.ParseReply(packet); got != testReply {
				t.Fatalf("round trip gave %+v, %v", got, err)
			}
		}); n != 0 {
			t.Errorf("%v allocations with %d-byte packets", n, c.Size())
		}
	}
}

func FuzzParse(f *testing.F) {
	codecs := []*Codec{NewCodec(nil), NewCodec(testKey)}
	for _, c := range codecs {
		f.Add(request(c, 128))
		f.Add(reply(c))
	}
	f.Fuzz(func(t *testing.T, packet []byte) {
		for _, c := range codecs {
			_, _ = c.ParseReply(packet)
			q, err := c.ParseRequest(packet)
			if err != nil {
				continue
			}
			answer := slices.Clone(packet)
			answerTLVs(answer[c.Size():])
			c.PutReply(answer, Reply{Request: q, Received: 1, Sent: 2})
			if r, err := c.ParseReply(answer); err != nil || r.Request != q {
				t.Errorf("%+v is echoed as %+v, %v", q, r.Request, err)
			}
			for _, other := range codecs {
				if _, err := other.ParseRequest(answer); err == nil {
					t.Errorf("the answer %x passes for a request", answer)
				}
			}
		}
	})
}
