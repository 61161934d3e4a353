package inspect

import (
	"regexp"
	"strconv"
	"strings"
	"unicode"

	"go.yaml.in/yaml/v3"
)

// cursor turns lines and columns, which must come in order, into offsets.
type cursor struct {
	text                 string
	offset, line, column int
}

func (c *cursor) seek(line, column int) int {
	for at, r := range c.text[c.offset:] {
		if c.line > line || c.line == line && c.column >= column {
			c.offset += at
			return c.offset
		}
		if c.column++; r == '\n' {
			c.line, c.column = c.line+1, 1
		}
	}
	c.offset = len(c.text)
	return c.offset
}

var (
	properties   = regexp.MustCompile(`^(?:[&!]\S*\s+)*`)
	doubleQuoted = regexp.MustCompile(`^(?s)"(?:[^"\\]|\\.)*"`)
	singleQuoted = regexp.MustCompile(`^'(?:[^']|'')*'`)
)

func isBlock(node *yaml.Node) bool { return node.Style&(yaml.LiteralStyle|yaml.FoldedStyle) != 0 }

// scalarLength says how much of a text spells the scalar at its start; 0 if it is not there.
func scalarLength(text string, node *yaml.Node) int {
	switch {
	case node.Style&yaml.DoubleQuotedStyle != 0:
		return len(doubleQuoted.FindString(text))
	case node.Style&yaml.SingleQuotedStyle != 0:
		return len(singleQuoted.FindString(text))
	}
	rest := text
	if isBlock(node) {
		header, body, _ := strings.Cut(text, "\n")
		if strings.TrimSpace(node.Value) == "" {
			return len(header)
		}
		rest = body
	}
	// Folding and indentation change only the space between words.
	for word := range strings.FieldsSeq(node.Value) {
		var found bool
		if rest, found = strings.CutPrefix(strings.TrimLeftFunc(rest, unicode.IsSpace), word); !found {
			return 0
		}
	}
	return len(text) - len(rest)
}

// respell writes a new value in the style of a scalar's source.
func respell(source string, node *yaml.Node, value string) string {
	switch {
	case isBlock(node) && strings.TrimLeft(value, "\n") == strings.TrimLeftFunc(value, unicode.IsSpace):
		header, body, _ := strings.Cut(source, "\n")
		indent := body[:len(body)-len(strings.TrimLeftFunc(body, unicode.IsSpace))]
		indent = indent[strings.LastIndexByte(indent, '\n')+1:]
		text := "|" + header[min(1, len(header)):]
		for line := range strings.SplitSeq(strings.TrimRightFunc(value, unicode.IsSpace), "\n") {
			if text += "\n"; line != "" {
				text += indent + line
			}
		}
		return text
	case node.Style&yaml.DoubleQuotedStyle != 0 || strings.ContainsFunc(value, func(r rune) bool { return !strconv.IsPrint(r) }):
		return strconv.Quote(value)
	}
	return "'" + strings.ReplaceAll(value, "'", "''") + "'"
}
