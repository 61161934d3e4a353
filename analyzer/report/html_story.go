package report

import (
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"
)

// htmlStory is an incident, or one finding, as the page tells it.
type htmlStory struct {
	Anchor                string
	Severity              Severity
	Subject, Brief, State string
	// Others counts the further releases that it affects. Releases is the anchors of all, for the filters.
	Others   int
	Releases string
	// History is the anchor of its release's revisions, if there are any.
	History          string
	Open, Suppressed bool
	Chain            []*htmlFinding
	Avoid            []string
	Steps            []Fix
	Verify           string
	// More is what a terminal only counts: the same story in other releases, and symptoms past maxTold.
	More []*htmlStory
}

// htmlFinding is a link of a cause chain.
type htmlFinding struct {
	*Finding
	// Role is "" for a finding that stands alone.
	Role string
	// AlsoFrom names the causes other than the one that it hangs under.
	AlsoFrom  []string
	Described bool
	Places    folded[htmlEvidence]
	Diffs     []htmlDiff
	Names     []string
	Effects   []*htmlFinding
}

type htmlEvidence struct{ Place, File, Text string }

// Long reports whether the place would squeeze a text beside it.
func (e htmlEvidence) Long() bool { return utf8.RuneCountInString(e.Place) > 32 }

// htmlDiff is the changed fields of one object.
type htmlDiff struct {
	Object string
	Fields []htmlChange
}

type htmlChange struct {
	Change
	Before, After highlighted
}

// highlighted is a value around the part that differs from the other side.
type highlighted struct{ Start, Differs, End string }

type storyTeller struct {
	releases  map[ReleaseRef]*htmlRelease
	described map[string]bool
	folder    folder
}

func findingAnchor(finding *Finding) string { return "f-" + finding.ID }

func (t storyTeller) tell(i *incident) *htmlStory {
	told, _ := i.told()
	story := &htmlStory{
		Anchor: findingAnchor(i.causes[0]), Severity: i.severity, Subject: i.subject(), Brief: i.causes[0].Brief,
		State: strings.Join(i.state(), " "), Others: len(i.others()), Chain: t.chain(told),
		Avoid: i.avoid(), Steps: i.fixes(), Verify: strings.Join(i.verify(), "\n"),
	}
	var anchors []string
	for at, ref := range i.releases() {
		if release := t.releases[ref]; release != nil {
			if anchors = append(anchors, release.Anchor); at == 0 && len(release.History) > 0 {
				story.History = "h" + release.Anchor
			}
		}
	}
	story.Releases = strings.Join(anchors, " ")
	for _, finding := range i.findings()[len(told):] {
		story.More = append(story.More, t.tellOne(finding))
	}
	for _, other := range i.alike {
		story.More = append(story.More, t.tell(other))
	}
	return story
}

func (t storyTeller) tellOne(finding *Finding) *htmlStory {
	return t.tell(&incident{severity: finding.Severity, causes: []*Finding{finding}})
}

// link points each release of an incident at the story that has its steps.
func (t storyTeller) link(i *incident, linked map[*htmlRelease]bool) {
	const firstFew = 3
	for at, finding := range i.findings() {
		if finding.Release == nil {
			continue
		}
		if release := t.releases[*finding.Release]; release != nil && !linked[release] {
			if at < maxTold {
				finding = i.causes[0]
			}
			release.repeats = len(linked) >= firstFew && (release.repeats || len(release.Problems) == 0)
			linked[release], release.Problems = true, append(release.Problems, htmlLink{findingAnchor(finding), i.causes[0].Brief})
		}
	}
	for _, other := range i.alike {
		t.link(other, linked)
	}
}

// chain hangs each finding under the last of its causes, and returns the roots.
func (t storyTeller) chain(findings []*Finding) (roots []*htmlFinding) {
	var earlier []*htmlFinding
	for _, finding := range findings {
		view := t.finding(finding)
		var parent *htmlFinding
		for _, candidate := range earlier {
			if slices.Contains(finding.CausedBy, candidate.ID) {
				if parent != nil {
					view.AlsoFrom = append(view.AlsoFrom, parent.Brief)
				}
				parent = candidate
			}
		}
		if earlier = append(earlier, view); parent != nil {
			view.Role, parent.Effects = "Symptom", append(parent.Effects, view)
			continue
		}
		if roots = append(roots, view); len(findings) > 1 {
			view.Role = "Root cause"
		}
	}
	return roots
}

func (t storyTeller) finding(finding *Finding) *htmlFinding {
	view := &htmlFinding{Finding: finding, Described: t.described[finding.Rule]}
	var places []htmlEvidence
	for _, evidence := range finding.Evidence {
		place := htmlEvidence{Place: t.folder.place(evidence), Text: evidence.Text}
		if !strings.HasPrefix(place.Place, evidence.File) {
			place.File = evidence.File
		}
		places = append(places, place)
	}
	if view.Places = fold(places, shownDetails); len(finding.Changes) > 0 {
		view.Places = folded[htmlEvidence]{Rest: places} // they say what the diff shows
	}
	for _, change := range finding.Changes {
		if object := change.Object.text(); len(view.Diffs) == 0 || view.Diffs[len(view.Diffs)-1].Object != object {
			view.Diffs = append(view.Diffs, htmlDiff{Object: object})
		}
		diff := &view.Diffs[len(view.Diffs)-1]
		before, after := highlight(change.Rendered, change.Live)
		diff.Fields = append(diff.Fields, htmlChange{change, before, after})
	}
	// A summary names up to four objects.
	if len(finding.Objects) > 4 {
		for _, object := range finding.Objects {
			view.Names = append(view.Names, object.text())
		}
	}
	return view
}

var token = regexp.MustCompile(`(?s)[\pL\pN][\pL\pN.]*|.`)

// highlight sets apart the words between the start and the end that two values share.
func highlight(before, after string) (highlighted, highlighted) {
	a, b := token.FindAllString(before, -1), token.FindAllString(after, -1)
	start, end, most := 0, 0, min(len(a), len(b))
	for start < most && a[start] == b[start] {
		start++
	}
	for start+end < most && a[len(a)-1-end] == b[len(b)-1-end] {
		end++
	}
	split := func(tokens []string) highlighted {
		return highlighted{strings.Join(tokens[:start], ""), strings.Join(tokens[start:len(tokens)-end], ""), strings.Join(tokens[len(tokens)-end:], "")}
	}
	return split(a), split(b)
}
