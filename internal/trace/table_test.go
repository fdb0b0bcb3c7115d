package trace

import (
	"strings"
	"testing"
	"time"
)

const threeRows = "0s=12.5ms 500ms=- 1s=14ms"

var tableForms = []example{
	{name: "plain", text: "t_s,rtt_ms\n0,12.5\n0.5,\n1.0,14\n", start: "1970-01-01T00:00:00Z"},
	{name: "no last line end", text: "t_s,rtt_ms\n0,12.5\n0.5,\n1.0,14"},
	{name: "starts later", text: "t_s,rtt_ms\n60,12.5\n60.5,\n61,14\n", start: "1970-01-01T00:01:00Z"},
	{name: "European spreadsheet", text: "\ufeffRTT report;;\r\nDate;2027-01-02;\r\n;;\r\nt (s);RTT (ms);\r\n0;12,5;\r\n;;\r\n0,5;;\r\n1;14;\r\n"},
	{name: "quoted decimal commas", text: "\"t_s\",\"rtt_ms\"\n\"0\",\"12,5\"\n\"0,5\",\"\"\n\"1\",\"14\"\n"},
	{name: "UTF-16", text: "\xff\xfe" + strings.Join(strings.Split("t_s\trtt_ms\r\n0\t12.5\r\n.5\t\r\n1\t14\r\n", ""), "\x00") + "\x00"},
	{name: "carriage returns", text: "t_s,rtt_ms\r0,12.5\r0.5,\r1,14\r"},
	{name: "aligned", text: "# Time [s]   RTT [ms]\n  0.0   12.5\n  0.5\n  1.0   14\n"},
	{name: "Markdown", text: "```\n| t_s | rtt_ms |\n|---|--:|\n| 0 | 12.5 |\n| 0.5 | NaN |\n| 1 | 14 |\n```\n"},
	{name: "row of units", text: "time,rtt\nms,µs\n0,12500\n500,-1\n1000,14000\n"},
	{name: "units in cells", text: "time,rtt\n0 s,12.5 ms\n500ms,timeout\n1 s,0.014s\n"},
	{name: "exponents", text: "t_s,rtt_s\n0e0,1.25E-2\n5e-1,NA\n1e+00,1.4e-02\n"},
	{name: "other columns", text: "seq,note,latencyUs,recv_time_ms,send_time_ms\n1,\"a, \"\"b\"\"\",12500,13,0\n2,,,,500\n3,c,14000,1014,1000\n"},
	{name: "status column", text: "t_s,rtt_ms,status\n0,12.5,ok\n0.5,0,Timeout\n1,14,ok\n"},
	{name: "status from Windows", text: "t_s,rtt_ms,Status\n0,12.5,Success\n0.5,0,DestinationHostUnreachable\n1,14,Success\n"},
	{name: "status after a time limit", text: "t_s,rtt_ms,timeout,ping_status\n0,12.5,1,NoError\n0.5,0,1,TtlExpired\n1,14,1,ok\n"},
	{name: "is_lost column", text: "t_s,rtt_ms,is_lost\n0,12.5,0\n0.5,0,1\n1,14,0\n"},
	{name: "timed_out column", text: "t_s,rtt_ms,timed_out\n0,12.5,False\n0.5,1000,True\n1,14,False\n"},
	{name: "spread beside the RTT", text: "t_s,rtt_stddev,latency_ms\n0,1,12.5\n0.5,1,\n1,1,14\n"},
	{name: "lost column", text: "t_s,rtt_ms,lost\n0,12.5,0\n0.5,2000,1\n1,14,0\n"},
	{name: "joined files", text: "t_s,rtt_ms\n0,12.5\n# restarted\n\ufefft_s,rtt_ms\n0.5,\n1,14\n"},
	{name: "thousands", text: "t_ms;rtt_ns\n0;12.500.000\n500;\n1 000;14'000'000\n"},
	{name: "thousands by flag", text: "t_s\trtt_us\n0\t12,500\n0.5\t\n1\t14,000\n", opt: Options{DecimalMark: "."}},
	{name: "comma that could group", text: "t_s;rtt_ms\n0;12,500\n0,5;\n1;14,000\n", note: "--decimal-mark"},
	{name: "epoch seconds", text: "epoch,rtt_ms\n1800000000.000000001,12.5\n1800000000.500000001,\n1800000001.000000001,14\n", start: "2027-01-15T08:00:00.000000001Z"},
	{name: "epoch milliseconds", text: "timestamp,rtt_ms\n1800000000000,12.5\n1800000000500,\n1800000001000,14\n", start: "2027-01-15T08:00:00Z"},
	{name: "epoch nanoseconds, oddly named", text: "x,rtt_ms\n1800000000000000000,12.5\n1800000000500000000,\n1800000001000000000,14\n", start: "2027-01-15T08:00:00Z"},
	{name: "offsets", text: "time,rtt_ms\n2027-01-15T09:00:00+01:00,12.5\n2027-01-15T08:00:00.5Z,\n2027-01-15 03:00:01 -0500,14\n", start: "2027-01-15T08:00:00Z"},
	{name: "dates between spaces", text: "time rtt_ms\n2027-01-15 08:00:00.0 12.5\n2027-01-15 08:00:00.5 -\n2027-01-15 08:00:01.0 14\n", start: "2027-01-15T08:00:00Z"},
	{name: "date and time between spaces", text: "date time rtt_ms\n2027-01-15 08:00:00.0 12.5\n2027-01-15 08:00:00.5 -\n2027-01-15 08:00:01.0 14\n", start: "2027-01-15T08:00:00Z"},
	{name: "date and time apart", text: "Date;Time;RTT ms\n15.01.2027;23:59:59,5;12,5\n16.01.2027;00:00:00;\n16.01.2027;00:00:00,5;14\n", start: "2027-01-15T23:59:59.5Z"},
	{name: "through midnight", text: "time,rtt_ms\n23:59:59.5,12.5\n00:00:00.0,\n00:00:00.5,14\n"},
	{name: "month first", text: "time,rtt_ms\n1/15/2027 1:00:00 PM,12.5\n1/15/2027 1:00:00.5 PM,\n1/15/2027 1:00:01 PM,14\n", start: "2027-01-15T13:00:00Z"},
	{name: "date order by flag", text: "time,rtt_ms\n01/02/2027 08:00:00,12.5\n01/02/2027 08:00:00.5,\n01/02/2027 08:00:01,14\n", opt: Options{DateOrder: "dmy"}, start: "2027-02-01T08:00:00Z"},
	{name: "coarse clock", text: "t_s,rtt_ms\n0,12.5\n0,\n1,14\n"},
	{name: "no header", text: "0.0,12.5\n0.5,\n1.0,14\n", note: "taking column 1 for send times in seconds"},
	{name: "title and no header", text: "RTT results\n2027-01-02\n0.0,12.5\n0.5,\n1.0,14\n", note: "assuming milliseconds"},
	{name: "columns by flag", text: "a,b,c\n12500,x,0\n,y,500\n14000,z,1000\n", opt: Options{RTTColumn: "A", TimeColumn: "3", Unit: "us", TimeUnit: "ms"}},
	{name: "bare column", text: "12.5\n\n-\n14\n", opt: Options{Interval: 500 * time.Millisecond, Unit: "ms"}},
	{name: "bare column under a title", text: "RTT to the office\nvalue\n12.5\n\"\"\n14\n", opt: Options{Interval: 500 * time.Millisecond}, note: "assuming milliseconds"},
	{name: "column with decimal commas", text: "Round trip (ms)\n12,5\n*\n14\n", opt: Options{Interval: 500 * time.Millisecond}},
	{name: "bare decimal commas by flag", text: "12,5\n*\n14\n", opt: Options{Interval: 500 * time.Millisecond, Unit: "ms", DecimalMark: ","}},
	{name: "times ignored", text: "t_s,rtt_ms\n9,12.5\n8,\n7,14\n", opt: Options{Interval: 500 * time.Millisecond, TimeColumn: "none"}},
	{name: "cut short", text: "t_s,rtt_ms\n0,12.5\n0.5,\n1,14\n1.", note: "left out line 5"},
	{name: "zeros after a crash", text: "t_s,rtt_ms\n0,12.5\n0.5,\n1,14\n1.5,1\x00\x00\x00", note: "left out line 5"},
}

func TestFormsOfOneTable(t *testing.T) {
	for i := range tableForms {
		tableForms[i].want = threeRows
	}
	check(t, tableForms)
}

func TestTables(t *testing.T) {
	check(t, []example{
		{name: "default interval", text: "rtt_ms\n1\n2\n", want: "0s=1ms 5ms=2ms", note: "a probe every 5ms"},
		{name: "first probe lost", text: "t_s,rtt_ms\n0,\n1,2\n", want: "0s=- 1s=2ms"},
		{name: "rows missing", text: "icmp_seq,t_s,rtt_ms\n1,0,1\n3,2,2\n", want: "0s=1ms 2s=2ms", note: "skips from 1 to 3"},
		{name: "title of two words", text: "RTT log\n0 1\n", opt: Options{RTTColumn: "2", TimeColumn: "1", Unit: "ms", TimeUnit: "s"}, want: "0s=1ms"},
		{name: "µs in a code page", text: "t_s,RTT (\xb5s)\n0,250\n1,2 \xb5s\n", want: "0s=250µs 1s=2µs"},
		{name: "possessive", text: "t_s,Bob's RTT\n0,25\n", want: "0s=25ms", note: "assuming milliseconds"},
		{name: "possessive in a code page", text: "t_s,Bob\x92s RTT\n0,25\n", want: "0s=25ms", note: "assuming milliseconds"},
		{name: "unit or region", text: "t_s,latency_us_east\n0,25\n", want: "0s=25µs", note: "in units of 1µs"},
		{name: "region and unit", text: "t_s,latency_us_east_ms\n0,25\n", want: "0s=25ms"},
		{name: "wrapped heading", text: "t_s,\"RTT\r\n(us)\"\r\n0,250\r\n", want: "0s=250µs", note: "lines 1 to 2"},
		{name: "wrapped cells", text: "t_s,note,rtt_ms\n0,\"a\nb\",1\n1,\"\"\"c\"\"\n\n2,d,3\n\",4\n5,6\" rack,7\n", want: "0s=1ms 1s=4ms 5s=7ms", note: "lines 4 to 7"},
		{name: "padded quotes", text: "t_s, rtt_ms, note\n0, 1, \"a,\"\n", want: "0s=1ms"},
		{name: "quote never closed", text: "t_s,rtt_ms,note\n0,1,\n1,2,\"a\n2,3,", err: "opens in line 3"},
		{name: "statistics below", text: "seq,rtt_ms\n1,10\n2,12\nAverage,11\nMax:,12\n", want: "0s=10ms 5ms=12ms", note: "left out line 4"},
		{name: "target named as a statistic", text: "host,t_s,rtt_ms\nmax,0,1\n", want: "max: 0s=1ms"},
		{name: "cut in a target", text: "t_s,rtt_ms,host\n0,1,gateway\n1,1,gat", want: "gateway: 0s=1ms", note: "left out line 3"},
		{name: "perhaps cut in an RTT", text: "t_s,rtt_ms\n0,12.5\n1,1", want: "0s=12.5ms 1s=1ms", note: "line 3, the last, as whole"},
		{name: "late", text: "t_s,rtt_ms\n0,2000\n1,2000.001\n", want: "0s=2s 1s=-2.000001s"},
		{name: "several targets", text: "t_s,host,rtt_ms\n0,a,1\n0,b,2\n1,a,3\n1,b,\n", want: "a: 0s=1ms 1s=3ms; b: 0s=2ms 1s=-"},
		{name: "targets over a row of units", text: "t_s,host,rtt\n,,us\n0,a,1\n", want: "a: 0s=1µs"},
		{name: "units alone name the columns", text: "a,b\ns,ms\n0,1\n1,2\n", want: "0s=1ms 1s=2ms"},
		{name: "last step part full", text: "t_s,rtt_ms\n0,1\n0,2\n0,3\n0,4\n1,5\n1,6\n", want: "0s=1ms 250ms=2ms 500ms=3ms 750ms=4ms 1s=5ms 1.25s=6ms"},
		{name: "thousands beside decimals", text: "t_s\trtt_ms\n0\t950.5\n1\t1,250\n2\t1,250.5\n", want: "0s=950.5ms 1s=1.25s 2s=1.2505s"},
	})
}

func TestLastRTTOfAFixedFormat(t *testing.T) {
	rows := "rtt_ms\n" + strings.Repeat("12.50\n", fixedRun)
	for last, more := range map[string]int{"1": 0, "12.": 0, "12.5": 0, "12.50": 1, "9.50": 1, "12.5\n": 1} {
		if got := play(t, rows+last, Options{}); got.err != nil || strings.Count(got.String(), "=") != fixedRun+more {
			t.Errorf("ending in %q: %v, %v", last, got, got.err)
		}
	}
}

func TestDirectoryDoesNotOpen(t *testing.T) {
	if _, err := Open(t.TempDir(), Options{}); err == nil || !strings.Contains(err.Error(), "is a directory") {
		t.Errorf("got %v", err)
	}
}

func TestTablesRefused(t *testing.T) {
	check(t, []example{
		{name: "empty", text: "\n\n", err: "empty"},
		{name: "header only", text: "t_s,rtt_ms\n", err: "found no probes"},
		{name: "prose", text: "Dear all,\nthe network was slow.\n", err: "found no probes"},
		{name: "binary", text: "PK\x03\x04\x14\x00\x00", err: "not text"},
		{name: "word for an RTT", text: "t_s,rtt_ms\n0,1\n1,slow\n2,3\n", err: `line 3: RTT "slow" is not a number`},
		{name: "word in the first row", text: "t_s,rtt_ms\n0,slow\n1,3\n", err: `"0,slow"`},
		{name: "spreadsheet error", text: "t_s,rtt_ms\n#REF!,1\n1,3\n", err: `line 2: time "#REF!"`},
		{name: "newest first", text: "t_s,rtt_ms\n2,1\n1,1\n", err: "line 3: time \"1\" is 1s before"},
		{name: "unquoted decimal commas", text: "t_s,rtt_ms\n0,1\n0,5,12,5\n", err: "line 3: 4 cells in a table of 2"},
		{name: "hole between spaces", text: "t_s rtt_ms ttl\n0 1 64\n1 64\n", err: "line 3: 2 cells"},
		{name: "comma or columns", text: "12,5\n13,5\n", err: "could be one RTT or two columns"},
		{name: "title or header", text: "RTT log\n0.0 12.5\n", err: "could be a title or a header"},
		{name: "comma after whole numbers", text: "rtt_ms\n" + strings.Repeat("950\n", wholeRun) + "1,250\n", err: "thousands separator"},
		{name: "mixed marks", text: "rtt_ms\n1.5\n2,5\n", err: "another decimal mark"},
		{name: "day or month", text: "time,rtt_ms\n01/02/2027 08:00:00,1\n", err: "--date-order"},
		{name: "order changes", text: "time,rtt_ms\n13/01/2027 08:00:00,1\n01/14/2027 08:00:00,1\n", err: "not a date in the order dmy"},
		{name: "day numbers", text: "time,rtt_ms\n46389.41667,1\n", err: "spreadsheet's day number"},
		{name: "two RTTs", text: "t_s,rtt_min,rtt_max\n0,1,2\n", err: "--rtt-column"},
		{name: "no RTT", text: "t_s,bytes\n0,1\n", err: `no column is named as an RTT: "t_s", "bytes"`},
		{name: "only times", text: "t_s\n0\n1\n", err: "no column is named as an RTT"},
		{name: "no such column", text: "t_s,rtt_ms\n0,1\n", opt: Options{RTTColumn: "delay"}, err: `"delay" is none of the 2 columns`},
		{name: "three bare columns", text: "0.1 2 3\n", err: "3 columns and no header"},
		{name: "wrong unit", text: "rtt\n12500000\n", err: "check --unit"},
		{name: "bad option", opt: Options{Unit: "min"}, err: "--unit"},
	})
}
