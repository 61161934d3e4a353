package report

import (
	"fmt"
	"io"
	"strings"

	"github.com/helm-triage/helm-triage/analyzer/internal/markdown"
	"github.com/helm-triage/helm-triage/analyzer/internal/shell"
	"github.com/helm-triage/helm-triage/analyzer/internal/words"
)

const (
	// commentLimit is GitHub's, in characters. Counting bytes errs on the safe side.
	commentLimit    = 65_536
	maxMarkdownRows = 50
	// openStories are shown at once; later ones are folded.
	openStories = 3
)

func writeMarkdown(w io.Writer, r *Report, _ Style) error {
	incidents, folder := r.incidents(), r.sharedFolder()
	var out strings.Builder
	fmt.Fprintf(&out, "## %s\n\n%s\n", markdown.Text(r.headline()), markdown.Text(strings.Join(append(r.caveats(), r.asOf()), " ")))

	// Each part goes in whole or not at all, with room kept to say so.
	const roomForNotice = 2000
	room := commentLimit - roomForNotice - out.Len()
	var omitted []string
	fit := func(part, what string) string {
		if len(part) > room {
			omitted = append(omitted, what)
			return ""
		}
		room -= len(part)
		return part
	}
	footer := fit(markdownFooter(r, folder), "what was not checked")
	out.WriteString(fit(markdownOverview(r, incidents), "the table"))
	var untold []*incident
	for at, i := range incidents {
		if story := markdownStory(i, folder, at >= openStories); len(story) <= room {
			out.WriteString(fit(story, ""))
		} else {
			untold = append(untold, i)
		}
	}
	if len(untold) > 0 {
		omitted = append(omitted, fmt.Sprintf("%d of %d incidents", len(untold), len(incidents)))
	}
	if len(omitted) > 0 {
		fmt.Fprintf(&out, "\n**Left out to fit a comment:** %s. `-o html` and `-o json` have everything.\n", words.Join(omitted, "and"))
		if len(untold) > 0 {
			if command := r.command(shell.Format("--release %s -o markdown", untold[0].subject())); len(command) < roomForNotice/2 {
				out.WriteString("For one of them:\n\n" + markdown.Block("", "sh", []string{command}))
			}
		}
	}
	_, err := io.WriteString(w, out.String()+footer)
	return err
}

func markdownOverview(r *Report, incidents []*incident) string {
	header, rows := r.overview(incidents)
	if len(rows) == 0 {
		return ""
	}
	titles := make([]string, len(header))
	for i, title := range header {
		titles[i] = words.Sentence(strings.ToLower(title))
	}
	table := "\n" + markdown.Table(titles, rows[:min(len(rows), maxMarkdownRows)])
	if len(rows) > maxMarkdownRows {
		table += fmt.Sprintf("\nAnd %d more.\n", len(rows)-maxMarkdownRows)
	}
	return table
}

func markdownStory(i *incident, folder string, folded bool) string {
	var out strings.Builder
	fmt.Fprintf(&out, "\n### %s: %s: %s\n\n", words.Sentence(string(i.severity)), markdown.Text(i.subject()), markdown.Text(i.causes[0].Brief))
	if state := i.state(); state != "" {
		out.WriteString(state + "\n\n")
	}
	findings, untold := i.told()
	for at, finding := range findings {
		lead := "**Cause.** "
		switch {
		case len(i.symptoms) == 0:
			lead = ""
		case at == len(i.causes):
			lead = "**So:**\n\n- "
		case at > len(i.causes):
			lead = "- "
		}
		fmt.Fprintf(&out, "%s%s (%s)\n", lead, markdown.Text(finding.Summary), markdown.Code(tag(finding)))
		if at < len(i.causes) || at == len(findings)-1 {
			out.WriteString("\n")
		}
	}
	if untold > 0 {
		fmt.Fprintf(&out, "And %d more.\n\n", untold)
	}
	if len(i.alike) > 0 {
		fmt.Fprintf(&out, "The same cause affects %s.\n\n", markdown.Text(words.Series(i.alikeNames())))
	}
	if folded {
		out.WriteString("<details><summary>Fix and evidence</summary>\n\n")
	}
	markdownRemedy(&out, i)
	out.WriteString("**Evidence**\n\n")
	for _, e := range i.evidence() {
		fmt.Fprintf(&out, "- %s: %s\n", markdown.Code(location(strings.TrimPrefix(e.File, folder), e.Line)), markdown.Text(e.Text))
	}
	if folded {
		out.WriteString("\n</details>\n")
	}
	return out.String()
}

func markdownRemedy(out *strings.Builder, i *incident) {
	for _, text := range i.avoid() {
		fmt.Fprintf(out, "%s\n\n", strings.Replace(markdown.Text(text), "Do not", "**Do not**", 1))
	}
	fixes := i.fixes()
	if len(fixes) > 0 {
		fmt.Fprintf(out, "%s\n\n", strings.TrimSpace("**Fix.** "+variablesUsed(fixes)))
	}
	for at, fix := range fixes {
		number, warning := fmt.Sprintf("%d. ", at+1), ""
		if fix.Destructive {
			warning = "**Destructive:** "
		}
		fmt.Fprintf(out, "%s%s%s\n", number, warning, markdown.Text(fix.Description))
		if fix.Command != "" {
			out.WriteString(markdown.Block(strings.Repeat(" ", len(number)), "sh", commandLines(fix.Command)))
		}
		if at == len(fixes)-1 {
			out.WriteString("\n")
		}
	}
	if commands := i.verify(); len(commands) > 0 {
		out.WriteString("**Verify**\n\n" + markdown.Block("", "sh", commands) + "\n")
	}
}

func markdownFooter(r *Report, folder string) string {
	var out strings.Builder
	list := func(title string, items []string) {
		if len(items) > 0 {
			fmt.Fprintf(&out, "\n### %s\n\n", title)
		}
		for _, item := range items {
			fmt.Fprintf(&out, "- %s\n", markdown.Text(item))
		}
	}
	if closing := r.closing(folder); closing != "" {
		fmt.Fprintf(&out, "\n%s\n", markdown.Text(closing))
	}
	list("Worth knowing", r.notes())
	list("Not checked", r.gapLines())
	if commands := r.collectCommands(); len(commands) > 0 {
		out.WriteString("\n" + collectAdvice + "\n\n" + markdown.Block("", "sh", commands))
	}
	list("Could not be read", r.problemLines())
	return out.String()
}
