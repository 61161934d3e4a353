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
	affected, counts := r.affected(), map[Severity]int{}
	for _, i := range r.incidents() {
		counts[i.severity]++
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
	case r.Verdict == Unknown && unknown == 0:
		return fmt.Sprintf("No verdict: the input may lack some release records. The %s in it %s no fault.",
			words.Count(total, "release"), words.ByNumber(total, "shows", "show"))
	case r.Verdict == Unknown:
		return fmt.Sprintf("No verdict: the input lacks the records of %d of %d releases. The others show no fault.", unknown, total)
	case total == 0:
		return "No Helm release where the input lists them."
	case len(r.excused()) > 0:
		return fmt.Sprintf("No fault found in %s, apart from %s.", words.Count(total, "release"), words.Count(len(r.Suppressed), "suppressed finding"))
	}
	return fmt.Sprintf("No fault found in %s.", words.Count(total, "release"))
}

// affected gives the worst severity of each release that has a warning or error.
func (r *Report) affected() map[ReleaseRef]Severity {
	worst := map[ReleaseRef]Severity{}
	for _, finding := range r.Findings {
		if finding.Severity != Info && finding.Release != nil && finding.Severity.AtLeast(worst[*finding.Release]) {
			worst[*finding.Release] = finding.Severity
		}
	}
	return worst
}

// excused holds the releases with a suppressed warning or error, which are not free of faults.
func (r *Report) excused() map[ReleaseRef]bool {
	refs := map[ReleaseRef]bool{}
	for _, entry := range r.Suppressed {
		if finding := entry.Finding; finding.Severity != Info && finding.Release != nil {
			refs[*finding.Release] = true
		}
	}
	return refs
}

// labelsOnly reports whether the collector removed the payload of the newest record.
func (release Release) labelsOnly() bool {
	return len(release.History) > 0 && release.History[len(release.History)-1].Payload == "removed"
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
	if slices.ContainsFunc(r.Releases, Release.labelsOnly) {
		caveats = append(caveats, "Partial view: "+source+" has release records without their payloads, so statuses are known but not manifests or errors.")
	}
	if listed := r.Snapshot.RecordsListedIn; len(listed) > 0 && listed[0] != "*" {
		caveats = append(caveats, fmt.Sprintf("Releases outside %s %s may not be in the input.", words.ByNumber(len(listed), "namespace", "namespaces"), words.Series(listed)))
	}
	if len(r.Problems) > 0 {
		caveats = append(caveats, fmt.Sprintf("%s of the input could not be read; see the end.", words.Count(len(r.Problems), "part")))
	}
	return caveats
}

// state answers "will the next upgrade work?" and "is it down?", in a sentence each.
func (i *incident) state() (sentences []string) {
	if i.release == nil {
		return nil
	}
	if text := map[Outlook]string{
		UpgradeBlocked: "Upgrades are blocked.", UpgradeAtRisk: "The next upgrade is at risk.", UpgradeOK: "Nothing blocks an upgrade.",
	}[i.release.NextUpgrade]; text != "" {
		sentences = append(sentences, text)
	}
	if pods := i.release.Pods; pods != nil {
		sentences = append(sentences, fmt.Sprintf("Pods: %s ready.", pods))
	}
	return sentences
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

func (i *incident) row(releases map[ReleaseRef]*Release) []string {
	subject, revision, outlook, pods := i.subject(), revisionText(i.release), "-", (*Pods)(nil)
	if i.release != nil {
		outlook, pods = string(i.release.NextUpgrade), i.release.Pods
	}
	if refs := i.releases(); len(i.others()) > 0 {
		subject, revision, pods = words.Count(len(refs), "release"), "-", nil
		for _, ref := range refs {
			if release := releases[ref]; release != nil && release.Pods != nil {
				pods = cmp.Or(pods, &Pods{})
				pods.Ready, pods.Wanted = pods.Ready+release.Pods.Ready, pods.Wanted+release.Pods.Wanted
			}
		}
	}
	return []string{string(i.severity), subject, revision, i.causes[0].Brief, outlook, pods.String()}
}

var releaseColumns = []string{"RELEASE", "REV", "STATUS", "CHART", "MANAGER", "PODS"}

func (release *Release) statusText() string {
	if release.Remote != "" {
		return "not seen from here"
	}
	return release.Status
}

func (release *Release) row() []string {
	return []string{release.String(), revisionText(release), release.statusText(), cmp.Or(release.Chart, "-"), release.Manager, release.Pods.String()}
}

// unremarkable names the releases with records and no warning or error.
func (r *Report) unremarkable() (names []string) {
	affected, excused := r.affected(), r.excused()
	for _, release := range r.Releases {
		if affected[release.ReleaseRef] == "" && !excused[release.ReleaseRef] && len(release.History) > 0 && !release.Helm2 {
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
type gap struct {
	text, collect string
	// releases is empty if all are concerned.
	rules, releases []string
}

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
		rules, releases = slices.Compact(rules), slices.Compact(slices.Sorted(slices.Values(releases)))
		scope := " for " + words.Series(releases)
		if concernsAll {
			scope, releases = "", nil
		}
		text := fmt.Sprintf("%s: %s%s.", words.Sentence(reason), words.Series(rules), scope)
		gaps = append(gaps, gap{text, byReason[reason][0].Collect, rules, releases})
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

// narrowed is the command that tells the first of some stories that a filter can reach, or "".
func (r *Report) narrowed(incidents []*incident, flags shell.Trusted) string {
	for _, i := range incidents {
		if refs := i.releases(); len(refs) > 0 && r.Snapshot.Filter != "release "+refs[0].String() {
			return r.command(shell.Format("--release %s%s", refs[0].String(), flags))
		}
	}
	return ""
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
	command = strings.TrimRight(command, "\n")
	start, quote := 0, byte(0)
	for at := 0; at < len(command); at++ {
		switch c := command[at]; {
		case c == '\\' && quote != '\'':
			at++
		case quote == 0 && (c == '\'' || c == '"'):
			quote = c
		case c == quote:
			quote = 0
		case quote == 0 && strings.HasPrefix(command[at:], "&& "):
			lines, start = append(lines, words.Printable(command[start:at+2])), at+3
		case quote == 0 && c == '\n':
			lines, start = append(lines, words.Printable(command[start:at])), at+1
		}
	}
	return append(lines, words.Printable(command[start:]))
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
	releases := r.releasesByRef()
	for _, i := range incidents {
		rows = append(rows, i.row(releases))
	}
	return incidentColumns, rows
}

// closing follows the last story.
func (r *Report) closing(shared folder) (lines []string) {
	if names := r.unremarkable(); r.Verdict == Unhealthy && len(names) > 0 {
		lines = append(lines, "No fault found in "+words.Series(names)+".")
	}
	if shared != "" {
		lines = append(lines, shared.legend())
	}
	return lines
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

// text reads as "Deployment shop/api".
func (o Object) text() string {
	return o.Kind + " " + strings.TrimPrefix(o.Namespace+"/"+o.Name, "/")
}
