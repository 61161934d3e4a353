package main

import (
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/spf13/cobra"

	"github.com/helm-triage/helm-triage/analyzer"
	"github.com/helm-triage/helm-triage/analyzer/report"
)

// analysis is the flags of every command that runs the rules.
type analysis struct {
	input
	options analyzer.Options
}

func (a *analysis) addFlags(command *cobra.Command) {
	a.input.addFlags(command)
	flags := command.Flags()
	flags.StringVar(&a.options.Release, "release", "", "only this release: [NAMESPACE/]NAME, or KIND/NAME of its resource or one of its objects")
	flags.StringVar(&a.options.Namespace, "in-namespace", "", "only the releases of this target namespace")
	flags.Var((*moment)(&a.options.Now), "now", "the snapshot's time, instead of the one found in it")
	flags.StringVar(&a.options.TargetKubernetesVersion, "target-kube-version", "", "also report what this Kubernetes version would break, such as 1.35")
	flags.BoolVar(&a.options.ShowSecrets, "show-secrets", false, "do not mask secrets")
}

func (a *analysis) run(command *cobra.Command, inputs []string) (*report.Report, error) {
	loaded, err := a.load(command, inputs)
	if err != nil {
		return nil, err
	}
	return analyzer.Analyze(command.Context(), loaded, a.options)
}

const never = "never"

// threshold is --fail-on.
type threshold string

func (t *threshold) addFlag(command *cobra.Command) {
	addChoice(command, (*string)(t), "fail-on", "", "exit 1 on a finding of this severity or worse",
		string(report.Error), string(report.Warning), string(report.Info), never)
}

func (t *threshold) check(findings []report.Finding) error {
	if *t != never && slices.ContainsFunc(findings, func(finding report.Finding) bool { return finding.Severity.AtLeast(report.Severity(*t)) }) {
		return errFindings
	}
	return nil
}

func analyzeCommand(name string) *cobra.Command {
	var (
		flags  analysis
		out    output
		failOn threshold
		strict bool
	)
	command := &cobra.Command{
		Use:   name + " INPUT...",
		Short: "Say what is wrong, why, and how to fix it (the default command)",
		Long: `Reads a snapshot of a cluster, decodes its Helm release records, compares them with the live
objects and the controllers that drive Helm, and says what is wrong, why, and how to fix it.

An INPUT is a kubectl dump, a folder, a must-gather, a support bundle, an archive of any of these,
or - for standard input. Several inputs are one cluster. No cluster is ever contacted.

Exit 0: no finding at or above --fail-on. 1: at least one. 2: wrong usage, or nothing to analyse.`,
		Example: `  helm-triage must-gather.tar.gz
  kubectl get secret,configmap,all -A -o yaml | helm-triage -
  helm-triage dump.yaml logs/ --release shop/api -o markdown`,
		Args: cobra.ArbitraryArgs,
		RunE: func(command *cobra.Command, inputs []string) error {
			result, err := flags.run(command, inputs)
			if err != nil {
				return withCommandHint(command, inputs, err)
			}
			if err := out.write(command, inputs, func(w io.Writer, style report.Style) error { return result.Write(w, out.format, style) }); err != nil {
				return err
			}
			switch {
			case strict && len(result.Problems) > 0:
				return fmt.Errorf("--strict: part of the input could not be read, first %s: %s", result.Problems[0].File, result.Problems[0].Message)
			case strict && result.Verdict == report.Unknown:
				return errors.New("--strict: no verdict, since release records were not collected")
			}
			return failOn.check(result.Findings)
		},
	}
	flags.addFlags(command)
	out.addFlags(command, report.Formats()...)
	failOn.addFlag(command)
	command.Flags().BoolVar(&strict, "strict", false, "exit 2 if part of the input is unreadable, or there is no verdict")
	return command
}

// withCommandHint helps with a mistyped command, which reads as a file that is not there.
func withCommandHint(command *cobra.Command, inputs []string, err error) error {
	if len(inputs) > 0 && !command.HasParent() {
		command.SuggestionsMinimumDistance = 2
		if suggestions := command.SuggestionsFor(inputs[0]); len(suggestions) > 0 {
			return fmt.Errorf("%w\ndid you mean `helm-triage %s`?", err, suggestions[0])
		}
	}
	return err
}
