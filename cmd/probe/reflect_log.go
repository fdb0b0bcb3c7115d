package main

import (
	"fmt"
	"strings"
	"time"

	"github.com/rs/zerolog"

	"probe/probe/stamp"
)

// dropLogEvery bounds what a flood can write to the log: a line a minute for each cause.
const dropLogEvery = time.Minute

var dropCauses = [len(stamp.Stats{})]string{
	stamp.OverRate:   "over --rate, which the sender will take for loss",
	stamp.NotAllowed: "from outside --allow",
	stamp.WrongKey:   "not signed with the key of any --key-file",
	stamp.NotRequest: "not a STAMP request, or signed though there is no --key-file",
	stamp.NotSent:    "this host would not send the reply; check its routes and firewall",
	stamp.Overflowed: "the receive buffer was full, which the sender will take for loss; raise net.core.rmem_max",
}

// A dropLog tells of the packets that a reflector left unanswered.
type dropLog struct {
	log    zerolog.Logger
	logged [len(dropCauses)]uint64
	quiet  [len(dropCauses)]time.Time // until when
}

func (d *dropLog) report(stats stamp.Stats, now time.Time) {
	for outcome, count := range stats {
		fresh := count.Packets - d.logged[outcome]
		if dropCauses[outcome] == "" || fresh == 0 || now.Before(d.quiet[outcome]) {
			continue
		}
		d.logged[outcome], d.quiet[outcome] = count.Packets, now.Add(dropLogEvery)
		entry := d.log.Warn()
		if count.Latest.IsValid() {
			entry.Stringer("last_source", count.Latest)
		}
		entry.Msgf("dropped %s: %s", plural(fresh, "packet"), dropCauses[outcome])
	}
}

func (d *dropLog) flush(stats stamp.Stats) { d.report(stats, time.Now().Add(dropLogEvery)) }

func describeTotals(stats stamp.Stats) string {
	var all uint64
	for _, count := range stats {
		all += count.Packets
	}
	answered := stats[stamp.Answered].Packets
	return fmt.Sprintf("answered %s, dropped %d", plural(answered, "probe"), all-answered)
}

func describePolicy(p stamp.Policy) string {
	text := "from any address"
	if len(p.Allow) > 0 {
		text = "from " + strings.Trim(fmt.Sprint(p.Allow), "[]")
	}
	if len(p.Keys) > 0 {
		text += fmt.Sprintf(", if signed (%s)", plural(uint64(len(p.Keys)), "key"))
	}
	return fmt.Sprintf("%s, up to %d a second from each", text, p.Rate)
}

func plural(n uint64, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}
