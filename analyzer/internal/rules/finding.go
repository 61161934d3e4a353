package rules

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"slices"
	"strings"

	"github.com/helm-triage/helm-triage/analyzer/internal/facts"
	"github.com/helm-triage/helm-triage/analyzer/report"
	"github.com/helm-triage/helm-triage/loader/snapshot"
)

// Finding is a finding while its rule writes it.
type Finding struct {
	report.Finding
	// Of is its release, or nil.
	Of *facts.Release
	// Others are further releases that it concerns just as much.
	Others []*facts.Release
	// Outlook is what it means for the next upgrade; "" if nothing.
	Outlook report.Outlook

	check   *Check
	subject string
	causes  []cause
}

// cause names findings that may or may not be there. Rules run independently, so links are made afterwards.
type cause struct {
	id      string
	release *facts.Release
	// subject is "" for any.
	subject string
}

// Report starts a finding about the check's release. subject tells it from the rule's other findings
// for that release, and must not change while the fault lasts. brief is for a table.
func (c *Check) Report(severity report.Severity, subject, brief string) *Finding {
	return c.reportFor(c.Release, severity, subject, brief)
}

func (c *Check) reportFor(release *facts.Release, severity report.Severity, subject, brief string) *Finding {
	f := &Finding{Of: release, check: c, subject: subject, Finding: report.Finding{
		Rule: c.rule.ID, Severity: severity, Confidence: report.Confirmed, Brief: brief,
		Objects: []report.Object{}, Evidence: []report.Evidence{}, CausedBy: []string{}, Fix: []report.Fix{}, Avoid: []string{},
	}}
	identity := []string{c.rule.ID, subject}
	if release != nil {
		f.Release = new(release.ReleaseRef)
		// The usual driver is left out, so that the id stays the same whether or not records were collected.
		driver := strings.TrimPrefix(release.Driver, snapshot.DriverSecret)
		identity = append(identity, release.Namespace, release.Name, release.StorageNamespace, driver, fmt.Sprint(release.Helm2), release.Remote)
	}
	f.ID = digest(identity...)
	c.findings = append(c.findings, f)
	return f
}

func digest(parts ...string) string {
	sum := sha256.Sum256(fmt.Appendf(nil, "%q", parts))
	return hex.EncodeToString(sum[:8])
}

// Say sets the summary, or adds to it.
func (f *Finding) Say(format string, args ...any) *Finding {
	f.Summary = strings.TrimSpace(f.Summary + " " + fmt.Sprintf(format, args...))
	return f
}

// maxEvidence keeps forty orphans from giving forty lines. Objects names them all.
const maxEvidence = 12

// Cite adds evidence.
func (f *Finding) Cite(source snapshot.Source, format string, args ...any) *Finding {
	evidence := report.Evidence{File: source.File, Line: source.Line, Text: fmt.Sprintf(format, args...)}
	if source.File != "" && len(f.Evidence) < maxEvidence && !slices.Contains(f.Evidence, evidence) {
		f.Evidence = append(f.Evidence, evidence)
	}
	return f
}

// About names the objects concerned.
func (f *Finding) About(objects ...*snapshot.Object) *Finding {
	for _, object := range objects {
		f.Objects = append(f.Objects, reference(object))
	}
	return f
}

func reference(object *snapshot.Object) report.Object {
	return report.Object{APIVersion: object.APIVersion, Kind: object.Kind, Namespace: object.Namespace, Name: object.Name}
}

// Step adds a step of the fix. command may be "".
func (f *Finding) Step(description, command string) *Finding {
	return f.Steps(report.Fix{Description: description, Command: command})
}

// destructive adds a step that can lose data; its description must say which.
func (f *Finding) destructive(description, command string) *Finding {
	return f.Steps(report.Fix{Description: description, Command: command, Destructive: true})
}

// Steps adds steps of the fix.
func (f *Finding) Steps(steps ...report.Fix) *Finding {
	for _, step := range steps {
		if !slices.Contains(f.Fix, step) {
			f.Fix = append(f.Fix, step)
		}
	}
	return f
}

func (f *Finding) avoid(format string, args ...any) *Finding {
	f.Avoid = append(f.Avoid, fmt.Sprintf(format, args...))
	return f
}

func (f *Finding) likely() *Finding {
	f.Confidence = report.Likely
	return f
}

// restsOn lowers the confidence unless an absence is proven.
func (f *Finding) restsOn(presence snapshot.Presence) *Finding {
	if presence < snapshot.Absent {
		f.likely()
	}
	return f
}

// causedBy links to whatever these rules find in the same release.
func (f *Finding) causedBy(ids ...string) *Finding {
	for _, id := range ids {
		f.causes = append(f.causes, cause{id: id, release: f.Of})
	}
	return f
}

func (f *Finding) causedByOne(id string, release *facts.Release, subject string) {
	f.causes = append(f.causes, cause{id, release, subject})
}

// Quote makes a text from the snapshot safe to show.
func (f *Finding) Quote(text string) string { return f.check.Quote(f.Of, text) }

// seal puts the finding's lists in order, and masks once more whatever a rule may have let through.
func (f *Finding) seal() {
	slices.SortFunc(f.Objects, func(a, b report.Object) int {
		return slices.Compare([]string{a.Kind, a.Namespace, a.Name, a.APIVersion}, []string{b.Kind, b.Namespace, b.Name, b.APIVersion})
	})
	f.Objects = slices.Compact(f.Objects)
	redactor := f.check.Redactor(nil)
	texts := []*string{&f.Brief, &f.Summary, &f.Verify}
	for i := range f.Evidence {
		texts = append(texts, &f.Evidence[i].Text)
	}
	for i := range f.Fix {
		texts = append(texts, &f.Fix[i].Description, &f.Fix[i].Command)
	}
	for i := range f.Avoid {
		texts = append(texts, &f.Avoid[i])
	}
	for _, text := range texts {
		*text = redactor.Prose(*text)
	}
}
