package rules

import (
	"github.com/helm-triage/helm-triage/analyzer/internal/manager"
	"github.com/helm-triage/helm-triage/analyzer/internal/rbac"
	"github.com/helm-triage/helm-triage/analyzer/report"
)

var rbacStatusDenied = &Rule{
	ID: "rbac-status-denied", Title: "The controller may not write its resource's status",
	Explanation: "A rule for a resource does not cover its /status, and neither does `resource/*`. Without that right the controller runs Helm " +
		"as usual, but the status never appears or goes stale. Crossplane's provider-helm leaves no event and no log line about it. " +
		"Crossplane and operators need update; Flux needs patch.",
	Remedy: "Grant the controller's account that verb on the /status subresource.",
	Proof:  ProvenByCanI, Needs: []Need{needController, needRBAC},
	Run: func(c *Check) {
		for _, claim := range c.Release.Claims {
			decision := c.statusDecision(claim)
			if decision == rbac.Unknown && claim.StatusVerb != "" {
				c.lacksRBAC()
			}
			if !decision.IsDenied() {
				continue
			}
			account, request, key := claim.Controller.Account, c.statusRequest(claim), claim.Resource.Key
			f := c.Report(report.Error, key.String(), "controller may not write "+request.Resource).About(claim.Resource)
			if decision != rbac.Denied {
				f.likely()
			}
			f.Say("ServiceAccount %s may not %s %s,", account, request.Verb, request.Resource)
			if claim.Status.State == manager.Silent {
				f.Say("so %s runs Helm and cannot say so on %s.", claim.Manager.Title, key)
			} else {
				f.Say("so the status of %s no longer changes, whatever happens.", key)
			}
			workload := claim.Controller.Workload
			f.Cite(workload.At("spec", "template", "spec", "serviceAccountName"), "%s runs as that account", workload.Key)
			f.explainDenial(account, request, []string{request.Verb})
			f.citeLog(key, request.Resource)
			f.avoid("Do not delete %s to start over: that uninstalls the release, and the new one gets no status either.", key)
		}
	},
}

func (c *Check) statusRequest(claim *manager.Claim) rbac.Request {
	resource, _ := c.Resource(claim.Resource.GroupKind)
	return rbac.Request{
		Verb: claim.StatusVerb, Group: resource.Group, Resource: resource.Plural + "/status", Namespace: claim.Resource.Namespace, Name: claim.Resource.Name,
	}
}

func (c *Check) statusDecision(claim *manager.Claim) rbac.Decision {
	if claim.Controller == nil || claim.StatusVerb == "" {
		return rbac.Unknown
	}
	return c.RBAC.Can(claim.Controller.Account, c.statusRequest(claim))
}
