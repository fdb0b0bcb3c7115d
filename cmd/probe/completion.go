package main

import (
	"github.com/spf13/cobra"

	"probe/predictor"
)

// addCompletion adds the completion command, and has the shell offer a flag's
// choices where it has few, and files only where a path is wanted.
func addCompletion(root *cobra.Command) {
	words := func(choices ...string) cobra.CompletionFunc {
		return cobra.FixedCompletions(choices, cobra.ShellCompDirectiveNoFileComp)
	}
	paths := cobra.FixedCompletions(nil, cobra.ShellCompDirectiveDefault)
	units := words("s", "ms", "us", "ns")
	flags := map[string]cobra.CompletionFunc{
		"model":           words(predictor.Names()...),
		"on-alert-states": words("predicted", "firing", "resolved"),
		"date-order":      words("dmy", "mdy"),
		"unit":            units,
		"time-unit":       units,
		"config":          paths,
		"key-file":        paths,
		"on-alert":        paths,
		"output":          paths,
		"plot":            paths,
		"recorder-dir":    paths,
		"state-dir":       paths,
		"status-socket":   paths,
	}

	root.CompletionOptions.SetDefaultShellCompDirective(cobra.ShellCompDirectiveNoFileComp)
	root.InitDefaultCompletionCmd()
	for _, cmd := range root.Commands() {
		for name, complete := range flags {
			if cmd.Flags().Lookup(name) != nil {
				// This fails only for a flag that is missing or has been registered.
				_ = cmd.RegisterFlagCompletionFunc(name, complete)
			}
		}
		switch cmd.Name() {
		case "replay", "eval":
			cmd.ValidArgsFunction = paths
		case "completion":
			// Cobra refuses an unknown shell only for a command that can run. Otherwise
			// it prints the help, which would be saved as the script.
			cmd.RunE = func(cmd *cobra.Command, _ []string) error { return cmd.Help() }
			cmd.Example = "  source <(probe completion bash)"
		}
	}
}
