package rules

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/helm-triage/helm-triage/analyzer/internal/facts"
	"github.com/helm-triage/helm-triage/analyzer/internal/kube"
	"github.com/helm-triage/helm-triage/analyzer/internal/manager"
	"github.com/helm-triage/helm-triage/analyzer/internal/shell"
	"github.com/helm-triage/helm-triage/analyzer/internal/words"
	"github.com/helm-triage/helm-triage/analyzer/report"
	"github.com/helm-triage/helm-triage/loader/snapshot"
)

var releaseNameCollision = &Rule{
	ID: "release-name-collision", Title: "Two resources map to one release",
	Explanation: "Several resources resolve to the same release name and storage namespace. An operator names a release after the resource " +
		"whatever its kind, so the second is refused in silence, or the two take turns and delete each other's objects. Two HelmReleases " +
		"upgrade over each other for ever, both Ready. Resources for other clusters, and ones that only observe, do not count.",
	Remedy: "Take one resource away without letting it uninstall the shared release, and create it again under another name.",
	Proof:  FromRecording, Needs: []Need{needController},
	Run: func(c *Check) {
		release, claims := c.Release, rivals(c.Release)
		if len(claims) < 2 {
			if len(claims) == 1 && len(claims[0].Lookalikes) > 0 {
				c.lacksRBAC()
			}
			return
		}
		slices.SortStableFunc(claims, func(a, b *manager.Claim) int {
			return cmp.Or(cmp.Compare(c.hold(b), c.hold(a)), a.Resource.Created.Compare(b.Resource.Created))
		})
		keeper, losers := claims[0], claims[1:]
		resources := mapped(claims, func(claim *manager.Claim) *snapshot.Object { return claim.Resource })
		f := c.Report(report.Error, "", fmt.Sprintf("%d resources share the release", len(claims))).About(resources...).verifyByHistory()
		f.Outlook = report.UpgradeAtRisk
		f.Say("%s %s map to the Helm release %s.", names(resources), words.ByNumber(len(losers), "both", "all"), release)
		for _, claim := range claims {
			f.Cite(claim.Resource.At("metadata", "name"), "%s resolves to the release %s, stored in %s", claim.Resource.Key, release.Name, release.StorageNamespace)
		}
		if latest := release.Latest(); latest != nil && latest.Chart != nil {
			f.Cite(latest.Record.Source, "revision %d is of chart %s", latest.Number, latest.Chart.Name)
		}
		for _, loser := range losers {
			if describeLoser(f, loser); loser.IsGuess {
				f.likely().Say("That holds if its operator is built on Helm, which only its rights suggest.")
			}
			f.citeLog(loser.Resource.Key, "duplicate release name", "not managed by controller")
		}
		separate(f, keeper, losers)
	},
}

// rivals returns the claims that would run Helm on a release, and are known to mean this cluster.
func rivals(release *facts.Release) []*manager.Claim {
	return filtered(release.Claims, func(claim *manager.Claim) bool { return !claim.ObserveOnly && claim.Location == manager.Here })
}

// hold measures how much of the live release is a claim's, so that the fix disturbs nothing that runs.
func (c *Check) hold(claim *manager.Claim) (points int) {
	latest := c.Release.Latest()
	if latest != nil && latest.Chart != nil && latest.Chart.Name == claim.Chart {
		points += 4
	}
	if trace := c.Release.Trace; trace != nil && trace.Resource == claim.Resource.Key || slices.ContainsFunc(c.Release.Marked, func(object *snapshot.Object) bool {
		return slices.ContainsFunc(object.Owners, func(owner snapshot.Owner) bool { return owner.UID == claim.Resource.UID })
	}) {
		points += 2
	}
	if claim.Status.Seen && !claim.Paused {
		points += 3
	}
	return points
}

func describeLoser(f *Finding, loser *manager.Claim) {
	key := loser.Resource.Key
	rendered := f.check.ClaimedManifest(loser).Objects
	lost := filtered(rendered, func(object *snapshot.Object) bool {
		_, presence := f.check.Live(object)
		return presence.Missing()
	})
	switch {
	case loser.Paused:
		f.Severity = report.Warning
		f.Say("The paused %s will upgrade over it once resumed.", key.Kind)
	case !loser.Status.Seen:
		f.Say("The %s came second and is never installed.", key.Kind)
	case len(lost) > 0:
		f.Say("They take turns, and each upgrade deletes the other's objects: the %s's are gone, although it says %s.", key.Kind, loser.Status.Headline.Type)
		f.Cite(loser.Resource.At("status", "deployedRelease"), "it lists %s that no longer exist, such as %s", words.Count(len(lost), "object"), lost[len(lost)-1].Key)
	default:
		f.Say("Each upgrades over the other.")
	}
}

func separate(f *Finding, keeper *manager.Claim, losers []*manager.Claim) {
	release := f.Of
	// A running operator would put the finalizer back before the resource is deleted.
	var stopped []*snapshot.Object
	for _, loser := range losers {
		if loser.Manager == manager.Operator && loser.Status.Seen {
			if loser.Controller == nil {
				f.Step("Stop the operator of "+loser.Resource.Kind+" until the resource is gone, or it puts the finalizer back.", "")
			} else if workload := loser.Controller.Workload; !slices.Contains(stopped, workload) {
				stopped = append(stopped, workload)
				f.Step("Stop the operator of "+loser.Resource.Kind+", and wait until its pod is gone.", shell.On(workload.Key, "scale", "--replicas 0"))
			}
		}
		f.Steps(loser.Advice.Detach...)
		if loser.Status.Seen {
			f.avoid("Do not simply delete %s: that uninstalls the release, which %s needs.", loser.Resource.Key, keeper.Resource.Key)
		}
	}
	foreign := filtered(release.Revisions, func(revision *snapshot.Revision) bool {
		return keeper.Manager == manager.Operator && keeper.Chart != "" && revision.Chart != nil && revision.Chart.Name != keeper.Chart && revision != release.Latest()
	})
	if len(foreign) > 0 {
		f.deleteRecords("Delete the records of the other chart, on which the operator's name check trips.", foreign...)
	}
	for _, loser := range losers {
		f.Step(fmt.Sprintf("If you still need %s, %s.", loser.Resource.Key, loser.Advice.Rename), "")
	}
	for _, workload := range stopped {
		_, wanted := kube.Replicas(workload)
		f.Step("Start the operator again.", shell.On(workload.Key, "scale", "--replicas %d", max(wanted, 1)))
	}
	if keeper.Manager != manager.Operator {
		f.Say("The fix keeps %s.", keeper.Resource.Key)
	}
	f.avoid("Do not run helm uninstall: it deletes the objects of %s.", keeper.Resource.Key)
}
