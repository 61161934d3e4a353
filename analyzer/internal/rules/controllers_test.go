package rules_test

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"slices"
	"time"
)

const (
	rbacAPI    = "rbac.authorization.k8s.io/v1 "
	fluxLabels = "metadata: {labels: {helm.toolkit.fluxcd.io/name: api, helm.toolkit.fluxcd.io/namespace: shop}}"
	oldName    = "api-5hbt2k3p68zzl5i75sibunoo9"
)

func controller(place, image string) object {
	return obj("apps/v1 Deployment "+place, "spec: {replicas: 1, template: {spec: {serviceAccountName: ctl, containers: [{name: manager, image: '"+image+"'}]}}}, status: {readyReplicas: 1}")
}

// grant gives an account, as NAMESPACE/NAME, some rules: in a namespace, or with "" everywhere.
func grant(namespace, account, rules string) cluster {
	subject := obj("v1 ServiceAccount " + account)["metadata"].(map[string]any)
	name, kind := fmt.Sprint(subject["namespace"], "-", subject["name"]), "ClusterRole"
	place := name
	if namespace != "" {
		place, kind = namespace+"/"+name, "Role"
	}
	return cluster{obj(rbacAPI+kind+" "+place, "rules: ["+rules+"]"), obj(rbacAPI+kind+"Binding "+place,
		fmt.Sprintf("roleRef: {kind: %s, name: %s}, subjects: [{kind: ServiceAccount, namespace: %s, name: %s}]", kind, name, subject["namespace"], subject["name"]))}
}

const everything, allSecrets = "{apiGroups: ['*'], resources: ['*'], verbs: ['*']}", "{apiGroups: [''], resources: [secrets], verbs: ['*']}"

func operatorOf(kind, resources string) cluster {
	return append(grant("", kind+"-system/ctl", allSecrets+", {apiGroups: [example.com], verbs: ['*'], resources: ["+resources+"]}"), controller(kind+"-system/operator", "op:1"))
}

func deployedAs(name string, objects ...object) string {
	return fmt.Sprintf("status: {deployedRelease: {name: %s, manifest: %s}}", name, must(json.Marshal(manifest(objects...))))
}

var (
	helmRelease = obj("helm.toolkit.fluxcd.io/v2 HelmRelease shop/api", "metadata: {generation: 2, finalizers: [finalizers.fluxcd.io]}",
		"spec: {chart: {spec: {chart: api, sourceRef: {kind: HelmRepository}}}}", conditions("Ready True InstallSucceeded"),
		"status: {storageNamespace: shop, history: [{name: api, namespace: shop, version: 1, status: deployed, chartName: api}]}")
	fluxController = controller("flux-system/helm-controller", "ghcr.io/fluxcd/helm-controller:v1.1.0")
	flux           = append(grant("", "flux-system/ctl", everything), fluxController)

	shop = obj("example.com/v1 Shop shop/api", "metadata: {uid: 5c9617ae-1d6d-4806-85d3-55ca7615e6a9, finalizers: [helm.sdk.operatorframework.io/uninstall-release]}",
		"spec: {password: "+password+"}", conditions("Deployed True InstallSuccessful log in with "+password), deployedAs("api"))
	shopOperator = operatorOf("shop", "shops, shops/status")
	leaked       = obj("v1 Namespace team").of("api").with("metadata: {annotations: {operator-sdk/primary-resource: shop/api, operator-sdk/primary-resource-type: Shop.example.com}}")

	crossplaneRelease = obj("helm.crossplane.io/v1beta1 Release api", "metadata: {finalizers: [finalizer.managedresource.crossplane.io]}, spec: {forProvider: {namespace: shop}}")
	crossplaneReady   = crossplaneRelease.with(conditions("Ready True Available"), "status: {atProvider: {state: deployed, revision: 1}}")
	providerConfig    = obj("helm.crossplane.io/v1beta1 ProviderConfig default", "spec: {credentials: {source: InjectedIdentity}}")
	remoteConfig      = providerConfig.with("spec: {credentials: {source: Secret, secretRef: {namespace: a, name: b, key: config}}}")

	helmChart        = obj("helm.cattle.io/v1 HelmChart kube-system/api", "spec: {targetNamespace: shop}", conditions("Failed False"))
	bundleDeployment = obj("fleet.cattle.io/v1alpha1 BundleDeployment cluster-fleet-local-local-1/api", "status: {release: 'shop/api:1', ready: true}")
)

func kubeconfig(server string) object {
	return obj("v1 Secret a/b", "data: {config: "+base64.StdEncoding.EncodeToString([]byte("clusters:\n- cluster:\n    server: "+server+"\n"))+"}")
}

func provider(resources string) cluster {
	return append(grant("", "crossplane-system/ctl", allSecrets+", {apiGroups: [helm.crossplane.io], verbs: [update], resources: ["+resources+"]}"),
		controller("crossplane-system/p", "xpkg/provider-helm:v1.2.0"), providerConfig)
}

func (c cluster) and(objects ...object) cluster { return slices.Concat(c, objects) }

func init() {
	good := rev(1, "deployed")
	suspended := "spec: {suspend: true}"
	failing := helmRelease.with(conditions("Ready False UpgradeFailed cannot use " + password))
	held := helmRelease.with("metadata: {name: web}, spec: {dependsOn: [{name: api}]}, status: {history: null}", conditions("Ready False DependencyNotReady waits"))
	k3sJob := obj("batch/v1 Job kube-system/helm-install-api")
	scenarios["controller-failing"] = []scenario{
		{name: "Flux", cluster: flux.and(good, failing), severity: errorLevel, says: says("UpgradeFailed", "requestedAt")},
		{name: "Flux gave up after a rollback", severity: errorLevel, says: says("RetriesExceeded", "the real error", "resetAt"), cluster: flux.and(good, helmRelease.with(conditions(
			"Stalled True RetriesExceeded gave up", "Ready False RollbackSucceeded fine", "Released False UpgradeFailed the real error")))},
		{name: "a dependency that never comes", cluster: flux.and(held), severity: warning},
		{name: "an operator", cluster: shopOperator.and(good, shop.with(conditions("Deployed True", "ReleaseFailed True UpgradeError no"))), severity: errorLevel, says: says("rollout restart")},
		{name: "Crossplane rests at Synced=True", severity: errorLevel, causedBy: "release-failed", says: says("stopped trying", "no image"), cluster: cluster{
			rev(1, "failed"), providerConfig, crossplaneRelease.with(conditions("Synced True", "Ready False Unavailable"), "status: {atProvider: {state: failed, releaseDescription: no image}}"),
		}},
		{name: "Crossplane without its provider config", severity: errorLevel, causedBy: "release-failed", cluster: cluster{
			rev(1, "failed"), crossplaneRelease.with(conditions("Ready False Unavailable"), "status: {atProvider: {state: failed, revision: 1}}"),
		}},
		{name: "k3s says Failed=False", severity: errorLevel, destructive: true, says: says("7 times", "claims included"), cluster: cluster{helmChart, k3sJob, obj("v1 Pod kube-system/p",
			"metadata: {ownerReferences: [{apiVersion: batch/v1, kind: Job, name: helm-install-api}]}, status: {containerStatuses: [{restartCount: 7}]}")}},
		{name: "Fleet", cluster: cluster{good, bundleDeployment.with(conditions("Deployed False Error no chart"))}, severity: errorLevel, says: says("no chart")},
		{name: "k3s, healthy", cluster: cluster{good, helmChart, k3sJob.with(conditions("Complete True"))}},
		{name: "suspended", cluster: flux.and(good, failing.with(suspended))},
		{name: "just waiting", cluster: flux.and(held.with("status: {conditions: [{type: Ready, status: 'False', reason: DependencyNotReady, lastTransitionTime: '" + ago(time.Minute) + "'}]}"))},
		{name: "Crossplane, paused", cluster: cluster{good, providerConfig, crossplaneReady.with(conditions("Synced False ReconcilePaused"))}},
		{name: "another group's Release", cluster: cluster{obj("example.com/v1 Release api", conditions("Synced False ReconcileError no"))}},
	}
	scenarios["controller-disagrees"] = []scenario{
		{name: "Ready, but pending", cluster: flux.and(rev(1, "pending-install"), helmRelease), severity: warning, causedBy: "release-pending", says: says("Ready=True")},
		{name: "someone else upgraded", cluster: flux.and(rev(2, "deployed"), helmRelease), severity: warning, says: says("last saw revision 1")},
		{name: "the notes are not quoted", cluster: shopOperator.and(rev(1, "failed"), shop), severity: warning, causedBy: "release-failed", never: says("log in")},
		{name: "Crossplane has not polled yet", cluster: cluster{revision{number: 2, status: "failed", age: 8 * time.Minute}.record(), providerConfig, crossplaneReady}},
		{name: "suspended", cluster: flux.and(rev(2, "failed"), helmRelease.with(suspended))},
		{name: "a namesake in another cluster", cluster: cluster{rev(1, "failed"), remoteConfig, crossplaneReady}},
	}
	silent := obj("example.com/v1 Shop shop/new")
	scenarios["controller-status-missing"] = []scenario{
		{name: "denied", cluster: provider("releases").and(good, crossplaneRelease), severity: warning, causedBy: "rbac-status-denied"},
		{name: "RBAC was not collected", cluster: cluster{good, providerConfig, crossplaneRelease}, partial: true, severity: warning, says: says("usual cause")},
		{name: "never looked at", cluster: shopOperator.and(good, shop, silent), severity: warning, says: says("likely")},
		{name: "new", cluster: shopOperator.and(good, shop, silent.with("metadata: {creationTimestamp: '"+ago(time.Minute)+"'}"))},
		{name: "outside the operator's namespace", cluster: shopOperator[:2].and(good, shop, silent.with("metadata: {namespace: other}"),
			controller("shop-system/operator", "op:1").with(containers("[{name: manager, env: [{name: WATCH_NAMESPACE, value: shop}]}]")))},
	}
	gateway := obj("example.com/v1 Gateway shop/api")
	twin := helmRelease.with("metadata: {name: twin, creationTimestamp: '" + ago(time.Hour) + "'}, spec: {releaseName: api}")
	scenarios["release-name-collision"] = []scenario{
		{name: "the loser is the only one of its kind", cluster: shopOperator.and(operatorOf("gateway", "gateways, gateways/status")...).and(good, shop, gateway),
			severity: errorLevel, says: says("delete gateway.example.com/api"), never: says("delete shop.", "finalizers")},
		{name: "known only from the log", cluster: cluster{good, shop, gateway}, partial: true, severity: errorLevel, says: says("the log says"),
			log: `{"level":"error","msg":"Failed to get release manager","namespace":"shop","name":"api","kind":"Gateway","error":"duplicate release name"}`},
		{name: "both hold the finalizer", severity: errorLevel, says: says("--replicas 0", `"finalizers":null`, "delete shop.example.com/api --cascade=orphan", "--replicas 1"),
			cluster: shopOperator.and(revision{chart: "gateway"}.record(), shop.with(deployedAs("api", service)),
				shop.with("kind: Gateway, metadata: {uid: b}, status: {deployedRelease: {manifest: '# Source: gateway/x'}}"))},
		{name: "two HelmReleases", cluster: flux.and(good, helmRelease, twin), severity: errorLevel, says: says(`patch helmrelease.helm.toolkit.fluxcd.io/twin --type merge -p '{"spec":{"suspend":true}}'`)},
		{name: "a namesake that no Helm operator serves", cluster: shopOperator.and(good, shop, gateway)},
		{name: "one deploys to another cluster", cluster: flux.and(good, helmRelease, twin.with("spec: {kubeConfig: {}}"))},
		{name: "policies that overrule deletionPolicy", severity: errorLevel, says: says(`"managementPolicies":["Observe"]`), cluster: cluster{good, providerConfig, crossplaneReady, crossplaneReady.with(
			"metadata: {name: twin, annotations: {crossplane.io/external-name: api}}, spec: {managementPolicies: [Observe, Create, Update, Delete]}")}},
		{name: "the lone loser's operator spells its verbs out", severity: errorLevel, says: says("likely"), cluster: shopOperator.and(good, shop, gateway, controller("gw/operator", "op:1")).and(
			grant("", "gw/ctl", "{apiGroups: ['', example.com], resources: [secrets, gateways, gateways/status], verbs: [create, update, delete]}")...)},
		{name: "two clusters that the input does not identify", cluster: cluster{good, crossplaneReady, crossplaneReady.with("metadata: {name: twin, annotations: {crossplane.io/external-name: api}}")}},
		{name: "one only observes", cluster: cluster{good, providerConfig, helmRelease, crossplaneReady.with("spec: {managementPolicies: [Observe, LateInitialize]}")}},
		{name: "Fleet, for two downstream clusters", cluster: cluster{bundleDeployment.with("metadata: {namespace: cluster-a}"), bundleDeployment.with("metadata: {namespace: cluster-b}")}},
	}
	oldWeb := web.with("metadata: {name: " + oldName + "-web}")
	oldClaim := claim.with("metadata: {name: " + oldName + "-data}")
	old := func(renders ...object) cluster {
		return cluster{revision{name: oldName, renders: renders}.record()}.and(renders...)
	}
	blocked := shop.with(deployedAs(oldName), conditions("Deployed True", "ReleaseFailed True InstallError rendered manifests contain a resource that already exists"))
	scenarios["legacy-release-name"] = []scenario{
		{name: "blocks the install", cluster: old(oldWeb, claim).and(blocked), severity: errorLevel, destructive: true,
			says: says("Retain", "annotate persistentvolumeclaim/data", "rollout status deployment/api-web", "delete deployment/"+oldName+"-web"), never: says("delete persistentvolumeclaim")},
		{name: "a workload that cannot be adopted", severity: errorLevel, destructive: true, says: says("delete deployment/api\n"), never: says("annotate deployment"),
			cluster: old(web.with("spec: {selector: {matchLabels: {instance: " + oldName + "}}}")).and(blocked)},
		{name: "runs beside its successor", cluster: old(oldWeb, oldClaim).and(good, shop), severity: warning, destructive: true, says: says("beside it", "Move the data"), never: says("delete persistentvolumeclaim")},
		{name: "known from the status alone", cluster: cluster{blocked.with(deployedAs(oldName, claim.with("spec: null")))}, partial: true, severity: errorLevel, says: says("persistentvolumeclaim/data", "{.spec.volumeName}")},
		{name: "a workload that was marked by hand goes first", severity: errorLevel, destructive: true, says: says("delete deployment/api\nIf the install fails"),
			cluster: old(claim, web.with("spec: {selector: {matchLabels: {instance: "+oldName+"}}}").of("api")).and(blocked)},
		{name: "restored, with a new UID and no old status", severity: errorLevel, destructive: true, says: says("annotate persistentvolumeclaim/data"),
			cluster: old(claim).and(blocked.with("metadata: {uid: 11111111-1d6d-4806-85d3-55ca7615e6a9}, status: {deployedRelease: null}"))},
		{name: "an old operator's failed upgrade", cluster: old(oldWeb).and(shop.with(deployedAs(oldName), conditions("Deployed True", "ReleaseFailed True UpdateError no"))), severity: info},
		{name: "the operator is still old", cluster: old().and(shop.with(deployedAs(oldName))), severity: info},
		{name: "a suffix of another UID", cluster: old().and(good, shop.with("metadata: {uid: 11111111-1d6d-4806-85d3-55ca7615e6a9}"))},
	}
	scenarios["release-target-changed"] = []scenario{
		{name: "the chart, with a claim", cluster: cluster{rev(1, "deployed", claim), helmRelease.with(suspended, "spec: {chart: {spec: {chart: other}}}")}, severity: errorLevel, says: says("from api to other", "shop/data")},
		{name: "the target namespace", cluster: cluster{good, helmRelease.with(suspended, "spec: {targetNamespace: web}")}, severity: warning, says: says(`"releaseName":"api"`)},
		{name: "a path in Git", cluster: cluster{good, helmRelease.with(suspended, "spec: {chart: {spec: {chart: ./deploy, sourceRef: {kind: GitRepository}}}}")}},
		{name: "the name that it has", cluster: cluster{good, helmRelease.with(suspended, "spec: {releaseName: api, chart: {spec: {version: 9.0.0}}}")}},
	}
	scenarios["release-not-found"] = []scenario{
		{name: "Flux", cluster: flux.and(helmRelease), severity: errorLevel},
		{name: "Fleet's local cluster", cluster: cluster{bundleDeployment}, severity: errorLevel},
		{name: "Secrets were not collected", cluster: flux.and(helmRelease), partial: true},
		{name: "another cluster", cluster: flux.and(helmRelease.with("spec: {kubeConfig: {}}"))},
		{name: "a kubeconfig that points back here", cluster: cluster{crossplaneReady, remoteConfig, kubeconfig("https://kubernetes.default.svc")}, severity: errorLevel},
		{name: "a kubeconfig of another cluster", cluster: cluster{crossplaneReady, remoteConfig, kubeconfig("https://edge.example.com")}},
		{name: "no provider config", cluster: cluster{crossplaneReady}},
		{name: "a shortened name", cluster: cluster{
			revision{name: "business-analytics-quarterly-revenue-rep-a7882a546eed"}.record(),
			helmRelease.with("metadata: {name: quarterly-revenue-report-runner-for-emea}, spec: {targetNamespace: business-analytics}, status: {history: null, lastReleaseRevision: 1}"),
		}},
	}
	owned := good.with("metadata: {ownerReferences: [{apiVersion: example.com/v1, kind: Shop, name: api, uid: 5c9617ae-1d6d-4806-85d3-55ca7615e6a9}]}")
	deleted := shop.with("metadata: {deletionTimestamp: '" + ago(time.Second) + "'}")
	const stopped = "spec: {replicas: 0}, status: null"
	stoppedOperator, unlisted := shopOperator[:2].and(shopOperator[2].with(stopped)), deleted.with(deployedAs("api", obj("v1 Namespace team")))
	scenarios["record-gc-hazard"] = []scenario{
		{name: "possible", cluster: cluster{owned, shop, leaked}, severity: info, says: says("uninstall-wait=true")},
		{name: "under way", cluster: cluster{deleted, leaked}, severity: errorLevel, destructive: true, says: says("Namespace team")},
		{name: "only the status lists what is exposed", cluster: stoppedOperator.and(unlisted), partial: true, severity: warning, destructive: true, says: says("If Shop", "Namespace team")},
		{name: "records not collected, and the operator is at work", cluster: shopOperator.and(unlisted), partial: true, severity: info, destructive: true},
		{name: "guarded", cluster: cluster{owned, leaked, shop.with("metadata: {annotations: {helm.sdk.operatorframework.io/uninstall-wait: 'true'}}")}},
		{name: "the record is not owned", cluster: cluster{good, shop, leaked}},
	}
	fluxService, leftover := service.of("api").with(fluxLabels), obj("source.toolkit.fluxcd.io/v1 HelmChart flux-system/shop-api")
	scenarios["release-abandoned"] = []scenario{
		{name: "Flux", cluster: cluster{good, fluxService, leftover}, severity: warning, destructive: true, says: says("HelmRelease shop/api")},
		{name: "an operator", cluster: cluster{good, leaked}, severity: warning, destructive: true, says: says("Shop shop/api")},
		{name: "another cluster's Flux", cluster: cluster{good, fluxService}},
		{name: "HelmReleases were not collected", cluster: cluster{good, fluxService, leftover}, partial: true},
	}
	scenarios["controller-not-running"] = []scenario{
		{name: "scaled to 0", cluster: cluster{good, helmRelease, fluxController.with(stopped)}, severity: warning, says: says("--replicas 1")},
		{name: "a deletion must be guarded first", cluster: stoppedOperator.and(deleted, leaked), severity: errorLevel, destructive: true,
			says: says("uninstall-wait=true\nUnless it was stopped")},
		{name: "also where records were not collected", cluster: stoppedOperator.and(unlisted), partial: true, severity: errorLevel, destructive: true, says: says("uninstall-wait=true\nUnless")},
		{name: "a collision must be undone first", cluster: stoppedOperator.and(good, deleted, shop.with("kind: Gateway, metadata: {uid: b}")), severity: errorLevel, causedBy: "release-name-collision"},
		{name: "restarting", cluster: cluster{good, helmRelease, fluxController.with("status: {readyReplicas: 0, conditions: [{type: Available, lastTransitionTime: '" + ago(time.Minute) + "'}]}")}},
		{name: "another shard runs", cluster: cluster{good, helmRelease, fluxController, fluxController.with("metadata: {name: shard}", stopped)}},
		{name: "nothing depends on it", cluster: cluster{good, fluxController.with(stopped)}},
	}
	asTenant, noUpdate := helmRelease.with("spec: {serviceAccountName: tenant}"), "{apiGroups: [''], resources: [secrets], verbs: [get, list, create, patch, delete]}"
	tenant := func(rules string) cluster { return flux.and(grant("shop", "shop/tenant", rules)...).and(good) }
	toGroup := func(group string) cluster {
		return cluster{
			obj(rbacAPI+"ClusterRole edit", "aggregationRule: {clusterRoleSelectors: [{matchLabels: {to: edit}}]}"),
			obj(rbacAPI+"ClusterRole part", "metadata: {labels: {to: edit}}, rules: ["+allSecrets+"]"),
			obj(rbacAPI+"RoleBinding shop/all", "roleRef: {kind: ClusterRole, name: edit}, subjects: [{kind: Group, name: '"+group+"'}]"),
		}
	}
	refusal := conditions(`Ready False StateError secrets is forbidden: User "system:serviceaccount:shop:tenant" cannot list resource "secrets" in API group "" in the namespace "shop"`)
	scenarios["rbac-storage-denied"] = []scenario{
		{name: "no update", cluster: tenant(noUpdate).and(asTenant), severity: errorLevel, says: says("may not update", "patch role/shop-tenant", "confirmed")},
		{name: "no delete", cluster: tenant("{apiGroups: [''], resources: [secrets], verbs: [get, list, create, update]}").and(asTenant), severity: warning},
		{name: "for other names only", cluster: tenant(noUpdate + ", {apiGroups: [''], resources: [secrets], verbs: [update], resourceNames: [x]}").and(asTenant), severity: errorLevel},
		{name: "a ClusterRole is not widened", cluster: flux.and(grant("", "shop/tenant", noUpdate)...).and(good, asTenant), severity: errorLevel, says: says("-n shop create role "), never: says("patch clusterrole")},
		{name: "the default account", severity: errorLevel, says: says("shop/tenant"), cluster: tenant(noUpdate).and(helmRelease,
			fluxController.with("metadata: {resourceVersion: '2'}", containers("[{name: manager, image: helm-controller, args: [--default-service-account=tenant]}]")))},
		{name: "another namespace's group", cluster: tenant(noUpdate).and(toGroup("system:serviceaccounts:other")...).and(asTenant), severity: errorLevel},
		{name: "from the error alone", cluster: cluster{asTenant.with(refusal)}, partial: true, severity: errorLevel, says: says("may not list")},
		{name: "may not impersonate", cluster: grant("shop", "shop/tenant", allSecrets).and(good, asTenant, fluxController), severity: errorLevel, says: says("impersonate")},
		{name: "through a group and aggregation", cluster: tenant(noUpdate).and(toGroup("system:serviceaccounts:shop")...).and(asTenant)},
		{name: "some RBAC was not collected", cluster: tenant(noUpdate).and(asTenant), partial: true},
		{name: "mended since the error", cluster: tenant(allSecrets).and(asTenant.with(refusal))},
		{name: "another cluster", cluster: tenant(noUpdate).and(asTenant.with("spec: {kubeConfig: {}}"))},
	}
	scenarios["rbac-status-denied"] = []scenario{
		{name: "Crossplane", cluster: provider("releases").and(crossplaneRelease), severity: errorLevel, says: says(`"resources":["releases/status"]`)},
		{name: "releases/* is no wildcard", cluster: provider("releases, releases/*").and(crossplaneReady), severity: errorLevel, says: says("no longer changes")},
		{name: "an operator", cluster: operatorOf("shop", "shops").and(good, shop), severity: errorLevel, says: says("shops/status")},
		{name: "a mirrored image", severity: errorLevel, cluster: provider("releases")[:2].and(providerConfig, crossplaneRelease,
			controller("crossplane-system/provider-helm-1", "x").with(containers("[{name: package-runtime, image: 'mirror/helm:1'}]")))},
		{name: "*/status is one", cluster: provider("releases, '*/status'").and(crossplaneRelease)},
		{name: "an application that creates such resources", cluster: grant("", "shop/ctl", "{apiGroups: [example.com], verbs: ['*'], resources: [shops]}").and(controller("shop/operator-portal", "p:1"), good, shop)},
	}
}
