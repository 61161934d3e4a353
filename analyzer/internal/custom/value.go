package custom

import (
	"maps"
	"slices"

	"cel.dev/cel-go/common/types"
	"cel.dev/cel-go/common/types/ref"
	"cel.dev/cel-go/common/types/traits"
)

// documents hands parsed YAML to CEL with the keys of each map in order, so that a rule that walks
// one says the same on every run.
type documents struct{}

func (d documents) NativeToValue(value any) ref.Val {
	switch value := value.(type) {
	case map[string]any:
		return orderedMap{types.NewStringInterfaceMap(d, value), value}
	case []any:
		return types.NewDynamicList(d, value)
	}
	return types.DefaultTypeAdapter.NativeToValue(value)
}

type orderedMap struct {
	traits.Mapper
	fields map[string]any
}

func (m orderedMap) Iterator() traits.Iterator {
	return types.NewStringList(documents{}, slices.Sorted(maps.Keys(m.fields))).Iterator()
}

// itemsOf returns the items of a list, or any other value by itself.
func itemsOf(value ref.Val) (items []ref.Val) {
	list, isList := value.(traits.Lister)
	if !isList {
		return []ref.Val{value}
	}
	for next := list.Iterator(); next.HasNext() == types.True; {
		items = append(items, next.Next())
	}
	return items
}

// merged lays a user's values over a chart's defaults as Helm does: maps merge, and null removes a key.
func merged(defaults, overrides map[string]any) map[string]any {
	result := make(map[string]any, len(defaults))
	maps.Copy(result, defaults)
	maps.Copy(result, overrides)
	for key, value := range result {
		if fields, isMap := value.(map[string]any); isMap {
			below, _ := defaults[key].(map[string]any)
			result[key] = merged(below, fields)
		} else if value == nil {
			delete(result, key)
		}
	}
	return result
}
