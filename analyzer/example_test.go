package analyzer_test

import (
	"context"
	"fmt"
	"log"

	"github.com/helm-triage/helm-triage/analyzer"
	"github.com/helm-triage/helm-triage/loader"
)

func Example() {
	ctx := context.Background()
	snapshot, err := loader.Load(ctx, []string{"../fixtures/cases/flux-storage-rbac-pending/dump.yaml.gz"}, loader.Options{})
	if err != nil {
		log.Fatal(err)
	}
	report, err := analyzer.Analyze(ctx, snapshot, analyzer.Options{Release: "app/podinfo"})
	if err != nil {
		log.Fatal(err)
	}

	fmt.Println(report.Verdict)
	for _, release := range report.Releases {
		fmt.Printf("%s is %s, and its next upgrade is %s\n", release.ReleaseRef, release.Status, release.NextUpgrade)
	}
	for _, finding := range report.Findings {
		if len(finding.CausedBy) == 0 && finding.Severity == "error" {
			fmt.Println("root cause:", finding.Rule)
		}
	}
	// Output:
	// unhealthy
	// app/podinfo is pending-install, and its next upgrade is blocked
	// root cause: rbac-storage-denied
}
