// Package yamlfile reads the files that people write for helm-triage. It is strict, and gives every
// mistake with its file, line and cause.
package yamlfile

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/helm-triage/helm-triage/analyzer/internal/words"
	"github.com/helm-triage/helm-triage/loader/snapshot"
)

// maxBytes is far more than anyone writes, and less than a dump that was named by mistake.
const maxBytes = 4 << 20

// Node is a value in a file, or the place where one is missing. Its methods note a mistake and go on,
// so that one run shows them all.
type Node struct {
	file *file
	// name is the key that leads to it.
	name string
	line int
	node *yaml.Node
}

type file struct {
	path     string
	mistakes []mistake
}

type mistake struct {
	line  int
	cause string
}

var syntaxError = regexp.MustCompile(`^yaml: (?:line (\d+): )?`)

// Read parses a file whose versionKey must have a version.
func Read(path, versionKey string, version int) (Node, error) {
	text, err := readBounded(path)
	if err != nil {
		if failure, ok := errors.AsType[*fs.PathError](err); ok {
			err = failure.Err
		}
		return Node{}, fmt.Errorf("%s: %w", path, err)
	}
	root := Node{file: &file{path: path}, name: "the file", line: 1}
	var first, second yaml.Node
	decoder := yaml.NewDecoder(bytes.NewReader(text))
	if err = decoder.Decode(&first); err == nil {
		root = root.child(root.name, first.Content[0])
		if err = decoder.Decode(&second); err == nil && second.Content[0].Tag != "!!null" {
			root.child("", &second).Fail("a second document; put everything in the first")
		}
	}
	switch stated := root.Get(versionKey); {
	case err != nil && !errors.Is(err, io.EOF):
		if match := syntaxError.FindStringSubmatch(err.Error()); match != nil {
			root.line, _ = strconv.Atoi(cmp.Or(match[1], "1"))
		}
		root.Fail("not valid YAML: %s", syntaxError.ReplaceAllString(err.Error(), ""))
	case !stated.Exists():
		root.Fail("%s is missing; begin the file with `%[1]s: %d`", versionKey, version)
	case stated.Text() != strconv.Itoa(version):
		stated.Fail("this version of helm-triage reads only %s %d", versionKey, version)
	}
	return root, root.Err()
}

func readBounded(path string) ([]byte, error) {
	opened, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer opened.Close()
	text, err := io.ReadAll(io.LimitReader(opened, maxBytes+1))
	if len(text) > maxBytes {
		return nil, fmt.Errorf("larger than %d MiB", maxBytes>>20)
	}
	return text, err
}

// Err returns the mistakes of the whole file, one on a line, or nil.
func (n Node) Err() error {
	slices.SortStableFunc(n.file.mistakes, func(a, b mistake) int { return a.line - b.line })
	var all []error
	for _, m := range slices.Compact(n.file.mistakes) {
		all = append(all, fmt.Errorf("%s:%d: %s", n.file.path, m.line, m.cause))
	}
	return errors.Join(all...)
}

// Fail notes a mistake here.
func (n Node) Fail(format string, args ...any) {
	n.file.mistakes = append(n.file.mistakes, mistake{n.line, fmt.Sprintf(format, args...)})
}

// Source is where the node stands.
func (n Node) Source() snapshot.Source { return snapshot.Source{File: n.file.path, Line: n.line} }

// Name is the key that leads to the node.
func (n Node) Name() string { return n.name }

// OnLine moves to a line of the node's text, counted from 1. Only a `|` block keeps the lines of the file.
func (n Node) OnLine(line int) Node {
	if n.Exists() && n.node.Style == yaml.LiteralStyle {
		n.line += max(line, 1)
	}
	return n
}

func (n Node) child(name string, node *yaml.Node) Node {
	return Node{n.file, name, node.Line, cmp.Or(node.Alias, node)}
}

// Exists reports whether there is a value.
func (n Node) Exists() bool { return n.node != nil && n.node.Tag != "!!null" }

func (n Node) is(kind yaml.Kind, what string) bool {
	if n.Exists() && n.node.Kind != kind {
		n.Fail("%s must be %s", n.name, what)
	}
	return n.Exists() && n.node.Kind == kind
}

// Fields returns the values of a map in the order of the file.
func (n Node) Fields() (fields []Node) {
	if !n.is(yaml.MappingNode, "a map of keys and values") {
		return nil
	}
	seen := map[string]bool{}
	for pair := range slices.Chunk(n.node.Content, 2) {
		key := n.child(pair[0].Value, pair[0])
		if seen[key.name] {
			key.Fail("%s is given twice", key.name)
		}
		seen[key.name], fields = true, append(fields, n.child(key.name, pair[1]))
	}
	return fields
}

// Allow rejects other keys than these: a mistyped one would be ignored in silence.
func (n Node) Allow(keys ...string) {
	for i, field := range n.Fields() {
		if !slices.Contains(keys, field.name) {
			n.child("", n.node.Content[2*i]).Fail("unknown key %q; the keys here are %s", field.name, words.Join(keys, "and"))
		}
	}
}

// Get returns a field of a map.
func (n Node) Get(key string) Node {
	for _, field := range n.Fields() {
		if field.name == key {
			return field
		}
	}
	return Node{n.file, key, n.line, nil}
}

// Require is Get for a text that must be there.
func (n Node) Require(key string) Node {
	field := n.Get(key)
	if (!n.Exists() || n.node.Kind == yaml.MappingNode) && (!field.Exists() || field.node.Kind == yaml.ScalarNode && field.Line() == "") {
		field.Fail("%s is missing", key)
	}
	return field
}

// Items returns the values of a list.
func (n Node) Items() (items []Node) {
	if n.is(yaml.SequenceNode, "a list") {
		for _, item := range n.node.Content {
			items = append(items, n.child("an entry of "+n.name, item))
		}
	}
	return items
}

// Text returns a scalar as it was written, or "".
func (n Node) Text() string {
	if n.is(yaml.ScalarNode, "a text; put it in quotes if it begins with { or [") {
		return n.node.Value
	}
	return ""
}

// Line is Text on one line.
func (n Node) Line() string { return strings.Join(strings.Fields(n.Text()), " ") }

// OneOf returns a text that must be one of some words, or "".
func (n Node) OneOf(allowed ...string) string {
	text := n.Text()
	if text != "" && !slices.Contains(allowed, text) {
		n.Fail("%s is %q; want %s", n.name, text, words.Join(allowed, "or"))
	}
	return text
}
