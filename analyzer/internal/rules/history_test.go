package rules_test

import (
	"strings"
	"time"
)

func hook(phase string) string {
	return "hooks: [{name: migrate, kind: Job, events: [pre-upgrade], manifest: 'apiVersion: batch/v1\n\nkind: Job\n\nmetadata: {name: migrate}', " +
		"last_run: {phase: " + phase + ", started_at: '" + ago(time.Second) + "'}}]"
}

var job = obj("batch/v1 Job shop/migrate")

func failed(description string, renders ...object) object {
	return revision{number: 2, status: "failed", description: `Upgrade "api" failed: ` + description, renders: renders}.record()
}

func run(first, count int, every time.Duration) (records cluster) {
	for i := range count {
		status := "superseded"
		if i == count-1 {
			status = "deployed"
		}
		records = append(records, revision{number: first + i, status: status, age: time.Duration(count-i) * every}.record())
	}
	return records
}

func tiller(status string) object {
	return obj("v1 ConfigMap shop/api.v1", "metadata: {labels: {OWNER: TILLER, NAME: api, VERSION: '1', STATUS: "+status+"}}")
}

func init() {
	pending := func(age time.Duration, payload string, renders ...object) object {
		return revision{number: 2, status: "pending-upgrade", age: age, payload: payload, renders: renders}.record()
	}
	good := rev(1, "deployed")
	scenarios["release-pending"] = []scenario{
		{name: "young", cluster: cluster{good, pending(time.Minute, "")}, severity: info, never: says("rollback")},
		{name: "within three timeouts", cluster: cluster{good, pending(15*time.Minute, "")}, severity: warning},
		{name: "old", cluster: cluster{good, pending(3*time.Hour, "")}, severity: errorLevel, says: says("for 3h", "helm rollback api 1 -n shop")},
		{name: "a hook still runs", cluster: cluster{good, pending(time.Hour, hook("Running")), job.with("status: {active: 1}")}, severity: warning, says: says("--no-hooks")},
		{name: "the rollback deletes a claim", cluster: cluster{good, pending(time.Hour, "", claim), claim.of("api")}, severity: errorLevel, destructive: true, says: says("PersistentVolumeClaim shop/data")},
		{name: "first install", cluster: cluster{rev(1, "pending-install")}, severity: errorLevel, destructive: true, says: says("upgrade --install"), never: says("helm rollback")},
		{name: "the client's clock is slow", cluster: cluster{good, pending(time.Minute, "info: {last_deployed: '2020-01-01T00:00:00Z'}")}, severity: info},
		{name: "ConfigMap driver", severity: errorLevel, says: says("HELM_DRIVER=configmap helm rollback"), cluster: cluster{
			revision{driver: "ConfigMap"}.record(), revision{number: 2, status: "pending-upgrade", driver: "ConfigMap"}.record(),
		}},
		{name: "stored elsewhere", severity: errorLevel, destructive: true, never: says("helm rollback api"), cluster: cluster{
			revision{storage: "store"}.record(), revision{number: 2, status: "pending-upgrade", storage: "store"}.record(),
		}},
		{name: "within Flux's longer timeout", severity: info, cluster: cluster{good, pending(20*time.Minute, ""), helmRelease.with("spec: {timeout: 30m}")}},
		{name: "Flux counts it as done, and RBAC was not collected", partial: true, severity: errorLevel, says: says("auth can-i update secrets --as system:serviceaccount:shop:tenant"),
			cluster: cluster{revision{status: "pending-install", age: 2 * time.Minute}.record(), helmRelease.with("spec: {serviceAccountName: tenant}")}},
		{name: "an interrupted revision is no target", severity: errorLevel, says: says("helm rollback api 1"), cluster: cluster{
			good, revision{number: 2, status: "superseded", description: "Preparing upgrade"}.record(), rev(3, "pending-rollback"),
		}},
		{name: "under a deployed revision", cluster: cluster{rev(9, "pending-upgrade"), rev(10, "deployed")}},
	}
	scenarios["release-failed"] = []scenario{
		{name: "timeout", severity: errorLevel, causedBy: "workload-unhealthy", says: says("helm rollback api 1"), cluster: cluster{
			good, failed("context deadline exceeded", webDown), webDown.of("api"), replicaSet, pod("apps/v1 ReplicaSet api-1", waiting("ImagePullBackOff")),
		}},
		{name: "quota", cluster: cluster{good, failed(`pods "x" is forbidden: exceeded quota: compute`)}, severity: errorLevel, says: says("ResourceQuota")},
		{name: "forbidden", cluster: cluster{good, failed(`roles is forbidden: User "ci" cannot create`)}, severity: errorLevel, says: says("Grant the user")},
		{name: "missing kind", cluster: cluster{good, failed(`no matches for kind "X"`)}, severity: errorLevel, says: says("CRD")},
		{name: "a selector", severity: errorLevel, destructive: true, says: says("delete deployment/api"), cluster: cluster{
			good, failed(`Deployment.apps "api" is invalid: spec.selector: field is immutable`, web),
		}},
		{name: "a claim is never deleted", severity: errorLevel, never: says("delete persistentvolumeclaim"), cluster: cluster{
			rev(1, "deployed", claim), failed(`PersistentVolumeClaim "data" is invalid: spec: Forbidden: spec is immutable after creation`, claim),
		}},
		{name: "the error holds a password", cluster: cluster{good, failed("cannot log in with " + password)}, severity: errorLevel, says: says("cannot log in with")},
		{name: "labels only", cluster: cluster{revision{status: "failed", stored: "99 bytes long"}.record()}, severity: errorLevel, says: says("not in the input")},
		{name: "under a deployed revision", cluster: cluster{failed("x"), rev(3, "deployed")}},
	}
	uninstalling := func(since time.Duration) object {
		return revision{status: "uninstalling", renders: []object{claim}, payload: "info: {deleted: '" + ago(since) + "'}, " + hook("Running")}.record()
	}
	scenarios["release-uninstalling"] = []scenario{
		{name: "on a hook", cluster: cluster{uninstalling(time.Hour)}, severity: errorLevel, destructive: true, says: says("migrate", "--no-hooks", "shop/data")},
		{name: "just begun", cluster: cluster{uninstalling(time.Minute)}, severity: info},
		{name: "history kept", cluster: cluster{rev(1, "uninstalled")}},
	}
	scenarios["no-deployed-revision"] = []scenario{
		{name: "after an uninstall", cluster: cluster{uninstalling(time.Hour)}, severity: errorLevel, causedBy: "release-uninstalling"},
		{name: "the deployed record was deleted", cluster: cluster{rev(1, "superseded")}, severity: warning},
		{name: "it may not have been collected", cluster: cluster{rev(1, "superseded")}, partial: true},
		{name: "a failed first install can be upgraded", cluster: cluster{rev(1, "failed")}},
	}
	scenarios["multiple-deployed-revisions"] = []scenario{
		{name: "two", cluster: cluster{rev(9, "deployed"), rev(10, "deployed")}, severity: warning, says: says("helm rollback api 10")},
		{name: "one for each of two releases", cluster: cluster{good, revision{name: "other"}.record()}},
	}
	broken := func(number int) object { return revision{number: number, stored: "H4sIAAAAAAAA/6tW"}.record() }
	scenarios["record-corrupt"] = []scenario{
		{name: "newest", cluster: cluster{rev(1, "superseded"), broken(2)}, severity: errorLevel, destructive: true, says: says("api.v2", "already exists")},
		{name: "old", cluster: cluster{broken(1), rev(2, "deployed")}, severity: warning, destructive: true},
		{name: "removed by the collector", cluster: cluster{revision{stored: "4000 bytes long"}.record()}},
	}
	scenarios["record-mismatch"] = []scenario{
		{name: "status label", cluster: cluster{rev(1, "failed").with("metadata: {labels: {status: deployed}}")}, severity: warning, says: says("status=failed")},
		{name: "a copy", cluster: cluster{good.with("metadata: {name: backup}")}, severity: warning, destructive: true},
		{name: "labels of the user's", cluster: cluster{good.with("metadata: {labels: {team: a}}")}},
	}
	scenarios["record-too-large"] = []scenario{
		{name: "by the collector's mark", cluster: cluster{revision{stored: "900000 bytes long"}.record()}, severity: warning, says: says("85%")},
		{name: "only an old one", cluster: cluster{revision{status: "superseded", stored: "900000 bytes long"}.record(), rev(2, "deployed")}},
	}
	scenarios["storage-namespace-split"] = []scenario{
		{name: "split", cluster: cluster{revision{storage: "store"}.record()}, severity: info, says: says("Do not run helm rollback")},
		{name: "only an object is elsewhere", cluster: cluster{rev(1, "deployed", obj("v1 Service other/x"))}},
	}
	scenarios["duplicate-release"] = []scenario{
		{name: "two drivers", cluster: cluster{good, revision{driver: "ConfigMap"}.record()}, severity: warning, destructive: true, says: says("delete configmap/"), never: says("delete secret/")},
		{name: "one name in two namespaces", cluster: cluster{good, revision{storage: "other", payload: "namespace: other"}.record()}},
	}
	scenarios["chart-changed"] = []scenario{
		{name: "once", cluster: cluster{rev(1, "superseded"), revision{number: 2, chart: "envoy"}.record()}, severity: info, says: says("chart api to chart envoy")},
		{name: "a new version", cluster: cluster{rev(1, "superseded"), revision{number: 2, payload: "chart: {metadata: {version: 2.0.0}}"}.record()}},
	}
	scenarios["manifest-emptied"] = []scenario{
		{name: "emptied", cluster: cluster{rev(1, "superseded", service), rev(2, "deployed")}, severity: warning, says: says("helm rollback api 1")},
		{name: "always empty", cluster: cluster{rev(1, "superseded"), rev(2, "deployed")}},
	}
	scenarios["upgrade-loop"] = []scenario{
		{name: "ten in an hour", cluster: run(1, 10, 5*time.Minute), severity: warning},
		{name: "pruned", cluster: append(run(500, 1, time.Minute), revision{number: 450, status: "superseded", age: time.Hour}.record()), severity: warning, says: says("51 revisions")},
		{name: "one record", cluster: cluster{revision{number: 138, age: time.Minute, payload: "info: {first_deployed: '" + ago(5*time.Minute) + "'}"}.record()}, severity: warning},
		{name: "nine in an hour", cluster: run(1, 9, time.Minute)},
		{name: "a busy day", cluster: run(300, 10, 20*time.Minute)},
	}
	scenarios["history-unbounded"] = []scenario{
		{name: "thirty", cluster: run(1, 30, time.Hour), severity: info, destructive: true, says: says("--history-max 10")},
		{name: "within the controller's limit", cluster: append(run(1, 30, time.Hour), helmRelease.with("spec: {maxHistory: 30}"))},
	}
	scenarios["helm2-release"] = []scenario{
		{name: "never migrated", cluster: cluster{tiller("DEPLOYED")}, severity: warning, destructive: true, says: says("--take-ownership")},
		{name: "migrated", cluster: cluster{tiller("DEPLOYED"), good}, severity: info, destructive: true},
		{name: "a ConfigMap with such a name", cluster: cluster{obj("v1 ConfigMap shop/api.v1", "data: {release: "+strings.Repeat("x", 8)+"}")}},
	}
}
