package collect

import (
	"slices"
	"strings"
	"testing"
	"unicode"

	"github.com/google/go-cmp/cmp"
	"mvdan.cc/sh/v3/syntax"
	"sigs.k8s.io/yaml"

	"github.com/helm-triage/helm-triage/analyzer/report"
	"github.com/helm-triage/helm-triage/loader/snapshot"
)

func TestLacking(t *testing.T) {
	release := func(namespace, manager, payload string) report.Release {
		return report.Release{
			ReleaseRef: report.ReleaseRef{Name: "web", Namespace: namespace, StorageNamespace: namespace},
			Manager:    manager, Revision: 1, History: []report.Revision{{Revision: 1, Payload: payload}},
		}
	}
	shop := []string{"shop"}
	for name, test := range map[string]struct {
		rule, resource, listedIn string
		release                  report.Release
		want                     Plan
	}{
		"payloads, of the only releases there are": {
			"resource-drift", records, "*", release("shop", "helm", "removed"), Plan{everything: true, logs: true, confined: true, namespaces: shop},
		},
		"payloads, and other namespaces unseen": {
			"resource-drift", records, "shop", release("shop", "helm", "removed"), Plan{everything: true, logs: true, namespaces: shop},
		},
		"payloads, under a controller": {
			"resource-drift", records, "*", release("shop", "flux", "removed"), Plan{everything: true, logs: true, namespaces: shop},
		},
		"a corrupt record": {"resource-drift", records, "*", release("shop", "helm", "corrupt"), Plan{}},
		"the version":      {"removed-api", version, "*", release("shop", "helm", "decoded"), Plan{namespaces: shop}},
		"a workload, whose pods and autoscalers come next": {
			"resource-missing", "deployments.apps", "shop", release("shop", "helm", "decoded"),
			Plan{kinds: []string{"deployments.apps", "horizontalpodautoscalers.autoscaling", "pods", "replicasets.apps"}, confined: true, namespaces: shop},
		},
		"a controller's resource, whose rights and log come next": {
			"controller-failing", "cache.example.com", "shop", release("shop", "operator", "decoded"),
			Plan{logs: true, namespaces: shop, kinds: []string{
				"cache.example.com", "clusterrolebindings.rbac.authorization.k8s.io", "clusterroles.rbac.authorization.k8s.io",
				"customresourcedefinitions.apiextensions.k8s.io", "deployments.apps", "pods", "replicasets.apps",
				"rolebindings.rbac.authorization.k8s.io", "roles.rbac.authorization.k8s.io",
			}},
		},
	} {
		t.Run(name, func(t *testing.T) {
			input := snapshot.New(snapshot.Contents{Listings: []snapshot.Listing{{Kind: snapshot.GroupKind{Kind: "Event"}, AllNamespaces: true}}})
			got, needed := Lacking(input, &report.Report{
				Snapshot: report.Snapshot{RecordsListedIn: []string{test.listedIn}},
				Releases: []report.Release{release("other", "helm", "decoded"), test.release},
				Skipped:  []report.Skipped{{Rule: test.rule, Resources: []string{test.resource}, Releases: []string{"shop/web"}}},
			})
			got.why, got.seen = "", nil
			if diff := cmp.Diff(test.want, got, cmp.AllowUnexported(Plan{})); diff != "" || needed != (test.want.namespaces != nil) {
				t.Errorf("needed is %t\n%s", needed, diff)
			}
		})
	}
}

func TestAManifestsOtherNamespacesAreCollectedToo(t *testing.T) {
	secret := snapshot.GroupKind{Kind: "Secret"}
	input := snapshot.New(snapshot.Contents{
		Revisions: []*snapshot.Revision{{Record: &snapshot.Object{Key: secret.In("shop", "record")}, Name: "web", Number: 1}},
		ParseManifest: func(string) ([]*snapshot.Object, bool) {
			return []*snapshot.Object{{Key: secret.In("monitoring", "scrape")}}, true
		},
	})
	plan, _ := Lacking(input, &report.Report{
		Releases: []report.Release{{ReleaseRef: report.ReleaseRef{Name: "web", Namespace: "shop", StorageNamespace: "shop"}, Revision: 1}},
		Skipped:  []report.Skipped{{Resources: []string{"secrets"}}},
	})
	if !slices.Equal(plan.namespaces, []string{"monitoring", "shop"}) {
		t.Errorf("namespaces are %q", plan.namespaces)
	}
}

func TestForgedNamesReachNoScript(t *testing.T) {
	forged := []string{"x'; forged '", "$(forged)", "x\nforged", "forged\n", "x’; forged ‘", "--forged", "../forged", `x", forged: "`, "x.y/forged"}
	for _, resources := range [][]string{{records}, {"services"}} {
		result := &report.Report{Skipped: []report.Skipped{{Resources: append(resources, forged...)}}}
		var objects []*snapshot.Object
		for _, name := range append(forged, "shop") {
			result.Releases = append(result.Releases, report.Release{ReleaseRef: report.ReleaseRef{Name: name, Namespace: name, StorageNamespace: name}})
			objects = append(objects, &snapshot.Object{Key: snapshot.GroupKind{Kind: "Namespace"}.In("", name)})
		}
		plan, _ := Lacking(snapshot.New(snapshot.Contents{Objects: objects}), result)
		for _, format := range Formats() {
			if text := must(render(plan, format)); strings.Contains(text, "forged") || format != troubleshoot && !strings.Contains(text, "'shop'") {
				t.Errorf("%s:\n%s", format, text)
			}
		}
	}
	for _, name := range forged {
		if _, err := Everything().In([]string{name}); err == nil {
			t.Errorf("%q passes for a namespace", name)
		}
	}
}

func TestScriptsArePOSIXAndASCII(t *testing.T) {
	for _, plan := range []Plan{Everything(), {}, {kinds: []string{"pods", "secrets"}, confined: true, namespaces: []string{"a", "b"}}} {
		if _, err := syntax.NewParser(syntax.Variant(syntax.LangPOSIX)).Parse(strings.NewReader(must(render(plan, "sh"))), "collect.sh"); err != nil {
			t.Error(err)
		}
		// Windows PowerShell reads a script that has no byte order mark in the system's code page.
		if strings.ContainsFunc(must(render(plan, "powershell")), func(r rune) bool { return r > unicode.MaxASCII }) {
			t.Error("the PowerShell script is not ASCII")
		}
	}
}

func TestTheTroubleshootSpecTakesRecordsInEachNamespace(t *testing.T) {
	var spec any
	if err := yaml.UnmarshalStrict([]byte(must(render(must(Everything().In([]string{"shop", "007"})), troubleshoot))), &spec); err != nil {
		t.Fatal(err)
	}
	var got []any
	for _, collector := range (snapshot.Value{Any: spec}).Get("spec", "collectors").Items() {
		if secret := collector.Get("secret"); secret.Exists() {
			got = append(got, secret.Any)
		}
	}
	in := func(namespace string) any {
		return map[string]any{"namespace": namespace, "selector": []any{"owner=helm"}, "key": "release", "includeValue": true}
	}
	if diff := cmp.Diff([]any{in("007"), in("shop")}, got); diff != "" {
		t.Error(diff)
	}
}
