package facts

import (
	"cmp"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/helm-triage/helm-triage/analyzer/internal/kube"
	"github.com/helm-triage/helm-triage/analyzer/report"
	"github.com/helm-triage/helm-triage/loader/snapshot"
)

// Workloads returns a release's live Deployments, StatefulSets and DaemonSets.
func (f *Facts) Workloads(release *Release) []*snapshot.Object {
	return slices.DeleteFunc(f.LiveObjects(release), func(object *snapshot.Object) bool { return !kube.IsWorkload(object.GroupKind) })
}

// Pods counts a release's pods, or returns nil if it has no workload in the snapshot.
func (f *Facts) Pods(release *Release) (pods *report.Pods) {
	for _, workload := range f.Workloads(release) {
		ready, wanted := kube.Replicas(workload)
		pods = cmp.Or(pods, &report.Pods{})
		pods.Ready, pods.Wanted = pods.Ready+min(ready, wanted), pods.Wanted+wanted
	}
	return pods
}

// Children returns the ReplicaSets and Pods that an object owns.
func (f *Facts) Children(parent snapshot.Key) []*snapshot.Object {
	return f.children.get(parent.Namespace, func() map[snapshot.Key][]*snapshot.Object {
		index := map[snapshot.Key][]*snapshot.Object{}
		for _, child := range slices.Concat(f.In(kube.ReplicaSet, parent.Namespace), f.In(kube.Pod, parent.Namespace)) {
			for _, owner := range child.Owners {
				key := owner.In(child.Namespace, owner.Name)
				index[key] = append(index[key], child)
			}
		}
		return index
	})[parent]
}

// PodsOf returns the pods of a workload or a Job; a Pod is its own.
func (f *Facts) PodsOf(parent *snapshot.Object) (pods []*snapshot.Object) {
	if parent.GroupKind == kube.Pod {
		return []*snapshot.Object{parent}
	}
	for _, child := range f.Children(parent.Key) {
		if child.GroupKind == kube.Pod || parent.GroupKind == kube.Deployment {
			pods = append(pods, f.PodsOf(child)...)
		}
	}
	return pods
}

// Event is a Kubernetes event of either API.
type Event struct {
	Object          *snapshot.Object
	About           snapshot.Key
	Reason, Message string
	First, Last     time.Time
	Count           int
}

// ReadEvent reads an Event object.
func ReadEvent(object *snapshot.Object) Event {
	body := object.Get()
	about := body.Get("involvedObject")
	if !about.Exists() {
		about = body.Get("regarding")
	}
	timeOf := func(fields ...snapshot.Value) time.Time {
		for _, field := range fields {
			if !field.Time().IsZero() {
				return field.Time()
			}
		}
		return object.Created
	}
	return Event{
		Object: object, Reason: body.Get("reason").String(), Message: body.Get("message").String() + body.Get("note").String(),
		About: snapshot.KindOf(about.Get("apiVersion").String(), about.Get("kind").String()).In(about.Get("namespace").String(), about.Get("name").String()),
		First: timeOf(body.Get("firstTimestamp"), body.Get("deprecatedFirstTimestamp"), body.Get("eventTime")),
		Last:  timeOf(body.Get("series", "lastObservedTime"), body.Get("lastTimestamp"), body.Get("deprecatedLastTimestamp"), body.Get("eventTime")),
		Count: max(body.Get("count").Int(), body.Get("series", "count").Int(), body.Get("deprecatedCount").Int(), 1),
	}
}

// Events returns the events about an object, oldest first.
func (f *Facts) Events(about snapshot.Key) []Event {
	namespace := cmp.Or(about.Namespace, "default") // where the events of cluster-scoped objects go
	index := f.events.get(namespace, func() map[snapshot.Key][]*snapshot.Object {
		index := map[snapshot.Key][]*snapshot.Object{}
		events := f.In(kube.Event, namespace)
		if len(events) == 0 {
			events = f.In(snapshot.GroupKind{Group: "events.k8s.io", Kind: "Event"}, namespace)
		}
		for _, event := range events {
			key := ReadEvent(event).About
			index[key] = append(index[key], event)
		}
		return index
	})
	var events []Event
	for _, object := range index[about] {
		events = append(events, ReadEvent(object))
	}
	slices.SortStableFunc(events, func(a, b Event) int { return a.Last.Compare(b.Last) })
	return events
}

type logIndex struct {
	byResource map[[2]string][]snapshot.LogLine
	byPod      map[[2]string][]snapshot.LogLine
	// unattributed are the lines that name no resource in a field.
	unattributed []snapshot.LogLine
}

func (f *Facts) indexLogs() logIndex {
	index := logIndex{byResource: map[[2]string][]snapshot.LogLine{}, byPod: map[[2]string][]snapshot.LogLine{}}
	for _, line := range f.Logs {
		pod, resource := [2]string{line.PodNamespace, line.Pod}, [2]string{line.About.Namespace, line.About.Name}
		index.byPod[pod] = append(index.byPod[pod], line)
		if line.About.Name != "" {
			index.byResource[resource] = append(index.byResource[resource], line)
		} else if line.IsError {
			index.unattributed = append(index.unattributed, line)
		}
	}
	return index
}

// LogsAbout returns the log lines that name a controller's resource: in their fields, or for a plain
// error line as NAMESPACE/NAME.
func (f *Facts) LogsAbout(resource snapshot.Key) []snapshot.LogLine {
	var lines []snapshot.LogLine
	for _, line := range f.logs().byResource[[2]string{resource.Namespace, resource.Name}] {
		if line.About.Kind == "" || line.About.Kind == resource.Kind {
			lines = append(lines, line)
		}
	}
	for _, line := range f.logs().unattributed {
		if mentions(line.Text, resource.Namespace+"/"+resource.Name) ||
			mentions(line.Text, resource.Name) && mentions(line.Text, resource.Namespace) {
			lines = append(lines, line)
		}
	}
	return lines
}

// mentions reports whether a name stands in a text by itself, and not as part of a longer one.
func mentions(text, name string) bool {
	return name != "" && strings.Contains(text, name) && slices.Contains(strings.FieldsFunc(text, func(r rune) bool {
		return r != '-' && (r != '/' || !strings.Contains(name, "/")) && !unicode.IsLetter(r) && !unicode.IsDigit(r)
	}), name)
}

// LogsOf returns what was kept of a pod's log.
func (f *Facts) LogsOf(pod snapshot.Key) []snapshot.LogLine {
	return f.logs().byPod[[2]string{pod.Namespace, pod.Name}]
}
