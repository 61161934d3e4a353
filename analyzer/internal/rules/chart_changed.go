package rules

import (
	"fmt"

	"github.com/helm-triage/helm-triage/analyzer/report"
	"github.com/helm-triage/helm-triage/loader/snapshot"
)

var chartChanged = &Rule{
	ID: "chart-changed", Title: "The history switches chart",
	Explanation: "A revision has another chart than the one before it. Helm allows that without a word, and deletes whatever only the old " +
		"chart rendered. It is info, since charts do get renamed, unless two resources share the release or the history keeps switching. " +
		"A switch that was undone is not reported.",
	Remedy: "If the switch was a mistake, roll back to the last revision of the old chart.",
	Proof:  ProvenEndToEnd, Needs: []Need{NeedPayloads},
	Run: func(c *Check) {
		release := c.Release
		known := filtered(release.Revisions, func(revision *snapshot.Revision) bool { return revision.Payload == snapshot.PayloadDecoded })
		var before, after *snapshot.Revision
		switches := 0
		for i := 1; i < len(known); i++ {
			if known[i].Chart.Name != known[i-1].Chart.Name {
				before, after, switches = known[i-1], known[i], switches+1
			}
		}
		// There and back is a mistake and its repair.
		undone := switches == 2 && known[0].Chart.Name == after.Chart.Name && len(rivals(release)) < 2
		if switches == 0 || undone || len(release.Current()) == 0 {
			return
		}
		f := c.Report(report.Info, "", fmt.Sprintf("chart %s became %s", before.Chart.Name, after.Chart.Name)).causedBy("release-name-collision")
		f.Say("%s went from chart %s to chart %s in revision %d, which deletes whatever only the first rendered.",
			release, before.Chart.Name, after.Chart.Name, after.Number)
		for _, revision := range []*snapshot.Revision{before, after} {
			f.About(revision.Record).Cite(revision.Record.Source, "revision %d is of chart %s", revision.Number, revision.Chart.Name)
		}
		if len(rivals(release)) > 1 || switches > 2 {
			f.Severity = report.Warning
		}
		good := release.LastGoodBefore(after.Number)
		switch {
		case switches > 2 && len(rivals(release)) < 2:
			f.Step("Two pipelines or people deploy different charts under this name. Give one of them another.", "")
		case switches == 1 && after == release.Latest() && good != nil && usesCLI(release):
			f.verifyByHistory().rollBack(good, fmt.Sprintf("Only if the switch was a mistake, go back to revision %d.", good.Number), "")
		}
	},
}
