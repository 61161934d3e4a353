package rules_test

import (
	"bytes"
	"cmp"
	"compress/gzip"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"mvdan.cc/sh/v3/syntax"
	"sigs.k8s.io/yaml"

	"github.com/helm-triage/helm-triage/analyzer"
	"github.com/helm-triage/helm-triage/analyzer/report"
	"github.com/helm-triage/helm-triage/loader"
)

const password = "pl4nted-Passw0rd"

var now = time.Date(2026, 6, 1, 12, 0, 0, 0, time.UTC)

func ago(d time.Duration) string { return now.Add(-d).Format(time.RFC3339) }

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// object is written as "apps/v1 Deployment shop/api", with its fields in YAML's flow style.
type object map[string]any

func obj(header string, fields ...string) object {
	parts := strings.Fields(header)
	o := object{"apiVersion": parts[0], "kind": parts[1]}
	metadata := map[string]any{"name": parts[2], "uid": "uid-" + parts[1] + "-" + parts[2], "creationTimestamp": ago(48 * time.Hour)}
	if namespace, name, found := strings.Cut(parts[2], "/"); found {
		metadata["namespace"], metadata["name"] = namespace, name
	}
	o["metadata"] = metadata
	return o.with(fields...)
}

// with returns a copy with more fields merged in.
func (o object) with(fields ...string) object {
	var merged map[string]any
	must(0, json.Unmarshal(must(json.Marshal(o)), &merged))
	for _, text := range fields {
		var more map[string]any
		must(0, yaml.Unmarshal([]byte("{"+text+"}"), &more))
		merge(merged, more)
	}
	return merged
}

func merge(into, from map[string]any) {
	for key, value := range from {
		inner, isMap := value.(map[string]any)
		switch existing, _ := into[key].(map[string]any); {
		case isMap && existing != nil:
			merge(existing, inner)
		case value == nil:
			delete(into, key)
		default:
			into[key] = value
		}
	}
}

// of stamps an object as Helm does for a release in shop.
func (o object) of(release string) object {
	return o.with(fmt.Sprintf("metadata: {labels: {app.kubernetes.io/managed-by: Helm}, "+
		"annotations: {meta.helm.sh/release-name: %s, meta.helm.sh/release-namespace: shop}}", release))
}

func manifest(objects ...object) (text string) {
	for _, o := range objects {
		text += "---\n# Source: api/templates/x.yaml\n" + string(must(yaml.Marshal(o.with("metadata: {uid: null, creationTimestamp: null}, status: null"))))
	}
	return text
}

// revision describes a record of the release shop/api, unless it says otherwise.
type revision struct {
	name, storage, status, description, chart, driver string
	number                                            int
	age                                               time.Duration
	renders, crds                                     []object
	// payload holds further fields of the payload, and stored replaces all of it.
	payload, stored string
}

func (r revision) record() object {
	name, number, status, at := cmp.Or(r.name, "api"), cmp.Or(r.number, 1), cmp.Or(r.status, "deployed"), ago(cmp.Or(r.age, 30*time.Hour))
	release := object{
		"name": name, "namespace": "shop", "version": number, "manifest": manifest(r.renders...), "config": object{"password": password},
		"info": object{"status": status, "description": r.description, "last_deployed": at},
		"chart": object{
			"metadata": object{"name": cmp.Or(r.chart, "api"), "version": "1.0.0"}, "files": []object{{"name": "crds/all.yaml", "data": []byte(manifest(r.crds...))}},
		},
	}.with(r.payload)
	var packed bytes.Buffer
	writer := gzip.NewWriter(&packed)
	must(writer.Write(must(json.Marshal(release))))
	must(0, writer.Close())
	data := cmp.Or(r.stored, base64.StdEncoding.EncodeToString(packed.Bytes()))
	if r.driver == "" {
		data = base64.StdEncoding.EncodeToString([]byte(data))
	}
	return obj(fmt.Sprintf("v1 %s %s/sh.helm.release.v1.%s.v%d", cmp.Or(r.driver, "Secret"), cmp.Or(r.storage, "shop"), name, number),
		fmt.Sprintf("metadata: {creationTimestamp: %q, labels: {owner: helm, name: %s, status: %s, version: '%d'}}, data: {release: %q}", at, name, status, number, data))
}

func rev(number int, status string, renders ...object) object {
	return revision{number: number, status: status, renders: renders}.record()
}

type cluster []object

// scenario is a cluster and what one rule must make of it. With no severity, it is a healthy look-alike
// for which the rule must stay silent.
type scenario struct {
	name     string
	cluster  cluster
	severity report.Severity
	// says must all be in the finding, and never must not.
	says, never []string
	causedBy    string
	destructive bool
	// partial leaves out --complete, so that only what is there is known.
	partial bool
	target  string
	log     string
}

// scenarios holds those of every rule, by its id.
var scenarios = map[string][]scenario{}

func analyze(t *testing.T, s scenario) *report.Report {
	t.Helper()
	input := s.log + "\n"
	for _, o := range s.cluster {
		input += "---\n" + string(must(yaml.Marshal(o)))
	}
	loaded := must(loader.Load(t.Context(), []string{"-"}, loader.Options{Stdin: strings.NewReader(input), Complete: !s.partial}))
	result := must(analyzer.Analyze(t.Context(), loaded, analyzer.Options{Now: now, TargetKubernetesVersion: s.target}))
	if len(result.Problems) > 0 {
		t.Errorf("problems: %v", result.Problems)
	}
	return result
}

func TestRules(t *testing.T) {
	for _, rule := range analyzer.Rules() {
		all := scenarios[rule.ID]
		if !slices.ContainsFunc(all, func(s scenario) bool { return s.severity != "" }) || !slices.ContainsFunc(all, func(s scenario) bool { return s.severity == "" }) {
			t.Errorf("%s needs a scenario where it fires and a look-alike where it does not", rule.ID)
		}
		if rule.Title == "" || rule.Explanation == "" || rule.Remedy == "" || rule.Proof == "" || len(rule.Needs) == 0 {
			t.Errorf("%s lacks one of its texts", rule.ID)
		}
		for _, s := range all {
			t.Run(rule.ID+"/"+s.name, func(t *testing.T) { checkScenario(t, rule.ID, s) })
		}
	}
}

func checkScenario(t *testing.T, rule string, s scenario) {
	result := analyze(t, s)
	if whole := string(must(json.Marshal(result))); strings.Contains(whole, password) || strings.Contains(whole, "%!") {
		t.Errorf("a leak or a format error: %s", whole)
	}
	found := slices.DeleteFunc(slices.Clone(result.Findings), func(f report.Finding) bool { return f.Rule != rule })
	if s.severity == "" || len(found) != 1 {
		if s.severity != "" || len(found) > 0 {
			t.Errorf("%d findings of the rule; all: %s", len(found), must(yaml.Marshal(result.Findings)))
		}
		return
	}
	finding, text := found[0], found[0].Summary+" "+string(found[0].Confidence)
	for _, evidence := range finding.Evidence {
		text += "\n" + evidence.Text
	}
	for _, fix := range finding.Fix {
		text += "\n" + fix.Description + "\n" + fix.Command
		if _, err := syntax.NewParser(syntax.Variant(syntax.LangPOSIX)).Parse(strings.NewReader(fix.Command), ""); err != nil {
			t.Errorf("%s: %v", fix.Command, err)
		}
	}
	text += "\n" + strings.Join(finding.Avoid, "\n")
	causes := slices.ContainsFunc(result.Findings, func(f report.Finding) bool { return f.Rule == s.causedBy && slices.Contains(finding.CausedBy, f.ID) })
	destructive := slices.ContainsFunc(finding.Fix, func(fix report.Fix) bool { return fix.Destructive })
	if finding.Severity != s.severity || causes != (s.causedBy != "") || destructive != s.destructive || len(finding.Evidence) == 0 ||
		s.severity != report.Info && len(finding.Fix)+len(finding.CausedBy) == 0 {
		t.Errorf("severity %s, cause found %t, destructive %t:\n%s", finding.Severity, causes, destructive, text)
	}
	for _, words := range s.says {
		if !strings.Contains(text, words) {
			t.Errorf("does not say %q:\n%s", words, text)
		}
	}
	for _, words := range s.never {
		if strings.Contains(text, words) {
			t.Errorf("says %q:\n%s", words, text)
		}
	}
}

const errorLevel, warning, info = report.Error, report.Warning, report.Info

func says(words ...string) []string { return words }

var (
	service = obj("v1 Service shop/api", "spec: {selector: {app: api}, ports: [{port: 80}]}")
	claim   = obj("v1 PersistentVolumeClaim shop/data", "spec: {volumeName: pv-1}")
	web     = obj("apps/v1 Deployment shop/api", "spec: {replicas: 1, template: {metadata: {labels: {app: api}}, "+
		"spec: {containers: [{name: app, image: 'api:1', env: [{name: LEVEL, value: info}]}]}}}, status: {replicas: 1, readyReplicas: 1}")
	webDown    = web.with("status: {readyReplicas: 0, unavailableReplicas: 1}")
	replicaSet = obj("apps/v1 ReplicaSet shop/api-1", "metadata: {ownerReferences: [{apiVersion: apps/v1, kind: Deployment, name: api}]}")
)

func containers(list string) string { return "spec: {template: {spec: {containers: " + list + "}}}" }

func pod(owner, status string) object {
	parts := strings.Fields(owner)
	return obj("v1 Pod shop/"+parts[2]+"-x", fmt.Sprintf("metadata: {ownerReferences: [{apiVersion: %s, kind: %s, name: %s}]}", parts[0], parts[1], parts[2]),
		"spec: {containers: [{name: app, image: 'api:2'}]}, status: {"+status+"}")
}

func waiting(reason string) string {
	return "phase: Pending, containerStatuses: [{name: app, state: {waiting: {reason: " + reason + "}}}]"
}

func conditions(list ...string) string {
	var entries []string
	for _, entry := range list {
		parts := append(strings.SplitN(entry, " ", 4), "", "")
		entries = append(entries, fmt.Sprintf("{type: %s, status: %q, reason: %q, message: %q, lastTransitionTime: %q}", parts[0], parts[1], parts[2], parts[3], ago(time.Hour)))
	}
	return "status: {conditions: [" + strings.Join(entries, ", ") + "]}"
}
