package rules

import (
	"fmt"

	"github.com/helm-triage/helm-triage/analyzer/internal/manager"
	"github.com/helm-triage/helm-triage/analyzer/internal/shell"
	"github.com/helm-triage/helm-triage/analyzer/report"
	"github.com/helm-triage/helm-triage/loader/snapshot"
)

var releaseAbandoned = &Rule{
	ID: "release-abandoned", Title: "The resource that managed a release is gone",
	Explanation: "The release's objects name a HelmRelease or operator resource that no longer exists, as after deleting a suspended " +
		"HelmRelease or removing a finalizer. It runs on with nobody to update it. Since a cluster can be the target of another's Flux, a " +
		"Flux release is reported only if its leftover HelmChart ties it to this one.",
	Remedy: "Create the resource again, which adopts the release. To remove the release, then delete the resource in the ordinary way.",
	Proof:  FromRecording, Needs: []Need{NeedRecords, {name: "a whole list of the controller's resources"}},
	Run: func(c *Check) {
		release, trace := c.Release, c.Release.Trace
		if len(release.Claims) > 0 || release.LegacyOf != nil || trace == nil || trace.Resource.Name == "" || len(release.Current()) == 0 {
			return
		}
		key := trace.Resource
		_, presence := c.Lookup(key, nil)
		if presence == snapshot.Unknown {
			c.lacksKind(noControllers, key.GroupKind)
		}
		leftover := manager.FluxLeftover(c.Snapshot, key)
		if !presence.Missing() || trace.Manager == manager.Flux && leftover == nil {
			return
		}
		_, proof := c.Covers(key.GroupKind, key.Namespace, nil)
		f := c.Report(report.Warning, "", "its "+key.Kind+" is gone").restsOn(presence).citeStatus(release.Latest()).verifyByHistory()
		f.Say("%s was managed by %s, which is gone. The release runs on, and nothing updates or removes it.", release, key)
		f.Cite(trace.On.At("metadata"), "%s names %s", trace.On.Key, key).Cite(proof, "it is not in this list")
		if leftover != nil {
			f.About(leftover).Cite(leftover.Source, "its HelmChart is left too, as when a HelmRelease is deleted while suspended")
		}
		f.Step(fmt.Sprintf("Create %s again as it was, and not suspended. It adopts the release.", key), shell.Kubectl(key.Namespace, `apply -f "$MANIFEST"`))
		description := "Only if the release should go: once that is ready, delete it, which uninstalls the release."
		if stake := c.claimsAtStake(release); stake != "" {
			description += " That deletes " + stake + "."
		}
		f.destructive(description, shell.On(key, "delete", "")).avoidCLIIfSplit()
	},
}
