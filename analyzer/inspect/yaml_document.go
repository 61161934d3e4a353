package inspect

import (
	"errors"
	"io"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"
)

// yamlDocument is one document both as nodes, which know their places, and as the value that a Redactor reads.
type yamlDocument struct {
	root  *yaml.Node
	value any
	// scalars are in the order of the text.
	scalars []scalarNode
	// fields holds each map's values once aliases, merges and repeated keys are resolved.
	fields map[*yaml.Node]map[string]*yaml.Node
	// budget bounds what aliases may expand to.
	budget int
}

type scalarNode struct {
	*yaml.Node
	isKey bool
}

func parseDocument(text string) (*yamlDocument, bool) {
	d := &yamlDocument{fields: map[*yaml.Node]map[string]*yaml.Node{}, budget: 10*len(text) + 1000}
	var top, further yaml.Node
	decoder := yaml.NewDecoder(strings.NewReader(text))
	if err := decoder.Decode(&top); err != nil {
		return d, errors.Is(err, io.EOF)
	}
	if !errors.Is(decoder.Decode(&further), io.EOF) || len(top.Content) != 1 {
		return nil, false
	}
	d.root = top.Content[0]
	d.listScalars(d.root, false)
	d.value = d.expand(d.root, 0)
	return d, d.budget >= 0
}

func (d *yamlDocument) listScalars(node *yaml.Node, isKey bool) {
	if node.Kind == yaml.ScalarNode {
		d.scalars = append(d.scalars, scalarNode{node, isKey})
	}
	for i, child := range node.Content {
		d.listScalars(child, node.Kind == yaml.MappingNode && i%2 == 0)
	}
}

func unaliased(node *yaml.Node) *yaml.Node {
	if node.Kind == yaml.AliasNode {
		return node.Alias
	}
	return node
}

func (d *yamlDocument) spend(depth int) bool {
	const deepest = 1000
	if d.budget--; depth > deepest {
		d.budget = -1
	}
	return d.budget >= 0
}

func (d *yamlDocument) expand(node *yaml.Node, depth int) any {
	if !d.spend(depth) {
		return nil
	}
	switch node.Kind {
	case yaml.MappingNode:
		fields := map[string]any{}
		for key, child := range d.fieldsOf(node, depth) {
			fields[key] = d.expand(child, depth+1)
		}
		return fields
	case yaml.SequenceNode:
		items := make([]any, len(node.Content))
		for i, child := range node.Content {
			items[i] = d.expand(unaliased(child), depth+1)
		}
		return items
	}
	number, err := strconv.ParseInt(node.Value, 10, 64)
	switch tag := node.ShortTag(); {
	case tag == "!!null" && len(node.Value) <= len("null"):
		return nil
	case tag == "!!bool" && len(node.Value) <= len("false"):
		return strings.EqualFold(node.Value, "true")
	case tag == "!!int" && err == nil && strconv.FormatInt(number, 10) == node.Value:
		return number
	}
	return node.Value
}

func (d *yamlDocument) fieldsOf(node *yaml.Node, depth int) map[string]*yaml.Node {
	if fields, known := d.fields[node]; known || node.Kind != yaml.MappingNode {
		return fields
	}
	fields := map[string]*yaml.Node{}
	d.fields[node] = fields
	for pair := range slices.Chunk(node.Content, 2) {
		key, value := unaliased(pair[0]), unaliased(pair[1])
		if key.ShortTag() != "!!merge" {
			fields[key.Value] = value
			continue
		}
		sources := []*yaml.Node{value}
		if value.Kind == yaml.SequenceNode {
			sources = value.Content
		}
		for _, source := range sources {
			for name, field := range d.fieldsOf(unaliased(source), depth+1) {
				if d.spend(depth) && fields[name] == nil {
					fields[name] = field
				}
			}
		}
	}
	return fields
}

// canonicalYAML has sorted keys and no folded lines.
func canonicalYAML(value any) string {
	if value == nil {
		return ""
	}
	var text strings.Builder
	encoder := yaml.NewEncoder(&text)
	encoder.SetIndent(2)
	_ = encoder.Encode(value) // maps, lists and scalars, into memory
	return text.String()
}
