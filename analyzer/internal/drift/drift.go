// Package drift compares a rendered object with a live one by meaning, not by text.
//
// Only what the chart rendered is compared. What the live object has beyond that is a default, an
// injection or a harmless addition, and nothing in a dump tells those apart.
package drift

import (
	"encoding/base64"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/helm-triage/helm-triage/analyzer/internal/kube"
	"github.com/helm-triage/helm-triage/loader/snapshot"
)

// Difference is a rendered field that the live object lacks, or has with another value.
type Difference struct {
	Path     Path
	Rendered any
	// Live is nil if the field is gone.
	Live any
}

// Step is a key of a map or an item of a list.
type Step struct {
	Key string
	// MergeKey and Name identify an item, as in name=app. Index is its place in the live list, or -1.
	MergeKey, Name string
	Index          int
	IsItem         bool
}

// Path leads to a field.
type Path []Step

// String reads as "spec.template.spec.containers[app].image".
func (p Path) String() string {
	var text strings.Builder
	for _, step := range p {
		switch {
		case step.IsItem && step.MergeKey != "":
			text.WriteString("[" + step.Name + "]")
		case step.IsItem:
			text.WriteString("[" + strconv.Itoa(step.Index) + "]")
		case text.Len() > 0:
			text.WriteString("." + step.Key)
		default:
			text.WriteString(step.Key)
		}
	}
	return text.String()
}

// Steps is the path as keys and indexes of the live object.
func (p Path) Steps() []string {
	steps := make([]string, len(p))
	for i, step := range p {
		if steps[i] = step.Key; step.IsItem {
			steps[i] = strconv.Itoa(step.Index)
		}
	}
	return steps
}

var pointerEscapes = strings.NewReplacer("~", "~0", "/", "~1")

// Pointer is the path as a JSON pointer into the live object.
func (p Path) Pointer() string {
	pointer := ""
	for _, step := range p.Steps() {
		pointer += "/" + pointerEscapes.Replace(step)
	}
	return pointer
}

// key returns the nth key from the end, passing over list items.
func (p Path) key(nth int) string {
	for _, step := range slices.Backward(p) {
		if !step.IsItem {
			if nth--; nth < 0 {
				return step.Key
			}
		}
	}
	return ""
}

// Compare returns the differences in the order of the fields' names.
func Compare(rendered, live *snapshot.Object) []Difference {
	c := comparison{kind: rendered.GroupKind}
	c.value(expected(rendered, live), live.Get().Any)
	return c.found
}

// expected is the part of a rendered object that should show in the live one, in the form it has there.
func expected(rendered, live *snapshot.Object) map[string]any {
	fields, _ := rendered.Get().Any.(map[string]any)
	fields = maps.Clone(fields)
	if fields == nil {
		return nil
	}
	metadata := rendered.Get("metadata")
	fields["metadata"] = map[string]any{"labels": metadata.Get("labels").Any, "annotations": metadata.Get("annotations").Any}
	for _, key := range []string{"apiVersion", "kind", "status"} {
		delete(fields, key)
	}
	switch {
	case rendered.GroupKind == kube.Secret:
		data := map[string]any{}
		for _, pair := range rendered.Get("data").Pairs() {
			data[pair.Key] = strings.Join(strings.Fields(pair.Value), "")
		}
		for _, pair := range rendered.Get("stringData").Pairs() {
			data[pair.Key] = base64.StdEncoding.EncodeToString([]byte(pair.Value))
		}
		// A Secret without any data had it removed on its way here.
		if fields["stringData"], fields["data"] = nil, data; !live.Get("data").Exists() {
			fields["data"] = nil
		}
	case rendered.GroupKind == kube.ClusterRole && rendered.Get("aggregationRule").Exists():
		delete(fields, "rules")
	case rendered.GroupKind == kube.CRD:
		// Dumps often trim schemas, and the server rewrites the rest.
		var versions []any
		for _, version := range rendered.Get("spec", "versions").Items() {
			versions = append(versions, map[string]any{"name": version.Get("name").Any, "served": version.Get("served").Any})
		}
		fields["spec"] = map[string]any{"names": rendered.Get("spec", "names").Any, "versions": versions}
	}
	// Between API versions the server converts, and only the metadata is sure to keep its shape.
	if rendered.APIVersion != live.APIVersion {
		return map[string]any{"metadata": fields["metadata"]}
	}
	return fields
}

type comparison struct {
	kind  snapshot.GroupKind
	path  Path
	found []Difference
}

func (c *comparison) report(rendered, live any) {
	c.found = append(c.found, Difference{slices.Clone(c.path), rendered, live})
}

func (c *comparison) below(step Step, rendered, live any) {
	c.path = append(c.path, step)
	c.value(rendered, live)
	c.path = c.path[:len(c.path)-1]
}

// matches compares without reporting.
func (c *comparison) matches(step Step, rendered, live any) bool {
	before := len(c.found)
	c.below(step, rendered, live)
	same := len(c.found) == before
	c.found = c.found[:before]
	return same
}

func (c *comparison) value(rendered, live any) {
	if isEmpty(rendered) || isManagedElsewhere(c.path) || isCollectorsMark(live, c.kind == kube.Secret) {
		return
	}
	if live == nil && !isMap(rendered) {
		if !isZero(rendered) && isAlwaysStored(c.path) && !isMisplaced(c.kind, c.path) {
			c.report(rendered, nil)
		}
		return
	}
	switch rendered := rendered.(type) {
	case map[string]any:
		liveFields, _ := live.(map[string]any)
		before := len(c.found)
		for key, field := range rendered {
			c.below(Step{Key: key}, field, liveFields[key])
		}
		if found := c.found[before:]; len(found) > 1 {
			depth := len(c.path)
			slices.SortStableFunc(found, func(a, b Difference) int { return strings.Compare(a.Path[depth].Key, b.Path[depth].Key) })
		}
	case []any:
		if liveItems, isList := live.([]any); isList {
			c.list(rendered, liveItems)
		}
	default:
		if !isMap(live) && !sameScalar(c.kind, c.path, rendered, live) {
			c.report(rendered, live)
		}
	}
}

func (c *comparison) list(rendered, live []any) {
	if key := mergeKey(c.path, rendered); key != "" {
		for i, item := range rendered {
			name := identity(item, key)
			// Of two variables with one name, the server may keep only the last.
			if indexOf(rendered[i+1:], key, name) >= 0 {
				continue
			}
			step := Step{IsItem: true, MergeKey: key, Name: name, Index: indexOf(live, key, name)}
			if step.Index >= 0 {
				c.below(step, item, live[step.Index])
			} else {
				c.found = append(c.found, Difference{append(slices.Clone(c.path), step), item, nil})
			}
		}
		return
	}
	rendered = slices.DeleteFunc(slices.Clone(rendered), func(item any) bool { return item == nil })
	isExact := slices.Contains(exactLists, c.path.key(0))
	allThere := !isExact || len(rendered) == len(live)
	for i, item := range rendered {
		same := func(other any) bool { return c.matches(Step{IsItem: true, Index: i}, item, other) }
		allThere = allThere && (i < len(live) && same(live[i]) || !isOrdered(c.path) && slices.ContainsFunc(live, same))
	}
	switch {
	case allThere:
	case len(rendered) == len(live) && isMap(rendered[0]):
		for i, item := range rendered {
			c.below(Step{IsItem: true, Index: i}, item, live[i])
		}
	default:
		c.report(rendered, live)
	}
}

// indexOf finds the last item with a name.
func indexOf(items []any, key, name string) int {
	for i, item := range slices.Backward(items) {
		if identity(item, key) == name {
			return i
		}
	}
	return -1
}

func identity(item any, key string) string {
	fields := snapshot.Value{Any: item}
	if protocol := fields.Get("protocol").String(); protocol != "" && protocol != "TCP" && key != "name" {
		return fields.Get(key).String() + "/" + protocol
	}
	return fields.Get(key).String()
}

func isMap(value any) bool {
	_, ok := value.(map[string]any)
	return ok
}

func isEmpty(value any) bool {
	switch value := value.(type) {
	case map[string]any:
		return len(value) == 0
	case []any:
		return len(value) == 0
	}
	return value == nil || value == ""
}

func isZero(value any) bool { return value == false || value == int64(0) }
