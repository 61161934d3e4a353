package rules

import (
	"slices"

	"github.com/helm-triage/helm-triage/analyzer/internal/shell"
	"github.com/helm-triage/helm-triage/analyzer/report"
)

var releaseNotFound = &Rule{
	ID: "release-not-found", Title: "The controller says installed, and there is no record",
	Explanation: "The resource's status names an installed release, and the storage namespace has no record of it. A running controller " +
		"installs it again; one that is deleting the resource finds nothing to uninstall and leaves the objects. It is reported only where " +
		"that namespace's Secrets were listed, and never for a resource that deploys to another cluster.",
	Remedy: "Have the controller install again, which adopts the objects.",
	Proof:  FromRecording, Needs: []Need{needController, needRecordList},
	Run: func(c *Check) {
		release := c.Release
		for _, claim := range release.Claims {
			isDeleted := !claim.Resource.Deleted.IsZero()
			// With nothing left, a deletion is simply at its last step.
			leavesNothing := !slices.ContainsFunc(release.Marked, c.IsUnaccounted) && !c.isLosingRecords(release, claim)
			if len(release.Revisions) > 0 || !claim.Status.Installed || isDeleted && leavesNothing {
				continue
			}
			key := claim.Resource.Key
			f := c.Report(report.Error, key.String(), key.Kind+" says installed, no record").verifyByHistory()
			f.Outlook = report.UpgradeAtRisk
			f.Say("%s says that %s is installed, but Helm has no record of it.", key, release)
			f.citeCondition(claim).citeNoRecord().causedBy("record-gc-hazard").causedByStoppedController()
			f.citeLog(key, "Release not found", "release: not found")
			if isDeleted {
				f.Step("Once it is gone, delete what it left behind with kubectl, if anything.", "")
				f.Verify = shell.On(key, "get", "--ignore-not-found")
			} else {
				f.Steps(claim.Advice.Retry...).avoid("Do not delete %s now: nothing would be uninstalled, and its objects would stay.", key)
			}
		}
	},
}
