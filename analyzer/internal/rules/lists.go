package rules

import (
	"github.com/helm-triage/helm-triage/analyzer/internal/words"
	"github.com/helm-triage/helm-triage/loader/snapshot"
)

func mapped[T, U any](items []T, convert func(T) U) []U {
	converted := make([]U, len(items))
	for i, item := range items {
		converted[i] = convert(item)
	}
	return converted
}

func filtered[T any](items []T, keep func(T) bool) (kept []T) {
	for _, item := range items {
		if keep(item) {
			kept = append(kept, item)
		}
	}
	return kept
}

// names lists objects in a sentence.
func names(objects []*snapshot.Object) string {
	return words.Series(mapped(objects, func(object *snapshot.Object) string { return object.String() }))
}
