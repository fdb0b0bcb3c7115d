package config

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"unicode"
)

func wantError(t *testing.T, want string, args ...string) {
	t.Helper()
	if _, err := loader(t, args...)(); err == nil || !strings.HasPrefix(err.Error(), want) {
		t.Errorf("%.80q:\n got %v\nwant %s", args, err, want)
	}
}

func TestErrorsInAFile(t *testing.T) {
	const first = "[[target]]\naddress = '192.0.2.1'\n"
	inDirWith(t, files{"key": "secret", "empty": " \n"})
	for _, c := range []struct{ text, want string }{
		{"\n\ncolour = 1", `3: unknown key "colour"`},
		{"max_rate = '1gbit'", `1: unknown key "max_rate"; did you mean "max-rate"?`},
		{"\n[[targets]]", `2: unknown key "targets"; did you mean "target"?`},
		{first + "[[target]]\nhost = 'a'", `4: unknown key "host"; did you mean "address"?`},
		{first + first + "Treshold = '2x'", `5: unknown key "Treshold"; did you mean "threshold"?`},
		{first + "[target.lables]\na = 'b'", `3: unknown key "lables"; did you mean "labels"?`},
		{"target = [\n{address = 'a'},\n{address = 'b', sise = 1}]", `3: unknown key "sise"`},
		{"target = [\n{address = 'a'},\n{size = 100}]", `3: the target needs address`},
		{"target = [\n'a']", "2: want a table headed [[target]]"},
		{"\n[target]\naddress = 'a'", "2: want a table headed [[target]]"},
		{"[[defaults]]", "1: want one table"},
		{"interval = '5ms'", "1: interval is a target's setting"},
		{first + "listen = ':9862'", "3: listen is the whole agent's setting"},
		{"novelty = 1\nversion = 2", "2: this release of probe reads only version = 1"},

		{"[defaults]\ninterval = 5ms # fast", `2: the value needs quotes: interval = "5ms"`},
		{"[[target]]\naddress = 192.0.2.1", `2: the value needs quotes: address = "192.0.2.1"`},
		{"[[target]]\naddress = “a”", "2: want straight quotes"},
		{"listen =\u00a0':9862'", "1: want plain spaces"},
		{first + "size = 100\nsize = 200", "4: key size is already defined"},
		{"[defaults]\ninterval = 5", `2: interval "5": want a time with its unit`},
		{"[defaults]\nsize = [1]", "2: size: want one value, not a list"},
		{"[defaults]\nhorizons = [1, 'x']", "2: horizons: item 2: want a whole number"},
		{"[defaults]\nhorizons = []", "2: horizons: the list is empty"},
		{"[defaults]\nlabels.os = 1.10", `2: labels: label "os": text that looks like a decimal number needs quotes`},
		{"[defaults]\nlabels.a-b = 'c'", `2: labels: label "a-b": a label's name is`},
		{"output = ['-', 'http://a']", `1: output "http://a": unknown scheme`},
		{"on-alert = '/no/such/program'", `1: alert command "/no/such/program"`},
		{first + "key-file = '/no/such/key'", `3: cannot read key file "/no/such/key": no such file`},
		{first + "key-file = 'empty'", "3: key file"},
		{first + "name = '" + strings.Repeat("n", 257) + "'", "3: name: 257 bytes are over the limit of 256"},

		// The line is that of the setting at fault, wherever the target is.
		{"[defaults]\nsize = 100\ninterval = '500us'\ntimeout = '1s'", "3: interval 500µs is under"},
		{first + "dscp = 1\nhorizons = [201]\nsize = 100", `4: target "192.0.2.1": horizon 201`},
		{"[defaults]\nsize = 20\n" + first + "[[target]]\naddress = 'udp://a'", `2: target "udp://a": size 20 cannot be sent`},
		{first + "key-file = 'key'", `3: target "192.0.2.1": a key needs a udp:// target`},
		{"[[target]]\nsize = 100\naddress = 'fe80::1'", `3: target "fe80::1": fe80::1 is link-local`},
		{first + "[[target]]\naddress = 'icmp://192.0.2.1'", `4: target "icmp://192.0.2.1" repeats one at probe.toml:2`},
		{first + "name = 'a'\n[[target]]\naddress = 'a'", `5: target "a" repeats one at probe.toml:2`},
		{"\nmax-rate = '0.5mbit'\n" + first, `2: the probes would send 864kbit, over the max-rate of 500kbit: set max-rate = "870kbit"`},
	} {
		write(t, files{"probe.toml": c.text})
		wantError(t, "probe.toml:"+c.want, "--config=probe.toml")
	}

	write(t, files{"probe.toml": first, "conf.d/a.toml": "\n" + first})
	wantError(t, `conf.d/a.toml:3: target "192.0.2.1" repeats one at probe.toml:2`, "--config=probe.toml")
	wantError(t, "absent.toml: no such file", "--config=absent.toml")
}

func TestErrorsRepeatNoSecret(t *testing.T) {
	inDirWith(t, files{})
	for _, text := range []string{
		`on-alert = "curl -u me:SECRET a | cat"`,
		`on-alert = "curl -u 'me:SECRET a"`,
		`on-alert = curl -u me:SECRET a`,
		`on-alert = "https://hooks.example/SECRET"`,
		`on-alert = ["curl https://hooks.example/SECRET"]`,
		`webhook = https://hooks.example/SECRET`,
		`output = "https://hooks.example?token=SECRET"`,
		`output = "tcp://me:SECRET@logs.example:514"`,
	} {
		write(t, files{"probe.toml": text})
		if _, err := loader(t, "--config=probe.toml")(); err == nil || strings.Contains(err.Error(), "SECRET") {
			t.Errorf("%s: got %v", text, err)
		}
	}
}

func TestErrorsOnTheCommandLine(t *testing.T) {
	for args, want := range map[string]string{
		"":                        "no targets",
		"a --interval=999us":      "interval 999µs is under",
		"a --size=65508":          "size 65508 cannot be sent",
		"udp://a --size=70000":    "size 70000 cannot be sent: a UDP probe",
		"a --threshold=80":        `--threshold "80": want auto`,
		"a --label=site":          `--label "site": want name=value`,
		"a --label=a=\xff":        `--label "a=\xff": label "a": the text is not UTF-8`,
		"a --state-dir=~/probe":   `--state-dir "~/probe": only a shell expands ~`,
		"a --output=~/probe":      `--output "~/probe": only a shell expands ~`,
		"a --listen=9862":         `--listen "9862": want an address and a port`,
		"a --on-alert-timeout=0":  `--on-alert-timeout "0": want a time above 0`,
		"a --key-file=/dev/zero":  `key file "/dev/zero" is over 1024 bytes`,
		"a A":                     `target "A" repeats one on the command line`,
		"udp://a udp://a:862":     `target "udp://a:862" repeats`,
		"::1 --source=192.0.2.1":  `target "::1": source 192.0.2.1 and target ::1 are of different IP versions`,
		"192.0.2.1 --size=65000":  "the probes would send 104mbit, over the max-rate of 10mbit: set --max-rate 110mbit,",
		"/etc/probe/probe.toml":   `target "/etc/probe/probe.toml": a configuration file goes after --config`,
		"a --interface=a/b":       `--interface "a/b": an interface's name`,
		"a --recorder-max-size=0": `--recorder-max-size "0": want a size of`,
	} {
		wantError(t, want, strings.Fields(args)...)
	}
}

func manyTargets(n int) string {
	var text strings.Builder
	text.WriteString("max-rate = '100gbit'\n")
	for i := range n {
		fmt.Fprintf(&text, "[[target]]\naddress = '198.18.%d.%d'\nname = 'host %d'\nlabels = { rack = 'r%d' }\n", i/256, i%256, i, i/40)
	}
	return text.String()
}

func TestLimits(t *testing.T) {
	inDirWith(t, files{"most.toml": manyTargets(maxTargets), "more.toml": manyTargets(maxTargets + 1)})
	same(t, maxTargets, len(mustLoad(t, "--config=most.toml").Targets))
	wantError(t, "more.toml:40003: 10001 targets are over the limit of 10000", "--config=more.toml")
	wantError(t, "/dev/zero: the configuration is over the limit of 4 MiB", "--config=/dev/zero")

	half := "#" + strings.Repeat(" ", maxFileBytes/2)
	write(t, files{"probe.toml": half, "conf.d/a.toml": half})
	wantError(t, "conf.d/a.toml: the configuration is over the limit", "--config=probe.toml")

	var keys strings.Builder
	for i := range 300_000 {
		fmt.Fprintf(&keys, "k%d = 1\n", i)
	}
	write(t, files{"conf.d/a.toml": "", "keys.toml": keys.String(), "outputs.toml": "output = [" + strings.Repeat("'-',", 17) + "]"})
	wantError(t, "keys.toml:1001: over the limit of 1000 different keys", "--config=keys.toml")
	wantError(t, "outputs.toml:1: 17 outputs are over the limit of 16", "--config=outputs.toml")

	args := []string{"a"}
	for i := range maxLabels {
		args = append(args, fmt.Sprintf("--label=l%d=%s", i, strings.Repeat("v", maxTextBytes)))
	}
	mustLoad(t, args...)
	wantError(t, "17 labels are over the limit of 16", append(args, "--label=one=more")...)
}

func TestStrangersDropInsAreRefused(t *testing.T) {
	if os.Geteuid() != 0 {
		t.Skip("needs root, to give a directory to another user")
	}
	inDirWith(t, files{"probe.toml": "", "conf.d/a.toml": ""})
	const nobody = 65534
	if err := os.Chown("conf.d", nobody, nobody); err != nil {
		t.Fatal(err)
	}
	mustLoad(t, "--config=probe.toml")
	if err := os.Chmod(".", 0o777); err != nil {
		t.Fatal(err)
	}
	wantError(t, "conf.d: another user made it", "--config=probe.toml")
}

func FuzzFile(f *testing.F) {
	for _, name := range []string{"probe.toml", "conf.d/10-voice.toml"} {
		text, err := os.ReadFile("testdata/version1/" + name)
		if err != nil {
			f.Fatal(err)
		}
		f.Add(text)
	}
	f.Add([]byte("target = [{address = 'a', labels.b = \"\\u001b\\n\"}, [1], {}]"))
	f.Add([]byte("\"a\\nb\" = 1\n\"a\\nb\" = 2"))
	f.Fuzz(func(t *testing.T, text []byte) {
		// Input must not choose a file to read.
		doc := document{settings: slices.DeleteFunc(settings(), func(s setting) bool { return s.name == "key-file" })}
		err := doc.parse(&file{name: "f", text: text})
		if err == nil {
			_, err = buildTargets(doc.targets, doc.shared)
		}
		if err != nil && (!strings.HasPrefix(err.Error(), "f:") || strings.ContainsFunc(err.Error(), unicode.IsControl)) {
			t.Errorf("not one line that names the file: %q", err)
		}
	})
}

func BenchmarkLoad5000Targets(b *testing.B) {
	inDirWith(b, files{"probe.toml": manyTargets(5000)})
	for b.Loop() {
		mustLoad(b, "--config=probe.toml")
	}
}
