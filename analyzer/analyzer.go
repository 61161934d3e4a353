// Package analyzer says what is wrong with the Helm releases in a snapshot, why, and how to fix it.
package analyzer

import (
	"context"
	"fmt"
	"time"

	"github.com/helm-triage/helm-triage/analyzer/internal/apis"
	"github.com/helm-triage/helm-triage/analyzer/internal/facts"
	"github.com/helm-triage/helm-triage/analyzer/internal/rules"
	"github.com/helm-triage/helm-triage/analyzer/report"
	"github.com/helm-triage/helm-triage/loader/snapshot"
)

// Options adjusts an analysis. The zero value is ready to use.
type Options struct {
	// Now replaces the snapshot's own clock.
	Now time.Time
	// TargetKubernetesVersion, such as "1.35", also reports the releases that this version would break.
	TargetKubernetesVersion string
	// ShowSecrets turns masking off.
	ShowSecrets bool
	// Release narrows the report to NAME, NAMESPACE/NAME or KIND/NAME, and Namespace to a target
	// namespace. They apply after the analysis, and keep the causes of the findings that remain.
	Release   string
	Namespace string
}

// Analyze runs every rule. The same snapshot and options always give the same report. It fails only
// if ctx has ended or an option is wrong.
func Analyze(ctx context.Context, s *snapshot.Snapshot, options Options) (*report.Report, error) {
	var target apis.Version
	if options.TargetKubernetesVersion != "" {
		var err error
		if target, err = apis.ParseVersion(options.TargetKubernetesVersion); err != nil {
			return nil, fmt.Errorf("target version: %w", err)
		}
	}
	f := facts.New(s, facts.Options{Now: options.Now, ShowSecrets: options.ShowSecrets})
	chosen, err := selectReleases(f, options)
	if err != nil {
		return nil, err
	}
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	all := rules.Builtin()
	return buildReport(f, rules.Run(f, all, target), all, chosen, options), ctx.Err()
}

// Rules describes the built-in rules, in the order of the reference.
func Rules() []report.Rule {
	var described []report.Rule
	for _, rule := range rules.Builtin() {
		described = append(described, rule.Describe())
	}
	return described
}
