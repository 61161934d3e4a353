// Package rules holds the diagnoses, a file each, and the engine that runs them.
package rules

import (
	"slices"

	"github.com/helm-triage/helm-triage/analyzer/internal/apis"
	"github.com/helm-triage/helm-triage/analyzer/internal/facts"
	"github.com/helm-triage/helm-triage/analyzer/report"
)

// Builtin lists the rules in the order of the reference. To add one, write one file and name it here.
func Builtin() []*Rule {
	return []*Rule{
		releasePending, releaseFailed, releaseUninstalling, noDeployedRevision, multipleDeployedRevisions,
		recordCorrupt, recordMismatch, recordTooLarge, storageNamespaceSplit, duplicateRelease,
		chartChanged, manifestEmptied, upgradeLoop, historyUnbounded, helm2Release,
		orphanedResources, resourceMissing, resourceDrift, failedRevisionResidue,
		ownershipConflict, sharedResource, fieldManagerConflict, removedAPI, crdStale,
		hookFailed, workloadUnhealthy, stuckDeletion, webhookUnavailable,
		controllerFailing, controllerDisagrees, controllerStatusMissing,
		releaseNameCollision, legacyReleaseName, releaseTargetChanged, releaseNotFound, recordGCHazard,
		releaseAbandoned, controllerNotRunning, rbacStorageDenied, rbacStatusDenied,
	}
}

// Rule is a diagnosis with everything that is said about it.
type Rule struct {
	ID, Title string
	// Explanation says when it fires and why that matters; Remedy, what to do in general.
	Explanation, Remedy string
	Proof               Proof
	// Needs decide for which releases it can run. Where one is not met, the report says so.
	Needs []Need
	// AlsoHelm2 runs it on Tiller's histories too, which today's Helm never reads.
	AlsoHelm2 bool

	// Run is called once for each release, or with Once set, once for the snapshot.
	Run  func(*Check)
	Once bool
}

// Proof says how a rule's printed fix is known to work.
type Proof string

// The kinds of proof.
const (
	ProvenEndToEnd Proof = "`make e2e` causes the fault on a real API server, runs the fix as printed, and upgrades."
	ProvenByCanI   Proof = "`make e2e` applies a recorded case's RBAC to a real API server, runs the fix as printed, and asks `kubectl auth can-i`."
	FromRecording  Proof = "It follows the remedy that worked on the real controller when the case in `fixtures/cases` was recorded; no test runs it."
	NotProven      Proof = "It follows from how Helm and the controllers work; no test runs it."
	NoFix          Proof = "There is nothing to fix."
)

// Describe returns the rule's texts.
func (r *Rule) Describe() report.Rule {
	needs := []string{}
	for _, need := range r.Needs {
		needs = append(needs, need.name)
	}
	return report.Rule{ID: r.ID, Title: r.Title, Explanation: r.Explanation, Remedy: r.Remedy, Needs: needs, Proof: string(r.Proof)}
}

// Check is one rule's view of one release.
type Check struct {
	*facts.Facts
	// Release is nil for a rule that runs once.
	Release *facts.Release
	// Target is the Kubernetes version that the user plans to move to, or 0.
	Target apis.Version

	rule     *Rule
	findings []*Finding
	gaps     []gap
	problems []report.Problem
}

// Problem reports that the rule itself could not do its work.
func (c *Check) Problem(problem report.Problem) { c.problems = append(c.problems, problem) }

func (c *Check) run() {
	if slices.ContainsFunc(c.rule.Needs, func(need Need) bool { return c.Release != nil && need.met != nil && !need.met(c) }) {
		return
	}
	c.rule.Run(c)
}
