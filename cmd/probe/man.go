package main

import (
	"cmp"
	"fmt"
	"io"
	"runtime/debug"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

// packageVersion is set by the linker in a packaged build.
var packageVersion string

func version() string {
	var fromGit string
	if info, ok := debug.ReadBuildInfo(); ok {
		fromGit = info.Main.Version
	}
	return cmp.Or(packageVersion, fromGit, "(devel)")
}

// newMan writes the roff itself: cobra's generator would link a Markdown and a
// YAML library into every running agent.
func newMan() *cobra.Command {
	return &cobra.Command{
		Use:     "man",
		Short:   "Print the manual page",
		Example: "  probe man | man -l -",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			_, err := io.WriteString(cmd.OutOrStdout(), manPage(cmd.Root()))
			return failed(err)
		},
	}
}

func manPage(root *cobra.Command) string {
	page := new(strings.Builder)
	fmt.Fprintf(page, manHead, roff(root.Version), roff(root.Short), roff(cmp.Or(root.Long, root.Short)))
	// Commands share most of their flags, so each is described only once.
	described := map[string]bool{}
	for _, cmd := range root.Commands() {
		if !cmd.IsAvailableCommand() {
			continue
		}
		fmt.Fprintf(page, ".SS %s\n%s\n", roff(cmd.UseLine()), roff(cmp.Or(cmd.Long, cmd.Short+".")))
		if cmd.HasExample() {
			fmt.Fprintf(page, ".PP\n.EX\n%s\n.EE\n", roff(cmd.Example))
		}
		var shared []string
		cmd.LocalFlags().VisitAll(func(flag *pflag.Flag) {
			switch entry := manFlag(flag); {
			case flag.Hidden || flag.Name == "help":
			case described[entry]:
				shared = append(shared, "--"+flag.Name)
			default:
				described[entry] = true
				page.WriteString(entry)
			}
		})
		if len(shared) > 0 {
			fmt.Fprintf(page, ".PP\nAs described above: %s.\n", roff(strings.Join(shared, ", ")))
		}
	}
	return page.String() + manTail
}

func manFlag(flag *pflag.Flag) string {
	placeholder, usage := pflag.UnquoteUsage(flag)
	switch flag.DefValue {
	case "", "false", "0", "0s", "[]":
	default:
		usage += " (default " + flag.DefValue + ")"
	}
	return fmt.Sprintf(".TP\n\\fB%s\\fP \\fI%s\\fP\n%s\n", roff("--"+flag.Name), roff(placeholder), roff(usage))
}

// roff keeps text from being read as requests, and keeps it fit to paste into a
// shell.
func roff(text string) string {
	escaped := strings.NewReplacer(`\`, `\e`, "-", `\-`, "'", `\(aq`, `"`, `\(dq`, "µ", `\(mc`, "\n.", "\n\\&.").Replace(text)
	if strings.HasPrefix(escaped, ".") {
		return `\&` + escaped
	}
	return escaped
}

const manHead = `.TH PROBE 1 "" "probe %s" "User Commands"
.nh
.ad l
.SH NAME
probe \- %s
.SH SYNOPSIS
\fBprobe\fP \fIcommand\fP [\fIflags\fP] [\fIarguments\fP]
.SH DESCRIPTION
%s
.SH COMMANDS
`

const manTail = `.SH EXIT STATUS
0 for success, 1 for a failure, 2 for a wrong call or configuration.
.SH SIGNALS
SIGHUP makes \fBprobe run\fP read its configuration again.
SIGINT and SIGTERM stop it after a last summary.
.SH FILES
.TP
.I /etc/probe/probe.toml, /etc/probe/conf.d/*.toml
The configuration of probe.service. Its keys are the names of the flags.
.TP
.I /etc/probe/reflect.env
The networks that probe\-reflect.service answers.
.TP
.I /var/log/probe/
JSON lines, and the recordings of incidents.
.TP
.I /var/lib/probe/
Saved baselines and models.
.TP
.I /usr/share/doc/probe/
The full manual.
.SH SEE ALSO
.BR ping (8),
.BR systemctl (1),
.BR journalctl (1)
`
