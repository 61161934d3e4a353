package extract

import (
	"encoding/json"
	"regexp"
	"strings"
	"time"

	"github.com/helm-triage/helm-triage/loader/snapshot"
)

// maxRepeats bounds how often a repeated line is written out again.
const maxRepeats = 10_000

var plainName = regexp.MustCompile(`^[a-z0-9][a-z0-9.-]{0,252}$`)

func logFile(line snapshot.LogLine) string {
	if plainName.MatchString(line.PodNamespace) && plainName.MatchString(line.Pod) {
		return "logs/" + line.PodNamespace + "/" + line.Pod + ".log"
	}
	return "logs/other.log"
}

// logLines writes what was kept of a line, as a controller's structured log would have it.
func (m *masker) logLines(line snapshot.LogLine) string {
	entry := struct {
		Time      time.Time `json:"ts,omitzero"`
		Level     string    `json:"level"`
		Message   string    `json:"msg"`
		Kind      string    `json:"kind,omitempty"`
		Namespace string    `json:"namespace,omitempty"`
		Name      string    `json:"name,omitempty"`
		// KeptFor has the word by which the loader tells the lines that matter.
		KeptFor string `json:"keptFor"`
	}{Level: "info", Message: m.standIns.Text(line.Text), Kind: line.About.Kind, KeptFor: "release"}
	entry.Namespace, entry.Name = line.About.Namespace, line.About.Name
	// These come from fields that any program may use for anything.
	if !plainName.MatchString(entry.Name) || !plainName.MatchString(entry.Namespace) && entry.Namespace != "" {
		entry.Kind, entry.Namespace, entry.Name = "", "", ""
	}
	if line.IsError {
		entry.Level = "error"
	}
	at := func(moment time.Time) string {
		entry.Time = moment
		var text strings.Builder
		encoder := json.NewEncoder(&text)
		encoder.SetEscapeHTML(false)
		_ = encoder.Encode(entry) // texts, and a time that was parsed
		return text.String()
	}
	return strings.Repeat(at(line.First), min(max(line.Count, 1), maxRepeats)-1) + at(line.Time)
}
