package snapshot

import (
	"maps"
	"slices"
	"strconv"
	"time"
)

// Value is part of a parsed document. Its methods return zero values where the document has another
// shape than the caller expects, so that an odd object cannot stop an analysis.
type Value struct {
	// Any is map[string]any, []any, string, int64, float64, bool or nil.
	Any any
}

// Get follows map keys.
func (v Value) Get(path ...string) Value {
	for _, key := range path {
		fields, _ := v.Any.(map[string]any)
		v = Value{fields[key]}
	}
	return v
}

// Exists reports whether the value is there and is not null.
func (v Value) Exists() bool { return v.Any != nil }

// String returns a scalar as text.
func (v Value) String() string {
	switch scalar := v.Any.(type) {
	case string:
		return scalar
	case int64:
		return strconv.FormatInt(scalar, 10)
	case float64:
		return strconv.FormatFloat(scalar, 'g', -1, 64)
	case bool:
		return strconv.FormatBool(scalar)
	}
	return ""
}

// Int returns a whole number.
func (v Value) Int() int {
	number, _ := strconv.Atoi(v.String())
	return number
}

// Bool reports whether the value is true.
func (v Value) Bool() bool { return v.Any == true }

// Time returns an RFC 3339 time, in UTC.
func (v Value) Time() time.Time {
	moment, _ := time.Parse(time.RFC3339, v.String())
	return moment.UTC()
}

// Items returns a list's values.
func (v Value) Items() []Value {
	list, _ := v.Any.([]any)
	items := make([]Value, len(list))
	for i, item := range list {
		items[i] = Value{item}
	}
	return items
}

// Strings returns a list's values as text.
func (v Value) Strings() []string {
	var texts []string
	for _, item := range v.Items() {
		texts = append(texts, item.String())
	}
	return texts
}

// Keys returns a map's keys, sorted.
func (v Value) Keys() []string {
	fields, _ := v.Any.(map[string]any)
	return slices.Sorted(maps.Keys(fields))
}

// Pairs returns a map of scalars, sorted by key.
func (v Value) Pairs() Pairs {
	var pairs Pairs
	for _, key := range v.Keys() {
		pairs = append(pairs, Pair{key, v.Get(key).String()})
	}
	return pairs
}
