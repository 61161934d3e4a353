package syntax

import (
	"bytes"
	"regexp"
	"strconv"
	"strings"

	yamlnode "go.yaml.in/yaml/v3"
	"sigs.k8s.io/yaml"
)

// YAMLError says that a document is not YAML. The library's message is dropped, since it can quote a secret.
type YAMLError struct {
	Offset int // lines from the start of the document
}

func (*YAMLError) Error() string { return "not valid YAML" }

var errorLine = regexp.MustCompile(`^yaml: line (\d+):`)

// ParseYAML parses one YAML document.
func (t *Tree) ParseYAML(text []byte) error {
	if t.parseFastYAML(text) {
		return nil
	}
	if err := t.checkAliases(text); err != nil {
		return err
	}
	converted, err := yaml.YAMLToJSON(text)
	if err != nil {
		return t.explain(err)
	}
	err = t.ParseJSON(converted)
	t.converted = true
	return err
}

func (t *Tree) explain(err error) error {
	if strings.Contains(err.Error(), "exceeded max depth") {
		return t.Limits.TooDeep()
	}
	failure := &YAMLError{}
	if match := errorLine.FindStringSubmatch(err.Error()); match != nil {
		line, _ := strconv.Atoi(match[1])
		failure.Offset = max(line-1, 0)
	}
	return failure
}

// checkAliases measures a document as it would be with its aliases expanded, without expanding them.
func (t *Tree) checkAliases(text []byte) error {
	if bytes.IndexByte(text, '&') < 0 || bytes.IndexByte(text, '*') < 0 {
		return nil
	}
	var root yamlnode.Node
	if err := yamlnode.Unmarshal(text, &root); err != nil {
		return t.explain(err)
	}
	tooLarge := t.Limits.ObjectBytes + 1
	anchored := map[*yamlnode.Node]int64{}
	var measure func(*yamlnode.Node) int64
	measure = func(n *yamlnode.Node) int64 {
		if n.Kind == yamlnode.AliasNode {
			if size, complete := anchored[n.Alias]; complete {
				return size
			}
			return tooLarge // an alias inside its own anchor never ends
		}
		size := int64(len(n.Value)) + 2
		for _, child := range n.Content {
			size = min(size+measure(child), tooLarge)
		}
		if n.Anchor != "" {
			anchored[n] = size
		}
		return size
	}
	if measure(&root) >= tooLarge {
		return t.Limits.TooLarge()
	}
	return nil
}

// Parse parses text as JSON or as YAML.
func (t *Tree) Parse(text []byte, isJSON bool) error {
	if isJSON {
		return t.ParseJSON(text)
	}
	return t.ParseYAML(text)
}
