package facts

import (
	"slices"
	"strings"
	"time"

	"github.com/helm-triage/helm-triage/analyzer/internal/kube"
	"github.com/helm-triage/helm-triage/analyzer/internal/manager"
	"github.com/helm-triage/helm-triage/analyzer/report"
	"github.com/helm-triage/helm-triage/loader/snapshot"
)

// Helm's statuses.
const (
	Deployed       = "deployed"
	Superseded     = "superseded"
	Failed         = "failed"
	Uninstalling   = "uninstalling"
	Uninstalled    = "uninstalled"
	PendingInstall = "pending-install"
)

// Release is one history, or a release that only its objects or its controller reveal.
type Release struct {
	report.ReleaseRef
	// Revisions are in the order of their numbers, since clients' clocks differ. Corrupt ones are included.
	Revisions []*snapshot.Revision
	// Claims are the resources that drive it.
	Claims []*manager.Claim
	// LegacyOf is the resource for which an older controller made this release.
	LegacyOf *manager.Claim
	// Marked are the live objects that carry its ownership annotations in their own right.
	Marked []*snapshot.Object
	// Trace is a controller's mark on those objects, or nil.
	Trace *manager.Trace
	// Records says what it means that the snapshot holds no further record of it, and Proof where that shows.
	Records snapshot.Presence
	Proof   snapshot.Source
}

// Latest returns the newest revision that Helm can read, or nil.
func (r *Release) Latest() *snapshot.Revision {
	return r.newest(func(*snapshot.Revision) bool { return true })
}

// Deployed returns the newest deployed revision, or nil.
func (r *Release) Deployed() *snapshot.Revision {
	return r.newest(func(revision *snapshot.Revision) bool { return revision.Status == Deployed })
}

// LastGoodBefore returns the newest revision below a number that was once deployed, or nil.
func (r *Release) LastGoodBefore(number int) *snapshot.Revision {
	return r.newest(func(revision *snapshot.Revision) bool { return revision.Number < number && Succeeded(revision) })
}

func (r *Release) newest(matches func(*snapshot.Revision) bool) *snapshot.Revision {
	for _, revision := range slices.Backward(r.Revisions) {
		if revision.Payload != snapshot.PayloadCorrupt && matches(revision) {
			return revision
		}
	}
	return nil
}

// Status is the newest readable revision's, or "unknown".
func (r *Release) Status() string {
	if latest := r.Latest(); latest != nil {
		return latest.Status
	}
	return "unknown"
}

// Current returns the revisions that the live objects may stem from: the deployed one and every attempt
// since. It is empty for a release that is being, or was, uninstalled.
func (r *Release) Current() []*snapshot.Revision {
	if r.Helm2 || r.Latest() == nil || r.Status() == Uninstalled || r.Status() == Uninstalling {
		return nil
	}
	first := r.Deployed()
	if first == nil {
		first = r.Latest()
	}
	return r.Revisions[slices.Index(r.Revisions, first):]
}

// Claim returns the resource that drives the release, or nil. Of several, it is the first that acts.
func (r *Release) Claim() *manager.Claim {
	for _, claim := range r.Claims {
		if !claim.ObserveOnly {
			return claim
		}
	}
	return nil
}

// Manager returns the controller that drives the release, as its resource or its marks tell, or nil.
func (r *Release) Manager() *manager.Manager {
	switch {
	case r.Claim() != nil:
		return r.Claim().Manager
	case r.LegacyOf != nil:
		return r.LegacyOf.Manager
	case r.Trace != nil:
		return r.Trace.Manager
	}
	return nil
}

// IsSplit reports whether the records are in another namespace than the objects.
func (r *Release) IsSplit() bool { return r.Namespace != r.StorageNamespace }

// IsPending reports whether a status is one of Helm's three pending ones.
func IsPending(status string) bool { return strings.HasPrefix(status, "pending-") }

// HasFailed reports whether a revision failed. A rollback may relabel it superseded, but keeps its description.
func HasFailed(revision *snapshot.Revision) bool {
	return revision.Status == Failed || revision.Status == Superseded && strings.Contains(revision.Description, `" failed: `)
}

// Succeeded reports whether a revision is, or once was, deployed.
func Succeeded(revision *snapshot.Revision) bool {
	// A rollback that fails marks the pending revision before it as superseded.
	wasPending := revision.Status == Superseded && (revision.Description == "Preparing upgrade" || revision.Description == "Initial install underway")
	return (revision.Status == Deployed || revision.Status == Superseded) && !HasFailed(revision) && !wasPending
}

// Began is when a revision's operation started: by the API server's clock if possible, which is the snapshot's too.
func Began(revision *snapshot.Revision) time.Time {
	if !revision.Record.Created.IsZero() {
		return revision.Record.Created
	}
	return revision.LastDeployed.UTC()
}

// Updated is the time that `helm list` shows, or the nearest thing to it.
func Updated(revision *snapshot.Revision) time.Time {
	if !revision.LastDeployed.IsZero() {
		return revision.LastDeployed.UTC()
	}
	return revision.Record.Created
}

// ChartName reads as "api-1.2.0", or "" if the chart is unknown.
func ChartName(revision *snapshot.Revision) string {
	if revision.Chart == nil {
		return ""
	}
	return revision.Chart.Name + "-" + revision.Chart.Version
}

// Owns reports whether an object's annotations name this release.
func (r *Release) Owns(object *snapshot.Object) bool {
	return object.Annotations.Get(kube.ReleaseName) == r.Name && object.Annotations.Get(kube.ReleaseNamespace) == r.Namespace
}
