package main

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/helm-triage/helm-triage/analyzer"
	"github.com/helm-triage/helm-triage/analyzer/report"
	"github.com/helm-triage/helm-triage/cmd/helm-triage/internal/collect"
)

func collectCommand() *cobra.Command {
	var (
		in         input
		out        output
		namespaces []string
	)
	command := &cobra.Command{
		Use:   "collect [INPUT...]",
		Short: "Print a script that collects the evidence, or what an input lacks of it",
		Long: `Prints, and never runs, a kubectl or oc script for a POSIX shell or PowerShell, or a Troubleshoot spec.
Given an input, it asks only for what the rules lacked there.

The scripts pass over kinds that are forbidden or not installed, and leave a note of what they
listed, so that what is not in the result is confirmed absent. The result holds passwords.`,
		Example: `  helm-triage collect > collect.sh
  helm-triage collect must-gather.tar.gz -o powershell --output-file collect.ps1
  helm-triage collect -o troubleshoot --in-namespace shop,data > spec.yaml`,
		RunE: func(command *cobra.Command, inputs []string) error {
			plan := collect.Everything()
			if len(inputs) > 0 {
				loaded, err := in.load(command, inputs)
				if err != nil {
					return err
				}
				result, err := analyzer.Analyze(command.Context(), loaded, analyzer.Options{})
				if err != nil {
					return err
				}
				var needed bool
				if plan, needed = collect.Lacking(loaded, result); !needed {
					command.PrintErrln(harmless(nothingToCollect(result)))
					return nil
				}
			}
			plan, err := plan.In(namespaces)
			if err != nil {
				return fmt.Errorf("--in-namespace: %w", err)
			}
			return out.write(command, inputs, func(w io.Writer, _ report.Style) error { return plan.Write(w, out.format) })
		},
	}
	in.addFlags(command)
	out.addFlags(command, collect.Formats()...)
	command.Flags().StringSliceVar(&namespaces, "in-namespace", nil, "collect only from these namespaces, and what is cluster-scoped")
	_ = command.RegisterFlagCompletionFunc("in-namespace", cobra.NoFileCompletions) // the flag exists
	return command
}

// nothingToCollect also says where an input that satisfied every rule still ends.
func nothingToCollect(result *report.Report) string {
	const whole = "`helm-triage collect` without an input"
	lines := []string{"Nothing to collect: no rule lacks anything that this cluster could give."}
	switch listed := result.Snapshot.RecordsListedIn; {
	case len(listed) == 0:
		lines = append(lines, "The input may not show every release; "+whole+" gets all.")
	case listed[0] != "*":
		lines = append(lines, "The input shows the releases of "+strings.Join(listed, ", ")+" only; "+whole+" gets all.")
	}
	if slices.ContainsFunc(result.Findings, func(finding report.Finding) bool { return finding.Confidence == report.Likely }) {
		lines = append(lines, "Some findings are only likely. If they rest on something being absent, "+whole+" can confirm them.")
	}
	if slices.ContainsFunc(result.Releases, func(release report.Release) bool { return release.Remote != "" }) {
		lines = append(lines, "Some releases may be deployed to another cluster; collect there to check them.")
	}
	return strings.Join(lines, "\n")
}
