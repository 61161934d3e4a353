// Package kube holds what the analyzer knows of Kubernetes' own kinds and of Helm's marks on objects.
package kube

import (
	"cmp"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/helm-triage/helm-triage/loader/snapshot"
)

const rbacGroup, admissionGroup = "rbac.authorization.k8s.io", "admissionregistration.k8s.io"

// The kinds that rules name.
var (
	Secret             = snapshot.GroupKind{Kind: "Secret"}
	ConfigMap          = snapshot.GroupKind{Kind: "ConfigMap"}
	Namespace          = snapshot.GroupKind{Kind: "Namespace"}
	Pod                = snapshot.GroupKind{Kind: "Pod"}
	Service            = snapshot.GroupKind{Kind: "Service"}
	Endpoints          = snapshot.GroupKind{Kind: "Endpoints"}
	Event              = snapshot.GroupKind{Kind: "Event"}
	Claim              = snapshot.GroupKind{Kind: "PersistentVolumeClaim"}
	Volume             = snapshot.GroupKind{Kind: "PersistentVolume"}
	Deployment         = snapshot.GroupKind{Group: "apps", Kind: "Deployment"}
	StatefulSet        = snapshot.GroupKind{Group: "apps", Kind: "StatefulSet"}
	DaemonSet          = snapshot.GroupKind{Group: "apps", Kind: "DaemonSet"}
	ReplicaSet         = snapshot.GroupKind{Group: "apps", Kind: "ReplicaSet"}
	Job                = snapshot.GroupKind{Group: "batch", Kind: "Job"}
	Autoscaler         = snapshot.GroupKind{Group: "autoscaling", Kind: "HorizontalPodAutoscaler"}
	EndpointSlice      = snapshot.GroupKind{Group: "discovery.k8s.io", Kind: "EndpointSlice"}
	CRD                = snapshot.GroupKind{Group: "apiextensions.k8s.io", Kind: "CustomResourceDefinition"}
	Role               = snapshot.GroupKind{Group: rbacGroup, Kind: "Role"}
	RoleBinding        = snapshot.GroupKind{Group: rbacGroup, Kind: "RoleBinding"}
	ClusterRole        = snapshot.GroupKind{Group: rbacGroup, Kind: "ClusterRole"}
	ClusterRoleBinding = snapshot.GroupKind{Group: rbacGroup, Kind: "ClusterRoleBinding"}
	ValidatingWebhooks = snapshot.GroupKind{Group: admissionGroup, Kind: "ValidatingWebhookConfiguration"}
	MutatingWebhooks   = snapshot.GroupKind{Group: admissionGroup, Kind: "MutatingWebhookConfiguration"}
)

// Helm's marks.
const (
	ReleaseName      = "meta.helm.sh/release-name"
	ReleaseNamespace = "meta.helm.sh/release-namespace"
	ManagedBy        = "app.kubernetes.io/managed-by"
	HookAnnotation   = "helm.sh/hook"
)

// IsKept reports whether Helm is told to leave an object behind.
func IsKept(object *snapshot.Object) bool {
	return strings.EqualFold(strings.TrimSpace(object.Annotations.Get("helm.sh/resource-policy")), "keep")
}

// IsWorkload reports whether a kind keeps pods running.
func IsWorkload(kind snapshot.GroupKind) bool {
	return kind == Deployment || kind == StatefulSet || kind == DaemonSet
}

// HoldsData reports whether deleting an object of a kind can lose what no chart can render again.
// A custom resource may stand for a database or a cloud account, so it counts.
func HoldsData(kind snapshot.GroupKind) bool {
	return kind == Claim || kind == Volume || kind == Namespace || kind == CRD || kind == StatefulSet || kind == Secret || !snapshot.IsBuiltin(kind)
}

// Replicas returns how many pods of a workload are ready, and how many it wants.
func Replicas(workload *snapshot.Object) (ready, wanted int) {
	body := workload.Get()
	if workload.GroupKind == DaemonSet {
		return body.Get("status", "numberReady").Int(), body.Get("status", "desiredNumberScheduled").Int()
	}
	if wanted = 1; body.Get("spec", "replicas").Exists() {
		wanted = body.Get("spec", "replicas").Int()
	}
	return body.Get("status", "readyReplicas").Int(), wanted
}

// PodSpec returns a pod's spec, or a workload's template for it.
func PodSpec(object *snapshot.Object) snapshot.Value {
	if object.GroupKind == Pod {
		return object.Get("spec")
	}
	return object.Get("spec", "template", "spec")
}

// ServiceAccount returns the account that a workload's pods run as.
func ServiceAccount(workload *snapshot.Object) string {
	spec := PodSpec(workload)
	return cmp.Or(spec.Get("serviceAccountName").String(), spec.Get("serviceAccount").String(), "default")
}

// SplitImage returns the last part of an image's repository, and its tag.
func SplitImage(image string) (name, tag string) {
	image, _, _ = strings.Cut(image, "@")
	name, tag, _ = strings.Cut(path.Base(image), ":")
	return name, tag
}

// Condition is an entry of status.conditions. The zero Condition is one that is not there.
type Condition struct {
	Type, Status, Reason, Message string
	Since                         time.Time
	Generation                    int
	// Path leads to it from the top of its object.
	Path []string
}

// String reads as "Ready=False (UpgradeFailed)".
func (c Condition) String() string {
	if c.Reason == "" {
		return c.Type + "=" + c.Status
	}
	return c.Type + "=" + c.Status + " (" + c.Reason + ")"
}

// Conditions is an object's status.conditions.
type Conditions []Condition

// ConditionsOf reads an object's conditions.
func ConditionsOf(object *snapshot.Object) Conditions {
	var conditions Conditions
	for i, entry := range object.Get("status", "conditions").Items() {
		conditions = append(conditions, Condition{
			Type: entry.Get("type").String(), Status: entry.Get("status").String(), Reason: entry.Get("reason").String(),
			Message: entry.Get("message").String(), Since: entry.Get("lastTransitionTime").Time(),
			Generation: entry.Get("observedGeneration").Int(), Path: []string{"status", "conditions", Index(i)},
		})
	}
	return conditions
}

// Get returns the condition of a type.
func (c Conditions) Get(conditionType string) Condition {
	if at := slices.IndexFunc(c, func(condition Condition) bool { return condition.Type == conditionType }); at >= 0 {
		return c[at]
	}
	return Condition{}
}

// IsTrue reports whether the condition of a type is there and True.
func (c Conditions) IsTrue(conditionType string) bool { return c.Get(conditionType).Status == "True" }

// Index is a list index as a step of a path.
func Index(i int) string { return snapshot.Value{Any: int64(i)}.String() }
