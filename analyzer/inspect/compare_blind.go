package inspect

import (
	"cmp"
	"slices"
	"strings"

	"github.com/helm-triage/helm-triage/analyzer/internal/apis"
	"github.com/helm-triage/helm-triage/analyzer/internal/drift"
	"github.com/helm-triage/helm-triage/analyzer/internal/kube"
	"github.com/helm-triage/helm-triage/analyzer/report"
	"github.com/helm-triage/helm-triage/loader/snapshot"
)

// blindTo says why this side could not have shown a finding that the other has; "" if it could.
// It errs towards a reason, since a wrong "fixed" closes an incident.
func (m *moment) blindTo(finding *report.Finding, other *moment) string {
	for _, reason := range []func(*report.Finding, *moment) string{m.ruleNotRun, m.releaseUnseen, m.payloadUnseen, m.objectsUnseen, m.causesUnseen, m.inputUnread} {
		if text := reason(finding, other); text != "" {
			return text
		}
	}
	return ""
}

func (m *moment) releaseOf(finding *report.Finding) *report.Release {
	if finding.Release == nil {
		return nil
	}
	return m.releases[identity(*finding.Release)]
}

// skipped returns why a rule did not check all of a release, or "".
func (m *moment) skipped(rule string, release *report.ReleaseRef) string {
	for _, entry := range m.Report.Skipped {
		if entry.Rule == rule && (len(entry.Releases) == 0 || release == nil || slices.Contains(entry.Releases, release.String())) {
			return entry.Reason
		}
	}
	return ""
}

func (m *moment) ruleNotRun(finding *report.Finding, other *moment) string {
	here, there := m.Report.Snapshot, other.Report.Snapshot
	target, _ := apis.ParseVersion(here.TargetKubernetesVersion) // none is 0
	wanted, _ := apis.ParseVersion(there.TargetKubernetesVersion)
	switch {
	case here.Filter != "" && m.releaseOf(finding) == nil:
		return "the report covers only " + here.Filter
	case !slices.Contains(m.Rules, finding.Rule) && !slices.ContainsFunc(m.Report.Rules, func(rule report.Rule) bool { return rule.ID == finding.Rule }):
		return "the rule is not known to have run"
	case finding.Rule == "removed-api" && target < wanted:
		return "it was not checked against Kubernetes " + there.TargetKubernetesVersion
	case here.CapturedAt.IsZero() && !there.CapturedAt.IsZero():
		return "nothing is dated, so no age could be judged"
	}
	return m.skipped(finding.Rule, finding.Release)
}

// listsRecords reports whether a record of a release would be on this side if it existed.
func (m *moment) listsRecords(release report.ReleaseRef) bool {
	kind, labels := kube.Secret, snapshot.Pairs{{Key: "owner", Value: "helm"}, {Key: "name", Value: release.Name}}
	switch {
	case release.Helm2:
		labels = snapshot.Pairs{{Key: "OWNER", Value: "TILLER"}, {Key: "NAME", Value: release.Name}}
	case release.Driver == snapshot.DriverChunked:
		labels = nil
	}
	if release.Driver == snapshot.DriverConfigMap {
		kind = kube.ConfigMap
	}
	switch listed := m.Report.Snapshot.RecordsListedIn; {
	case release.Remote != "", m.Report.Snapshot.Filter != "" && m.releases[identity(release)] == nil:
		return false
	case m.Snapshot == nil:
		return driverOf(identity(release)) == snapshot.DriverSecret && len(m.Report.Problems) == 0 &&
			(slices.Contains(listed, "*") || slices.Contains(listed, release.StorageNamespace))
	}
	presence, _ := m.Snapshot.Covers(kind, release.StorageNamespace, labels)
	// Other Secrets and not one record: the dump left records out.
	return presence == snapshot.Absent || presence.Missing() && m.Report.Verdict != report.Unknown
}

func (m *moment) releaseUnseen(finding *report.Finding, other *moment) string {
	here, there := m.releaseOf(finding), other.releaseOf(finding)
	switch {
	case there == nil:
	case m.lostItsCluster(there.ReleaseRef, other):
		return "the release's controller seems to deploy to another cluster; its provider config may not have been collected"
	case here == nil && m.hasUnderAnotherGuise(there.ReleaseRef):
		return "the release cannot be matched, as its namespaces are known only in part"
	case (here == nil || len(lostRevisions(there, here)) > 0) && !m.listsRecords(there.ReleaseRef):
		return "the records in " + there.StorageNamespace + " were not all collected"
	}
	return ""
}

func (m *moment) lostItsCluster(wanted report.ReleaseRef, other *moment) bool {
	return slices.ContainsFunc(m.Report.Releases, func(release report.Release) bool {
		return release.Remote != "" && release.String() == wanted.String() && other.releases[identity(release.ReleaseRef)] == nil
	})
}

// hasUnderAnotherGuise spots a release of which one namespace had to be guessed, for want of payloads or records.
func (m *moment) hasUnderAnotherGuise(wanted report.ReleaseRef) bool {
	return slices.ContainsFunc(m.Report.Releases, func(release report.Release) bool {
		return release.Name == wanted.Name && !isDecoded(&release) && (release.Namespace == wanted.Namespace && release.Revision == 0 && !m.listsRecords(wanted) ||
			release.StorageNamespace == wanted.StorageNamespace && release.Namespace != wanted.Namespace && release.Revision > 0)
	})
}

func isDecoded(release *report.Release) bool {
	return slices.ContainsFunc(release.History, func(revision report.Revision) bool {
		return revision.Revision == release.Revision && revision.Payload == "decoded"
	})
}

func isWithheld(revision report.Revision) bool {
	return revision.Payload == "removed" || revision.Payload == "unread"
}

// payloadUnseen covers the rules that run on labels alone but see more in a payload.
func (m *moment) payloadUnseen(finding *report.Finding, other *moment) string {
	here, there := m.releaseOf(finding), other.releaseOf(finding)
	if here == nil || there == nil || !slices.ContainsFunc(here.History, isWithheld) {
		return ""
	}
	hasMovedOn := here.Revision > there.Revision && here.Status == "deployed"
	if strings.HasPrefix(finding.Rule, "record-") || isDecoded(there) && !isDecoded(here) && !hasMovedOn {
		return "release payloads were removed by the collector or could not be read"
	}
	return ""
}

func keyOf(object report.Object) snapshot.Key {
	return snapshot.KindOf(object.APIVersion, object.Kind).In(object.Namespace, object.Name)
}

// recordOf returns the release that an object is a record of, if this side knows it as one.
func (m *moment) recordOf(object report.Object) *report.Release {
	stem := strings.TrimPrefix(object.Name[:max(strings.LastIndex(object.Name, ".v"), 0)], "sh.helm.release.v1.")
	for i, release := range m.Report.Releases {
		if release.Name == stem && release.StorageNamespace == object.Namespace && strings.EqualFold(object.Kind, strings.Replace(release.Driver, snapshot.DriverChunked, "secret", 1)) {
			return &m.Report.Releases[i]
		}
	}
	return nil
}

func (m *moment) objectsUnseen(finding *report.Finding, other *moment) string {
	for _, object := range finding.Objects {
		reason := ""
		switch release := other.recordOf(object); {
		case release != nil:
			if here := m.releases[identity(release.ReleaseRef)]; (here == nil || len(lostRevisions(release, here)) > 0) && !m.listsRecords(release.ReleaseRef) {
				reason = "the records in " + release.StorageNamespace + " were not all collected"
			}
		case m.Snapshot != nil:
			reason = m.lookUp(keyOf(object), finding, other)
		default:
			reason = m.infer(keyOf(object), finding, other)
		}
		if reason != "" {
			return reason
		}
	}
	return ""
}

// causesUnseen covers a symptom that is reported only beside its cause, when that lies in another controller's resource.
func (m *moment) causesUnseen(finding *report.Finding, other *moment) string {
	for _, id := range finding.CausedBy {
		if cause := other.findings[id]; cause != nil && cause.Rule == "release-name-collision" {
			return m.objectsUnseen(cause, other)
		}
	}
	return ""
}

func (m *moment) lookUp(key snapshot.Key, finding *report.Finding, other *moment) string {
	var was *snapshot.Object
	var labels snapshot.Pairs
	if other.Snapshot != nil {
		if was = other.Snapshot.Object(key); was != nil {
			labels = was.Labels
		}
	}
	switch object, presence := m.Snapshot.Lookup(key, labels); {
	case presence == snapshot.Unknown:
		return key.String() + " was not collected"
	case object == nil:
	case kube.IsWorkload(key.GroupKind) && isStillDown(finding.Rule, object):
		return key.String() + " still lacks ready pods, and the input does not show why"
	case finding.Rule == "field-manager-conflict" && m.isSameRevision(finding, other) && !object.Get("metadata", "managedFields").Exists():
		return "managedFields were not collected"
	case key.GroupKind == kube.Secret && len(finding.Changes) > 0 && !hasSecretData(object):
		return "the data of " + key.String() + " was not collected"
	}
	return ""
}

func isStillDown(rule string, workload *snapshot.Object) bool {
	ready, wanted := kube.Replicas(workload)
	return rule == "controller-not-running" && ready == 0 ||
		rule == "workload-unhealthy" && (ready < wanted || workload.Get("status", "unavailableReplicas").Int() > 0)
}

func hasSecretData(secret *snapshot.Object) bool {
	return slices.ContainsFunc(secret.Get("data").Pairs(), func(pair snapshot.Pair) bool {
		// Drift passes over what a collector put in a value's place, so a value counts if it can differ from another.
		probe := &snapshot.Object{Key: secret.Key, APIVersion: secret.APIVersion, Content: literal{map[string]any{"stringData": map[string]any{pair.Key: "\x01"}}}}
		return len(drift.Compare(probe, secret)) > 0
	})
}

// literal is a document that needs no parsing.
type literal snapshot.Value

func (l literal) Value() snapshot.Value { return snapshot.Value(l) }
func (literal) Offset([]string) int     { return 0 }

func (m *moment) isSameRevision(finding *report.Finding, other *moment) bool {
	here, there := m.releaseOf(finding), other.releaseOf(finding)
	return here != nil && there != nil && here.Revision == there.Revision
}

// unrendered are the rules about objects that no deployed revision renders, and of which a report keeps no trace.
var unrendered = []string{"release-name-collision", "orphaned-resources", "failed-revision-residue", "release-abandoned", "controller-not-running", "webhook-unavailable"}

// infer does for a saved report what lookUp does for a snapshot. A report has no list of what was
// collected, but it shows whether a release's controller, workloads and rendered objects were.
func (m *moment) infer(key snapshot.Key, finding *report.Finding, other *moment) string {
	unknown := "a saved report does not say whether " + key.String() + " was collected"
	here, there := m.releaseOf(finding), other.releaseOf(finding)
	switch {
	case here == nil || there == nil || slices.Contains(unrendered, finding.Rule):
		return unknown
	case finding.Rule == "field-manager-conflict" && here.Revision == there.Revision:
		return "a saved report does not say whether managedFields were collected"
	case there.Manager != "helm" && !snapshot.IsBuiltin(key.GroupKind):
		if here.Manager != there.Manager {
			return "the release's controller was not collected"
		}
		return m.skipped("controller-failing", finding.Release)
	case kube.IsWorkload(key.GroupKind) && here.Pods != nil && there.Pods != nil && here.Pods.Wanted >= there.Pods.Wanted:
		return ""
	case !isDecoded(here) || here.Status != "deployed", kube.IsWorkload(key.GroupKind) && here.Pods == nil:
		return unknown
	}
	// That rule looks for every rendered object, so its gaps are the release's.
	return m.skipped("resource-missing", finding.Release)
}

// inputUnread holds a finding back if what it was about may be in a part of the input that could not be read.
func (m *moment) inputUnread(finding *report.Finding, _ *moment) string {
	isAllThere := m.Snapshot != nil && len(finding.Objects) > 0 &&
		!slices.ContainsFunc(finding.Objects, func(object report.Object) bool { return m.Snapshot.Object(keyOf(object)) == nil })
	for _, problem := range m.Report.Problems {
		if strings.Contains(problem.Message, "rule "+finding.Rule) {
			return "the rule did not finish"
		}
	}
	if len(m.Report.Problems) > 0 && !isAllThere {
		return "part of the input could not be read, first " + cmp.Or(m.Report.Problems[0].File, "a rule")
	}
	return ""
}
