package extract

import (
	"cmp"
	"strings"

	"go.yaml.in/yaml/v3"
)

func (m *masker) yaml(document any) string {
	var text strings.Builder
	encoder := yaml.NewEncoder(&text)
	encoder.SetIndent(2)
	encoder.CompactSeqIndent()
	m.err = cmp.Or(m.err, encoder.Encode(withQuotes(document)), encoder.Close())
	return text.String()
}

// withQuotes marks the texts that would not come back from a `|` block as they went in: those that
// begin with white space, or have a character that only some parsers take for a line break.
func withQuotes(value any) any {
	switch value := value.(type) {
	case map[string]any:
		fields := make(map[string]any, len(value))
		for key, field := range value {
			fields[key] = withQuotes(field)
		}
		return fields
	case []any:
		items := make([]any, len(value))
		for i, item := range value {
			items[i] = withQuotes(item)
		}
		return items
	case string:
		if strings.TrimLeft(value, " \t\n") != value || strings.ContainsAny(value, "\u0085\u2028\u2029") {
			return &yaml.Node{Kind: yaml.ScalarNode, Style: yaml.DoubleQuotedStyle, Value: value}
		}
	}
	return value
}
