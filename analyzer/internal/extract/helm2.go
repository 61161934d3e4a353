package extract

import (
	"slices"
	"time"

	"google.golang.org/protobuf/encoding/protowire"

	"github.com/helm-triage/helm-triage/loader/snapshot"
)

// tillerStatuses are in the order of Tiller's status codes.
var tillerStatuses = []string{
	"unknown", "deployed", "uninstalled", "superseded", "failed", "uninstalling", "pending-install", "pending-upgrade", "pending-rollback",
}

// message is a protobuf message, written by field number so that no generated code is needed.
type message []byte

func (m message) part(field protowire.Number, part message) message {
	return protowire.AppendBytes(protowire.AppendTag(m, field, protowire.BytesType), part)
}

func (m message) text(field protowire.Number, text string) message {
	return m.part(field, message(text))
}

func (m message) number(field protowire.Number, number int64) message {
	return protowire.AppendVarint(protowire.AppendTag(m, field, protowire.VarintType), uint64(number))
}

func (m message) time(field protowire.Number, moment time.Time) message {
	if moment.IsZero() {
		return m
	}
	return m.part(field, message{}.number(1, moment.Unix()).number(2, int64(moment.Nanosecond())))
}

// helm2 writes a Tiller record. The field numbers are those of Helm 2's hapi.release.Release.
func (m *masker) helm2(revision *snapshot.Revision) []byte {
	values := func(masked any) message {
		if masked == nil {
			return nil
		}
		return message{}.text(1, m.yaml(masked))
	}
	chart := revision.Chart
	info := message{}.part(1, message{}.number(1, int64(max(slices.Index(tillerStatuses, revision.Status), 0)))).
		time(2, revision.FirstDeployed).time(3, revision.LastDeployed).time(4, revision.Deleted).text(5, m.standIns.Text(revision.Description))
	metadata := message{}.text(1, chart.Name).text(4, chart.Version).text(13, chart.AppVersion)
	release := message{}.text(1, revision.Name).part(2, info).part(3, message{}.part(1, metadata).part(4, values(m.chart(chart).values))).
		part(4, values(m.content(revision.Values))).text(5, m.manifest(revision.Manifest.String()))
	for _, hook := range revision.Hooks {
		release = release.part(6, message{}.text(1, hook.Name).text(2, hook.Kind).text(3, hook.Path).text(4, m.manifest(hook.Manifest.String())))
	}
	return release.number(7, int64(revision.Number)).text(8, revision.Namespace)
}
