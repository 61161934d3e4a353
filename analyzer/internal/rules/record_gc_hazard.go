package rules

import (
	"slices"

	"github.com/helm-triage/helm-triage/analyzer/internal/facts"
	"github.com/helm-triage/helm-triage/analyzer/internal/kube"
	"github.com/helm-triage/helm-triage/analyzer/internal/manager"
	"github.com/helm-triage/helm-triage/analyzer/internal/shell"
	"github.com/helm-triage/helm-triage/analyzer/internal/words"
	"github.com/helm-triage/helm-triage/analyzer/report"
	"github.com/helm-triage/helm-triage/loader/snapshot"
)

var recordGCHazard = &Rule{
	ID: "record-gc-hazard", Title: "Foreground deletion destroys the record before the uninstall",
	Explanation: "Since operator-sdk v1.27 a release's records are owned by its resource. If that is deleted in the foreground, as Argo CD " +
		"does by default, the garbage collector removes them at once; the operator logs \"Release not found\" and leaves every object " +
		"that has no owner reference. It is info while the resource is not being deleted, and not reported where nothing would be left.",
	Remedy: "Annotate the resource with helm.sdk.operatorframework.io/uninstall-wait=true, or delete it with --cascade=background.",
	Proof:  FromRecording, Needs: []Need{needController},
	Run: func(c *Check) {
		for _, claim := range c.Release.Claims {
			exposed := c.exposedObjects(c.Release, claim)
			if len(exposed) == 0 {
				continue
			}
			key := claim.Resource.Key
			f := c.Report(report.Info, key.String(), "foreground deletion would leak objects").About(claim.Resource).About(exposed...)
			if latest := c.Release.Latest(); latest != nil {
				f.Cite(latest.Record.At("metadata", "ownerReferences"), "the record is owned by %s", key)
			}
			f.Cite(claim.Resource.At("status", "deployedRelease"), "its status has the last list of the release's objects")
			if !c.isLosingRecords(c.Release, claim) {
				f.Say("Deleting %s in the foreground destroys its release record first, and leaves %s behind.", key, names(exposed))
				f.finishDeletion(c.Release, claim)
				continue
			}
			f.Severity, f.Brief = report.Error, "deletion outran the uninstall"
			how := key.String() + " was deleted in the foreground, so"
			if c.Release.Records == snapshot.Unknown && !slices.Contains(claim.Resource.Finalizers, "foregroundDeletion") {
				f.Severity, f.Brief, how = report.Warning, "deletion may outrun the uninstall", "If "+key.String()+" was deleted in the foreground,"
				f.likely()
			}
			f.Say("%s the garbage collector takes the release record that it owns before the operator can uninstall. "+
				"The operator then drops its finalizer and leaves %s behind.", how, names(exposed))
			f.Cite(claim.Resource.At("metadata", "deletionTimestamp"), "%s has been terminating for %s", key, words.Span(c.Age(claim.Resource.Deleted)))
			if len(c.Release.Revisions) == 0 && c.Release.Records.Missing() {
				f.citeNoRecord()
			}
			f.finishDeletion(c.Release, claim)
			f.avoid("Do not remove the finalizer, or let the operator run, before that annotation is set: the list of objects goes with the resource.")
		}
	},
}

// exposedObjects returns what would stay if an operator's resource went without its uninstall.
func (c *Check) exposedObjects(release *facts.Release, claim *manager.Claim) []*snapshot.Object {
	if claim.Manager != manager.Operator || claim.Resource.Annotations.Get(manager.UninstallWait) == "true" {
		return nil
	}
	latest := release.Latest()
	isOwned := latest != nil && slices.ContainsFunc(latest.Record.Owners, func(owner snapshot.Owner) bool { return owner.UID == claim.Resource.UID })
	if !isOwned && (latest != nil || claim.Resource.Deleted.IsZero() || !claim.Status.Installed) {
		return nil
	}
	exposed := filtered(release.Marked, func(object *snapshot.Object) bool {
		return len(object.Owners) == 0 && object.Deleted.IsZero() && !kube.IsKept(object)
	})
	// An owner reference reaches only the resource's own namespace, and the status lists what was not collected.
	return append(exposed, filtered(c.ClaimedManifest(claim).Objects, func(rendered *snapshot.Object) bool {
		_, presence := c.Live(rendered)
		return presence == snapshot.Unknown && rendered.Namespace != claim.Resource.Namespace && !kube.IsKept(rendered)
	})...)
}

// isLosingRecords reports whether the records are gone or going. Where they were not collected, it is
// enough that the operator is not there to win the race.
func (c *Check) isLosingRecords(release *facts.Release, claim *manager.Claim) bool {
	if claim.Resource.Deleted.IsZero() || len(c.exposedObjects(release, claim)) == 0 || len(rivals(release)) > 1 {
		return false
	}
	return slices.Contains(claim.Resource.Finalizers, "foregroundDeletion") ||
		len(release.Revisions) == 0 && (release.Records.Missing() || claim.Controller != nil && c.isStopped(claim.Controller))
}

// finishDeletion makes the operator clean up from the resource's status, without the record.
func (f *Finding) finishDeletion(release *facts.Release, claim *manager.Claim) {
	command := shell.On(claim.Resource.Key, "annotate", "--overwrite %s", manager.UninstallWait+"=true")
	if claim.Resource.Deleted.IsZero() {
		f.Step("Make the operator clean up from the resource's status instead.", command)
		return
	}
	description := "Have the operator delete what the status of " + claim.Resource.String() + " lists, which works even now."
	if stake := names(filtered(f.check.exposedObjects(release, claim), holdsData)); stake != "" {
		description += " That includes " + stake + ", with all the data there."
	}
	f.destructive(description, command)
}
