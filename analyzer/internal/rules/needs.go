package rules

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/helm-triage/helm-triage/analyzer/internal/facts"
	"github.com/helm-triage/helm-triage/analyzer/internal/kube"
	"github.com/helm-triage/helm-triage/analyzer/internal/manager"
	"github.com/helm-triage/helm-triage/analyzer/internal/shell"
	"github.com/helm-triage/helm-triage/analyzer/report"
	"github.com/helm-triage/helm-triage/loader/snapshot"
)

// Need is something that a rule must find in the input.
type Need struct {
	name string
	// met notes a gap where the input lacks what the cluster may well have. It is nil for a need that
	// only the rule can judge, object by object.
	met func(*Check) bool
}

// The needs. Custom rules can state the first two.
var (
	NeedRecords = Need{"release records (labels are enough)", func(c *Check) bool {
		return c.knowsRecords() && len(c.Release.Revisions) > 0
	}}
	NeedPayloads = Need{"release records with their payloads", func(c *Check) bool {
		if !NeedRecords.met(c) || c.Release.Latest() == nil {
			return false
		}
		if c.Release.Latest().Payload != snapshot.PayloadDecoded {
			c.lacks(noPayloads, records)
			return false
		}
		return true
	}}
	needRecordList = Need{"a whole list of the storage namespace's Secrets", (*Check).knowsRecords}
	needController = Need{"the controller's resource", func(c *Check) bool {
		if trace := c.Release.Trace; len(c.Release.Claims) == 0 && trace != nil && trace.Resource.Name != "" {
			if _, presence := c.Lookup(trace.Resource, nil); presence == snapshot.Unknown {
				c.lacksKind(noControllers, trace.Resource.GroupKind)
			}
		}
		return len(c.Release.Claims) > 0
	}}
	needIgnoreRules = Need{"under Flux, the HelmRelease with its ignore rules", func(c *Check) bool {
		before := len(c.gaps)
		return c.Release.Manager() != manager.Flux || needController.met(c) || len(c.gaps) == before
	}}
	needLiveObjects = Need{name: "the live objects"}
	needRBAC        = Need{name: "all four kinds of RBAC object, and the controller's Deployment"}
	needVersion     = Need{name: "the server's version or API discovery"}
)

// The reasons for a gap. Reports group by them, so none names a rule or a release.
const (
	noRecords     = "release records were not collected"
	noPayloads    = "release payloads were removed by the collector or could not be read"
	noControllers = "the controllers' resources were not collected"
	noObjects     = "some kinds of live object were not collected"
	noRBAC        = "RBAC objects or the controller's Deployment were not collected"
	noVersion     = "the cluster's version is not in the input, so the newest was assumed"
	elsewhere     = "the release is deployed to another cluster, or its provider config was not collected"
)

// Two things to collect are not kinds.
const records, version = "records", "version"

// LacksRecords reports whether a rule was skipped because release records were not collected at all.
func LacksRecords(entry report.Skipped) bool { return entry.Reason == noRecords }

type gap struct {
	rule, reason, resource string
	release                *facts.Release
}

func (c *Check) lacks(reason, resource string) {
	c.gaps = append(c.gaps, gap{c.rule.ID, reason, resource, c.Release})
}

func (c *Check) lacksKind(reason string, kinds ...snapshot.GroupKind) {
	for _, kind := range kinds {
		resource, known := c.Resource(kind)
		if !known || !snapshot.IsBuiltin(kind) {
			resource.Plural = strings.ToLower(kind.Kind) // kubectl takes the singular too, which needs no guess
		}
		c.lacks(reason, strings.TrimSuffix(resource.Plural+"."+kind.Group, "."))
	}
}

func (c *Check) lacksRBAC() {
	c.lacksKind(noRBAC, kube.Role, kube.RoleBinding, kube.ClusterRole, kube.ClusterRoleBinding, kube.Deployment)
}

func (c *Check) knowsRecords() bool {
	switch {
	case c.Release.Remote != "":
		c.lacks(elsewhere, "")
	case len(c.Release.Revisions) == 0 && !c.Release.Records.Missing():
		c.lacks(noRecords, records)
	default:
		return true
	}
	return false
}

// live looks a rendered object up, and notes a gap if the snapshot cannot tell.
func (c *Check) live(rendered *snapshot.Object) (*snapshot.Object, snapshot.Presence) {
	live, presence := c.Live(rendered)
	if presence == snapshot.Unknown {
		c.lacksKind(noObjects, rendered.GroupKind)
	}
	return live, presence
}

// skipped folds gaps into one entry for each rule and reason. Entries with one reason share one command.
func skipped(gaps []gap, releases int, cli string) []report.Skipped {
	type group struct {
		resources map[string]bool
		releases  map[*facts.Release]bool
	}
	groups, wanted := map[[2]string]group{}, map[string]map[string]bool{}
	for _, g := range gaps {
		key := [2]string{g.rule, g.reason}
		if _, seen := groups[key]; !seen {
			groups[key] = group{map[string]bool{}, map[*facts.Release]bool{}}
		}
		if wanted[g.reason] == nil {
			wanted[g.reason] = map[string]bool{}
		}
		if g.resource != "" {
			groups[key].resources[g.resource], wanted[g.reason][g.resource] = true, true
		}
		if g.release != nil {
			groups[key].releases[g.release] = true
		}
	}
	entries := []report.Skipped{}
	for key, group := range groups {
		concerned := map[string]bool{}
		if len(group.releases) < releases {
			for release := range group.releases {
				concerned[release.String()] = true
			}
		}
		entries = append(entries, report.Skipped{
			Rule: key[0], Reason: key[1], Collect: collectCommand(cli, key[1], sortedKeys(wanted[key[1]])),
			Resources: sortedKeys(group.resources), Releases: sortedKeys(concerned),
		})
	}
	slices.SortFunc(entries, func(a, b report.Skipped) int {
		return cmp.Or(strings.Compare(a.Rule, b.Rule), strings.Compare(a.Reason, b.Reason))
	})
	return entries
}

func sortedKeys(set map[string]bool) []string {
	return append([]string{}, slices.Sorted(maps.Keys(set))...)
}

func collectCommand(cli, reason string, resources []string) string {
	switch {
	case len(resources) == 0:
		return ""
	case resources[0] == records:
		return cli + " get secret,configmap -A -l owner=helm -o yaml > records.yaml"
	case resources[0] == version:
		return cli + " version -o json > version.json"
	}
	file := map[string]string{noControllers: "controllers.yaml", noRBAC: "rbac.yaml"}[reason]
	return cli + shell.Format(" get %s -A -o yaml > %s", strings.Join(resources, ","), cmp.Or(file, "objects.yaml"))
}
