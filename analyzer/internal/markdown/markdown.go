// Package markdown writes text from a snapshot so that it stays text in a ticket.
package markdown

import (
	"regexp"
	"strings"

	"github.com/helm-triage/helm-triage/analyzer/internal/words"
)

var (
	// An underscore inside a word and a lone ampersand mean nothing, and escaping them would spoil the raw text.
	special = regexp.MustCompile("[\\\\`*\\[\\]<>|~$]|\\b_+|_+\\b|&#|&\\w+;|^[#+-]|#$")
	listed  = regexp.MustCompile(`^(\d+)([.)]( |$))`)
	mention = regexp.MustCompile(`(\B[@#])(\w)|(#)(\d)`)
	ticks   = regexp.MustCompile("`+")
)

// Text escapes a line of text, also for a table's cell.
func Text(text string) string {
	// A word joiner keeps "@name" from notifying someone, and "#1" from linking an issue.
	text = mention.ReplaceAllString(strings.TrimSpace(words.Printable(text)), "$1$3\u2060$2$4")
	text = special.ReplaceAllStringFunc(text, func(marks string) string {
		return `\` + marks[:1] + strings.ReplaceAll(marks[1:], "_", `\_`)
	})
	return listed.ReplaceAllString(text, `$1\$2`)
}

func fence(text string, least int) string {
	for _, run := range ticks.FindAllString(text, -1) {
		least = max(least, len(run)+1)
	}
	return strings.Repeat("`", least)
}

// Code is a code span. It is not for tables, which end a cell at a pipe even there.
func Code(text string) string {
	text = words.Printable(text)
	marks := fence(text, 1)
	if len(marks) > 1 {
		text = " " + text + " "
	}
	return marks + text + marks
}

// Block is a fenced block, each line after an indent.
func Block(indent, language string, lines []string) string {
	marks := fence(strings.Join(lines, "\n"), 3)
	block := indent + marks + language + "\n"
	for _, line := range lines {
		block += indent + words.Printable(line) + "\n"
	}
	return block + indent + marks + "\n"
}

// Table escapes its cells.
func Table(header []string, rows [][]string) string {
	var table strings.Builder
	write := func(cells []string) {
		for _, cell := range cells {
			table.WriteString("| " + Text(cell) + " ")
		}
		table.WriteString("|\n")
	}
	write(header)
	table.WriteString(strings.Repeat("|---", len(header)) + "|\n")
	for _, row := range rows {
		write(row)
	}
	return table.String()
}
