// Package page lays text out for a terminal. Whatever goes through it is shown, never acted on.
package page

import (
	"bytes"
	"cmp"
	"io"
	"regexp"
	"slices"
	"strings"

	"github.com/fatih/color"
	"github.com/olekukonko/tablewriter"
	"github.com/olekukonko/tablewriter/pkg/twwidth"
	"github.com/olekukonko/tablewriter/renderer"
	"github.com/olekukonko/tablewriter/tw"

	"github.com/helm-triage/helm-triage/analyzer/internal/words"
)

// Ink is a style of text.
type Ink []color.Attribute

// The inks. Plain is the terminal's own.
var (
	Plain  Ink
	Bold   = Ink{color.Bold}
	Faint  = Ink{color.Faint}
	Red    = Ink{color.FgRed, color.Bold}
	Yellow = Ink{color.FgYellow, color.Bold}
	Green  = Ink{color.FgGreen, color.Bold}
	Cyan   = Ink{color.FgCyan}
)

// Run is a stretch of text in one ink.
type Run struct {
	Ink  Ink
	Text string
}

// Page gathers lines.
type Page struct {
	width  int
	colour bool
	text   bytes.Buffer
}

// New returns a Page. A width of 0 is 100 columns; very wide terminals get lines that are still readable.
func New(width int, colour bool) *Page {
	twwidth.SetEastAsian(false) // else the locale would change the layout
	return &Page{width: min(max(cmp.Or(width, 100), 50), 140), colour: colour}
}

// WriteTo implements io.WriterTo.
func (p *Page) WriteTo(w io.Writer) (int64, error) { return p.text.WriteTo(w) }

// Columns is the width that paragraphs and tables keep within.
func (p *Page) Columns() int { return p.width }

// Width is how many columns a text takes.
func Width(text string) int { return twwidth.Width(words.Printable(text)) }

func (p *Page) paint(ink Ink, text string) string {
	if !p.colour || len(ink) == 0 || text == "" {
		return text
	}
	style := color.New(ink...)
	style.EnableColor()
	return style.Sprint(text)
}

// Line writes runs as they are, on one line.
func (p *Page) Line(runs ...Run) {
	for _, run := range runs {
		p.text.WriteString(p.paint(run.Ink, words.Printable(run.Text)))
	}
	p.text.WriteByte('\n')
}

// Paragraph wraps runs in a column that starts at indent. lead goes before the first line; if it is
// wider than the indent, it gets a line of its own.
func (p *Page) Paragraph(lead []Run, indent int, runs ...Run) {
	line, used := lead, 0
	for _, run := range lead {
		used += Width(run.Text)
	}
	if used > indent {
		p.Line(lead...)
		line, used = nil, 0
	}
	pad := func(from int) []Run { return append(line, Run{Text: strings.Repeat(" ", indent-from)}) }
	line, used = pad(used), indent
	for _, run := range runs {
		for word := range strings.FieldsFuncSeq(run.Text, func(r rune) bool { return r == ' ' }) {
			word = strings.ReplaceAll(word, "\u00a0", " ")
			switch {
			case used == indent:
			case used+1+Width(word) > p.width:
				p.Line(line...)
				line = nil
				line, used = pad(0), indent
			default:
				word = " " + word
			}
			if last := &line[len(line)-1]; len(last.Ink) > 0 && slices.Equal(last.Ink, run.Ink) {
				last.Text += word
			} else {
				line = append(line, Run{run.Ink, word})
			}
			used += Width(word)
		}
	}
	p.Line(line...)
}

// Unbroken keeps a few words on one line of a Paragraph.
func Unbroken(text string) string { return strings.ReplaceAll(text, " ", "\u00a0") }

// endPadding is what tablewriter puts inside the ink of a last cell.
var endPadding = regexp.MustCompile(` +(\x1b\[[0-9;]*m)$`)

// Table writes columns without rules. Where they are too wide, the widest cells are cut, and then the
// last columns go. inkOf may be nil.
func (p *Page) Table(indent int, header []string, rows [][]string, inkOf func(cell string) Ink) {
	const gap, narrowest = 2, 12
	widths, total := make([]int, len(header)), indent-gap
	for column := range header {
		widths[column] = Width(header[column])
		for _, row := range rows {
			widths[column] = max(widths[column], Width(row[column]))
		}
		total += widths[column] + gap
	}
	for ; total > p.width && slices.Max(widths) > narrowest; total-- {
		widths[slices.Index(widths, slices.Max(widths))]--
	}
	if last := len(header) - 1; total > p.width && last > 0 {
		p.Table(indent, header[:last], rows, inkOf)
		return
	}
	var text strings.Builder
	table := tablewriter.NewTable(&text,
		tablewriter.WithRenderer(renderer.NewBlueprint(tw.Rendition{
			Borders: tw.BorderNone, Settings: tw.Settings{Separators: tw.SeparatorsNone, Lines: tw.LinesNone},
		})),
		tablewriter.WithPadding(tw.Padding{Right: strings.Repeat(" ", gap), Overwrite: true}),
		tablewriter.WithRowAlignment(tw.AlignLeft), tablewriter.WithRowAutoWrap(tw.WrapNone))
	for i, row := range append([][]string{header}, rows...) {
		cells := make([]string, len(header))
		for column, cell := range row[:len(header)] {
			ink := Faint
			if i > 0 {
				if ink = Plain; inkOf != nil {
					ink = inkOf(cell)
				}
			}
			if cell = words.Printable(cell); twwidth.Width(cell) > widths[column] {
				cell = twwidth.Truncate(cell, widths[column]-1) + "…"
			}
			cells[column] = p.paint(ink, cell)
		}
		_ = table.Append(cells) // it fails only on types other than strings
	}
	_ = table.Render() // into memory
	for line := range strings.Lines(text.String()) {
		p.text.WriteString(strings.Repeat(" ", indent) + endPadding.ReplaceAllString(strings.TrimRight(line, " \n"), "$1") + "\n")
	}
}
