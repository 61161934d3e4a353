package extract

import (
	"maps"
	"slices"

	"github.com/helm-triage/helm-triage/loader/snapshot"
)

// group is what a piece can take besides, all of it or none.
type group struct {
	keys []snapshot.Key
	logs []snapshot.Source
}

// Widen adds what it must for agrees to hold. A finding may rest on objects that belong to no release:
// that no role allows a request is shown only by all roles. Asking the rules themselves, rather than
// listing what each reads, keeps this right for new and custom rules.
func (p *Piece) Widen(agrees func(*snapshot.Snapshot) bool) {
	agreesWith := func(groups []*group) bool { return agrees(snapshot.New(p.with(groups).contents())) }
	if agreesWith(nil) {
		return
	}
	near, far := p.rest()
	needed := slices.Concat(near, far)
	var spare func(candidates []*group)
	spare = func(candidates []*group) {
		without := only(needed, func(g *group) bool { return !slices.Contains(candidates, g) })
		switch half := len(candidates) / 2; {
		case len(candidates) == 0:
		case agreesWith(without):
			needed = without
		case half > 0:
			spare(candidates[half:])
			spare(candidates[:half])
		}
	}
	spare(far)
	spare(near)
	*p = *p.with(needed)
}

func (p *Piece) with(groups []*group) *Piece {
	wider := *p
	wider.kept, wider.keptLogs, wider.bystanders = maps.Clone(p.kept), maps.Clone(p.keptLogs), maps.Clone(p.bystanders)
	for _, g := range groups {
		for _, key := range g.keys {
			wider.kept[key], wider.bystanders[key] = true, true
		}
		for _, source := range g.logs {
			wider.keptLogs[source] = true
		}
	}
	return &wider
}

// rest groups what the piece lacks by kind: near, in its own namespaces and outside any, and far.
func (p *Piece) rest() (near, far []*group) {
	type identity struct {
		kind   snapshot.GroupKind
		isNear bool
	}
	records, logs := snapshot.GroupKind{Kind: "records"}, snapshot.GroupKind{Kind: "logs"}
	groups, namespaces := map[identity]*group{}, p.namespaces()
	groupOf := func(kind snapshot.GroupKind, namespace string) *group {
		id := identity{kind, namespaces[namespace]}
		if groups[id] == nil {
			if groups[id] = new(group); id.isNear {
				near = append(near, groups[id])
			} else {
				far = append(far, groups[id])
			}
		}
		return groups[id]
	}
	isRecord := map[snapshot.Key]bool{}
	for _, revision := range p.Revisions {
		if key := revision.Record.Key; !p.kept[key] {
			g := groupOf(records, key.Namespace)
			g.keys, isRecord[key] = append(g.keys, key), true
		}
	}
	for _, object := range p.Objects {
		if !p.kept[object.Key] && !isRecord[object.Key] {
			g := groupOf(object.GroupKind, object.Namespace)
			g.keys = append(g.keys, object.Key)
		}
	}
	for _, line := range p.Logs {
		g := groupOf(logs, line.PodNamespace)
		g.logs = append(g.logs, line.Source)
	}
	return near, far
}

// namespaces returns those in which the piece has or seeks anything, and "" for the cluster's scope.
func (p *Piece) namespaces() map[string]bool {
	namespaces := map[string]bool{"": true}
	for key := range p.kept {
		namespaces[key.Namespace] = true
	}
	for _, release := range p.releases {
		namespaces[release.Namespace], namespaces[release.StorageNamespace] = true, true
	}
	return namespaces
}
