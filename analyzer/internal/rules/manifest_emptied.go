package rules

import (
	"fmt"

	"github.com/helm-triage/helm-triage/analyzer/internal/words"
	"github.com/helm-triage/helm-triage/analyzer/report"
)

var manifestEmptied = &Rule{
	ID: "manifest-emptied", Title: "An upgrade rendered nothing",
	Explanation: "The deployed revision has an empty manifest and the one before did not, so Helm deleted every object and reported success. " +
		"A post-renderer that printed nothing or a wrong `enabled: false` does that. A chart that has always rendered nothing is not reported.",
	Remedy: "Roll back. Claims come back empty, so restore their volumes too.",
	Proof:  ProvenEndToEnd, Needs: []Need{NeedPayloads},
	Run: func(c *Check) {
		release := c.Release
		deployed := release.Deployed()
		if manifest := c.Rendered(deployed); !manifest.Complete || len(manifest.Objects) > 0 || len(release.Current()) == 0 {
			return
		}
		before := release.LastGoodBefore(deployed.Number)
		for before != nil && len(c.Rendered(before).Objects) == 0 {
			before = release.LastGoodBefore(before.Number)
		}
		if before == nil {
			return
		}
		lost := c.Rendered(before).Objects
		f := c.Report(report.Warning, "", "upgrade deleted every object").About(lost...).verifyByHistory()
		f.Say("Revision %d of %s renders nothing, so Helm deleted what revision %d had (%s) and reported success.",
			deployed.Number, release, before.Number, words.Count(len(lost), "object"))
		f.Cite(deployed.Record.Source, "revision %d has an empty manifest", deployed.Number)
		f.Cite(before.Record.Source, "revision %d rendered %s", before.Number, names(lost))
		if usesCLI(release) {
			f.rollBack(before, fmt.Sprintf("Unless that was meant, go back to revision %d. A claim comes back empty.", before.Number), "")
		} else {
			f.Step("Unless that was meant, undo the last change to "+valuesOf(release)+" or its post-renderers. A claim comes back empty.", "")
		}
	},
}
