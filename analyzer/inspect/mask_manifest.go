package inspect

import (
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/helm-triage/helm-triage/analyzer/internal/redact"
	"github.com/helm-triage/helm-triage/loader/snapshot"
)

const withheld = "# This document is withheld: it is not valid YAML, so its secrets cannot be found. --show-secrets prints it.\n"

var (
	documentStart = regexp.MustCompile(`(?m)^---(?:[ \t]|\r?$)`)
	sourceLine    = regexp.MustCompile(`(?m)^# Source: \S+\n`)
)

// manifest masks rendered YAML in place, so that comments, order and quoting stay.
func (m masker) manifest(text string) string {
	if m.Redactor == nil {
		return text
	}
	var out strings.Builder
	start := 0
	for _, next := range append(documentStart.FindAllStringIndex(text, -1), []int{len(text)}) {
		out.WriteString(m.yamlDocument(text[start:next[0]]))
		start = next[0]
	}
	return out.String()
}

func (m masker) yamlDocument(text string) string {
	original, ok := parseDocument(text)
	if !ok {
		return documentStart.FindString(text) + "\n" + m.Text(sourceLine.FindString(text)) + withheld
	}
	wanted := m.maskedScalars(original)
	// Editing YAML as text can go wrong in many ways, so the result counts only if it reads back as intended.
	if edited, ok := m.edit(text, original, wanted); ok {
		if again, ok := parseDocument(edited); ok && slices.EqualFunc(again.scalars, wanted, func(scalar scalarNode, want string) bool {
			return strings.TrimSpace(scalar.Value) == strings.TrimSpace(want)
		}) {
			return edited
		}
	}
	return "---\n" + m.Text(sourceLine.FindString(text)) + canonicalYAML(m.document(original.value))
}

// maskedScalars returns what each scalar of a document should read.
func (m masker) maskedScalars(d *yamlDocument) []string {
	masked, harmless := map[*yaml.Node]string{}, map[string]bool{}
	var compare func(node *yaml.Node, before, after any)
	compare = func(node *yaml.Node, before, after any) {
		switch before := before.(type) {
		case map[string]any:
			for key, child := range d.fields[node] {
				compare(child, before[key], after.(map[string]any)[key])
			}
		case []any:
			for i, child := range node.Content {
				compare(unaliased(child), before[i], after.([]any)[i])
			}
		default:
			if before != after {
				masked[node] = snapshot.Value{Any: after}.String()
			} else {
				harmless[node.Value] = true
			}
		}
	}
	if d.root != nil {
		compare(d.root, d.value, m.scalars(d.value))
	}
	wanted := make([]string, len(d.scalars))
	for i, scalar := range d.scalars {
		text, isMasked := masked[scalar.Node]
		switch {
		case isMasked:
			wanted[i] = text
		case scalar.isKey:
			wanted[i] = m.key(scalar.Value)
		case harmless[scalar.Value] || scalar.Value == "":
			wanted[i] = scalar.Value
		default: // a repeated key hides it from the redactor
			wanted[i] = redact.Mask
		}
	}
	return wanted
}

// edit rewrites the scalars that change, and masks the comments between them.
func (m masker) edit(text string, d *yamlDocument, wanted []string) (string, bool) {
	var out strings.Builder
	inSecret := snapshot.Value{Any: d.value}.Get("kind").String() == "Secret"
	place, done := cursor{text: text, line: 1, column: 1}, 0
	for i, scalar := range d.scalars {
		if scalar.Value == "" {
			continue
		}
		start := place.seek(scalar.Line, scalar.Column)
		start += len(properties.FindString(text[start:]))
		length := scalarLength(text[start:], scalar.Node)
		if start < done || length <= 0 {
			return "", false
		}
		out.WriteString(m.comments(text[done:start], inSecret))
		source := text[start : start+length]
		if isBlock(scalar.Node) {
			header, body, _ := strings.Cut(source, "\n")
			source = m.comments(header, inSecret) + "\n" + body
		}
		if wanted[i] != scalar.Value {
			source = respell(source, scalar.Node, wanted[i])
		}
		out.WriteString(source)
		done = start + length
	}
	return out.String() + m.comments(text[done:], inSecret), true
}

var (
	commentLines   = regexp.MustCompile(`#.*(?:\n[ \t]*#.*)*`)
	commentedField = regexp.MustCompile(`(#[ \t]*([\w.-]+):[ \t]+)\S+`)
)

// comments masks the text between two scalars. In a Secret, a field that was commented out is still secret.
func (m masker) comments(between string, inSecret bool) string {
	return commentLines.ReplaceAllStringFunc(between, func(comment string) string {
		return commentedField.ReplaceAllStringFunc(m.Text(comment), func(field string) string {
			if parts := commentedField.FindStringSubmatch(field); inSecret && parts[2] != "Source" {
				return parts[1] + redact.Mask
			}
			return field
		})
	})
}
