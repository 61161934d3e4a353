package main

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/helm-triage/helm-triage/analyzer"
	"github.com/helm-triage/helm-triage/analyzer/report"
)

func rulesCommand() *cobra.Command {
	var out output
	command := &cobra.Command{
		Use: "rules", Short: "List the rules", Args: cobra.NoArgs, ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(command *cobra.Command, _ []string) error {
			return out.write(command, nil, func(w io.Writer, style report.Style) error {
				return report.WriteRules(w, analyzer.Rules(), out.format, style)
			})
		},
	}
	out.addFlags(command, "text", "markdown", "json")
	return command
}

func explainCommand() *cobra.Command {
	var out output
	return &cobra.Command{
		Use: "explain RULE", Short: "Say when a rule fires, why that matters, and what to do", Args: cobra.ExactArgs(1),
		ValidArgsFunction: func(_ *cobra.Command, args []string, _ string) (ids []cobra.Completion, _ cobra.ShellCompDirective) {
			for _, rule := range analyzer.Rules() {
				if len(args) == 0 {
					ids = append(ids, cobra.CompletionWithDesc(rule.ID, rule.Title))
				}
			}
			return ids, cobra.ShellCompDirectiveNoFileComp
		},
		RunE: func(command *cobra.Command, args []string) error {
			var similar []string
			for _, rule := range analyzer.Rules() {
				if rule.ID == args[0] {
					return out.write(command, nil, rule.Explain)
				}
				if slices.ContainsFunc(strings.Split(args[0], "-"), func(part string) bool { return len(part) > 3 && strings.Contains(rule.ID, part) }) {
					similar = append(similar, rule.ID)
				}
			}
			if len(similar) > 0 {
				return fmt.Errorf("no rule %q; similar ones are %s", args[0], strings.Join(similar, ", "))
			}
			return fmt.Errorf("no rule %q; `helm-triage rules` lists them", args[0])
		},
	}
}
