package rules

import (
	"slices"
	"time"

	"github.com/helm-triage/helm-triage/analyzer/internal/kube"
	"github.com/helm-triage/helm-triage/analyzer/internal/manager"
	"github.com/helm-triage/helm-triage/analyzer/internal/shell"
	"github.com/helm-triage/helm-triage/analyzer/report"
	"github.com/helm-triage/helm-triage/loader/snapshot"
)

var controllerNotRunning = &Rule{
	ID: "controller-not-running", Title: "The controller has no ready pod",
	Explanation: "The Deployment of Flux's helm-controller, provider-helm or an operator has no ready pod while resources depend on it. Their " +
		"statuses stay as they were, so they can look healthy. It is an error if one of them is waiting to be installed or deleted. A pod " +
		"that started in the last 2 minutes is given time.",
	Remedy: "Scale the controller up, or correct what keeps its pod from running.",
	Proof:  FromRecording, Needs: []Need{{name: "the controller's Deployment and resources"}}, Once: true,
	Run: func(c *Check) {
		served := map[*snapshot.Object][]*manager.Claim{}
		for _, claim := range c.Claims {
			if claim.Controller != nil && !claim.Paused && c.isStopped(claim.Controller) {
				served[claim.Controller.Workload] = append(served[claim.Controller.Workload], claim)
			}
		}
		for workload, claims := range served {
			reportStopped(c, workload, claims)
		}
	},
}

func (c *Check) isStopped(controller *manager.Controller) bool {
	const startUp = 2 * time.Minute
	ready, wanted := kube.Replicas(controller.Workload)
	if ready > 0 || wanted == 0 {
		return ready == 0
	}
	since := kube.ConditionsOf(controller.Workload).Get("Available").Since
	return c.Age(since) >= startUp ||
		slices.ContainsFunc(c.PodsOf(controller.Workload), func(pod *snapshot.Object) bool { return c.troubleOf(pod).isStuck })
}

// causedByStoppedController links to the finding about the release's controller, if there is one.
func (f *Finding) causedByStoppedController() *Finding {
	for _, claim := range f.Of.Claims {
		if claim.Controller != nil {
			f.causedByOne("controller-not-running", nil, claim.Controller.Workload.String())
		}
	}
	return f
}

func reportStopped(c *Check, workload *snapshot.Object, claims []*manager.Claim) {
	resources := mapped(claims, func(claim *manager.Claim) *snapshot.Object { return claim.Resource })
	f := c.reportFor(nil, report.Warning, workload.Key.String(), claims[0].Manager.Title+" is not running").About(workload).About(resources...)
	f.Verify = shell.On(workload.Key, "rollout status", "")
	f.Say("%s has no ready pod, so nothing acts on %s.", workload.Key, names(resources))
	for _, claim := range claims {
		if !claim.Resource.Deleted.IsZero() || claim.Status.State == manager.Silent {
			f.Severity = report.Error
		}
		// Starting the controller first would make a leak final, or uninstall a release that another resource needs.
		release := c.ReleaseOf(claim.Resource.Key)
		if c.isLosingRecords(release, claim) {
			f.finishDeletion(release, claim)
		}
		if len(rivals(release)) > 1 {
			f.causedByOne("release-name-collision", release, "")
			f.avoid("Do not start it while %s shares its release with another resource.", claim.Resource.Key)
		}
	}
	if _, wanted := kube.Replicas(workload); wanted == 0 {
		f.Cite(workload.At("spec", "replicas"), "it is scaled to 0")
		f.Step("Unless it was stopped on purpose, start it. It then acts on every change made meanwhile.", shell.On(workload.Key, "scale", "--replicas 1"))
		return
	}
	f.Cite(workload.At("status"), "none of its pods is ready")
	if troubles := filtered(mapped(c.PodsOf(workload), c.troubleOf), func(t podTrouble) bool { return t.reason != "" }); len(troubles) > 0 {
		f.Say("Its pod %s.", troubles[0].predicate()).citeTrouble(troubles[0])
		f.Step("See what holds its pod up.", shell.On(troubles[0].pod.Key, "describe", ""))
	} else {
		f.Step("See what holds it up.", shell.On(workload.Key, "describe", ""))
	}
}
