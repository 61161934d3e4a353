// Package manager reads the resources of the controllers that drive Helm. Each gives the same Claim:
// this resource, acting as this identity, wants that release in that storage namespace, and says this of it.
package manager

import (
	"slices"
	"strings"
	"time"

	"github.com/helm-triage/helm-triage/analyzer/internal/kube"
	"github.com/helm-triage/helm-triage/analyzer/internal/rbac"
	"github.com/helm-triage/helm-triage/analyzer/report"
	"github.com/helm-triage/helm-triage/loader/snapshot"
)

// managers lists the controllers. To add one, write one file and name it here.
var managers = []*Manager{Flux, Operator, crossplane, k3s, fleet}

// Manager is a kind of controller.
type Manager struct {
	// ID is its name in reports, and Title its name in a sentence.
	ID, Title string
	// Resources are what kubectl must list to show its claims.
	Resources []string
	// StoresAnywhere means that only the claim can say which namespace holds the records.
	StoresAnywhere bool

	claims func(*Cluster) []*Claim
	// trace recognises its marks on an object that it deployed, and may name the resource behind them.
	trace func(*snapshot.Object) (resource snapshot.Key, found bool)
}

// Cluster is what managers read.
type Cluster struct {
	*snapshot.Snapshot
	RBAC *rbac.Evaluator
}

// Claims returns the claims of all managers.
func Claims(cluster *Cluster) []*Claim {
	var claims []*Claim
	for _, m := range managers {
		for _, claim := range m.claims(cluster) {
			claim.Manager = m
			claims = append(claims, claim)
		}
	}
	return claims
}

// Trace is a manager's mark on a release's objects. It remains when the resource is gone or was not collected.
type Trace struct {
	Manager *Manager
	// Resource is zero if the mark does not name it.
	Resource snapshot.Key
	On       *snapshot.Object
}

// TraceOf looks for a manager's marks.
func TraceOf(objects []*snapshot.Object) *Trace {
	for _, object := range objects {
		for _, m := range managers {
			if m.trace == nil {
				continue
			}
			if resource, found := m.trace(object); found {
				return &Trace{m, resource, object}
			}
		}
	}
	return nil
}

// Target names a release.
type Target struct{ Name, Namespace, StorageNamespace string }

// Location says which cluster a claim deploys to.
type Location int

// Nothing is concluded from this cluster's records about a claim that is not Here.
const (
	Here Location = iota
	Elsewhere
	// Unsure means that the resource which would tell was not collected.
	Unsure
)

// State is what a resource's status amounts to.
type State int

// The states.
const (
	// Silent means that there is no status.
	Silent State = iota
	Working
	// Waiting means that it is held up by something that may yet come by itself.
	Waiting
	Ready
	Failing
)

// Claim is one resource's hold on a release.
type Claim struct {
	Manager  *Manager
	Resource *snapshot.Object
	// Release is the one that the resource has today.
	Release  Target
	Location Location
	// Chart is the chart's name, where the resource tells it.
	Chart string
	// Paused means that the controller leaves the resource alone; ObserveOnly, that it never runs Helm for it.
	Paused, ObserveOnly bool

	// Controller is nil if it is not in the snapshot, or cannot be told from others.
	Controller *Controller
	// ActsAs is who runs Helm; ActsAsAt is where the snapshot says so.
	ActsAs   rbac.Account
	ActsAsAt snapshot.Source
	// StatusVerb is how the controller writes the resource's status; "" if that is not known.
	StatusVerb string

	Status Status
	Habits Habits
	Advice Advice

	// Retarget is set if the controller is about to replace Release by another.
	Retarget *Retarget
	// LegacyName is the release name that older versions of the controller gave this resource.
	LegacyName string
	// IsGuess means that nothing but its operator's rights says that the resource drives Helm.
	IsGuess bool
	// Lookalikes are resources of its name that would collide with it, if the uncollected RBAC showed an operator for them.
	Lookalikes []*snapshot.Object
	// DependsOn are the resources that must be ready first.
	DependsOn []snapshot.Key
	// Ignores reports whether the resource allows a field, given as a JSON pointer, to drift. It may be nil.
	Ignores func(object *snapshot.Object, pointer string) bool
}

// Controller is the workload that serves a claim.
type Controller struct {
	Workload *snapshot.Object
	Account  rbac.Account
	// Version is its image's tag, which stands at ImagePath.
	Version   string
	ImagePath []string
}

// Status is what the resource says.
type Status struct {
	State State
	// Headline is the condition that decides State. Detail holds the real error, where that is in another.
	Headline, Detail kube.Condition
	// On is the object with those conditions, if not the resource itself.
	On *snapshot.Object
	// GaveUp means that the controller will not try again by itself.
	GaveUp bool
	// Installed means that it says the release exists; ReleaseName, Revision and RevisionStatus are as it last saw them.
	Installed      bool
	ReleaseName    string
	Revision       int
	RevisionStatus string
	// Seen means that the controller has worked on the resource, whatever the status shows.
	Seen bool
	// Manifest is what the resource says was deployed. It holds Secrets.
	Manifest string
}

// Failure is the text of the error that the resource reports.
func (s Status) Failure() string {
	if s.State != Failing {
		return ""
	}
	if s.Detail.Message != "" {
		return s.Detail.Message
	}
	return s.Headline.Message
}

// IsBlockedInstall reports whether an install fails on an object that exists already.
func (s Status) IsBlockedInstall() bool {
	return s.Headline.Reason == "InstallError" && (strings.Contains(s.Failure(), "exists") || strings.Contains(s.Failure(), "ownership"))
}

// Habits is how the controller behaves, as far as that changes a diagnosis.
type Habits struct {
	// Timeout is how long an action may take, if longer than Helm's default.
	Timeout time.Duration
	// Lag is how far the status may trail Helm's storage.
	Lag time.Duration
	// HistoryLimit is how many records it keeps; 0 is all, or not known.
	HistoryLimit int
	// ClearsPending means that it gets past a pending record by itself.
	ClearsPending bool
	// ForcesConflicts means that its server-side apply overrides other field managers.
	ForcesConflicts bool
}

// Advice is how to get things done through this controller.
type Advice struct {
	// Values says where the release's values are set.
	Values string
	// Retry makes the controller try again now.
	Retry []report.Fix
	// Reapply makes it put the rendered objects back.
	Reapply []report.Fix
	// Detach removes the resource and leaves the release.
	Detach []report.Fix
	// Rename says how to give the resource a release of its own.
	Rename string
	// Unlock is what helps against a pending record where Habits.ClearsPending is false.
	Unlock []report.Fix
	// LimitHistory is how to bound the history.
	LimitHistory []report.Fix
}

// Retarget is a change of the spec that makes the controller uninstall and install afresh.
type Retarget struct {
	// Changes reads like "chart from a to b".
	Changes []string
	Path    []string
	Undo    report.Fix
}

func step(description, command string) []report.Fix {
	return []report.Fix{{Description: description, Command: command}}
}

// isUnderAny reports whether a JSON pointer is one of some others, or leads below one.
func isUnderAny(pointer string, parents []string) bool {
	return slices.ContainsFunc(parents, func(parent string) bool { return strings.HasPrefix(pointer+"/", parent+"/") })
}

// controllerIn describes a workload as a controller, going by one of its containers.
func controllerIn(workload *snapshot.Object, container int) *Controller {
	controller := &Controller{
		Workload: workload, Account: rbac.Account{Namespace: workload.Namespace, Name: kube.ServiceAccount(workload)},
		ImagePath: []string{"spec", "template", "spec", "containers", kube.Index(container), "image"},
	}
	if containers := kube.PodSpec(workload).Get("containers").Items(); container < len(containers) {
		_, controller.Version = kube.SplitImage(containers[container].Get("image").String())
	}
	return controller
}

// theOne picks the controller that acts: the only one, or the only one that runs.
func theOne(candidates []*Controller) *Controller {
	if len(candidates) > 1 {
		candidates = slices.DeleteFunc(slices.Clone(candidates), func(c *Controller) bool {
			ready, _ := kube.Replicas(c.Workload)
			return ready == 0
		})
	}
	if len(candidates) != 1 {
		return nil
	}
	return candidates[0]
}

// actAsController notes that Helm runs under the controller's own account.
func (c *Claim) actAsController() {
	if c.Controller != nil {
		c.ActsAs, c.ActsAsAt = c.Controller.Account, c.Controller.Workload.At("spec", "template", "spec", "serviceAccountName")
	}
}
