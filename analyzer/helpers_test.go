package analyzer_test

import (
	"bytes"
	"compress/gzip"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"sigs.k8s.io/yaml"

	"github.com/helm-triage/helm-triage/analyzer"
	"github.com/helm-triage/helm-triage/analyzer/report"
	"github.com/helm-triage/helm-triage/loader"
	"github.com/helm-triage/helm-triage/loader/snapshot"
)

const canary = "CANARY-s3cr3t-7f3a"

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func base64Of(text string) string { return base64.StdEncoding.EncodeToString([]byte(text)) }

func gzipOf(text string) string {
	var packed bytes.Buffer
	writer := gzip.NewWriter(&packed)
	must(writer.Write([]byte(text)))
	must(0, writer.Close())
	return packed.String()
}

// release is a Helm 3 release in the namespace shop. Its texts are YAML.
type release struct {
	name, chart, version, status         string
	revision                             int
	defaults, values, manifest, moreJSON string
}

func (r release) record() string {
	asJSON := func(text string) []byte { return must(yaml.YAMLToJSON([]byte(text))) }
	if r.status == "" {
		r.status = "deployed"
	}
	r.revision = max(r.revision, 1)
	payload := fmt.Sprintf(`{"name":%q,"namespace":"shop","version":%d,"info":{"status":%q},"chart":{"metadata":{"name":%q,"version":%q},"values":%s},`+
		`"config":%s,"manifest":%s%s}`,
		r.name, r.revision, r.status, r.chart, r.version, asJSON(r.defaults), asJSON(r.values), must(json.Marshal(r.manifest)), r.moreJSON)
	return r.recordWith(base64Of(gzipOf(payload)))
}

func (r release) recordWith(stored string) string {
	return fmt.Sprintf(`---
apiVersion: v1
kind: Secret
type: helm.sh/release.v1
metadata:
  name: sh.helm.release.v1.%s.v%d
  namespace: shop
  creationTimestamp: "2026-01-02T03:04:05Z"
  labels: {owner: helm, name: %[1]q, version: "%[2]d", status: %q}
data:
  release: %s
`, r.name, max(r.revision, 1), r.status, base64Of(stored))
}

// object is an object of a release, as it is rendered and as it is live.
func object(releaseName, apiVersion, kind, name, rest string) string {
	return fmt.Sprintf(`---
apiVersion: %s
kind: %s
metadata:
  name: %q
  namespace: shop
  labels: {app.kubernetes.io/managed-by: Helm}
  annotations: {meta.helm.sh/release-name: %q, meta.helm.sh/release-namespace: shop}
%s
`, apiVersion, kind, name, releaseName, rest)
}

func loadText(t *testing.T, complete bool, texts ...string) *snapshot.Snapshot {
	t.Helper()
	return must(loader.Load(t.Context(), []string{"-"}, loader.Options{Stdin: strings.NewReader(strings.Join(texts, "")), Complete: complete}))
}

func analyze(t *testing.T, s *snapshot.Snapshot, options analyzer.Options) *report.Report {
	t.Helper()
	return must(analyzer.Analyze(t.Context(), s, options))
}

func writeFile(t *testing.T, name, text string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	must(0, os.WriteFile(path, []byte(text), 0o600))
	return path
}

func findingsOf(r *report.Report, rule string) (found []report.Finding) {
	for _, finding := range r.Findings {
		if finding.Rule == rule {
			found = append(found, finding)
		}
	}
	return found
}
