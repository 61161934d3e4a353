package inspect

import (
	"cmp"
	"slices"
	"strings"

	"github.com/helm-triage/helm-triage/analyzer/report"
)

type releaseChange struct {
	report.ReleaseRef
	// Change is added, removed, moved, changed (in its records alone) or not-checked.
	Change string `json:"change"`
	// Before and After are absent where that side has no record.
	Before *side `json:"before,omitempty"`
	After  *side `json:"after,omitempty"`
	// Of the revisions that are gone, Pruned are those that a history limit explains. Replaced are
	// there under the same number but from another operation, as after a reinstall.
	Vanished []int `json:"vanished"`
	Pruned   []int `json:"pruned"`
	Replaced []int `json:"replaced"`
}

const moved = "moved"

func releaseChanges(earlier, later *moment, inView func(*report.ReleaseRef) bool) []releaseChange {
	changes, seen := []releaseChange{}, map[report.ReleaseRef]bool{}
	for _, release := range slices.Concat(later.Report.Releases, earlier.Report.Releases) {
		id := identity(release.ReleaseRef)
		if seen[id] || !inView(&id) {
			continue
		}
		seen[id] = true
		if change := changeOf(release.ReleaseRef, earlier, later); change.Change != "" {
			changes = append(changes, change)
		}
	}
	slices.SortStableFunc(changes, func(a, b releaseChange) int {
		return cmp.Or(strings.Compare(a.Namespace, b.Namespace), strings.Compare(a.Name, b.Name))
	})
	return changes
}

func stateOf(release *report.Release) *side {
	if release == nil || release.Revision == 0 {
		return nil
	}
	return &side{release.Revision, release.Status, release.Chart}
}

func changeOf(ref report.ReleaseRef, earlier, later *moment) releaseChange {
	before, after := earlier.releases[identity(ref)], later.releases[identity(ref)]
	c := releaseChange{ReleaseRef: ref, Before: stateOf(before), After: stateOf(after), Vanished: []int{}, Pruned: []int{}, Replaced: []int{}}
	isListed := func(m *moment) bool {
		return m.listsRecords(ref) && (m.releases[identity(ref)] != nil || !m.hasUnderAnotherGuise(ref))
	}
	switch {
	case c.Before == nil && c.After == nil:
	case c.Before == nil && !isListed(earlier), !isListed(later) && (c.After == nil || c.After.Revision < c.Before.revision()):
		c.Change = notChecked
	case c.Before == nil:
		c.Change = added
	case after == nil:
		c.Change = removed
	default:
		if isListed(later) {
			c.sortLosses(before, after)
		}

		if c.After != nil && (c.Before.Revision != c.After.Revision || c.Before.Status != c.After.Status) && !isReadDifferently(before, after) {
			c.Change = moved
		} else if len(c.Vanished)+len(c.Pruned)+len(c.Replaced) > 0 {
			c.Change = changed
		}
	}
	return c
}

func (s *side) revision() int {
	if s == nil {
		return 0
	}
	return s.Revision
}

// isReadDifferently spots a corrupt newest record, which the side without payloads takes for a later revision.
func isReadDifferently(before, after *report.Release) bool {
	hasCorrupt := func(release *report.Release) bool {
		return slices.ContainsFunc(release.History, func(revision report.Revision) bool { return revision.Payload == "corrupt" })
	}
	return isDecoded(before) != isDecoded(after) && (hasCorrupt(before) || hasCorrupt(after)) && len(lostRevisions(after, before)) == 0
}

// lostRevisions returns the revisions of one history that another lacks.
func lostRevisions(from, in *report.Release) (lost []int) {
	kept := map[int]bool{}
	for _, revision := range in.History {
		kept[revision.Revision] = true
	}
	for _, revision := range from.History {
		if !kept[revision.Revision] {
			lost = append(lost, revision.Revision)
		}
	}
	return lost
}

func (c *releaseChange) sortLosses(before, after *report.Release) {
	for _, number := range lostRevisions(before, after) {
		// Helm prunes as it adds a revision, oldest first, and spares only the deployed one.
		skipsOne := slices.ContainsFunc(after.History, func(kept report.Revision) bool {
			return kept.Revision < number && !slices.ContainsFunc(before.History, func(old report.Revision) bool {
				return old.Revision == kept.Revision && old.Status == "deployed"
			})
		})
		if after.Revision > before.Revision && !skipsOne {
			c.Pruned = append(c.Pruned, number)
		} else {
			c.Vanished = append(c.Vanished, number)
		}
	}
	began := map[int]report.Revision{}
	for _, revision := range before.History {
		began[revision.Revision] = revision
	}
	for _, revision := range after.History {
		if old := began[revision.Revision]; old.Payload == "decoded" && revision.Payload == "decoded" && !old.Updated.Equal(revision.Updated) {
			c.Replaced = append(c.Replaced, revision.Revision)
		}
	}
}
