package inspect

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/labels"

	"github.com/helm-triage/helm-triage/analyzer/report"
)

// Values is `helm get values`; all lays them over the chart's defaults. Formats: table, json, yaml.
func (in *Inspector) Values(name string, number int, all bool) (*Answer, error) {
	s, err := in.subject(name, number)
	if err != nil {
		return nil, err
	}
	// One collector reports the user's values and nothing else of a payload.
	if err := in.needPayload(s.release, s.revision); err != nil && (all || s.revision.Values == nil) {
		return nil, err
	}
	values, heading := valueOf(s.revision.Values).Any, "USER-SUPPLIED VALUES:\n"
	if all {
		supplied, _ := values.(map[string]any)
		defaults, _ := valueOf(s.revision.Chart.Values).Any.(map[string]any)
		values, heading = overlay(defaults, supplied, true), "COMPUTED VALUES:\n"
	}
	values = s.document(values)
	s.asHelm("", values).formats["table"] = func(out *bytes.Buffer, style report.Style) error {
		out.WriteString(heading)
		return s.formats["yaml"](out, style)
	}
	return s.Answer, nil
}

// overlay merges maps key by key. A null takes a default away; at the top, even a default that is null.
func overlay(defaults, supplied map[string]any, atTop bool) map[string]any {
	merged := map[string]any{}
	maps.Copy(merged, defaults)
	for key, value := range supplied {
		below, hasDefault := defaults[key]
		belowFields, wasMap := below.(map[string]any)
		fields, isMap := value.(map[string]any)
		switch {
		case value == nil && (below != nil || hasDefault && atTop):
			delete(merged, key)
		case isMap && wasMap:
			merged[key] = overlay(belowFields, fields, false)
		default:
			merged[key] = value
		}
	}
	return merged
}

// Manifest is `helm get manifest`. Format: text.
func (in *Inspector) Manifest(name string, number int) (*Answer, error) {
	s, err := in.decoded(name, number)
	if err != nil {
		return nil, err
	}
	return s.asText(s.manifest(s.revision.Manifest.String()) + "\n"), nil
}

// Hooks is `helm get hooks`. Format: text.
func (in *Inspector) Hooks(name string, number int) (*Answer, error) {
	s, err := in.decoded(name, number)
	if err != nil {
		return nil, err
	}
	var text strings.Builder
	for _, hook := range s.revision.Hooks {
		fmt.Fprintf(&text, "---\n# Source: %s\n%s\n", hook.Path, s.manifest(hook.Manifest.String()))
	}
	return s.asText(text.String()), nil
}

// Notes is `helm get notes`. Format: text.
func (in *Inspector) Notes(name string, number int) (*Answer, error) {
	s, err := in.decoded(name, number)
	if err != nil {
		return nil, err
	}
	if notes := s.revision.Notes.String(); notes != "" {
		return s.asText("NOTES:\n" + s.Text(notes) + "\n"), nil
	}
	return s.asText(""), nil
}

type metadata struct {
	Name         string            `json:"name"`
	Chart        string            `json:"chart"`
	Version      string            `json:"version"`
	AppVersion   string            `json:"appVersion"`
	Annotations  map[string]string `json:"annotations,omitempty"`
	Dependencies []dependency      `json:"dependencies,omitempty"`
	Namespace    string            `json:"namespace"`
	Revision     int               `json:"revision"`
	Status       string            `json:"status"`
	DeployedAt   string            `json:"deployedAt"`
}

type dependency struct {
	Name         string   `json:"name"`
	Version      string   `json:"version,omitempty"`
	Repository   string   `json:"repository"`
	Condition    string   `json:"condition,omitempty"`
	Tags         []string `json:"tags,omitempty"`
	Enabled      bool     `json:"enabled,omitempty"`
	ImportValues []any    `json:"import-values,omitempty"`
	Alias        string   `json:"alias,omitempty"`
}

// Metadata is `helm get metadata`. Formats: table, json, yaml.
func (in *Inspector) Metadata(name string, number int) (*Answer, error) {
	s, err := in.decoded(name, number)
	if err != nil {
		return nil, err
	}
	revision, chart := s.revision, s.revision.Chart
	m := metadata{
		Name: revision.Name, Chart: chart.Name, Version: chart.Version, AppVersion: chart.AppVersion,
		Namespace: revision.Namespace, Revision: revision.Number, Status: revision.Status, DeployedAt: revision.LastDeployed.Format(time.RFC3339),
	}
	for field, into := range map[string]any{"annotations": &m.Annotations, "dependencies": &m.Dependencies} {
		text, _ := json.Marshal(s.document(valueOf(chart.Metadata).Get(field).Any)) // it was parsed from JSON
		_ = json.Unmarshal(text, into)                                              // and the loader checked its types
	}
	var names []string
	for _, dependency := range m.Dependencies {
		names = append(names, dependency.Name)
	}
	slices.Sort(names)
	return s.asHelm(fmt.Sprintf(
		"NAME: %s\nCHART: %s\nVERSION: %s\nAPP_VERSION: %s\nANNOTATIONS: %s\nDEPENDENCIES: %s\nNAMESPACE: %s\nREVISION: %d\nSTATUS: %s\nDEPLOYED_AT: %s\n",
		m.Name, m.Chart, m.Version, m.AppVersion, labels.Set(m.Annotations), strings.Join(names, ","), m.Namespace, m.Revision, m.Status, m.DeployedAt), m), nil
}
