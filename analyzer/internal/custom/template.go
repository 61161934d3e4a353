package custom

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"cel.dev/cel-go/cel"
	"cel.dev/cel-go/common/types"
	"cel.dev/cel-go/common/types/ref"
	"mvdan.cc/sh/v3/syntax"

	"github.com/helm-triage/helm-triage/analyzer/internal/shell"
	"github.com/helm-triage/helm-triage/analyzer/internal/words"
	"github.com/helm-triage/helm-triage/analyzer/internal/yamlfile"
)

// template is a text with {{ expressions }}. The zero template is empty.
type template struct {
	// literals stand before, between and after the expressions.
	literals    []string
	expressions []*expression
	isCommand   bool
}

func readText(field yamlfile.Node, reads *usage) (t template) {
	text := field.Text()
	for rest := text; ; {
		literal, inside, opens := strings.Cut(rest, "{{")
		if t.literals = append(t.literals, literal); !opens {
			return t
		}
		line := 1 + strings.Count(text[:len(text)-len(inside)], "\n")
		end := closing(inside)
		if end < 0 {
			field.OnLine(line).Fail("%s has {{ without }}", field.Name())
			return t
		}
		t.expressions, rest = append(t.expressions, compile(field, inside[:end], line, cel.DynType, reads)), inside[end+len("}}"):]
	}
}

// closing finds the }} that ends an expression, which may have some of its own. If none does, it is the first.
func closing(text string) int {
	for at := range len(text) {
		if strings.HasPrefix(text[at:], "}}") {
			if _, issues := environment().Parse(text[:at]); issues.Err() == nil {
				return at
			}
		}
	}
	return strings.Index(text, "}}")
}

// readCommand also makes sure that quoting a value is enough to keep it one word. Inside the author's
// own quotes it is not: "'$(reboot)'" runs.
func readCommand(field yamlfile.Node, reads *usage) template {
	const marker = "HELM_TRIAGE_VALUE"
	t := readText(field, reads)
	t.isCommand = true
	command := strings.TrimSpace(strings.Join(t.literals, marker))
	parsed, err := syntax.NewParser(syntax.Variant(syntax.LangPOSIX)).Parse(strings.NewReader(command), "")
	switch {
	case err != nil:
		field.Fail("%s is not a POSIX shell command: %v", field.Name(), err)
	case strings.Contains(command, "\n"):
		field.Fail("%s has several lines; fold it with >- or make a step of each", field.Name())
	case countInArguments(parsed, marker) != len(t.expressions) || strings.Contains(command, `\`+marker):
		field.Fail("%s may have {{ }} only in arguments and outside quotes; each value is quoted for you", field.Name())
	}
	return t
}

func countInArguments(parsed *syntax.File, marker string) (count int) {
	syntax.Walk(parsed, func(node syntax.Node) bool {
		if call, isCall := node.(*syntax.CallExpr); isCall && len(call.Args) > 0 {
			for _, argument := range call.Args[1:] {
				for _, part := range argument.Parts {
					if literal, isBare := part.(*syntax.Lit); isBare {
						count += strings.Count(literal.Value, marker)
					}
				}
			}
		}
		substitution, isSubstitution := node.(*syntax.CmdSubst)
		return !isSubstitution || !substitution.Backquotes
	})
	return count
}

// render fills the template in. quote makes a value safe to show.
func (t template) render(variables *view, quote func(string) string) (string, error) {
	var out strings.Builder
	for i, literal := range t.literals {
		if out.WriteString(literal); i == len(t.expressions) {
			break
		}
		value, err := t.expressions[i].evaluate(variables)
		if err != nil {
			return "", err
		}
		var texts []string
		for _, item := range itemsOf(value) {
			text, isScalar := textOf(item)
			if !isScalar {
				return "", t.expressions[i].fail("{{ }} gives %s, not a text, a number or a list of them", item.Type().TypeName())
			}
			texts = append(texts, quote(text))
		}
		if t.isCommand {
			out.WriteString(shell.Format("%s", texts))
		} else {
			out.WriteString(words.Series(slices.Compact(texts)))
		}
	}
	if t.isCommand {
		return strings.TrimSpace(out.String()), nil
	}
	return strings.Join(strings.Fields(out.String()), " "), nil
}

func textOf(value ref.Val) (text string, isScalar bool) {
	switch value := value.(type) {
	case types.String, types.Int, types.Uint, types.Double, types.Bool:
		return fmt.Sprint(value.Value()), true
	case types.Timestamp:
		return value.UTC().Format(time.RFC3339), true
	case types.Duration:
		return words.Span(value.Duration), true
	}
	return "", false
}
