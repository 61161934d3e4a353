package inspect

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/helm-triage/helm-triage/loader/snapshot"
)

// storedRelease and its parts are the JSON of `helm status`: the record less its chart.
type storedRelease struct {
	Name      string       `json:"name,omitempty"`
	Info      storedInfo   `json:"info"`
	Config    any          `json:"config,omitempty"`
	Manifest  string       `json:"manifest,omitempty"`
	Hooks     []storedHook `json:"hooks,omitempty"`
	Version   int          `json:"version,omitempty"`
	Namespace string       `json:"namespace,omitempty"`
	Payload   string       `json:"payload,omitempty"`
}

type storedInfo struct {
	FirstDeployed string `json:"first_deployed"`
	LastDeployed  string `json:"last_deployed"`
	Deleted       string `json:"deleted"`
	Description   string `json:"description,omitempty"`
	Status        string `json:"status,omitempty"`
	Notes         string `json:"notes,omitempty"`
}

type storedHook struct {
	Name              string    `json:"name,omitempty"`
	Kind              string    `json:"kind,omitempty"`
	Path              string    `json:"path,omitempty"`
	Manifest          string    `json:"manifest,omitempty"`
	Events            []string  `json:"events,omitempty"`
	LastRun           storedRun `json:"last_run"`
	Weight            int       `json:"weight,omitempty"`
	DeletePolicies    []string  `json:"delete_policies,omitempty"`
	OutputLogPolicies []string  `json:"output_log_policies,omitempty"`
}

type storedRun struct {
	Started   string `json:"started_at"`
	Completed string `json:"completed_at"`
	Phase     string `json:"phase"`
}

// Status is `helm status`. Formats: table, json, yaml.
func (in *Inspector) Status(name string, number int, showDescription bool) (*Answer, error) {
	s, err := in.subject(name, number)
	if err != nil {
		return nil, err
	}
	revision := s.revision
	if err := in.needPayload(s.release, revision); err != nil {
		s.note("%v", err)
	}
	stored := storedRelease{
		Name: revision.Name, Manifest: s.manifest(revision.Manifest.String()), Version: revision.Number,
		Namespace: cmp.Or(revision.Namespace, s.release.Namespace), Payload: payloadFault(revision),
		Info: storedInfo{
			stamp(revision.FirstDeployed), stamp(updated(revision)), stamp(revision.Deleted),
			s.Text(revision.Description), revision.Status, s.Text(revision.Notes.String()),
		},
	}
	if values := valueOf(revision.Values); len(values.Keys()) > 0 {
		stored.Config = s.document(values.Any)
	}
	for _, hook := range revision.Hooks {
		stored.Hooks = append(stored.Hooks, storedHook{
			hook.Name, hook.Kind, hook.Path, s.manifest(hook.Manifest.String()), hook.Events,
			storedRun{stamp(hook.Started), stamp(hook.Completed), hook.Phase}, hook.Weight, hook.DeletePolicies, in.logPolicies(revision, hook),
		})
	}

	var text strings.Builder
	fmt.Fprintf(&text, "NAME: %s\n", stored.Name)
	if moment := updated(revision); !moment.IsZero() {
		fmt.Fprintf(&text, "LAST DEPLOYED: %s\n", moment.Format(time.ANSIC))
	}
	fmt.Fprintf(&text, "NAMESPACE: %s\nSTATUS: %s\nREVISION: %d\n", stored.Namespace, revision.Status, revision.Number)
	if revision.Payload == snapshot.PayloadDecoded {
		if showDescription {
			fmt.Fprintf(&text, "DESCRIPTION: %s\n", stored.Info.Description)
		}
		text.WriteString(testSuites(revision.Hooks))
	}
	if stored.Info.Notes != "" {
		fmt.Fprintf(&text, "NOTES:\n%s\n", strings.TrimSpace(stored.Info.Notes))
	}
	return s.asHelm(text.String(), stored), nil
}

// logPolicies reads the annotation from which Helm fills the field.
func (in *Inspector) logPolicies(revision *snapshot.Revision, hook snapshot.Hook) (policies []string) {
	if object := in.facts.RenderedHook(revision, hook); object != nil {
		for policy := range strings.SplitSeq(strings.ToLower(object.Annotations.Get("helm.sh/hook-output-log-policy")), ",") {
			if policy = strings.TrimSpace(policy); policy == "hook-succeeded" || policy == "hook-failed" {
				policies = append(policies, policy)
			}
		}
	}
	return policies
}

func testSuites(hooks []snapshot.Hook) (text string) {
	tests := slices.DeleteFunc(slices.Clone(hooks), func(hook snapshot.Hook) bool { return !slices.Contains(hook.Events, "test") })
	if len(tests) == 0 {
		return "TEST SUITE: None\n"
	}
	for _, test := range tests {
		if !test.Started.IsZero() {
			text += fmt.Sprintf("TEST SUITE:     %s\nLast Started:   %s\nLast Completed: %s\nPhase:          %s\n",
				test.Name, test.Started.Format(time.ANSIC), test.Completed.Format(time.ANSIC), test.Phase)
		}
	}
	return text
}
