package rules_test

import "time"

func crd(name string, versions ...string) object {
	list := ""
	for _, version := range versions {
		list += "{name: " + version + ", served: true},"
	}
	return obj("apiextensions.k8s.io/v1 CustomResourceDefinition "+name+"s.example.com", "spec: {group: example.com, names: {kind: "+name+"}, versions: ["+list+"]}")
}

func init() {
	const keep = "metadata: {annotations: {helm.sh/resource-policy: keep}}"
	mine, hasService := service.of("api"), rev(1, "deployed", service)
	scenarios["orphaned-resources"] = []scenario{
		{name: "no record", cluster: cluster{mine, claim.of("api")}, severity: warning, says: says("2 objects", "upgrade --install")},
		{name: "no longer rendered", severity: warning, destructive: true, says: says("delete persistentvolumeclaim/data"), cluster: cluster{
			rev(1, "superseded", service, claim), rev(2, "deployed", service), mine, claim.of("api"),
		}},
		{name: "an operator's resource was deleted in the foreground", severity: warning, destructive: true, says: says("foreground", "--cascade=background", "the log says"),
			cluster: cluster{leaked}, log: `{"level":"info","msg":"Release not found","namespace":"shop","name":"api","kind":"Shop"}`},
		{name: "the same without the log", severity: warning, destructive: true, says: says("foreground"), cluster: cluster{leaked}},
		{name: "records were not collected", cluster: cluster{mine}, partial: true},
		{name: "copied to another namespace", cluster: cluster{rev(7, "deployed", service), mine, mine.with("metadata: {namespace: other}")}},
		{name: "kept", cluster: cluster{claim.of("api").with(keep)}},
		{name: "a child inherits the annotations", cluster: cluster{replicaSet.of("api")}},
		{name: "synced from a virtual cluster", cluster: cluster{mine.with("metadata: {labels: {vcluster.loft.sh/managed-by: dev}}")}},
		{name: "a mirrored copy", cluster: cluster{mine.with("metadata: {annotations: {reflector.v1.k8s.emberstack.com/reflects: a/b}}")}},
		{name: "only the label, as from helm template", cluster: cluster{service.with("metadata: {labels: {app.kubernetes.io/managed-by: Helm}}")}},
		{name: "Argo CD took it over", cluster: cluster{mine.with("metadata: {annotations: {argocd.argoproj.io/tracking-id: 'app:/Service:shop/api'}}")}},
		{name: "stored in another namespace", cluster: cluster{revision{storage: "store", renders: []object{service}}.record(), mine}},
		{name: "Flux's, by labels alone", cluster: cluster{revision{storage: "flux-system", stored: "9 bytes long"}.record(), mine.with(fluxLabels)}},
		{name: "in OLM's chunked storage", cluster: cluster{mine, obj("v1 Secret olm/sh.helm.release.v1.api.v1",
			"type: operatorframework.io/index.v1, metadata: {labels: {owner: operator-controller, name: api, version: '1', status: deployed}}")}},
	}
	scenarios["resource-missing"] = []scenario{
		{name: "deleted", cluster: cluster{hasService}, severity: errorLevel, says: says("Service shop/api", "confirmed")},
		{name: "a claim comes back empty", cluster: cluster{rev(1, "deployed", claim)}, severity: errorLevel, says: says("empty")},
		{name: "not collected", cluster: cluster{hasService}, partial: true},
		{name: "a failed upgrade dropped it", cluster: cluster{hasService, failed("x")}},
		{name: "a Job with a TTL", cluster: cluster{rev(1, "deployed", job.with("spec: {ttlSecondsAfterFinished: 0}"))}},
		{name: "cluster-scoped with a namespace set", cluster: cluster{
			rev(1, "deployed", obj("rbac.authorization.k8s.io/v1 ClusterRole shop/r")), obj("rbac.authorization.k8s.io/v1 ClusterRole r").of("api"),
		}},
	}
	hasWeb, edited := rev(1, "deployed", web), web.of("api").with(containers("[{name: app, image: 'api:2', env: [{name: LEVEL, value: info}]}]"))
	scaled := web.of("api").with("spec: {replicas: 5}")
	login := obj("v1 Secret shop/login", "stringData: {word: "+password+"}")
	liveLogin := func(data string) object { return login.of("api").with("stringData: null, data: {word: " + data + "}") }
	sized := func(cpu, more string) string {
		return containers("[" + more + "{name: app, resources: {limits: {cpu: " + cpu + "}}}]")
	}
	scenarios["resource-drift"] = []scenario{
		{name: "an image", cluster: cluster{hasWeb, edited}, severity: warning, says: says("containers[app].image", "api:2", "api:1")},
		{name: "by whom", severity: warning, says: says("kubectl-edit at 2026-06-01 11:00"), cluster: cluster{hasWeb, edited.with(
			`metadata: {managedFields: [{manager: kubectl-edit, time: '` + ago(time.Hour) + `', fieldsV1: {"f:spec": {"f:template": {"f:spec": {"f:containers": {'k:{"name":"app"}': {"f:image": {}}}}}}}}]}`)}},
		{name: "a variable is gone", cluster: cluster{hasWeb, web.of("api").with(containers("[{name: app, image: 'api:1', env: [{name: B}]}]"))}, severity: warning, says: says("env[LEVEL]")},
		{name: "a secret, by its key only", cluster: cluster{rev(1, "deployed", login), liveLogin("bmV3LXZhbHVl")}, severity: warning, says: says("data.word"), never: says("bmV3", "new-value", "cGw0")},
		{name: "scaled by hand", cluster: cluster{hasWeb, scaled}, severity: warning, says: says("spec.replicas")},
		{name: "autoscaled", cluster: cluster{hasWeb, scaled, obj("autoscaling/v2 HorizontalPodAutoscaler shop/h", "spec: {scaleTargetRef: {name: api}}")}},
		{name: "autoscalers were not collected", cluster: cluster{hasWeb, scaled}, partial: true},
		{name: "Flux ignores it", cluster: cluster{hasWeb, scaled, helmRelease.with("spec: {driftDetection: {ignore: [{paths: [/spec/replicas], target: {kind: Deploy.*}}]}}")}},
		{name: "the HelmRelease was not collected", cluster: cluster{hasWeb, edited.with(fluxLabels)}, partial: true},
		{name: "accents taken apart", cluster: cluster{rev(1, "deployed", service.with("metadata: {annotations: {a: \u00fc}}")), mine.with("metadata: {annotations: {a: u\u0308}}")}},
		{name: "stringData", cluster: cluster{rev(1, "deployed", login), liveLogin("cGw0bnRlZC1QYXNzdzByZA==")}},
		{name: "elided by must-gather", cluster: cluster{rev(1, "deployed", login), liveLogin("MTYgYnl0ZXMgbG9uZw==")}},
		{name: "hidden by Troubleshoot", cluster: cluster{hasWeb, web.of("api").with(containers("[{name: app, image: 'api:1', env: [{name: LEVEL, value: '***HIDDEN***'}]}]"))}},
		{name: "a quantity and a sidecar", cluster: cluster{rev(1, "deployed", web.with(sized("0.5", ""))), web.of("api").with(sized("500m", "{name: proxy},"))}},
		{name: "a later attempt applied it", cluster: cluster{hasWeb, failed("x", edited), edited}},
	}
	withExtra := web.with(containers("[{name: app, image: 'api:1', env: [{name: LEVEL, value: info}, {name: EXTRA, value: x}]}]"))
	history := cluster{rev(1, "superseded", web), failed("x", withExtra, service), rev(3, "deployed", web)}
	scenarios["failed-revision-residue"] = []scenario{
		{name: "a variable and an object", cluster: append(history[:3:3], withExtra.of("api"), mine), severity: warning, destructive: true, says: says("env[EXTRA]", "env/1", "delete service/api")},
		{name: "a rollback removed them", cluster: append(history[:3:3], web.of("api"))},
	}
	scenarios["ownership-conflict"] = []scenario{
		{name: "in the way of the upgrade", cluster: cluster{rev(1, "deployed"), failed("x", service), service}, severity: errorLevel, says: says("invalid ownership", "release-name=api")},
		{name: "annotated for another", cluster: cluster{hasService, service.of("next")}, severity: warning, says: says("shop/next")},
		{name: "Argo CD has it too", severity: warning, destructive: true, says: says("Argo CD"), cluster: cluster{
			hasService, mine.with("metadata: {annotations: {argocd.argoproj.io/tracking-id: 'app:/Service:shop/api'}}"),
		}},
		{name: "a copied tracking id", cluster: cluster{hasService, mine.with("metadata: {annotations: {argocd.argoproj.io/tracking-id: 'app:x.io/Shop:shop/main'}}")}},
		{name: "installed before Helm 3.2", cluster: cluster{hasService, service}},
	}
	other := func(renders ...object) object { return revision{name: "other", renders: renders}.record() }
	scenarios["shared-resource"] = []scenario{
		{name: "two releases", cluster: cluster{hasService, other(service), mine}, severity: warning, says: says("shop/api and shop/other both render", "resource-policy=keep")},
		{name: "one name in two namespaces", cluster: cluster{hasService, other(service.with("metadata: {namespace: other}"))}},
		{name: "kept by both", cluster: cluster{rev(1, "deployed", service.with(keep)), other(service.with(keep))}},
	}
	byScale := scaled.with(`metadata: {managedFields: [{manager: kubectl, fieldsV1: {"f:spec": {"f:replicas": {}}}}]}`)
	serverSide := revision{renders: []object{web}, payload: "apply_method: ssa"}.record()
	scenarios["field-manager-conflict"] = []scenario{
		{name: "from the error", severity: errorLevel, says: says(".spec.replicas", "--force-conflicts"), cluster: cluster{rev(1, "deployed"), failed(
			`conflict occurred while applying object shop/api apps/v1, Kind=Deployment: Apply failed with 1 conflict: conflict with "kubectl" using apps/v1: .spec.replicas`)}},
		{name: "from managedFields", cluster: cluster{serverSide, byScale}, severity: warning, says: says("kubectl owns")},
		{name: "client-side apply", cluster: cluster{hasWeb, byScale}},
		{name: "Flux forces conflicts", cluster: cluster{serverSide, byScale, helmRelease}},
	}
	oldJob := rev(1, "deployed", obj("batch/v1beta1 CronJob shop/nightly"))
	node := func(version string) object {
		return obj("v1 Node n", "status: {nodeInfo: {kubeletVersion: "+version+"}}")
	}
	scenarios["removed-api"] = []scenario{
		{name: "gone", cluster: cluster{oldJob, node("v1.25.0")}, severity: errorLevel, says: says("batch/v1beta1", "use batch/v1", "helm-triage repair", "confirmed")},
		{name: "no version known", cluster: cluster{oldJob}, severity: errorLevel, says: says("likely")},
		{name: "on the target", cluster: cluster{oldJob, node("v1.24.9")}, target: "1.25", severity: warning, never: says("repair")},
		{name: "a CRD's version", cluster: cluster{rev(1, "deployed", obj("example.com/v1beta1 plan shop/a")), crd("plan", "v1")}, severity: errorLevel},
		{name: "still served", cluster: cluster{oldJob, node("v1.24.9")}},
		{name: "the live object shows it served", cluster: cluster{oldJob, obj("batch/v1beta1 CronJob shop/nightly")}},
	}
	ships := func(crds ...object) object { return revision{crds: crds}.record() }
	withFields := func(fields string) object {
		return crd("plan").with("spec: {versions: [{name: v1, served: true, schema: {openAPIV3Schema: {properties: {" + fields + "}}}}]}")
	}
	scenarios["crd-stale"] = []scenario{
		{name: "a version", cluster: cluster{ships(crd("plan", "v1beta1", "v1")), crd("plan", "v1beta1")}, severity: warning, says: says("lacks version v1")},
		{name: "a whole CRD", cluster: cluster{ships(crd("restore", "v1")), crd("plan", "v1")}, severity: warning, says: says("not installed")},
		{name: "a field", cluster: cluster{ships(withFields("a: {}, b: {}")), withFields("a: {}")}, severity: warning, says: says("lacks b")},
		{name: "the cluster is ahead", cluster: cluster{ships(crd("plan", "v1alpha1")), crd("plan", "v1")}},
		{name: "a trimmed schema", cluster: cluster{ships(withFields("a: {}")), crd("plan", "v1")}},
		{name: "CRDs were not collected", cluster: cluster{ships(crd("plan", "v1"))}, partial: true},
	}
	hooked := func(status, phase string) object { return revision{status: status, payload: hook(phase)}.record() }
	scenarios["hook-failed"] = []scenario{
		{name: "its pod ended", severity: errorLevel, says: says("exit code 3"), cluster: cluster{
			hooked("failed", "Failed"), job, pod("batch/v1 Job migrate", "phase: Failed, containerStatuses: [{name: app, state: {terminated: {exitCode: 3}}}]"),
		}},
		{name: "its pod cannot pull", severity: errorLevel, causedBy: "workload-unhealthy", says: says("ImagePullBackOff", "not found"), cluster: cluster{
			hooked("pending-install", "Running"), job, pod("batch/v1 Job migrate", waiting("ImagePullBackOff")),
			obj("v1 Event shop/e", "type: Warning, reason: Failed, message: 'api:2: not found', involvedObject: {apiVersion: v1, kind: Pod, namespace: shop, name: migrate-x}"),
		}},
		{name: "still running", cluster: cluster{hooked("pending-install", "Running"), job.with("status: {active: 1}")}},
		{name: "copied by a rollback", cluster: cluster{revision{status: "failed", age: time.Millisecond, payload: "info: {last_deployed: '" + ago(0) + "'}, " + hook("Failed")}.record()}},
		{name: "of a deployed revision", cluster: cluster{hooked("deployed", "Failed")}},
	}
	with := func(workload object, status string) cluster {
		return cluster{hasWeb, workload.of("api"), replicaSet, pod("apps/v1 ReplicaSet api-1", status).with("metadata: {creationTimestamp: '" + ago(6*time.Minute) + "'}")}
	}
	scenarios["workload-unhealthy"] = []scenario{
		{name: "down", cluster: with(webDown, waiting("ImagePullBackOff")), severity: errorLevel, says: says("0 of 1", "api:2")},
		{name: "the old pod still serves", cluster: with(web.with("status: {replicas: 2}"), waiting("CrashLoopBackOff")), severity: warning, says: says("old ones", "--previous")},
		{name: "unschedulable", cluster: with(webDown, "conditions: [{type: PodScheduled, status: 'False', message: no nodes}]"), severity: errorLevel, says: says("no nodes")},
		{name: "no pod can be created", cluster: cluster{hasWeb, webDown.of("api").with(conditions("ReplicaFailure True FailedCreate exceeded quota"))}, severity: errorLevel, says: says("ResourceQuota")},
		{name: "starting", cluster: with(webDown, waiting("ContainerCreating"))},
		{name: "an evicted pod was replaced", cluster: with(web, "phase: Failed")},
	}
	terminating := func(since time.Duration) object {
		return claim.of("api").with("metadata: {finalizers: [kubernetes.io/pvc-protection], deletionTimestamp: '" + ago(since) + "'}")
	}
	scenarios["stuck-deletion"] = []scenario{
		{name: "a claim in use", severity: warning, destructive: true, says: says("Pod shop/user", "Retain"), cluster: cluster{
			rev(1, "deployed", claim), terminating(time.Hour), obj("v1 Pod shop/user", "spec: {volumes: [{persistentVolumeClaim: {claimName: data}}]}"),
		}},
		{name: "just deleted", cluster: cluster{rev(1, "deployed", claim), terminating(time.Minute)}},
	}
	refused := failed(`failed calling webhook "check.example.com": no endpoints available for service "api"`)
	webhook := obj("admissionregistration.k8s.io/v1 ValidatingWebhookConfiguration check",
		"webhooks: [{name: check.example.com, failurePolicy: Fail, clientConfig: {service: {namespace: shop, name: api}}}]")
	endpoint := func(ready string) object {
		return obj("discovery.k8s.io/v1 EndpointSlice shop/api-1", "metadata: {labels: {kubernetes.io/service-name: api}}, endpoints: [{conditions: {ready: "+ready+"}}]")
	}
	scenarios["webhook-unavailable"] = []scenario{
		{name: "its own", severity: errorLevel, causedBy: "workload-unhealthy", says: says("Ignore"),
			cluster: append(with(webDown, waiting("CrashLoopBackOff")), refused, webhook, mine, endpoint("false"))},
		{name: "another's is not switched off", cluster: cluster{refused, webhook, service, endpoint("false")}, severity: errorLevel, never: says("Ignore")},
		{name: "back again", cluster: cluster{refused, webhook, service, endpoint("true")}},
		{name: "no failure names it", cluster: cluster{hasService, webhook, mine, endpoint("false")}},
	}
}
