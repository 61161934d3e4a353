package object

import (
	"fmt"
	"time"

	"github.com/helm-triage/helm-triage/loader/internal/syntax"
	"github.com/helm-triage/helm-triage/loader/snapshot"
)

const (
	lastApplied = "kubectl.kubernetes.io/last-applied-configuration"
	maxInterned = 50_000
)

// intern shares the strings that most objects repeat: kinds, namespaces and labels.
func (d *Decoder) intern(node syntax.Node) string {
	text := node.Bytes()
	if known, ok := d.strings[string(text)]; ok {
		return known
	}
	if len(d.strings) == maxInterned {
		clear(d.strings)
	}
	fresh := string(text)
	d.strings[fresh] = fresh
	return fresh
}

// header returns nil for a document that is not a Kubernetes object.
func (d *Decoder) header(root syntax.Node, inList bool) (*snapshot.Object, error) {
	metadata := root.Get("metadata")
	apiVersion, kind := d.intern(root.Get("apiVersion")), d.intern(root.Get("kind"))
	name := metadata.Get("name").String()
	if name == "" || !inList && (kind == "" || apiVersion == "") {
		return nil, nil
	}
	object := &snapshot.Object{
		Key:        snapshot.KindOf(apiVersion, kind).In(d.intern(metadata.Get("namespace")), name),
		APIVersion: apiVersion, Type: d.intern(root.Get("type")),
		UID: metadata.Get("uid").String(), ResourceVersion: metadata.Get("resourceVersion").String(),
		Created: timeOf(metadata.Get("creationTimestamp")),
	}
	if deleted := timeOf(metadata.Get("deletionTimestamp")); !deleted.IsZero() {
		// The field holds the end of the grace period, which may lie in the future.
		object.Deleted = deleted.Add(-time.Duration(metadata.Get("deletionGracePeriodSeconds").Int()) * time.Second)
	}
	for finalizer := range metadata.Get("finalizers").Items() {
		object.Finalizers = append(object.Finalizers, d.intern(finalizer))
	}
	for owner := range metadata.Get("ownerReferences").Items() {
		object.Owners = append(object.Owners, snapshot.Owner{
			GroupKind: snapshot.KindOf(d.intern(owner.Get("apiVersion")), d.intern(owner.Get("kind"))),
			Name:      d.intern(owner.Get("name")), UID: d.intern(owner.Get("uid")),
		})
	}
	var err error
	if object.Labels, err = d.pairs(metadata, "labels"); err == nil {
		object.Annotations, err = d.pairs(metadata, "annotations")
	}
	return object, err
}

func (d *Decoder) pairs(metadata syntax.Node, field string) (snapshot.Pairs, error) {
	node, count := metadata.Get(field), 0
	valid := node.IsMap() || !node.IsList() && len(node.Bytes()) == 0
	for _, value := range node.Fields() {
		count, valid = count+1, valid && !value.IsMap() && !value.IsList()
	}
	if !valid {
		return nil, fmt.Errorf("an object was left out: metadata.%s is not a map of strings", field)
	}
	pairs := make(snapshot.Pairs, 0, count)
	for key, value := range node.Fields() {
		if string(key.Bytes()) != lastApplied {
			pairs = append(pairs, snapshot.Pair{Key: d.intern(key), Value: d.intern(value)})
		}
	}
	return pairs, nil
}

func timeOf(node syntax.Node) (moment time.Time) {
	if text := node.Bytes(); len(text) == 0 || moment.UnmarshalText(text) != nil {
		return time.Time{}
	}
	return moment.UTC()
}

// observed reads only fields that record the past: never an expiry date or a schedule.
func observed(object *snapshot.Object, root syntax.Node) time.Time {
	latest := object.Created
	see := func(moment time.Time) {
		if moment.After(latest) {
			latest = moment
		}
	}
	see(object.Deleted)
	for entry := range root.Get("metadata", "managedFields").Items() {
		see(timeOf(entry.Get("time")))
	}
	for condition := range root.Get("status", "conditions").Items() {
		for _, field := range [...]string{"lastTransitionTime", "lastUpdateTime", "lastHeartbeatTime"} {
			see(timeOf(condition.Get(field)))
		}
	}
	if object.Kind == "Lease" && object.Group == "coordination.k8s.io" || object.Kind == "" {
		see(timeOf(root.Get("spec", "renewTime")))
	}
	if object.Kind == "Event" || object.Kind == "" {
		see(timeOf(root.Get("lastTimestamp")))
		see(timeOf(root.Get("series", "lastObservedTime")))
	}
	return latest
}
