package report

import (
	"cmp"
	"slices"
	"strings"
)

// incident is one story: root causes, and the findings that follow from them.
type incident struct {
	severity Severity
	// causes have no cause in the report. symptoms come after what causes them.
	causes, symptoms []*Finding
	// release is the one that the story is told of; nil for a fault of the cluster that shows in none.
	release *Release
	// alike are the stories of other releases with the very same root cause.
	alike []*incident
}

func (i *incident) findings() []*Finding { return slices.Concat(i.causes, i.symptoms) }

func (r *Report) releasesByRef() map[ReleaseRef]*Release {
	releases := map[ReleaseRef]*Release{}
	for i := range r.Releases {
		releases[r.Releases[i].ReleaseRef] = &r.Releases[i]
	}
	return releases
}

// incidents groups the warnings and errors, blocked releases first.
func (r *Report) incidents() []*incident {
	releases := r.releasesByRef()
	var all []*incident
	for _, connected := range r.connectedFindings() {
		all = append(all, newIncident(connected, releases))
	}
	rank := func(i *incident) int {
		if i.release != nil && i.release.NextUpgrade == UpgradeBlocked {
			return severityRanks[i.severity] + len(severityRanks)
		}
		return severityRanks[i.severity]
	}
	slices.SortStableFunc(all, func(a, b *incident) int { return cmp.Compare(rank(b), rank(a)) })

	var incidents []*incident
	byGroup := map[string]*incident{}
	for _, i := range all {
		group := i.causes[0].Group
		if first := byGroup[group]; first != nil && len(i.causes) == 1 {
			if first.alike = append(first.alike, i); i.severity == Error {
				first.severity = Error
			}
			continue
		}
		if incidents = append(incidents, i); group != "" && len(i.causes) == 1 {
			byGroup[group] = i
		}
	}
	slices.SortStableFunc(incidents, func(a, b *incident) int {
		return cmp.Or(cmp.Compare(rank(b), rank(a)), cmp.Compare(len(b.alike), len(a.alike)))
	})
	return incidents
}

// connectedFindings splits the warnings and errors by their links, each part in the order cause, effect.
func (r *Report) connectedFindings() (parts [][]*Finding) {
	byID, neighbours := map[string]*Finding{}, map[*Finding][]*Finding{}
	var serious []*Finding
	for i := range r.Findings {
		if finding := &r.Findings[i]; finding.Severity != Info {
			byID[finding.ID], serious = finding, append(serious, finding)
		}
	}
	for _, finding := range serious {
		for _, id := range finding.CausedBy {
			if cause := byID[id]; cause != nil {
				neighbours[finding], neighbours[cause] = append(neighbours[finding], cause), append(neighbours[cause], finding)
			}
		}
	}
	depths := map[*Finding]int{}
	var depthOf func(*Finding) int
	depthOf = func(finding *Finding) int {
		if _, known := depths[finding]; !known {
			depths[finding] = 0 // also ends a cycle in a report that was edited by hand
			for _, id := range finding.CausedBy {
				if cause := byID[id]; cause != nil {
					depths[finding] = max(depths[finding], depthOf(cause)+1)
				}
			}
		}
		return depths[finding]
	}
	seen := map[*Finding]bool{}
	for _, start := range serious {
		if seen[start] {
			continue
		}
		seen[start] = true
		part := []*Finding{start}
		for i := 0; i < len(part); i++ {
			for _, next := range neighbours[part[i]] {
				if !seen[next] {
					seen[next], part = true, append(part, next)
				}
			}
		}
		// Helm's own state comes before what a controller makes of it.
		isEcho := func(finding *Finding) int { return strings.Count(finding.Rule, "controller-") }
		slices.SortStableFunc(part, func(a, b *Finding) int {
			return cmp.Or(cmp.Compare(depthOf(a), depthOf(b)), cmp.Compare(isEcho(a), isEcho(b)))
		})
		parts = append(parts, part)
	}
	return parts
}

func newIncident(findings []*Finding, releases map[ReleaseRef]*Release) *incident {
	i := &incident{severity: Warning}
	for at, finding := range findings {
		if at == 0 || !slices.ContainsFunc(findings[:at], func(earlier *Finding) bool { return slices.Contains(finding.CausedBy, earlier.ID) }) {
			i.causes = append(i.causes, finding)
		} else {
			i.symptoms = append(i.symptoms, finding)
		}
		if finding.Severity == Error {
			i.severity = Error
		}
		if i.release == nil && finding.Release != nil {
			i.release = releases[*finding.Release]
		}
	}
	return i
}

// maxTold bounds the findings of one story, which a stopped controller can have hundreds of.
const maxTold = 8

// told returns the findings that are written out, and how many are not.
func (i *incident) told() (findings []*Finding, untold int) {
	findings = i.findings()
	return findings[:min(len(findings), maxTold)], max(len(findings)-maxTold, 0)
}

// gather joins a list of each told finding, without repeats.
func gather[T any, K comparable](i *incident, list func(*Finding) []T, key func(T) K) (items []T) {
	findings, _ := i.told()
	seen := map[K]bool{}
	for _, finding := range findings {
		for _, item := range list(finding) {
			if !seen[key(item)] {
				seen[key(item)], items = true, append(items, item)
			}
		}
	}
	return items
}

func (i *incident) evidence() []Evidence {
	return gather(i, func(f *Finding) []Evidence { return f.Evidence }, func(e Evidence) Evidence { return e })
}

// fixes has each step once. If any finding calls a step destructive, its words are the ones kept.
func (i *incident) fixes() (steps []Fix) {
	for _, fix := range gather(i, func(f *Finding) []Fix { return f.Fix }, func(fix Fix) Fix { return fix }) {
		switch at := slices.IndexFunc(steps, func(step Fix) bool {
			return cmp.Or(step.Command, step.Description) == cmp.Or(fix.Command, fix.Description)
		}); {
		case at < 0:
			steps = append(steps, fix)
		case fix.Destructive && !steps[at].Destructive:
			steps[at] = fix
		}
	}
	return steps
}

func (i *incident) avoid() []string {
	return gather(i, func(f *Finding) []string { return f.Avoid }, func(text string) string { return text })
}

func (i *incident) verify() []string {
	return slices.DeleteFunc(gather(i, func(f *Finding) []string { return []string{f.Verify} }, func(text string) string { return text }),
		func(command string) bool { return command == "" })
}

// subject names what the story is about.
func (i *incident) subject() string {
	if i.release != nil {
		return i.release.String()
	}
	if first := i.causes[0]; first.Release != nil {
		return first.Release.String()
	}
	return "cluster"
}

// releases lists each release that has a finding in the story or in those alike.
func (i *incident) releases() (refs []ReleaseRef) {
	seen := map[ReleaseRef]bool{}
	for _, story := range append([]*incident{i}, i.alike...) {
		for _, finding := range story.findings() {
			if ref := finding.Release; ref != nil && !seen[*ref] {
				seen[*ref], refs = true, append(refs, *ref)
			}
		}
	}
	return refs
}

// others names the releases that share the cause, and that the told findings do not speak of.
func (i *incident) others() (names []string) {
	told, _ := i.told()
	for _, ref := range i.releases() {
		if !slices.ContainsFunc(told, func(finding *Finding) bool { return finding.Release != nil && *finding.Release == ref }) {
			names = append(names, ref.String())
		}
	}
	return names
}
