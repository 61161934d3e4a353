package report

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/helm-triage/helm-triage/analyzer/internal/shell"
	"github.com/helm-triage/helm-triage/analyzer/internal/words"
)

// This file words what every format for people says, so that they cannot drift apart.

// headline is the report's first sentence.
func (r *Report) headline() string {
	affected, counts := map[ReleaseRef]bool{}, map[Severity]int{}
	for _, i := range r.incidents() {
		counts[i.severity]++
	}
	for _, finding := range r.Findings {
		if finding.Severity != Info && finding.Release != nil {
			affected[*finding.Release] = true
		}
	}
	var tally []string
	for _, severity := range []Severity{Error, Warning} {
		if counts[severity] > 0 {
			tally = append(tally, words.Count(counts[severity], string(severity)))
		}
	}
	total, unknown := len(r.Releases), len(r.unknownReleases())
	switch {
	case r.Verdict == Unhealthy && len(affected) == 0:
		return "A controller needs attention: " + strings.Join(tally, ", ") + "."
	case r.Verdict == Unhealthy:
		return fmt.Sprintf("%d of %s %s attention: %s.", len(affected), words.Count(max(total, len(affected)), "release"),
			words.ByNumber(len(affected), "needs", "need"), strings.Join(tally, ", "))
	case r.Verdict == Unknown && unknown == total:
		return "No verdict: the input holds no Helm release records."
	case r.Verdict == Unknown:
		return fmt.Sprintf("No verdict: the input lacks the records of %d of %d releases. The others show no fault.", unknown, total)
	case total == 0:
		return "No Helm release where the input lists them."
	}
	return fmt.Sprintf("No fault found in %s.", words.Count(total, "release"))
}

func (r *Report) unknownReleases() (names []string) {
	for _, release := range r.Releases {
		if len(release.History) == 0 && release.Remote == "" {
			names = append(names, release.String())
		}
	}
	return names
}

// asOf says when and of what the snapshot was taken.
func (r *Report) asOf() string {
	s := r.Snapshot
	text := "Nothing in the input is dated; --now sets the clock"
	if !s.CapturedAt.IsZero() {
		text = fmt.Sprintf("As of %s UTC (%s)", s.CapturedAt.UTC().Format(time.DateTime), s.ClockSource)
	}
	if s.KubernetesVersion != "" {
		text += ", Kubernetes " + s.KubernetesVersion
	}
	if s.TargetKubernetesVersion != "" {
		text += ", also checked against " + s.TargetKubernetesVersion
	}
	if s.Filter != "" {
		text += "; " + s.Filter + " only"
	}
	return text + "."
}

// caveats say how the view is partial, before anything is concluded from it.
func (r *Report) caveats() (caveats []string) {
	source := "the input"
	if len(r.Snapshot.Collectors) > 0 {
		source = "this " + words.Series(r.Snapshot.Collectors) + " input"
	}
	if r.Verdict == Unknown {
		caveats = append(caveats, "That does not mean that those releases are healthy, or that their objects are orphans.")
	}
	if slices.ContainsFunc(r.Releases, func(release Release) bool {
		return len(release.History) > 0 && release.History[len(release.History)-1].Payload == "removed"
	}) {
		caveats = append(caveats, "Partial view: "+source+" has release records without their payloads, so statuses are known but not manifests or errors.")
	}
	if listed := r.Snapshot.RecordsListedIn; len(listed) > 0 && listed[0] != "*" {
		caveats = append(caveats, fmt.Sprintf("Releases outside %s %s were not collected.", words.ByNumber(len(listed), "namespace", "namespaces"), words.Series(listed)))
	}
	if len(r.Problems) > 0 {
		caveats = append(caveats, fmt.Sprintf("%s of the input could not be read; see the end.", words.Count(len(r.Problems), "part")))
	}
	return caveats
}

// state answers "is it down?" and "will the next upgrade work?".
func (i *incident) state() string {
	if i.release == nil {
		return ""
	}
	text := map[Outlook]string{
		UpgradeBlocked: "Upgrades are blocked.", UpgradeAtRisk: "The next upgrade is at risk.", UpgradeOK: "Nothing blocks an upgrade.",
	}[i.release.NextUpgrade]
	if pods := i.release.Pods; pods != nil {
		text += fmt.Sprintf(" Pods: %s ready.", pods)
	}
	return strings.TrimSpace(text)
}

func (p *Pods) String() string {
	if p == nil {
		return "-"
	}
	return fmt.Sprintf("%d/%d", p.Ready, p.Wanted)
}

func revisionText(release *Release) string {
	if release == nil || release.Revision == 0 {
		return "-"
	}
	return strconv.Itoa(release.Revision)
}

var incidentColumns = []string{"SEVERITY", "RELEASE", "REV", "PROBLEM", "NEXT UPGRADE", "PODS"}

func (i *incident) row() []string {
	subject, outlook, pods := i.subject(), "-", "-"
	if i.release != nil {
		outlook, pods = string(i.release.NextUpgrade), i.release.Pods.String()
	}
	if len(i.alike) > 0 {
		subject += fmt.Sprintf(" +%d", len(i.alike))
	}
	return []string{string(i.severity), subject, revisionText(i.release), i.causes[0].Brief, outlook, pods}
}

var releaseColumns = []string{"RELEASE", "REV", "STATUS", "CHART", "MANAGER", "PODS"}

func (release *Release) row() []string {
	status := release.Status
	if release.Remote != "" {
		status = "in another cluster"
	}
	return []string{release.String(), revisionText(release), status, cmp.Or(release.Chart, "-"), release.Manager, release.Pods.String()}
}

// unremarkable names the releases with records and no warning or error.
func (r *Report) unremarkable() (names []string) {
	affected := map[ReleaseRef]bool{}
	for _, finding := range r.Findings {
		if finding.Severity != Info && finding.Release != nil {
			affected[*finding.Release] = true
		}
	}
	for _, release := range r.Releases {
		if !affected[release.ReleaseRef] && len(release.History) > 0 && !release.Helm2 {
			names = append(names, release.String())
		}
	}
	return names
}

// notes gives the info findings a line each, or a line for each rule that has several.
func (r *Report) notes() (notes []string) {
	byRule := map[string][]Finding{}
	for _, finding := range r.Findings {
		if finding.Severity == Info {
			byRule[finding.Rule] = append(byRule[finding.Rule], finding)
		}
	}
	for _, rule := range slices.Sorted(maps.Keys(byRule)) {
		findings, text := byRule[rule], byRule[rule][0].Summary
		if len(findings) > 1 {
			var others []string
			for _, finding := range findings[1:] {
				if finding.Release != nil {
					others = append(others, finding.Release.String())
				}
			}
			text += " Likewise " + cmp.Or(words.Series(others), strconv.Itoa(len(findings)-1)+" more") + "."
		}
		notes = append(notes, text+" ["+rule+"]")
	}
	if len(r.Suppressed) > 0 {
		notes = append(notes, words.Count(len(r.Suppressed), "finding")+" suppressed by the configuration; -o json lists the reasons.")
	}
	return notes
}

// gap is what was not checked for one reason.
type gap struct{ text, collect string }

func (r *Report) gaps() (gaps []gap) {
	byReason := map[string][]Skipped{}
	for _, entry := range r.Skipped {
		byReason[entry.Reason] = append(byReason[entry.Reason], entry)
	}
	for _, reason := range slices.Sorted(maps.Keys(byReason)) {
		var rules, releases []string
		concernsAll := false
		for _, entry := range byReason[reason] {
			rules, releases = append(rules, entry.Rule), append(releases, entry.Releases...)
			concernsAll = concernsAll || len(entry.Releases) == 0
		}
		// These are the ones that a reader would most assume to have run.
		prominence := func(rule string) int {
			return slices.Index([]string{"resource-drift", "resource-missing", "orphaned-resources", "release-failed", "release-pending"}, rule)
		}
		slices.SortStableFunc(rules, func(a, b string) int { return cmp.Compare(prominence(b), prominence(a)) })
		scope := ""
		if !concernsAll {
			scope = " for " + words.Series(slices.Compact(slices.Sorted(slices.Values(releases))))
		}
		gaps = append(gaps, gap{fmt.Sprintf("%s: %s%s.", words.Sentence(reason), words.Series(rules), scope), byReason[reason][0].Collect})
	}
	return gaps
}

const collectAdvice = "To check these too, ask the cluster's owner to run this and send the report. The files hold passwords, and stay with them."

// collectCommands ends with the command that analyses the old input and the new files together.
func (r *Report) collectCommands() (commands []string) {
	var files []string
	for _, gap := range r.gaps() {
		if _, file, found := strings.Cut(gap.collect, " > "); found && !slices.Contains(commands, gap.collect) {
			commands, files = append(commands, gap.collect), append(files, file)
		}
	}
	if len(commands) == 0 {
		return nil
	}
	return append(commands, r.command(shell.Format("%s -o markdown", files)))
}

// command is helm-triage on the same inputs.
func (r *Report) command(rest string) string {
	inputs := slices.Clone(r.Snapshot.Inputs)
	if at := slices.Index(inputs, "-"); at >= 0 {
		inputs[at] = "INPUT"
	}
	return shell.Format("helm-triage %s %s", inputs, shell.Trusted(rest))
}

// variablesUsed explains the placeholders in some steps, or returns "".
func variablesUsed(fixes []Fix) string {
	var meanings []string
	for _, variable := range [][2]string{{"$CHART", "the chart"}, {"$VALUES", "its values file"}, {"$MANIFEST", "the resource's YAML file"}} {
		if slices.ContainsFunc(fixes, func(fix Fix) bool { return strings.Contains(fix.Command, `"`+variable[0]) }) {
			meanings = append(meanings, variable[0][1:]+" to "+variable[1])
		}
	}
	if len(meanings) == 0 {
		return ""
	}
	return "Set " + words.Join(meanings, "and") + "."
}

// commandLines breaks a command only where the shell reads on.
func commandLines(command string) []string {
	var lines []string
	start, quote := 0, byte(0)
	for at := 0; at < len(command); at++ {
		switch c := command[at]; {
		case quote == 0 && (c == '\'' || c == '"'):
			quote = c
		case c == quote:
			quote = 0
		case quote == 0 && strings.HasPrefix(command[at:], "&& "):
			lines, start = append(lines, words.Printable(command[start:at+2])), at+3
		}
	}
	return append(lines, words.Printable(command[start:]))
}

// sharedFolder is the long start that all evidence's paths have, which is then said once.
func (r *Report) sharedFolder() string {
	const worthFolding = 30
	shared, first := "", true
	for _, finding := range r.Findings {
		for _, evidence := range finding.Evidence {
			if finding.Severity == Info {
				continue
			}
			if first {
				shared, first = evidence.File[:strings.LastIndexByte(evidence.File, '/')+1], false
			}
			for !strings.HasPrefix(evidence.File, shared) {
				shared = shared[:strings.LastIndexByte(shared[:len(shared)-1], '/')+1]
			}
		}
	}
	if len(shared) < worthFolding {
		return ""
	}
	return shared
}

func location(file string, line int) string {
	if line == 0 {
		return file
	}
	return file + ":" + strconv.Itoa(line)
}

func tag(finding *Finding) string {
	if finding.Confidence == Likely {
		return finding.Rule + ", likely"
	}
	return finding.Rule
}

// overview is the table of incidents, or without any, of releases. One incident needs no table.
func (r *Report) overview(incidents []*incident) (header []string, rows [][]string) {
	switch len(incidents) {
	case 0:
		for i := range r.Releases {
			rows = append(rows, r.Releases[i].row())
		}
		return releaseColumns, rows
	case 1:
		return nil, nil
	}
	for _, i := range incidents {
		rows = append(rows, i.row())
	}
	return incidentColumns, rows
}

// closing follows the last story.
func (r *Report) closing(folder string) string {
	var sentences []string
	if names := r.unremarkable(); r.Verdict == Unhealthy && len(names) > 0 {
		sentences = append(sentences, "No fault found in "+words.Series(names)+".")
	}
	if folder != "" {
		sentences = append(sentences, "Paths are under "+folder)
	}
	return strings.Join(sentences, " ")
}

func (r *Report) gapLines() (lines []string) {
	for _, gap := range r.gaps() {
		lines = append(lines, gap.text)
	}
	return lines
}

const maxProblems = 10

func (r *Report) problemLines() (lines []string) {
	for _, problem := range r.Problems[:min(len(r.Problems), maxProblems)] {
		lines = append(lines, strings.TrimPrefix(location(problem.File, problem.Line)+": "+problem.Message, ": "))
	}
	if len(r.Problems) > maxProblems {
		lines = append(lines, fmt.Sprintf("and %d more, which -o json lists", len(r.Problems)-maxProblems))
	}
	return lines
}
