package drift

import (
	"maps"
	"slices"

	"github.com/helm-triage/helm-triage/loader/snapshot"
)

// Leftovers returns what an attempt added to an object and the live one still has, although the deployed
// revision does not render it. Only list items and map entries count: a plain field may be a default.
func Leftovers(attempt, deployed, live *snapshot.Object) []Difference {
	c := comparison{kind: attempt.GroupKind}
	c.leftovers(expected(attempt, live), expected(deployed, live), live.Get().Any)
	return c.found
}

var entryMaps = []string{"labels", "annotations", "data", "nodeSelector"}

func (c *comparison) leftovers(attempt, deployed, live any) {
	visit := func(step Step, isEntry bool, attempt, deployed, live any) {
		c.path = append(c.path, step)
		switch {
		case live == nil || isEmpty(attempt) || isManagedElsewhere(c.path):
		case !isEntry || deployed != nil:
			c.leftovers(attempt, deployed, live)
		default:
			probe := comparison{kind: c.kind, path: slices.Clone(c.path)}
			if probe.value(attempt, live); len(probe.found) == 0 {
				c.report(nil, live)
			}
		}
		c.path = c.path[:len(c.path)-1]
	}
	switch attempt := attempt.(type) {
	case map[string]any:
		isEntries := slices.Contains(entryMaps, c.path.key(0))
		for _, key := range slices.Sorted(maps.Keys(attempt)) {
			visit(Step{Key: key}, isEntries, attempt[key], snapshot.Value{Any: deployed}.Get(key).Any, snapshot.Value{Any: live}.Get(key).Any)
		}
	case []any:
		key := mergeKey(c.path, attempt)
		deployedItems, _ := deployed.([]any)
		liveItems, _ := live.([]any)
		for i, item := range liveItems {
			name := identity(item, key)
			at := indexOf(attempt, key, name)
			if key == "" || at < 0 {
				continue
			}
			var kept any
			if at := indexOf(deployedItems, key, name); at >= 0 {
				kept = deployedItems[at]
			}
			visit(Step{IsItem: true, MergeKey: key, Name: name, Index: i}, true, attempt[at], kept, item)
		}
	}
}
