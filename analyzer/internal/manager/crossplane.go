package manager

import (
	"bytes"
	"cmp"
	"encoding/base64"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/helm-triage/helm-triage/analyzer/internal/kube"
	"github.com/helm-triage/helm-triage/analyzer/internal/shell"
	"github.com/helm-triage/helm-triage/analyzer/report"
	"github.com/helm-triage/helm-triage/loader/snapshot"
)

const crossplaneGroup, crossplaneNamespacedGroup = "helm.crossplane.io", "helm.m.crossplane.io"

// crossplane is provider-helm. It leaves no mark on what it deploys.
var crossplane = &Manager{
	ID: "crossplane", Title: "Crossplane",
	Resources: []string{
		"releases." + crossplaneGroup, "providerconfigs." + crossplaneGroup, "releases." + crossplaneNamespacedGroup,
		"providerconfigs." + crossplaneNamespacedGroup, "clusterproviderconfigs." + crossplaneNamespacedGroup,
	},
	claims: func(cluster *Cluster) []*Claim {
		resources := slices.Concat(
			cluster.OfKind(snapshot.GroupKind{Group: crossplaneGroup, Kind: "Release"}),
			cluster.OfKind(snapshot.GroupKind{Group: crossplaneNamespacedGroup, Kind: "Release"}))
		if len(resources) == 0 {
			return nil
		}
		provider := crossplaneProvider(cluster)
		claims := make([]*Claim, len(resources))
		for i, resource := range resources {
			claims[i] = crossplaneClaim(cluster, resource, provider)
		}
		return claims
	},
}

func crossplaneProvider(cluster *Cluster) *Controller {
	var candidates []*Controller
	for _, workload := range cluster.OfKind(kube.Deployment) {
		for i, container := range kube.PodSpec(workload).Get("containers").Items() {
			// Early versions ran a separate image, provider-helm-controller, and a mirror may rename either.
			name, _ := kube.SplitImage(container.Get("image").String())
			if strings.HasSuffix(strings.TrimSuffix(name, "-controller"), "provider-helm") ||
				container.Get("name").String() == "package-runtime" && strings.Contains(workload.Name, "provider-helm") {
				candidates = append(candidates, controllerIn(workload, i))
			}
		}
	}
	return theOne(candidates)
}

func crossplaneClaim(cluster *Cluster, resource *snapshot.Object, provider *Controller) *Claim {
	spec := resource.Get("spec")
	namespace := cmp.Or(spec.Get("forProvider", "namespace").String(), resource.Namespace)
	policies := spec.Get("managementPolicies")
	claim := &Claim{
		Resource: resource, Release: Target{cmp.Or(resource.Annotations.Get("crossplane.io/external-name"), resource.Name), namespace, namespace},
		Chart:  spec.Get("forProvider", "chart", "name").String(),
		Paused: resource.Annotations.Get("crossplane.io/paused") == "true" || policies.Exists() && len(policies.Items()) == 0,
		ObserveOnly: len(policies.Items()) > 0 && !slices.ContainsFunc(policies.Strings(), func(policy string) bool {
			return policy == "*" || policy == "Create" || policy == "Update" || policy == "Delete"
		}),
		Controller: provider, StatusVerb: "update", Status: crossplaneStatus(resource, spec),
		Habits: Habits{Lag: 10 * time.Minute, HistoryLimit: cmp.Or(spec.Get("forProvider", "maxHistory").Int(), 20)},
	}
	claim.Habits.Timeout, _ = time.ParseDuration(spec.Get("forProvider", "waitTimeout").String())
	switch credentials := crossplaneCredentials(cluster, resource, spec); {
	case !credentials.Exists():
		claim.Location = Unsure
	case credentials.Get("source").String() == "InjectedIdentity":
		claim.actAsController()
	case !pointsBackHere(cluster, credentials.Get("secretRef")):
		claim.Location = Elsewhere
	}
	key := resource.Key
	keep := `{"spec":{"deletionPolicy":"Orphan"}}`
	// A list of policies that names Delete overrules deletionPolicy, and the namespaced API has only the list.
	if resource.Group == crossplaneNamespacedGroup || policies.Exists() && !slices.Equal(policies.Strings(), []string{"*"}) {
		keep = `{"spec":{"managementPolicies":["Observe"]}}`
	}
	claim.Advice = Advice{
		Values: "spec.forProvider.values of " + key.String(),
		Rename: "give it a crossplane.io/external-name of its own",
		Retry: step("Have the provider look again now, rather than at its next poll.",
			shell.On(key, "annotate", `--overwrite helm-triage/requested-at="$(date +%%s)"`)),
		Detach: []report.Fix{
			{Description: "Tell Crossplane to leave the release when " + key.String() + " goes.", Command: shell.On(key, "patch", "--type merge -p %s", keep)},
			{Description: "Delete it, and whatever composes it.", Command: shell.On(key, "delete", "")},
		},
	}
	return claim
}

func crossplaneCredentials(cluster *Cluster, resource *snapshot.Object, spec snapshot.Value) snapshot.Value {
	key := snapshot.GroupKind{Group: resource.Group, Kind: "ProviderConfig"}.In(resource.Namespace,
		cmp.Or(spec.Get("providerConfigRef", "name").String(), "default"))
	if resource.Group == crossplaneNamespacedGroup && spec.Get("providerConfigRef", "kind").String() != "ProviderConfig" {
		key.Kind, key.Namespace = "ClusterProviderConfig", ""
	}
	return cluster.Object(key).Get("spec", "credentials")
}

var kubeconfigServer = regexp.MustCompile(`server"?: *["']?(\S+)`)

// pointsBackHere reports whether a kubeconfig Secret names this cluster, and no other.
func pointsBackHere(cluster *Cluster, ref snapshot.Value) bool {
	secret := cluster.Object(kube.Secret.In(ref.Get("namespace").String(), ref.Get("name").String()))
	kubeconfig, _ := base64.StdEncoding.DecodeString(secret.Get("data", ref.Get("key").String()).String())
	servers := kubeconfigServer.FindAllSubmatch(kubeconfig, 2)
	return len(servers) == 1 && bytes.HasPrefix(servers[0][1], []byte("https://kubernetes.default.svc"))
}

func crossplaneStatus(resource *snapshot.Object, spec snapshot.Value) Status {
	conditions, observed := kube.ConditionsOf(resource), resource.Get("status", "atProvider")
	ready, synced, state := conditions.Get("Ready"), conditions.Get("Synced"), observed.Get("state").String()
	status := Status{
		State: Working, Headline: ready, Revision: observed.Get("revision").Int(), RevisionStatus: state,
		Installed: state == "deployed" && ready.Status == "True",
		Seen:      len(resource.Finalizers) > 0 || resource.Annotations.Get("crossplane.io/external-create-pending") != "",
	}
	switch {
	case len(conditions) == 0 && state == "":
		status.State = Silent
	case synced.Reason == "ReconcileError":
		status.State, status.Headline = Failing, synced
	case state == "failed":
		// The record matches the spec, so the provider sees nothing to do.
		status.State, status.GaveUp = Failing, !spec.Get("rollbackLimit").Exists()
		status.Detail = kube.Condition{
			Type: "state", Status: state, Message: observed.Get("releaseDescription").String(), Path: []string{"status", "atProvider"},
		}
	case ready.Status == "True":
		status.State = Ready
	}
	return status
}
