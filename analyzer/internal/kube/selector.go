package kube

import (
	"slices"

	"k8s.io/apimachinery/pkg/labels"

	"github.com/helm-triage/helm-triage/loader/snapshot"
)

// Selects evaluates a LabelSelector.
func Selects(selector snapshot.Value, pairs snapshot.Pairs) bool {
	for _, requirement := range selector.Get("matchExpressions").Items() {
		value, present := pairs.Lookup(requirement.Get("key").String())
		listed := present && slices.Contains(requirement.Get("values").Strings(), value)
		met := map[string]bool{"In": listed, "NotIn": !listed, "Exists": present, "DoesNotExist": !present}
		if !met[requirement.Get("operator").String()] {
			return false
		}
	}
	return pairs.Includes(selector.Get("matchLabels").Pairs())
}

// SelectsText evaluates a selector as kubectl's -l takes it. One that does not parse selects nothing.
func SelectsText(selector string, pairs snapshot.Pairs) bool {
	parsed, err := labels.Parse(selector)
	if err != nil {
		return false
	}
	set := labels.Set{}
	for _, pair := range pairs {
		set[pair.Key] = pair.Value
	}
	return parsed.Matches(set)
}
