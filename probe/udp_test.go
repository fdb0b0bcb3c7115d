package probe

import (
	"errors"
	"net"
	"net/netip"
	"slices"
	"syscall"
	"testing"
	"time"

	"probe/probe/stamp"
)

// reflection answers as a STAMP reflector that claims to have held the probe.
func reflection(v visit, key []byte, held time.Duration) []byte {
	codec := stamp.NewCodec(key)
	request, _ := codec.ParseRequest(v.packet)
	now := time.Now()
	codec.PutReply(v.packet, stamp.Reply{Request: request, Received: stamp.NewTimestamp(now.Add(-held)), Sent: stamp.NewTimestamp(now)})
	return v.packet
}

func TestEveryKindOfFarEndIsHeard(t *testing.T) {
	twampLight := func(size int) func(visit) {
		return func(v visit) {
			reply := append(reflection(v, nil, 0)[:41:41], make([]byte, size-41)...)
			clear(reply[14:16])
			v.reply(reply)
		}
	}
	for name, c := range map[string]struct {
		host   string
		size   int
		key    []byte
		handle func(visit)
	}{
		"echo":               {"127.0.0.1", 512, nil, visit.echo},
		"echo over IPv6":     {"::1", 512, nil, visit.echo},
		"smallest":           {"127.0.0.1", 44, nil, visit.echo},
		"largest":            {"127.0.0.1", MaxSize, nil, visit.echo},
		"STAMP":              {"127.0.0.1", 512, nil, func(v visit) { v.reply(reflection(v, nil, 0)) }},
		"STAMP with a key":   {"127.0.0.1", 512, []byte("k"), func(v visit) { v.reply(reflection(v, []byte("k"), 0)) }},
		"TWAMP-light":        {"127.0.0.1", 512, nil, twampLight(512)},
		"TWAMP-light bare":   {"127.0.0.1", 512, nil, twampLight(41)},
		"TWAMP-light longer": {"127.0.0.1", 512, nil, twampLight(512 + 27)},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			to := target(UDP, farEnd(t, c.host, c.handle))
			to.Size, to.Key = c.size, c.key
			j := watch(t, newProber(t), to)
			for _, s := range j.await(20, Answered) {
				if s.RTT <= 0 || s.Sent+s.RTT > s.At {
					t.Errorf("impossible times in %+v", s)
				}
			}
			j.none(Lost, Late, Duplicate, Refused, NotSent)
		})
	}
}

func TestReflectorsOwnTime(t *testing.T) {
	const wait = 30 * time.Millisecond
	for name, c := range map[string]struct{ claim, subtracted time.Duration }{
		"sane":               {wait, wait},
		"negative":           {-time.Second, 0},
		"more than the trip": {time.Hour, 0},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			to := target(UDP, farEnd(t, "127.0.0.1", func(v visit) {
				time.Sleep(wait)
				v.reply(reflection(v, nil, c.claim))
			}))
			to.Interval = 2 * wait
			// The least, because At is later for a reply that was queued just after a step.
			got := time.Hour
			for _, s := range watch(t, newProber(t), to).await(5, Answered) {
				got = min(got, s.At-s.Sent-s.RTT)
			}
			if (got - c.subtracted).Abs() > time.Microsecond {
				t.Errorf("subtracted %v, want %v", got, c.subtracted)
			}
		})
	}
}

func TestBadRepliesGiveNoRTT(t *testing.T) {
	flip := func(packet []byte, at int) []byte { packet[at] ^= 1; return packet }
	for name, c := range map[string]struct {
		key    []byte
		handle func(visit)
	}{
		"echo cut short":         {nil, func(v visit) { v.reply(v.packet[:511]) }},
		"echo made longer":       {nil, func(v visit) { v.reply(append(v.packet, 0)) }},
		"echo altered":           {nil, func(v visit) { v.reply(flip(v.packet, v.n*37%14)) }},
		"echo's padding altered": {nil, func(v visit) { v.reply(flip(v.packet, 16+v.n*37%496)) }},
		"STAMP cut short":        {nil, func(v visit) { v.reply(reflection(v, nil, 0)[:100]) }},
		"STAMP altered":          {nil, func(v visit) { v.reply(flip(reflection(v, nil, 0), 24+v.n%12)) }},
		"STAMP padding altered":  {nil, func(v visit) { v.reply(flip(reflection(v, nil, 0), 300)) }},
		"empty":                  {nil, func(v visit) { v.reply(nil) }},
		"echo despite a key":     {[]byte("k"), visit.echo},
		"wrong HMAC":             {[]byte("k"), func(v visit) { v.reply(flip(reflection(v, []byte("k"), 0), 100)) }},
		"from another port": {nil, func(v visit) {
			if other, err := net.DialUDP("udp", nil, net.UDPAddrFromAddrPort(v.from)); err == nil {
				_, _ = other.Write(v.packet)
				other.Close()
			}
		}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			to := target(UDP, farEnd(t, "127.0.0.1", c.handle))
			to.Key, to.Timeout = c.key, 100*time.Millisecond
			j := watch(t, newProber(t), to)
			j.await(30, Lost)
			j.none(Answered, Late, Duplicate)
		})
	}
}

func TestDuplicateReorderedLostAndLate(t *testing.T) {
	t.Parallel()
	var overtaken, overdue []byte
	j := &journal{t: t}
	to := target(UDP, farEnd(t, "127.0.0.1", func(v visit) {
		switch {
		case v.n == 1:
			v.echo()
			v.echo()
		case v.n == 2:
			overtaken = slices.Clone(v.packet)
		case v.n == 3:
			v.echo()
			v.reply(overtaken)
		case v.n == 4:
			overdue = slices.Clone(v.packet)
		case overdue != nil && len(j.with(Lost)) > 0:
			v.reply(overdue)
			overdue = nil
			fallthrough
		default:
			v.echo()
		}
	}))
	to.Timeout = 1500 * time.Millisecond
	add(t, newProber(t), to, j)

	late, sent := j.await(1, Late)[0], j.with(Sent)
	if lost := j.with(Lost); len(lost) != 1 || lost[0].Seq != sent[4].Seq || lost[0].At != sent[4].Sent+to.Timeout {
		t.Errorf("lost %+v, want only the fifth probe, at its timeout", lost)
	}
	if late.Seq != sent[4].Seq || late.RTT <= to.Timeout {
		t.Errorf("late %+v, want the fifth probe", late)
	}
	if duplicates := j.with(Duplicate); len(duplicates) != 1 || duplicates[0].Seq != sent[1].Seq {
		t.Errorf("duplicates %+v, want only the second probe", duplicates)
	}
	for _, s := range j.with(Answered) {
		if s.Reordered != (s.Seq == sent[2].Seq) {
			t.Errorf("probe %d: reordered is %v", s.Seq, s.Reordered)
		}
	}
}

func TestAClosedPortHarmsNoOtherTarget(t *testing.T) {
	t.Parallel()
	p, live := newProber(t), farEnd(t, "127.0.0.1", visit.echo)
	var closed []*journal
	for i := range byte(4) {
		closed = append(closed, watch(t, p, target(UDP, netip.AddrPortFrom(netip.AddrFrom4([4]byte{127, 0, 1, i + 1}), live.Port()))))
	}
	j := watch(t, p, target(UDP, live))
	j.await(50, Answered)
	j.none(NotSent, Refused, Lost)
	for _, j := range closed {
		if s := j.await(40, Refused)[0]; !errors.Is(s.Err, syscall.ECONNREFUSED) {
			t.Errorf("refused with %v, want ECONNREFUSED", s.Err)
		}
		j.none(NotSent, Answered)
	}
}

func TestTwoProbersNeverTakeEachOthersReplies(t *testing.T) {
	t.Parallel()
	var seen []netip.AddrPort
	to := target(UDP, farEnd(t, "127.0.0.1", func(v visit) {
		if !slices.Contains(seen, v.from) {
			seen = append(seen, v.from)
		}
		for _, other := range seen {
			if other != v.from {
				_, _ = v.conn.WriteToUDPAddrPort(v.packet, other)
			}
		}
	}))
	to.Timeout = 100 * time.Millisecond
	for _, j := range []*journal{watch(t, newProber(t), to), watch(t, newProber(t), to)} {
		j.await(30, Lost)
		j.none(Answered, Late)
	}
}
