package config

import (
	"path"
	"slices"
	"strings"

	"github.com/helm-triage/helm-triage/analyzer/internal/yamlfile"
	"github.com/helm-triage/helm-triage/analyzer/report"
	"github.com/helm-triage/helm-triage/loader/snapshot"
)

// suppression accepts some findings. What it leaves out matches everything.
type suppression struct {
	rule, release string
	objects       []string
	reason        string
	source        snapshot.Source
}

func readSuppression(entry yamlfile.Node, ruleIDs []string) *suppression {
	entry.Allow("rule", "release", "objects", "reason")
	s := &suppression{rule: entry.Get("rule").Text(), reason: entry.Require("reason").Line(), source: entry.Source()}
	if s.rule != "" {
		checkRule(entry.Get("rule"), s.rule, ruleIDs)
	}
	if release := entry.Get("release"); release.Exists() {
		s.release = readPattern(release, 1, "NAME or NAMESPACE/NAME")
	}
	for _, object := range entry.Get("objects").Items() {
		s.objects = append(s.objects, readPattern(object, 2, "KIND/NAME or KIND/NAMESPACE/NAME"))
	}
	if s.rule == "" && s.release == "" && !entry.Get("objects").Exists() {
		entry.Fail("this would suppress every finding; give a rule, a release or objects")
	} else if entry.Get("objects").Exists() && len(s.objects) == 0 {
		entry.Get("objects").Fail("objects names none; leave it out to accept any")
	}
	return s
}

// readPattern reads a pattern with some parts, or with one more for a namespace.
func readPattern(node yamlfile.Node, parts int, form string) string {
	pattern := node.Text()
	given := strings.Split(pattern, "/")
	if _, err := path.Match(pattern, ""); err != nil || len(given) < parts || len(given) > parts+1 || slices.Contains(given, "") || strings.Contains(pattern, " ") {
		node.Fail("%q is not %s, where * stands for any text", pattern, form)
	}
	return pattern
}

func matchesAny(pattern string, names ...string) bool {
	return slices.ContainsFunc(names, func(name string) bool {
		matches, _ := path.Match(strings.ToLower(pattern), strings.ToLower(name)) // checked when it was read
		return matches
	})
}

func (s *suppression) concerns(finding *report.Finding) bool {
	return (s.rule == "" || s.rule == finding.Rule) &&
		(s.release == "" || finding.Release != nil && matchesAny(s.release, finding.Release.Name, finding.Release.String())) &&
		(len(s.objects) == 0 || slices.ContainsFunc(finding.Objects, s.accepts))
}

func (s *suppression) accepts(object report.Object) bool {
	return slices.ContainsFunc(s.objects, func(pattern string) bool { return matchesAny(pattern, object.Kind+"/"+object.Name, nameOf(object)) })
}

func nameOf(object report.Object) string {
	return path.Join(object.Kind, object.Namespace, object.Name)
}

// unaccepted returns the objects of a finding that none of its suppressions accepts. One finding holds
// all drift or all orphans of a release, so accepting one object must not hide the next.
func unaccepted(finding *report.Finding, concerned []*suppression) (names []string) {
	for _, object := range finding.Objects {
		if !slices.ContainsFunc(concerned, func(s *suppression) bool { return len(s.objects) == 0 || s.accepts(object) }) {
			names = append(names, nameOf(object))
		}
	}
	return names
}
