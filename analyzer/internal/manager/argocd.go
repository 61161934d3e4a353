package manager

import (
	"strings"

	"github.com/helm-triage/helm-triage/loader/snapshot"
)

// Argo knows which objects Argo CD tracks. It makes no Claim: it runs `helm template`, so it has no release.
type Argo struct {
	inventory map[snapshot.Key]string
	// unlisted holds the Applications that have no inventory, whose objects only a label can tell.
	unlisted map[string]bool
}

// NewArgo reads the Applications that deploy to this cluster.
func NewArgo(s *snapshot.Snapshot) *Argo {
	argo := &Argo{inventory: map[snapshot.Key]string{}, unlisted: map[string]bool{}}
	for _, application := range s.OfKind(snapshot.GroupKind{Group: "argoproj.io", Kind: "Application"}) {
		body := application.Get()
		destination := body.Get("spec", "destination")
		if !strings.HasPrefix(destination.Get("server").String(), "https://kubernetes.default.svc") && destination.Get("name").String() != "in-cluster" {
			continue
		}
		resources := body.Get("status", "resources").Items()
		argo.unlisted[application.Name] = len(resources) == 0
		for _, resource := range resources {
			kind := snapshot.GroupKind{Group: resource.Get("group").String(), Kind: resource.Get("kind").String()}
			argo.inventory[kind.In(resource.Get("namespace").String(), resource.Get("name").String())] = application.Name
		}
	}
	return argo
}

// Application returns the Application that certainly tracks an object, or "".
func (a *Argo) Application(object *snapshot.Object) string {
	// An id that names another object was copied along with the annotations.
	if parts := strings.SplitN(object.Annotations.Get("argocd.argoproj.io/tracking-id"), ":", 3); len(parts) == 3 &&
		parts[1] == object.Group+"/"+object.Kind && strings.HasSuffix(parts[2], "/"+object.Name) {
		return parts[0]
	}
	return a.inventory[object.Key]
}

// MayTrack also accepts the labels by which Argo CD tracked objects before 3.0, which charts set too.
func (a *Argo) MayTrack(object *snapshot.Object) bool {
	return a.Application(object) != "" || object.Labels.Get("argocd.argoproj.io/instance") != "" ||
		a.unlisted[object.Labels.Get("app.kubernetes.io/instance")]
}
