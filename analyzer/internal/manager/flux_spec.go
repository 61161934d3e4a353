package manager

import (
	"encoding/json"
	"fmt"
	"path"
	"regexp"
	"slices"

	"github.com/helm-triage/helm-triage/analyzer/internal/kube"
	"github.com/helm-triage/helm-triage/analyzer/internal/shell"
	"github.com/helm-triage/helm-triage/loader/snapshot"
)

// fluxRetarget compares the release that a HelmRelease has with the one that its spec now asks for.
func fluxRetarget(claim *Claim, wanted Target, body snapshot.Value) *Retarget {
	isCurrent := claim.Status.State == Ready && claim.Status.Headline.Generation == body.Get("metadata", "generation").Int()
	if isCurrent || !claim.Resource.Deleted.IsZero() {
		return nil
	}
	retarget, undo, has := &Retarget{}, map[string]any{}, claim.Release
	note := func(what, from, to string, path ...string) bool {
		if from != to {
			retarget.Changes = append(retarget.Changes, fmt.Sprintf("%s from %s to %s", what, from, to))
			retarget.Path = append([]string{"spec"}, path...)
		}
		return from != to
	}
	if note("release name", has.Name, wanted.Name, "releaseName") {
		undo["releaseName"] = has.Name
	}
	if note("target namespace", has.Namespace, wanted.Namespace, "targetNamespace") {
		undo["targetNamespace"], undo["releaseName"] = has.Namespace, has.Name
	}
	if note("storage namespace", has.StorageNamespace, wanted.StorageNamespace, "storageNamespace") {
		undo["storageNamespace"] = has.StorageNamespace
	}
	// From a Git repository or a bucket, the field is a path, which says nothing of the chart's name.
	chart := body.Get("spec", "chart", "spec")
	folder, name := path.Split(chart.Get("chart").String())
	if chart.Get("sourceRef", "kind").String() == "HelmRepository" && claim.Chart != "" &&
		body.Get("spec", "upgrade", "chartNameChangeStrategy").String() != "InPlaceUpdate" &&
		note("chart", claim.Chart, name, "chart", "spec", "chart") {
		undo["chart"] = map[string]any{"spec": map[string]any{"chart": folder + claim.Chart}}
	}
	if len(undo) == 0 {
		return nil
	}
	patch, _ := json.Marshal(map[string]any{"spec": undo}) // only strings and maps
	retarget.Undo.Description = "Unless you mean to start afresh, put the old value back before Flux acts." + andInGit
	retarget.Undo.Command = shell.On(claim.Resource.Key, "patch", "--type merge -p %s", string(patch))
	return retarget
}

// fluxIgnores evaluates spec.driftDetection.ignore and the opt-out on an object.
func fluxIgnores(spec snapshot.Value) func(*snapshot.Object, string) bool {
	const optOut = "helm.toolkit.fluxcd.io/driftDetection"
	rules := spec.Get("driftDetection", "ignore").Items()
	return func(object *snapshot.Object, pointer string) bool {
		if object.Labels.Get(optOut) == "disabled" || object.Annotations.Get(optOut) == "disabled" {
			return true
		}
		return slices.ContainsFunc(rules, func(rule snapshot.Value) bool {
			return isUnderAny(pointer, rule.Get("paths").Strings()) && fluxTargets(rule.Get("target"), object)
		})
	}
}

func fluxTargets(target snapshot.Value, object *snapshot.Object) bool {
	for field, value := range map[string]string{
		"group": object.Group, "version": path.Base(object.APIVersion), "kind": object.Kind, "name": object.Name, "namespace": object.Namespace,
	} {
		if pattern := target.Get(field).String(); pattern != "" {
			if matches, _ := regexp.MatchString("^(?:"+pattern+")$", value); !matches {
				return false
			}
		}
	}
	return kube.SelectsText(target.Get("labelSelector").String(), object.Labels) &&
		kube.SelectsText(target.Get("annotationSelector").String(), object.Annotations)
}
