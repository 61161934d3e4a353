package record

import (
	"errors"
	"strings"
	"time"

	"google.golang.org/protobuf/encoding/protowire"

	"github.com/helm-triage/helm-triage/loader/snapshot"
)

// helm2Statuses are Tiller's status codes, in Helm 3's words.
var helm2Statuses = []string{
	"unknown", "deployed", "uninstalled", "superseded", "failed", "uninstalling", "pending-install", "pending-upgrade", "pending-rollback",
}

func helm2Status(label string) string {
	switch label {
	case "DELETED":
		return "uninstalled"
	case "DELETING":
		return "uninstalling"
	case "":
		return "unknown"
	}
	return strings.ReplaceAll(strings.ToLower(label), "_", "-")
}

// message is a protobuf message, read by field number so that no generated code is needed.
type message struct {
	numbers map[protowire.Number]uint64
	parts   map[protowire.Number][][]byte
	valid   bool
}

func parseMessage(data []byte) message {
	m := message{numbers: map[protowire.Number]uint64{}, parts: map[protowire.Number][][]byte{}}
	for len(data) > 0 {
		field, kind, length := protowire.ConsumeField(data)
		if length < 0 {
			return m
		}
		_, _, tag := protowire.ConsumeTag(data)
		switch kind {
		case protowire.VarintType:
			m.numbers[field], _ = protowire.ConsumeVarint(data[tag:])
		case protowire.BytesType:
			part, _ := protowire.ConsumeBytes(data[tag:])
			m.parts[field] = append(m.parts[field], part)
		}
		data = data[length:]
	}
	m.valid = true
	return m
}

func (m message) bytes(field protowire.Number) []byte {
	if parts := m.parts[field]; len(parts) > 0 {
		return parts[len(parts)-1]
	}
	return nil
}

func (m message) text(field protowire.Number) string     { return string(m.bytes(field)) }
func (m message) message(field protowire.Number) message { return parseMessage(m.bytes(field)) }

func (m message) time(field protowire.Number) time.Time {
	const lastSecondOfYear9999 = 253402300799
	stamp := m.message(field).numbers
	if stamp[1] == 0 || stamp[1] > lastSecondOfYear9999 {
		return time.Time{}
	}
	return time.Unix(int64(stamp[1]), int64(stamp[2]%1e9)).UTC()
}

// helm2 reads a Tiller record. The field numbers are those of Helm 2's hapi.release.Release.
func (d *Decoder) helm2(revision *snapshot.Revision, data []byte) error {
	stored := parseMessage(data)
	if !stored.valid || stored.text(1) == "" {
		return errors.New("what it holds is not a Helm 2 release")
	}
	info, chart := stored.message(2), stored.message(3)
	status, metadata := info.message(1), chart.message(1)
	revision.Name, revision.Namespace, revision.Number = stored.text(1), stored.text(8), int(int32(stored.numbers[7]))
	revision.Status = "unknown"
	if code := status.numbers[1]; code < uint64(len(helm2Statuses)) {
		revision.Status = helm2Statuses[code]
	}
	revision.FirstDeployed, revision.LastDeployed, revision.Deleted = info.time(2), info.time(3), info.time(4)
	revision.Description, revision.Notes = info.text(5), d.store.Text(status.bytes(4))
	revision.Manifest, revision.Values = d.store.Text(stored.bytes(5)), d.helm2Values(stored.message(4))
	revision.Chart = &snapshot.Chart{
		Name: metadata.text(1), Version: metadata.text(4), AppVersion: metadata.text(13), Values: d.helm2Values(chart.message(4)),
	}
	for _, part := range stored.parts[6] {
		hook := parseMessage(part)
		revision.Hooks = append(revision.Hooks, snapshot.Hook{
			Name: hook.text(1), Kind: hook.text(2), Path: hook.text(3), Manifest: d.store.Text(hook.bytes(4)),
		})
	}
	return nil
}

func (d *Decoder) helm2Values(config message) snapshot.Content {
	text := []byte(config.text(1) + "\n")
	if d.tree.ParseYAML(text) != nil || !d.tree.Root().IsMap() {
		return nil
	}
	return d.store.Document(text, false)
}
