package inspect

import (
	"bytes"
	"encoding/json"
	"errors"
	"time"

	"sigs.k8s.io/yaml"

	"github.com/helm-triage/helm-triage/analyzer/report"
	"github.com/helm-triage/helm-triage/loader/snapshot"
)

// asHelm gives an answer Helm's three formats.
func (a *Answer) asHelm(table string, value any) *Answer {
	encoded := func(marshal func(any) ([]byte, error), end string) writer {
		return func(out *bytes.Buffer, _ report.Style) error {
			text, err := marshal(value)
			out.WriteString(inert(string(text)) + end)
			return err
		}
	}
	a.formats = map[string]writer{"table": textWriter(table), "json": encoded(json.Marshal, "\n"), "yaml": encoded(helmYAML, "")}
	return a
}

// helmYAML goes through JSON as Helm does, with the characters escaped that a YAML parser refuses.
func helmYAML(value any) ([]byte, error) {
	text, err := json.Marshal(value)
	if err == nil {
		text, err = yaml.JSONToYAML([]byte(inert(string(text))))
	}
	if err != nil {
		return nil, errors.New("this cannot be written as YAML; try -o json") // the cause may quote a value
	}
	return text, nil
}

func (a *Answer) asText(text string) *Answer {
	a.formats = map[string]writer{"text": textWriter(text)}
	return a
}

// storedZone keeps a time's offset but not the name that this machine has for it, so that the output
// is the same everywhere.
func storedZone(moment time.Time) time.Time {
	if _, offset := moment.Zone(); offset != 0 {
		return moment.In(time.FixedZone("", offset))
	}
	return moment.UTC()
}

// stamp is a time as Helm writes it in JSON, where an unset one is "".
func stamp(moment time.Time) string {
	if moment.IsZero() {
		return ""
	}
	return moment.Format(time.RFC3339Nano)
}

// updated is when a revision began: by its payload, or else by its record.
func updated(revision *snapshot.Revision) time.Time {
	if revision.LastDeployed.IsZero() && revision.Payload != snapshot.PayloadDecoded {
		return revision.Record.Created.UTC()
	}
	return storedZone(revision.LastDeployed)
}

func appVersion(revision *snapshot.Revision) string {
	if revision.Chart == nil {
		return ""
	}
	return revision.Chart.AppVersion
}

// payloadFault is "" for a payload that was decoded, so that what Helm can show keeps Helm's form.
func payloadFault(revision *snapshot.Revision) string {
	return map[snapshot.Payload]string{
		snapshot.PayloadRemoved: "removed", snapshot.PayloadUnread: "unread", snapshot.PayloadCorrupt: "corrupt",
	}[revision.Payload]
}
