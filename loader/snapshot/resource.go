package snapshot

import "strings"

// Resource is a kind as the API server serves it.
type Resource struct {
	GroupKind
	// Version is set in Contents.Discovery, which has an entry for each version that is served.
	Version    string
	Plural     string
	Namespaced bool
}

// builtinKinds lists kinds by group; "/" marks the cluster-scoped ones.
var builtinKinds = map[string]string{
	"": "ConfigMap Endpoints Event LimitRange /Namespace /Node /PersistentVolume PersistentVolumeClaim Pod PodTemplate " +
		"ReplicationController ResourceQuota Secret Service ServiceAccount",
	"admissionregistration.k8s.io": "/MutatingAdmissionPolicy /MutatingAdmissionPolicyBinding /MutatingWebhookConfiguration " +
		"/ValidatingAdmissionPolicy /ValidatingAdmissionPolicyBinding /ValidatingWebhookConfiguration",
	"apiextensions.k8s.io":         "/CustomResourceDefinition",
	"apiregistration.k8s.io":       "/APIService",
	"apps":                         "ControllerRevision DaemonSet Deployment ReplicaSet StatefulSet",
	"autoscaling":                  "HorizontalPodAutoscaler",
	"batch":                        "CronJob Job",
	"certificates.k8s.io":          "/CertificateSigningRequest",
	"coordination.k8s.io":          "Lease",
	"discovery.k8s.io":             "EndpointSlice",
	"flowcontrol.apiserver.k8s.io": "/FlowSchema /PriorityLevelConfiguration",
	"networking.k8s.io":            "Ingress /IngressClass NetworkPolicy",
	"node.k8s.io":                  "/RuntimeClass",
	"policy":                       "PodDisruptionBudget /PodSecurityPolicy",
	"rbac.authorization.k8s.io":    "/ClusterRole /ClusterRoleBinding Role RoleBinding",
	"scheduling.k8s.io":            "/PriorityClass",
	"storage.k8s.io":               "/CSIDriver /CSINode CSIStorageCapacity /StorageClass /VolumeAttachment",
}

var builtinByPlural = func() map[string]Resource {
	resources := map[string]Resource{}
	for group, kinds := range builtinKinds {
		for entry := range strings.FieldsSeq(kinds) {
			kind, clusterScoped := strings.CutPrefix(entry, "/")
			resources[guessPlural(kind)] = Resource{GroupKind: GroupKind{group, kind}, Plural: guessPlural(kind), Namespaced: !clusterScoped}
		}
	}
	return resources
}()

// Builtin returns the built-in resource with a plural name, such as "deployments".
func Builtin(plural string) (Resource, bool) {
	resource, found := builtinByPlural[plural]
	return resource, found
}

func guessPlural(kind string) string {
	name := strings.ToLower(kind)
	stem, endsInY := strings.CutSuffix(name, "y")
	switch {
	case name == "endpoints":
		return name
	case strings.HasSuffix(name, "s") || strings.HasSuffix(name, "x") || strings.HasSuffix(name, "ch") || strings.HasSuffix(name, "sh"):
		return name + "es"
	case endsInY && stem == strings.TrimRight(stem, "aeiou"):
		return stem + "ies"
	}
	return name + "s"
}

// Resource describes a kind. Where nothing in the snapshot does, known is false and the result a guess.
func (s *Snapshot) Resource(kind GroupKind) (resource Resource, known bool) {
	if resource, known = s.resources[kind]; known {
		return resource, true
	}
	return Resource{GroupKind: kind, Plural: guessPlural(kind.Kind), Namespaced: true}, false
}

// indexResources goes from the weakest evidence to the strongest.
func (s *Snapshot) indexResources() {
	s.resources = map[GroupKind]Resource{}
	for kind, objects := range s.byKind {
		s.resources[kind] = Resource{GroupKind: kind, Plural: guessPlural(kind.Kind), Namespaced: objects[len(objects)-1].Namespace != ""}
	}
	for _, crd := range s.OfKind(builtinByPlural["customresourcedefinitions"].GroupKind) {
		plural, group, _ := strings.Cut(crd.Name, ".")
		kind := GroupKind{group, crd.Get("spec", "names", "kind").String()}
		s.resources[kind] = Resource{GroupKind: kind, Plural: plural, Namespaced: crd.Get("spec", "scope").String() != "Cluster"}
	}
	for _, resource := range s.Discovery {
		s.resources[resource.GroupKind] = resource
	}
	for _, resource := range builtinByPlural {
		s.resources[resource.GroupKind] = resource
	}
}

// IsBuiltin reports whether Kubernetes itself defines a kind.
func IsBuiltin(kind GroupKind) bool { return builtinByPlural[guessPlural(kind.Kind)].GroupKind == kind }
