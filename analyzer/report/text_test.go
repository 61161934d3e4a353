package report_test

import (
	"fmt"
	"regexp"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"

	"github.com/helm-triage/helm-triage/analyzer/internal/page"
	"github.com/helm-triage/helm-triage/analyzer/report"
)

var (
	colourCode  = regexp.MustCompile(`\x1b\[[0-9;]*m`)
	commandLine = regexp.MustCompile(`(?m)^\s+\x1b\[36m.*\n`)
)

func TestTextKeepsToItsWidth(t *testing.T) {
	for name, r := range recorded() {
		for _, width := range []int{50, 80, 140} {
			prose := commandLine.ReplaceAllString(styled(r, "text", report.Style{Width: width, Colour: true}), "")
			for line := range strings.SplitSeq(colourCode.ReplaceAllString(prose, ""), "\n") {
				// One long name may stick out, but nothing may follow it.
				words := strings.Fields(line)
				if page.Width(line) > width && page.Width(words[len(words)-1]) < width/4 || strings.HasSuffix(line, " ") {
					t.Errorf("%s at width %d: %q", name, width, line)
				}
			}
		}
	}
}

func TestColourChangesNothingElse(t *testing.T) {
	eachReport(t, func(t *testing.T, r *report.Report) {
		plain, coloured := written(r, "text"), styled(r, "text", report.Style{Colour: true})
		if strings.Contains(plain, "\x1b") || coloured == plain || colourCode.ReplaceAllString(coloured, "") != plain {
			t.Errorf("plain:\n%s\ncoloured:\n%s", plain, coloured)
		}
	})
}

func TestTextHasEachCommandWhole(t *testing.T) {
	for name, r := range recorded() {
		text := strings.ReplaceAll(styled(r, "text", report.Style{Width: 50}), "&&\n    ", "&& ")
		for _, finding := range r.Findings {
			for _, fix := range finding.Fix {
				if finding.Severity != report.Info && finding.Group == "" && len(finding.CausedBy) == 0 && fix.Command != "" && !strings.Contains(text, "\n    "+fix.Command+"\n") {
					t.Errorf("%s lacks %s", name, fix.Command)
				}
			}
		}
	}
}

func TestCommandsBreakOnlyWhereTheShellReadsOn(t *testing.T) {
	for command, want := range map[string]string{
		"a && b":                "a &&\n    b",
		`a 'x && y' "z && w"`:   `a 'x && y' "z && w"`,
		`a "x \" && y" \' && b`: `a "x \" && y" \' &&` + "\n    b",
		"a\nb\n":                "a\n    b",
	} {
		r := fleet(1)
		fault(r, 0, "failure").Fix[0].Command = command
		if text := written(r, "text"); !strings.Contains(text, "\n    "+want+"\n  Avoid") {
			t.Errorf("%q:\n%s", command, text)
		}
	}
}

func TestTextOf500ReleasesStaysReadable(t *testing.T) {
	r := failing(500, 120)
	r.Releases[119].NextUpgrade = report.UpgradeBlocked
	for n := 200; n < 500; n++ {
		fault(r, n, "trivia").Severity = report.Info
		r.Skipped = append(r.Skipped, report.Skipped{Rule: fmt.Sprint("rule-", n%7), Reason: "no Pods were collected", Releases: []string{r.Releases[n].String()}})
	}
	text := written(r, "text")
	wantAll(t, text, "120 of 500 releases need attention: 120 errors.", "PODS error team-1/app-0119", "and 100 more",
		"110 more are not told here", "helm-triage dump.yaml --release team-0/app-0009", "and 377 more.", "and 296 more. [trivia]")
	if lines, stories := strings.Count(text, "\n"), strings.Count(text, "\nERROR "); lines > 150 || stories != 10 || strings.Count(text, "No Pods") != 1 {
		t.Errorf("%d lines and %d stories:\n%s", lines, stories, text)
	}
	if text := written(fleet(500), "text"); strings.Count(text, "\n") > 26 {
		t.Errorf("500 healthy releases take more than a screen:\n%s", text)
	}
}

func TestOneCauseOf40ReleasesIsOneRowAndOneStory(t *testing.T) {
	for format, row := range map[string]string{"text": "error 40 releases - has denial blocked 40/40", "markdown": "| error | 40 releases | \\- | has denial | blocked | 40/40 |"} {
		text := written(sharedCause(), format)
		wantAll(t, text, "41 of 60 releases need attention: 2 errors.", row, "team-0/app-0001, team-0/app-0002, team-0/app-0003 and 36 more")
		if strings.Count(text, "has denial") != 2 || strings.Count(text, "mend denial") != 1 {
			t.Errorf("the cause is repeated:\n%s", text)
		}
	}
}

func TestSharedCauseIsAsSevereAsItsWorstRelease(t *testing.T) {
	r := fleet(2)
	first := fault(r, 0, "denial")
	first.Group, first.Severity, r.Releases[0].NextUpgrade = "the-role", report.Warning, report.UpgradeBlocked
	fault(r, 1, "denial").Group = "the-role"
	wantAll(t, written(r, "text"), "2 of 2 releases need attention: 1 error.")
}

func TestStoppedControllerNamesItsReleases(t *testing.T) {
	r := fleet(30)
	fault(r, 0, "stopped").Release = nil
	for n := range 30 {
		fault(r, n, "stale", "stopped-0")
	}
	wantAll(t, written(r, "text"), "And 23 more.", "affects team-0/app-0007, team-0/app-0008, team-0/app-0009 and 20 more")
}

func TestHintNamesOnlyARelease(t *testing.T) {
	r := failing(11, 11)
	r.Findings[10].Release = nil
	if text := written(r, "text"); !strings.Contains(text, "1 more is not told here") || strings.Contains(text, "--release") {
		t.Error(text)
	}
}

func TestRepeatedStepKeepsItsWarning(t *testing.T) {
	r := fleet(1)
	fault(r, 0, "cause").Fix = []report.Fix{{Description: "Go back.", Command: "helm rollback"}}
	fault(r, 0, "effect", "cause-0").Fix = []report.Fix{{Description: "This deletes a claim.", Command: "helm rollback", Destructive: true}}
	for _, format := range []string{"text", "markdown", "html"} {
		text := strings.ToLower(written(r, format))
		if wantAll(t, text, "destructive:", "this deletes a claim."); strings.Count(text, "helm rollback") != 1 {
			t.Errorf("%s repeats the step", format)
		}
	}
}

func TestLongPathsAreSaidOnce(t *testing.T) {
	folder := "mg.tar.gz/must-gather.local.5310498827714306125/quay-io-release-sha256-" + strings.Repeat("41396b31", 8) + "/namespaces/"
	r := fleet(1)
	fault(r, 0, "failure").Evidence = []report.Evidence{
		{File: folder + "shop/core/secrets.yaml", Line: 94, Text: "one"}, {File: "records.yaml", Line: 3, Text: "two"}, {File: folder + "data/apps/jobs.yaml", Text: "three"},
	}
	text := written(r, "text")
	for _, want := range []string{
		"  Evidence  …/shop/core/secrets.yaml:94  one\n            records.yaml:3               two\n",
		"\nPaths with …/ are under mg.tar.gz/must-gather.local.*/quay-io-release-sh*/namespaces/\n",
	} {
		if !strings.Contains(text, want) {
			t.Errorf("no %q in:\n%s", want, text)
		}
	}
}

func TestSuppressedFaultIsNotCalledNoFault(t *testing.T) {
	r := failing(3, 2)
	r.Suppressed, r.Findings = []report.Suppressed{{Finding: r.Findings[1], Reason: "known"}}, r.Findings[:1]
	wantAll(t, written(r, "text"), "No fault found in team-0/app-0002.", "1 finding suppressed")
	wantAll(t, textOf(document(written(r, "html"))), "team-0/app-0001 Its findings are suppressed")
	r.Findings, r.Verdict = nil, report.Healthy
	wantAll(t, written(r, "text"), "No fault found in 3 releases, apart from 1 suppressed finding.")
}

func TestNoVerdictNeverReadsAsHealthy(t *testing.T) {
	for unknown, want := range []string{"may lack some release records", "lacks the records of 1 of 2", "holds no Helm release records"} {
		r := fleet(2)
		r.Verdict = report.Unknown
		for n := range unknown {
			r.Releases[n].History = nil
		}
		for _, format := range []string{"text", "markdown", "html", "sarif"} {
			wantAll(t, written(r, format), "No verdict: the input "+want)
		}
	}
}

func TestNoFormatForPeopleHasHiddenCharacters(t *testing.T) {
	const wordJoiner = '\u2060' // Markdown adds it to keep @name from notifying
	for _, text := range hostileTexts {
		for _, format := range []string{"text", "markdown", "html"} {
			out := written(hostile(text), format)
			if at := strings.IndexFunc(out, func(r rune) bool { return !unicode.IsGraphic(r) && r != '\n' && r != wordJoiner }); at >= 0 || !utf8.ValidString(out) {
				t.Errorf("%s passes on part of %q", format, text)
			}
		}
	}
	wantAll(t, written(hostile("\x1b[2J\u202e"), "text"), `\x1b[2J\u202e`)
}
