package extract

import (
	"bytes"
	"cmp"
	"compress/gzip"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"regexp"
	"strings"
	"time"

	"github.com/helm-triage/helm-triage/loader/snapshot"
)

// largeRecord is the size from which a record's size is part of the diagnosis, and so is kept.
const largeRecord = 512 << 10

var encode = base64.StdEncoding.EncodeToString

// record returns a revision's Secret or ConfigMap, as Helm would have written it without the secrets.
func (m *masker) record(revision *snapshot.Revision) map[string]any {
	body := m.object(revision.Record, "data")
	switch stored := m.payload(revision); {
	case stored == "":
	case revision.Driver == snapshot.DriverChunked && revision.Payload != snapshot.PayloadRemoved && revision.Payload != snapshot.PayloadUnread:
		body["data"] = map[string]any{"chunk": stored}
	case revision.Driver == snapshot.DriverChunked:
	case revision.Driver == snapshot.DriverSecret:
		body["data"] = map[string]any{"release": encode([]byte(stored))}
	default:
		body["data"] = map[string]any{"release": stored}
	}
	return body
}

func (m *masker) payload(revision *snapshot.Revision) (stored string) {
	switch {
	case revision.Payload == snapshot.PayloadCorrupt:
		stored = corruptLike(revision.Fault)
	case revision.Payload != snapshot.PayloadDecoded && revision.Size > 0:
		return fmt.Sprintf("%d bytes long", revision.Size) // as must-gather puts it
	case revision.Payload != snapshot.PayloadDecoded:
		return ""
	case revision.Helm2:
		stored = encode(compress(m.helm2(revision)))
	default:
		stored = encode(compress(m.helm3(revision)))
	}
	if revision.Size >= largeRecord {
		// Base64 may have line breaks anywhere, and these take no room in the archive.
		stored += strings.Repeat("\n", max(revision.Size-len(stored), 0))
	}
	return stored
}

func compress(plain []byte) []byte {
	var packed bytes.Buffer
	writer := gzip.NewWriter(&packed)
	_, _ = writer.Write(plain) // into memory
	_ = writer.Close()
	return packed.Bytes()
}

var wrongField = regexp.MustCompile(`field "([\w.]+)"`)

// corruptLike returns a payload with the same fault and nothing else of the original, in which no
// secret could be found to replace it.
func corruptLike(fault string) string {
	packed := compress([]byte("This payload was corrupt, and is not in the extract."))
	switch field := wrongField.FindStringSubmatch(fault); {
	case strings.Contains(fault, "base64"):
		return "This payload was not base64, and is not in the extract."
	case strings.Contains(fault, "cut short"):
		packed = packed[:len(packed)/2]
	case strings.Contains(fault, "damaged"):
		packed[len(packed)-1]++
	case field != nil:
		sound := map[string]any{"version": 1, "info": map[string]any{}, "chart": map[string]any{"metadata": map[string]any{}}}
		wrongAnywhere := []any{map[string]any{"name": 0, "data": "!"}}
		text, _ := json.Marshal(with(sound, wrongAnywhere, strings.Split(field[1], ".")...)) // constants
		packed = compress(text)
	}
	return encode(packed)
}

// helmTime writes a moment as Helm does.
func helmTime(moment time.Time) string {
	if moment.IsZero() {
		return ""
	}
	return moment.Format(time.RFC3339Nano)
}

func (m *masker) helm3(revision *snapshot.Revision) []byte {
	release := map[string]any{
		"name": revision.Name, "namespace": revision.Namespace, "version": revision.Number,
		"info": map[string]any{
			"status": revision.Status, "description": m.standIns.Text(revision.Description),
			"first_deployed": helmTime(revision.FirstDeployed), "last_deployed": helmTime(revision.LastDeployed), "deleted": helmTime(revision.Deleted),
		},
		"config": m.content(revision.Values), "manifest": m.manifest(revision.Manifest.String()), "chart": m.helm3Chart(revision),
	}
	if revision.ApplyMethod != "" {
		release["apply_method"] = revision.ApplyMethod
	}
	var hooks []any
	for _, hook := range revision.Hooks {
		hooks = append(hooks, map[string]any{
			"name": hook.Name, "kind": hook.Kind, "path": hook.Path, "manifest": strings.TrimPrefix(m.manifest(hook.Manifest.String()), "---\n"),
			"events": hook.Events, "weight": hook.Weight, "delete_policies": hook.DeletePolicies,
			"last_run": map[string]any{"phase": hook.Phase, "started_at": helmTime(hook.Started), "completed_at": helmTime(hook.Completed)},
		})
	}
	release["hooks"] = hooks
	text, err := json.Marshal(release)
	m.err = cmp.Or(m.err, err)
	return text
}

type maskedChart struct {
	metadata, values any
	crds             string
}

func (m *masker) chart(chart *snapshot.Chart) maskedChart {
	masked, known := m.charts[chart]
	if !known {
		metadata := with(m.content(chart.Metadata), chart.Name, "name")
		metadata["version"], metadata["appVersion"] = chart.Version, chart.AppVersion
		masked = maskedChart{metadata, m.content(chart.Values), m.manifest(chart.CRDs.String())}
		m.charts[chart] = masked
	}
	return masked
}

// helm3Chart leaves out the templates and files: they are the vendor's, may hold keys, and no rule reads them.
func (m *masker) helm3Chart(revision *snapshot.Revision) map[string]any {
	chart, files := m.chart(revision.Chart), []any{}
	if chart.crds != "" {
		files = append(files, map[string]any{"name": "crds/all.yaml", "data": []byte(chart.crds)})
	}
	if revision.Size >= largeRecord && revision.Chart.LargestFile != "" {
		// Blank lines in place of the file that the advice names.
		files = append(files, map[string]any{"name": revision.Chart.LargestFile, "data": bytes.Repeat([]byte("\n"), revision.Chart.LargestFileBytes)})
	}
	return map[string]any{"metadata": chart.metadata, "values": chart.values, "templates": []any{}, "files": files}
}
