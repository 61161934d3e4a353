package rules

import (
	"github.com/helm-triage/helm-triage/analyzer/internal/words"
	"github.com/helm-triage/helm-triage/analyzer/report"
)

var releaseTargetChanged = &Rule{
	ID: "release-target-changed", Title: "Flux is about to uninstall and reinstall the release",
	Explanation: "A HelmRelease's spec has another release name, target namespace, storage namespace or chart name than the release that it " +
		"has. When Flux next acts, as on resuming, it uninstalls the old release, claims included, and installs afresh. A new chart version is no such change.",
	Remedy: "Put the old value back. If the move is meant, first mark what must survive with helm.sh/resource-policy: keep in the chart, and upgrade.",
	Proof:  FromRecording, Needs: []Need{needController},
	Run: func(c *Check) {
		for _, claim := range c.Release.Claims {
			if claim.Retarget == nil {
				continue
			}
			key := claim.Resource.Key
			f := c.Report(report.Warning, key.String(), "about to be reinstalled").About(claim.Resource).verifyByHistory()
			f.Outlook = report.UpgradeAtRisk
			when := "At its next reconciliation"
			if claim.Paused {
				when = "Once it is resumed"
				f.avoid("Do not resume %s as it stands.", key)
			}
			f.Say("%s changes the %s. %s, %s uninstalls %s and installs afresh.",
				key, words.Series(claim.Retarget.Changes), when, claim.Manager.Title, c.Release)
			if stake := c.claimsAtStake(c.Release); stake != "" {
				f.Severity = report.Error
				f.Say("That deletes %s.", stake)
			}
			f.Cite(claim.Resource.At(claim.Retarget.Path...), "what the spec asks for")
			f.Cite(claim.Resource.At("status", "history"), "the release that it has")
			f.Steps(claim.Retarget.Undo)
		}
	},
}
