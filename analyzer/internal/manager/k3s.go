package manager

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/helm-triage/helm-triage/analyzer/internal/kube"
	"github.com/helm-triage/helm-triage/analyzer/internal/rbac"
	"github.com/helm-triage/helm-triage/analyzer/internal/shell"
	"github.com/helm-triage/helm-triage/analyzer/report"
	"github.com/helm-triage/helm-triage/loader/snapshot"
)

const k3sUnmanaged = "helmcharts.helm.cattle.io/unmanaged"

// k3s is the HelmChart controller of k3s and RKE2. It is part of the server process and runs Helm in a Job.
var k3s = &Manager{
	ID: "k3s", Title: "k3s", Resources: []string{"helmcharts.helm.cattle.io"},
	claims: func(cluster *Cluster) []*Claim {
		var claims []*Claim
		for _, resource := range cluster.OfKind(snapshot.GroupKind{Group: "helm.cattle.io", Kind: "HelmChart"}) {
			if _, unmanaged := resource.Annotations.Lookup(k3sUnmanaged); !unmanaged {
				claims = append(claims, k3sClaim(cluster, resource))
			}
		}
		return claims
	},
}

func k3sClaim(cluster *Cluster, resource *snapshot.Object) *Claim {
	spec, key := resource.Get("spec"), resource.Key
	namespace := cmp.Or(spec.Get("targetNamespace").String(), resource.Namespace)
	jobKey := kube.Job.In(resource.Namespace, cmp.Or(resource.Get("status", "jobName").String(), "helm-install-"+resource.Name))
	job := cluster.Object(jobKey)
	claim := &Claim{
		Resource: resource, Release: Target{resource.Name, namespace, namespace},
		Status: k3sStatus(cluster, resource, job), Habits: Habits{ClearsPending: true, HistoryLimit: 10},
	}
	if job != nil {
		claim.ActsAs = rbac.Account{Namespace: job.Namespace, Name: kube.ServiceAccount(job)}
		claim.ActsAsAt = job.At("spec", "template", "spec", "serviceAccountName")
	}
	rerun := report.Fix{
		Description: "A change of the HelmChart starts a new Job. To run Helm again without one, delete the Job.",
		Command:     shell.On(jobKey, "delete", "--ignore-not-found"),
	}
	claim.Advice = Advice{
		Values:  "spec.valuesContent of " + key.String() + " (or its HelmChartConfig)",
		Rename:  "create it again under another name, since the release is named after it",
		Reapply: []report.Fix{rerun},
		Detach: []report.Fix{
			{Description: "Have k3s leave " + key.String() + " alone.", Command: shell.On(key, "annotate", "--overwrite %s", k3sUnmanaged+"=true")},
			{Description: "Delete it, and its file in the server's manifests folder.", Command: shell.On(key, "delete", "")},
		},
	}
	config := cluster.Object(snapshot.GroupKind{Group: resource.Group, Kind: "HelmChartConfig"}.In(resource.Namespace, resource.Name))
	if cmp.Or(config.Get("spec", "failurePolicy").String(), spec.Get("failurePolicy").String(), "reinstall") == "reinstall" {
		rerun.Description += " With failurePolicy reinstall, each run first uninstalls a failed release, its claims included."
		rerun.Destructive = true
	}
	claim.Advice.Retry = []report.Fix{rerun}
	return claim
}

// k3sStatus reads the Job and its pods: the resource's own Failed=False stays however often Helm fails.
func k3sStatus(cluster *Cluster, resource, job *snapshot.Object) Status {
	conditions := kube.ConditionsOf(resource)
	status := Status{State: Working, Seen: len(resource.Finalizers) > 0}
	switch jobConditions := kube.ConditionsOf(job); {
	case len(resource.Get("status").Keys()) == 0:
		status.State = Silent
	case conditions.IsTrue("Failed"):
		status.State, status.Headline, status.GaveUp = Failing, conditions.Get("Failed"), true
	case jobConditions.IsTrue("Failed"):
		status.State, status.Headline, status.On, status.GaveUp = Failing, jobConditions.Get("Failed"), job, true
	case jobConditions.IsTrue("Complete"):
		status.State, status.Headline, status.On = Ready, jobConditions.Get("Complete"), job
		status.Installed = resource.Deleted.IsZero()
	case job != nil:
		for _, pod := range cluster.In(kube.Pod, job.Namespace) {
			if !slices.ContainsFunc(pod.Owners, func(owner snapshot.Owner) bool { return owner.GroupKind == kube.Job && owner.Name == job.Name }) {
				continue
			}
			for _, container := range pod.Get("status", "containerStatuses").Items() {
				// A chart that waits for another's CRDs fails a few times while a cluster starts.
				const restartsAtStart = 3
				if restarts := container.Get("restartCount").Int(); restarts > restartsAtStart {
					status.State, status.On = Failing, pod
					status.Headline = kube.Condition{
						Type: "Ready", Status: "False", Reason: container.Get("state", "waiting", "reason").String(),
						Message: fmt.Sprintf("Helm has failed %d times in pod %s", restarts, pod.Name), Path: []string{"status", "containerStatuses"},
					}
				}
			}
		}
	}
	return status
}
