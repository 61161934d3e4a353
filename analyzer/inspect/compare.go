package inspect

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/helm-triage/helm-triage/analyzer/internal/facts"
	"github.com/helm-triage/helm-triage/analyzer/internal/redact"
	"github.com/helm-triage/helm-triage/analyzer/report"
	"github.com/helm-triage/helm-triage/loader/snapshot"
)

// Side is one moment of a comparison.
type Side struct {
	// Name is what the user calls it.
	Name   string
	Report *report.Report
	// Snapshot is what Report was made from; nil for a saved report, which proves less.
	Snapshot *snapshot.Snapshot
	// Rules names the rules that are known to have run.
	Rules []string
}

// moment is a Side with its indexes.
type moment struct {
	Side
	// facts is nil for a saved report.
	facts    func() *facts.Facts
	releases map[report.ReleaseRef]*report.Release
	findings map[string]*report.Finding
	// suppressed holds the reasons, by finding.
	suppressed map[string]string
}

func newMoment(side Side, options Options) *moment {
	m := &moment{Side: side, releases: map[report.ReleaseRef]*report.Release{}, findings: map[string]*report.Finding{}, suppressed: map[string]string{}}
	if side.Snapshot != nil {
		m.facts = sync.OnceValue(func() *facts.Facts { return New(side.Snapshot, options).facts })
	}
	for i, release := range side.Report.Releases {
		m.releases[identity(release.ReleaseRef)] = &side.Report.Releases[i]
	}
	for i, finding := range side.Report.Findings {
		m.findings[finding.ID] = &side.Report.Findings[i]
	}
	for i, suppressed := range side.Report.Suppressed {
		m.findings[suppressed.Finding.ID], m.suppressed[suppressed.Finding.ID] = &side.Report.Suppressed[i].Finding, suppressed.Reason
	}
	return m
}

// identity leaves out what a side can know only from records, so that it matches one that lacks them.
func identity(release report.ReleaseRef) report.ReleaseRef {
	release.Driver = cmp.Or(release.Driver, snapshot.DriverSecret)
	return release
}

type comparison struct {
	SchemaVersion int             `json:"schemaVersion"`
	Before        comparedSide    `json:"before"`
	After         comparedSide    `json:"after"`
	New           []comparedItem  `json:"new"`
	Fixed         []comparedItem  `json:"fixed"`
	Unchanged     []comparedItem  `json:"unchanged"`
	NotChecked    []comparedItem  `json:"notChecked"`
	Releases      []releaseChange `json:"releases"`
}

type comparedSide struct {
	Input      string         `json:"input"`
	CapturedAt time.Time      `json:"capturedAt,omitzero"`
	Verdict    report.Verdict `json:"verdict"`
}

// comparedItem is a finding. The report of its side has the rest, under the same id.
type comparedItem struct {
	ID       string             `json:"id"`
	Rule     string             `json:"rule"`
	Severity report.Severity    `json:"severity"`
	Release  *report.ReleaseRef `json:"release,omitempty"`
	Summary  string             `json:"summary"`
	Remark   string             `json:"remark,omitempty"`
}

// Compare says what changed between two moments, and returns the findings that are new or have become
// more severe. release, if not "", and options.Namespace narrow it. Formats: text, markdown, json.
func Compare(before, after Side, release string, options Options) (*Answer, []report.Finding, error) {
	earlier, later := newMoment(before, options), newMoment(after, options)
	inView, err := view(release, options.Namespace, later, earlier)
	if err != nil {
		return nil, nil, err
	}
	c := &comparison{
		SchemaVersion: schemaVersion, Before: earlier.describe(), After: later.describe(),
		New: []comparedItem{}, Fixed: []comparedItem{}, Unchanged: []comparedItem{}, NotChecked: []comparedItem{},
		Releases: releaseChanges(earlier, later, inView),
	}
	item := itemizer(options, earlier, later)
	var fresh []report.Finding
	for _, finding := range after.Report.Findings {
		switch old := earlier.findings[finding.ID]; {
		case !inView(finding.Release):
		case old == nil:
			remark := earlier.blindTo(&finding, later)
			if remark != "" {
				remark = "it may be older, as in " + before.Name + " " + remark
			}
			c.New, fresh = append(c.New, item(later, finding, remark)), append(fresh, finding)
		case !old.Severity.AtLeast(finding.Severity):
			c.New, fresh = append(c.New, item(later, finding, "its severity was "+string(old.Severity))), append(fresh, finding)
		case old.Severity != finding.Severity:
			c.Unchanged = append(c.Unchanged, item(later, finding, "its severity was "+string(old.Severity)))
		default:
			c.Unchanged = append(c.Unchanged, item(later, finding, ""))
		}
	}
	for _, finding := range before.Report.Findings {
		switch why, isSuppressed := later.suppressed[finding.ID]; {
		case !inView(finding.Release):
		case isSuppressed:
			c.NotChecked = append(c.NotChecked, item(earlier, finding, "it is still there, but suppressed: "+why))
		case later.findings[finding.ID] != nil:
		default:
			if reason := later.blindTo(&finding, earlier); reason != "" {
				c.NotChecked = append(c.NotChecked, item(earlier, finding, reason))
			} else {
				c.Fixed = append(c.Fixed, item(earlier, finding, ""))
			}
		}
	}
	for _, items := range [][]comparedItem{c.New, c.Fixed, c.Unchanged, c.NotChecked} {
		slices.SortStableFunc(items, func(a, b comparedItem) int {
			return falseFirst(b.Severity.AtLeast(a.Severity), a.Severity.AtLeast(b.Severity))
		})
	}
	a := &Answer{formats: map[string]writer{"text": c.writeText, "markdown": c.writeMarkdown, "json": jsonWriter(c)}}
	if !c.After.CapturedAt.IsZero() && c.After.CapturedAt.Before(c.Before.CapturedAt) {
		a.note("%s is older than %s; the earlier one goes first", after.Name, before.Name)
	}
	return a, fresh, nil
}

func (m *moment) describe() comparedSide {
	return comparedSide{m.Name, m.Report.Snapshot.CapturedAt.UTC(), m.Report.Verdict}
}

// itemizer masks again what comes from a saved report, which may have been written with --show-secrets.
func itemizer(options Options, sides ...*moment) func(from *moment, finding report.Finding, remark string) comparedItem {
	return func(from *moment, finding report.Finding, remark string) comparedItem {
		summary := finding.Summary
		if from.facts == nil && !options.ShowSecrets {
			summary = redact.New(options.MaskPatterns, func(string) bool { return false }).Text(summary)
			for _, side := range sides {
				if side.facts == nil {
					continue
				}
				summary = side.facts().Redactor(nil).Prose(summary)
				if finding.Release != nil {
					for _, release := range side.facts().Namesakes(finding.Release.Namespace, finding.Release.Name) {
						summary = side.facts().Redactor(release).Prose(summary)
					}
				}
			}
		}
		return comparedItem{finding.ID, finding.Rule, finding.Severity, finding.Release, summary, remark}
	}
}

// view decides which releases a comparison is about. One that only either side has will do.
func view(name, namespace string, sides ...*moment) (func(*report.ReleaseRef) bool, error) {
	if name == "" && namespace == "" {
		return func(*report.ReleaseRef) bool { return true }, nil
	}
	var names []string
	failure := errors.New("neither side has such a release")
	for _, side := range sides {
		for _, release := range side.Report.Releases {
			if (namespace == "" || release.Namespace == namespace) && (name == "" || name == release.Name || name == release.String()) {
				names = append(names, release.String())
			}
		}
	}
	for _, side := range sides {
		if len(names) == 0 && name != "" && side.facts != nil {
			var found []*facts.Release
			if found, failure = side.facts().Find(name, namespace); failure == nil {
				names = append(names, found[0].String())
			}
		}
	}
	slices.Sort(names)
	switch names = slices.Compact(names); {
	case len(names) == 0:
		return nil, failure
	case len(names) > 1 && name != "":
		return nil, fmt.Errorf("%q is ambiguous; name one of: %s", name, strings.Join(names, ", "))
	}
	return func(release *report.ReleaseRef) bool {
		return release != nil && slices.Contains(names, release.String())
	}, nil
}
