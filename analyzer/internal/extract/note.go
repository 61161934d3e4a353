package extract

import (
	"cmp"
	"path"
	"slices"

	"github.com/helm-triage/helm-triage/loader/snapshot"
)

// note is helm-triage-note.yaml, which loader/internal/layout/note.go reads.
type note struct {
	NoteVersion       int    `yaml:"noteVersion"`
	Collector         string `yaml:"collector"`
	CapturedAt        string `yaml:"capturedAt,omitempty"`
	ClockSource       string `yaml:"clockSource,omitempty"`
	KubernetesVersion string `yaml:"kubernetesVersion,omitempty"`
	// UnreadParts counts the problems of the original, whose messages name paths on its owner's machine.
	UnreadParts int            `yaml:"unreadParts,omitempty"`
	Holds       []heldFile     `yaml:"holds"`
	Proofs      []proof        `yaml:"proofs,omitempty"`
	Revisions   []bareRevision `yaml:"revisions,omitempty"`
	Discovery   []resourceList `yaml:"discovery,omitempty"`
}

type heldFile struct {
	File    string `yaml:"file"`
	Objects int    `yaml:"objects"`
}

// proof is what one list of the original still proves.
type proof struct {
	Covers []cover `yaml:"covers"`
}

type cover struct {
	Group         string            `yaml:"group,omitempty"`
	Kind          string            `yaml:"kind,omitempty"`
	Namespace     string            `yaml:"namespace,omitempty"`
	AllNamespaces bool              `yaml:"allNamespaces,omitempty"`
	Selector      map[string]string `yaml:"selector,omitempty,flow"`
	Inferred      bool              `yaml:"inferred,omitempty"`
}

// bareRevision is one that the collector gave without its Secret.
type bareRevision struct {
	Record           string `yaml:"record"`
	StorageNamespace string `yaml:"storageNamespace"`
	Name             string `yaml:"name"`
	Namespace        string `yaml:"namespace,omitempty"`
	Revision         int    `yaml:"revision"`
	Status           string `yaml:"status"`
	Updated          string `yaml:"updated,omitempty"`
	Chart            string `yaml:"chart,omitempty"`
	ChartVersion     string `yaml:"chartVersion,omitempty"`
	AppVersion       string `yaml:"appVersion,omitempty"`
	Values           any    `yaml:"values,omitempty"`
	// Payload is as Helm stores it.
	Payload string `yaml:"payload,omitempty"`
}

type resourceList struct {
	GroupVersion string     `yaml:"groupVersion"`
	Resources    []resource `yaml:"resources,flow"`
}

type resource struct {
	Name       string `yaml:"name"`
	Kind       string `yaml:"kind"`
	Namespaced bool   `yaml:"namespaced"`
}

func (m *masker) note(kept snapshot.Contents) *note {
	n := &note{
		NoteVersion: 1, Collector: "helm-triage extract", CapturedAt: helmTime(m.Now), ClockSource: m.ClockSource,
		KubernetesVersion: m.KubernetesVersion, UnreadParts: len(m.Problems),
	}
	if !m.Now.Equal(m.Snapshot.Now) {
		n.ClockSource = "--now"
	}
	places := map[snapshot.Source]int{}
	for _, listing := range kept.Listings {
		if _, seen := places[listing.Source]; !seen {
			places[listing.Source], n.Proofs = len(n.Proofs), append(n.Proofs, proof{})
		}
		entry := cover{listing.Kind.Group, listing.Kind.Kind, listing.Namespace, listing.AllNamespaces, m.selector(listing.Selector), listing.Inferred}
		n.Proofs[places[listing.Source]].Covers = append(n.Proofs[places[listing.Source]].Covers, entry)
	}
	for _, served := range m.Discovery {
		groupVersion := path.Join(served.Group, served.Version)
		at := slices.IndexFunc(n.Discovery, func(list resourceList) bool { return list.GroupVersion == groupVersion })
		if at < 0 {
			at, n.Discovery = len(n.Discovery), append(n.Discovery, resourceList{GroupVersion: groupVersion})
		}
		n.Discovery[at].Resources = append(n.Discovery[at].Resources, resource{served.Plural, served.Kind, served.Namespaced})
	}
	return n
}

// selector masks labels as they are masked on the objects.
func (m *masker) selector(labels snapshot.Pairs) map[string]string {
	plain, selector := map[string]any{}, map[string]string{}
	for _, label := range labels {
		plain[label.Key] = label.Value
	}
	for _, label := range (snapshot.Value{Any: m.standIns.Document(map[string]any{"labels": plain})}).Get("labels").Pairs() {
		selector[label.Key] = label.Value
	}
	return selector
}

func (m *masker) bareRevision(revision *snapshot.Revision) bareRevision {
	chart := cmp.Or(revision.Chart, &snapshot.Chart{})
	bare := bareRevision{
		Record: revision.Record.Name, StorageNamespace: revision.Record.Namespace, Name: revision.Name, Namespace: revision.Namespace,
		Revision: revision.Number, Status: revision.Status, Updated: helmTime(revision.LastDeployed), Payload: m.payload(revision),
		Chart: chart.Name, ChartVersion: chart.Version, AppVersion: chart.AppVersion,
	}
	if revision.Payload != snapshot.PayloadDecoded {
		bare.Values = withQuotes(m.content(revision.Values))
	}
	return bare
}
