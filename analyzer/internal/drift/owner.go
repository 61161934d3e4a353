package drift

import (
	"encoding/json"
	"regexp"
	"strings"
	"time"

	"github.com/helm-triage/helm-triage/loader/snapshot"
)

// Owner is a field manager. The zero Owner means that managedFields were not collected, or do not say.
type Owner struct {
	Manager string
	// At is its last change to any of its fields; zero for a change through the scale subresource.
	At time.Time
}

var automation = regexp.MustCompile(`(?i)kube-controller-manager|keda|autoscal|vpa-|injector|cert-manager|ca-operator|pilot-discovery|` +
	`admissionsenforcer|reloader|openshift-controller-manager|rollouts-controller|flagger|downscaler|kube-green`)

// IsAutomation reports whether the manager is an autoscaler or an injector, whose changes are meant.
func (o Owner) IsAutomation() bool { return automation.MatchString(o.Manager) }

// OwnerOf returns who last set a field of a live object.
func OwnerOf(live *snapshot.Object, path Path) (owner Owner) {
	for _, entry := range live.Get("metadata", "managedFields").Items() {
		fields := entry.Get("fieldsV1")
		for i, step := range path {
			// A manager that owns an atomic list or map owns all that is in it.
			if i > 0 && fields.Exists() && len(fields.Keys()) == 0 {
				break
			}
			fields = ownedChild(fields, step)
		}
		if at := entry.Get("time").Time(); fields.Exists() && (owner.Manager == "" || at.After(owner.At)) {
			owner = Owner{entry.Get("manager").String(), at}
		}
	}
	return owner
}

func ownedChild(fields snapshot.Value, step Step) snapshot.Value {
	if !step.IsItem {
		return fields.Get("f:" + step.Key)
	}
	for _, key := range fields.Keys() {
		var item map[string]any
		if text, isItem := strings.CutPrefix(key, "k:"); isItem && json.Unmarshal([]byte(text), &item) == nil && identity(item, step.MergeKey) == step.Name {
			return fields.Get(key)
		}
	}
	return snapshot.Value{}
}
