package manager

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"slices"
	"strings"
	"time"

	"github.com/Masterminds/semver/v3"

	"github.com/helm-triage/helm-triage/analyzer/internal/kube"
	"github.com/helm-triage/helm-triage/analyzer/internal/rbac"
	"github.com/helm-triage/helm-triage/analyzer/internal/shell"
	"github.com/helm-triage/helm-triage/analyzer/report"
	"github.com/helm-triage/helm-triage/loader/snapshot"
)

var helmRelease = snapshot.GroupKind{Group: "helm.toolkit.fluxcd.io", Kind: "HelmRelease"}

// Flux is helm-controller, from the API v2beta1 to v2.
var Flux = &Manager{
	ID: "flux", Title: "Flux", Resources: []string{"helmreleases.helm.toolkit.fluxcd.io"}, StoresAnywhere: true,
	claims: func(cluster *Cluster) []*Claim {
		var claims []*Claim
		resources := cluster.OfKind(helmRelease)
		if len(resources) == 0 {
			return nil
		}
		controllers := fluxControllers(cluster)
		for _, resource := range resources {
			claims = append(claims, fluxClaim(resource, controllers))
		}
		return claims
	},
	trace: func(object *snapshot.Object) (snapshot.Key, bool) {
		name := object.Labels.Get("helm.toolkit.fluxcd.io/name")
		return helmRelease.In(object.Labels.Get("helm.toolkit.fluxcd.io/namespace"), name), name != ""
	},
}

// FluxLeftover returns the HelmChart that Flux made for a HelmRelease, which ties it to this cluster.
func FluxLeftover(s *snapshot.Snapshot, resource snapshot.Key) *snapshot.Object {
	for _, chart := range s.OfKind(snapshot.GroupKind{Group: "source.toolkit.fluxcd.io", Kind: "HelmChart"}) {
		if chart.Name == resource.Namespace+"-"+resource.Name {
			return chart
		}
	}
	return nil
}

type fluxController struct {
	*Controller
	flags map[string]string
}

func fluxControllers(cluster *Cluster) []fluxController {
	var controllers []fluxController
	for _, workload := range cluster.OfKind(kube.Deployment) {
		labelled := workload.Labels.Get("app.kubernetes.io/component") == "helm-controller"
		for i, container := range kube.PodSpec(workload).Get("containers").Items() {
			image := container.Get("image").String()
			name, _ := kube.SplitImage(image)
			// Rancher has a helm-controller too.
			if strings.HasSuffix(name, "helm-controller") && !strings.Contains(image, "rancher/") || labelled && container.Get("name").String() == "manager" {
				controllers = append(controllers, fluxController{controllerIn(workload, i), flagsOf(container)})
				break
			}
		}
	}
	return controllers
}

func flagsOf(container snapshot.Value) map[string]string {
	flags := map[string]string{}
	args := append(container.Get("command").Strings(), container.Get("args").Strings()...)
	for i, arg := range args {
		name, value, joined := strings.Cut(arg, "=")
		if !joined && i+1 < len(args) && !strings.HasPrefix(args[i+1], "-") {
			value = args[i+1]
		}
		flags[name] = value
	}
	return flags
}

func fluxControllerFor(resource *snapshot.Object, all []fluxController) (*Controller, map[string]string) {
	var watching []*Controller
	for _, c := range all {
		if (c.flags["--watch-all-namespaces"] != "false" || c.Workload.Namespace == resource.Namespace) &&
			kube.SelectsText(c.flags["--watch-label-selector"], resource.Labels) {
			watching = append(watching, c.Controller)
		}
	}
	chosen := theOne(watching)
	if at := slices.IndexFunc(all, func(c fluxController) bool { return c.Controller == chosen }); at >= 0 {
		return chosen, all[at].flags
	}
	return nil, nil
}

// fluxTarget is the release that a spec asks for.
func fluxTarget(resource *snapshot.Object, spec snapshot.Value) Target {
	name, target := resource.Name, spec.Get("targetNamespace").String()
	if target != "" {
		name = target + "-" + name
	}
	const longestName = 53
	if name = cmp.Or(spec.Get("releaseName").String(), name); len(name) > longestName {
		sum := sha256.Sum256([]byte(name))
		name = name[:40] + "-" + hex.EncodeToString(sum[:6])
	}
	return Target{name, cmp.Or(target, resource.Namespace), cmp.Or(spec.Get("storageNamespace").String(), resource.Namespace)}
}

func fluxClaim(resource *snapshot.Object, controllers []fluxController) *Claim {
	body := resource.Get()
	spec, status := body.Get("spec"), body.Get("status")
	claim := &Claim{
		Resource: resource, Release: fluxTarget(resource, spec), Paused: spec.Get("suspend").Bool(), StatusVerb: "patch",
		Status: fluxStatus(resource, status), Ignores: fluxIgnores(spec),
	}
	if spec.Get("kubeConfig").Exists() {
		claim.Location = Elsewhere
	}
	for _, dependency := range spec.Get("dependsOn").Items() {
		claim.DependsOn = append(claim.DependsOn,
			helmRelease.In(cmp.Or(dependency.Get("namespace").String(), resource.Namespace), dependency.Get("name").String()))
	}
	if history := status.Get("history").Items(); len(history) > 0 && claim.Status.Installed {
		wanted := claim.Release
		claim.Chart = history[0].Get("chartName").String()
		claim.Release = Target{
			cmp.Or(claim.Status.ReleaseName, wanted.Name), cmp.Or(history[0].Get("namespace").String(), wanted.Namespace),
			cmp.Or(status.Get("storageNamespace").String(), wanted.StorageNamespace),
		}
		claim.Retarget = fluxRetarget(claim, wanted, body)
	}

	var flags map[string]string
	claim.Controller, flags = fluxControllerFor(resource, controllers)
	if name := spec.Get("serviceAccountName").String(); name != "" {
		claim.ActsAs, claim.ActsAsAt = rbac.Account{Namespace: resource.Namespace, Name: name}, resource.At("spec", "serviceAccountName")
	} else if name := flags["--default-service-account"]; name != "" {
		claim.ActsAs, claim.ActsAsAt = rbac.Account{Namespace: resource.Namespace, Name: name}, claim.Controller.Workload.Source
	} else {
		claim.actAsController()
	}
	claim.Habits = fluxHabits(claim, spec, status)
	claim.Advice = fluxAdvice(claim)
	return claim
}

func fluxStatus(resource *snapshot.Object, status snapshot.Value) Status {
	conditions := kube.ConditionsOf(resource)
	ready, stalled := conditions.Get("Ready"), conditions.Get("Stalled")
	result := Status{Headline: ready, State: Working, Revision: status.Get("lastReleaseRevision").Int(), Seen: len(resource.Finalizers) > 0}
	result.Installed = result.Revision > 0 && ready.Status == "True"
	if history := status.Get("history").Items(); len(history) > 0 {
		result.ReleaseName, result.Revision = history[0].Get("name").String(), history[0].Get("version").Int()
		result.Installed = !strings.HasPrefix(history[0].Get("status").String(), "uninstall") && conditions.Get("Remediated").Reason != "UninstallSucceeded"
	}
	switch {
	case len(conditions) == 0:
		result.State = Silent
	case stalled.Status == "True":
		result.State, result.Headline, result.GaveUp = Failing, stalled, true
	case ready.Status == "True":
		result.State = Ready
	case ready.Status != "False" || ready.Reason == "Progressing":
	case ready.Reason == "DependencyNotReady" || isFetchingSource(ready):
		result.State = Waiting
	default:
		result.State, result.GaveUp = Failing, strings.Contains(ready.Message, "retries exhausted")
	}
	// After a remediation Ready speaks of the rollback; the error is in one of these.
	for _, detail := range []kube.Condition{conditions.Get("Released"), conditions.Get("TestSuccess")} {
		remediated := result.GaveUp || conditions.Get("Remediated").Type != "" && conditions.Get("Remediated").Reason == ready.Reason
		if result.State == Failing && remediated && detail.Status == "False" {
			result.Detail = detail
			break
		}
	}
	return result
}

func isFetchingSource(ready kube.Condition) bool {
	return (ready.Reason == "SourceNotReady" || ready.Reason == "ArtifactFailed") &&
		slices.ContainsFunc([]string{"has not been reconciled", "does not have an artifact", "building artifact", "in progress"},
			func(words string) bool { return strings.Contains(ready.Message, words) })
}

var firstFluxThatUnlocks = semver.MustParse("0.37.0")

func fluxHabits(claim *Claim, spec, status snapshot.Value) Habits {
	habits := Habits{HistoryLimit: 5, ForcesConflicts: true, ClearsPending: !status.Get("lastReleaseRevision").Exists()}
	if claim.Controller != nil {
		if version, err := semver.NewVersion(claim.Controller.Version); err == nil {
			habits.ClearsPending = !version.LessThan(firstFluxThatUnlocks)
		}
	}
	if !habits.ClearsPending {
		habits.HistoryLimit = 10
	}
	if spec.Get("maxHistory").Exists() {
		habits.HistoryLimit = spec.Get("maxHistory").Int()
	}
	for _, action := range []snapshot.Value{spec, spec.Get("install"), spec.Get("upgrade"), spec.Get("rollback")} {
		timeout, _ := time.ParseDuration(action.Get("timeout").String())
		habits.Timeout = max(habits.Timeout, timeout)
	}
	habits.Lag, _ = time.ParseDuration(spec.Get("interval").String())
	return habits
}

const andInGit = " Do the same in Git, or the next sync undoes it."

func fluxAdvice(claim *Claim) Advice {
	key := claim.Resource.Key
	// Flux acts on forceAt and resetAt only while they equal requestedAt.
	request := func(also string) string {
		const requested = `--overwrite reconcile.fluxcd.io/requestedAt=`
		if also == "" {
			return shell.On(key, "annotate", requested+`"$(date +%%s)"`)
		}
		return `now=$(date +%s) && ` + shell.On(key, "annotate", requested+`"$now" reconcile.fluxcd.io/%s="$now"`, shell.Trusted(also))
	}
	patch := func(spec string) string { return shell.On(key, "patch", "--type merge -p %s", `{"spec":`+spec+`}`) }
	advice := Advice{
		Values:       "spec.values (or valuesFrom) of " + key.String(),
		Rename:       "give it a spec.releaseName of its own",
		Retry:        step("Have Flux try again now.", request("")),
		Reapply:      step("Have Flux upgrade again, which puts back what the chart renders.", request("forceAt")),
		LimitHistory: step("Limit the history; the next upgrade prunes it."+andInGit, patch(`{"maxHistory":10}`)),
		Detach: []report.Fix{
			{Description: "Suspend " + key.String() + ", so that deleting it does not uninstall the release.", Command: patch(`{"suspend":true}`)},
			{Description: "Delete it." + andInGit, Command: shell.On(key, "delete", "")},
		},
	}
	if claim.Status.GaveUp {
		advice.Retry = step("Flux has stopped trying. A change of spec restarts it; if the cause lay elsewhere, reset its count of failures.", request("resetAt"))
	}
	if !claim.Habits.ClearsPending {
		advice.Unlock = step("Upgrade helm-controller and its CRDs to v0.37 or later, which unlocks a pending release by itself. This one never will.", "")
		advice.Reapply = step("Change the chart version or a value in "+key.String()+": this helm-controller cannot be made to upgrade otherwise.", "")
		if claim.Status.GaveUp {
			advice.Retry = step("Flux has stopped trying. Suspending and resuming resets its count of failures.",
				patch(`{"suspend":true}`)+" && "+patch(`{"suspend":false}`))
		}
	}
	if claim.Paused {
		resume := step(key.String()+" is suspended. Check why, and what has changed in its spec since, before you resume it.", patch(`{"suspend":false}`))
		advice.Retry, advice.Reapply = resume, slices.Concat(resume, advice.Reapply)
	}
	return advice
}
