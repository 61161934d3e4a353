package manager

import (
	"cmp"
	"regexp"
	"strings"

	"github.com/helm-triage/helm-triage/analyzer/internal/kube"
	"github.com/helm-triage/helm-triage/loader/snapshot"
)

// fleet is Rancher Fleet. Its resources are in the management cluster and its records downstream, so
// only the cluster named local shows both.
var fleet = &Manager{
	ID: "fleet", Title: "Fleet",
	claims: func(cluster *Cluster) []*Claim {
		var claims []*Claim
		for _, resource := range cluster.OfKind(snapshot.GroupKind{Group: "fleet.cattle.io", Kind: "BundleDeployment"}) {
			claims = append(claims, fleetClaim(resource))
		}
		return claims
	},
	trace: func(object *snapshot.Object) (snapshot.Key, bool) {
		// Other Rancher controllers use the same marks, but do not deploy through Helm.
		return snapshot.Key{}, object.Annotations.Get("objectset.rio.cattle.io/id") != "" &&
			object.Annotations.Get("objectset.rio.cattle.io/owner-gvk") == "" && object.Annotations.Get(kube.ReleaseName) != ""
	},
}

var fleetRelease = regexp.MustCompile(`^([^/]+)/([^:]+):(\d+)$`)

func fleetClaim(resource *snapshot.Object) *Claim {
	spec, status := resource.Get("spec"), resource.Get("status")
	options := spec.Get("options")
	namespace := cmp.Or(options.Get("namespace").String(), options.Get("defaultNamespace").String(), "default")
	claim := &Claim{
		Resource: resource, Release: Target{cmp.Or(options.Get("helm", "releaseName").String(), resource.Name), namespace, namespace},
		Location: Elsewhere, Paused: spec.Get("paused").Bool(), Status: fleetStatus(resource, spec, status),
		Habits: Habits{HistoryLimit: cmp.Or(options.Get("helm", "maxHistory").Int(), 2)},
		Advice: Advice{
			Values: "the fleet.yaml of bundle " + resource.Name,
			Rename: "give it a helm.releaseName of its own in fleet.yaml",
			Retry:  step("Raise spec.forceSyncGeneration of the bundle's GitRepo (Force Update in Rancher).", ""),
			Detach: step("Set keepResources in the fleet.yaml of bundle "+resource.Name+", so that removing it does not uninstall the release.", ""),
		},
		Ignores: fleetIgnores(options),
	}
	claim.Advice.Reapply = claim.Advice.Retry
	if release := fleetRelease.FindStringSubmatch(status.Get("release").String()); release != nil {
		claim.Release = Target{release[2], release[1], release[1]}
		claim.Status.Installed, claim.Status.Revision = true, snapshot.Value{Any: release[3]}.Int()
	}
	if strings.HasPrefix(resource.Namespace, "cluster-fleet-local-local") {
		claim.Location = Here
	}
	return claim
}

func fleetStatus(resource *snapshot.Object, spec, status snapshot.Value) Status {
	conditions := kube.ConditionsOf(resource)
	result := Status{State: Working, Headline: conditions.Get("Ready")}
	for _, name := range []string{"Deployed", "Installed"} {
		if condition := conditions.Get(name); condition.Status == "False" && condition.Message != "" {
			result.State, result.Headline = Failing, condition
			return result
		}
	}
	// A downstream cluster that is offline leaves no status, which is no fault of this one: never Silent.
	if status.Get("ready").Bool() && status.Get("appliedDeploymentID").String() == spec.Get("deploymentID").String() {
		result.State = Ready
	}
	return result
}

// fleetIgnores evaluates diff.comparePatches.
func fleetIgnores(options snapshot.Value) func(*snapshot.Object, string) bool {
	return func(object *snapshot.Object, pointer string) bool {
		for _, patch := range options.Get("diff", "comparePatches").Items() {
			matches := func(field, value string) bool { return cmp.Or(patch.Get(field).String(), value) == value }
			if !matches("kind", object.Kind) || !matches("name", object.Name) || !matches("namespace", object.Namespace) {
				continue
			}
			ignored := patch.Get("jsonPointers").Strings()
			for _, operation := range patch.Get("operations").Items() {
				ignored = append(ignored, operation.Get("path").String())
			}
			if isUnderAny(pointer, ignored) {
				return true
			}
		}
		return false
	}
}
