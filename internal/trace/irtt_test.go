package trace

import (
	"strings"
	"testing"
)

const irttResult = `{
 "version": {"irtt": "0.9.0", "json_format": 1},
 "system_info": {"hostname": "client"},
 "config": {"remote_address": "192.0.2.1:2112"},
 "stats": {"rtt": {"n": 2}},
 "round_trips": [
  {"seqno": 0, "lost": "false", "timestamps": {"client": {"send": {"wall": 1800000000000000000, "monotonic": 7000000}}}, "delay": {"rtt": 1500000}},
  {"seqno": 1, "lost": "true_up", "timestamps": {"client": {"send": {"wall": 1800003600010000000, "monotonic": 17000000}}}, "delay": {}},
  {"seqno": 2, "lost": "false", "timestamps": {"client": {"send": {"wall": 1800003600020000000, "monotonic": 27000000}}}, "delay": {"rtt": 2000000}}
 ]
}
`

func TestIRTT(t *testing.T) {
	const want = "192.0.2.1:2112: 0s=1.5ms 10ms=- 20ms=2ms"
	check(t, []example{
		{name: "through a step of the wall clock", text: irttResult, want: want, start: "2027-01-15T08:00:00Z"},
		{name: "on one line", text: strings.Join(strings.Fields(irttResult), ""), want: want},
		{name: "two results", text: irttResult + irttResult, want: want + "; " + want},
		{name: "cut short", text: irttResult[:len(irttResult)-20], want: "192.0.2.1:2112: 0s=1.5ms 10ms=-", note: "cut short"},
		{name: "newer format", text: strings.Replace(irttResult, `"json_format": 1`, `"json_format": 2`, 1), err: "trips: irtt's JSON format 2 is newer"},
		{name: "other JSON", text: "{\n \"type\": \"sample\"\n}\n", err: "jq -c"},
		{name: "endless value", text: "{\n\"stats\": \"" + strings.Repeat("x", 3*maxLine), err: "longer than the limit"},
	})
}
