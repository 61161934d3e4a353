package rules

import (
	"github.com/helm-triage/helm-triage/analyzer/report"
	"github.com/helm-triage/helm-triage/loader/snapshot"
)

// This file is for the rules that are written outside this package: a team's own, and the configuration's.

// NeedOnUse states a need that the rule judges by itself, with LacksPayloads or LacksObjects.
func NeedOnUse(need Need) Need { return Need{name: need.name} }

// NeedLiveObjects is met or not object by object.
var NeedLiveObjects = needLiveObjects

// LacksPayloads notes that the release could not be checked without its payloads.
func (c *Check) LacksPayloads() { c.lacks(noPayloads, records) }

// LacksObjects notes that the release could not be checked without the live objects of some kinds.
func (c *Check) LacksObjects(kinds ...snapshot.GroupKind) { c.lacksKind(noObjects, kinds...) }

// Report starts a finding that is about neither a release nor the snapshot.
func (r *Rule) Report(severity report.Severity, subject, brief string) *Finding {
	return (&Check{rule: r}).Report(severity, subject, brief)
}
