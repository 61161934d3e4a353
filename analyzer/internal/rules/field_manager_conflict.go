package rules

import (
	"regexp"
	"slices"
	"strings"

	"github.com/helm-triage/helm-triage/analyzer/internal/words"
	"github.com/helm-triage/helm-triage/analyzer/report"
	"github.com/helm-triage/helm-triage/loader/snapshot"
)

var fieldManagerConflict = &Rule{
	ID: "field-manager-conflict", Title: "Another field manager owns a field that the chart renders",
	Explanation: "Helm 4 applies server-side, and refuses to overwrite a field that someone else has set to another value, as `kubectl scale` " +
		"or `kubectl edit` do. It shows in the stored error, or beforehand in managedFields. Helm 4.0.0 could conflict with itself. Flux forces " +
		"conflicts and is not reported.",
	Remedy: "If the other value should stay, put it in the values or stop rendering the field. Otherwise upgrade once with --force-conflicts.",
	Proof:  ProvenEndToEnd, Needs: []Need{NeedPayloads},
	Run: func(c *Check) {
		release := c.Release
		failures := filtered(errorsOf(release), func(failure failure) bool { return classify(failure.text) == applyConflict })
		owned := c.contestedChanges()
		if len(failures)+len(owned) == 0 {
			return
		}
		f := c.Report(report.Warning, "", "field owned by another manager").verifyByHistory()
		f.Outlook = report.UpgradeBlocked
		if len(failures) > 0 {
			f.Severity = report.Error
			describeConflict(f, failures[0])
		} else {
			f.Say("The next upgrade of %s fails unless it renders the same values: %s owns %s.", release, owned[0].owner.Manager, words.Series(mapped(owned, change.String)))
		}
		for _, change := range owned {
			f.citeChange(change)
		}
		switch {
		case slices.ContainsFunc(owned, change.isGrownClaim):
			f.Step(keepClaimSize(release), "")
		case slices.ContainsFunc(owned, func(change change) bool { return change.isMeant }):
			f.Step("A controller keeps setting that field, so stop rendering it in "+valuesOf(release)+".", "")
		default:
			f.Step("If the other value should stay, put it in "+valuesOf(release)+"; the next step overwrites it.", "")
		}
		f.upgradeAgain(applyConflict.flags)
	},
}

// contestedChanges returns the changes on which a server-side apply would fail.
func (c *Check) contestedChanges() []change {
	if !c.appliesWithoutForce() {
		return nil
	}
	return filtered(c.changes(), func(change change) bool { return change.owner.Manager != "" && change.owner.Manager != "helm" })
}

var (
	conflictObject  = regexp.MustCompile(`applying object (\S*)/(\S+) (\S*), Kind=(\w+):`)
	conflictManager = regexp.MustCompile(`conflicts? with "([^"]+)"`)
	conflictField   = regexp.MustCompile(`(?:: |\n- )(\.\S+)`)
)

func describeConflict(f *Finding, failure failure) {
	group := func(pattern *regexp.Regexp) []string {
		return slices.Compact(mapped(pattern.FindAllStringSubmatch(failure.text, -1), func(match []string) string { return match[1] }))
	}
	where := "an object"
	if match := conflictObject.FindStringSubmatch(failure.text); match != nil {
		key := snapshot.KindOf(match[3], match[4]).In(match[1], match[2])
		where = key.String()
		f.Objects = append(f.Objects, report.Object{APIVersion: strings.TrimPrefix(match[3], "/"), Kind: key.Kind, Namespace: key.Namespace, Name: key.Name})
	}
	managers := group(conflictManager)
	f.Say("%s cannot be upgraded while the field manager %s owns %s of %s.", f.Of, f.Quote(words.Series(managers)), f.Quote(words.Series(group(conflictField))), where)
	if slices.Equal(managers, []string{"helm"}) {
		f.Say("That is Helm itself, which once wrote the object with an update instead of an apply.")
	}
	f.Cite(failure.source, "the stored error: %s", f.Quote(failure.text))
}
