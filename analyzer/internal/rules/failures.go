package rules

import (
	"regexp"

	"github.com/helm-triage/helm-triage/analyzer/internal/shell"
)

// failureClass is a kind of error that Helm or a controller stores.
type failureClass struct {
	brief   string
	pattern *regexp.Regexp
	// causes are the rules whose findings would explain it.
	causes []string
	// advice is what to do before trying again; %s is where the values are set.
	advice string
	// flags go on the next upgrade.
	flags shell.Trusted
}

var (
	timedOut = &failureClass{
		brief: "timed out", causes: []string{"workload-unhealthy", "hook-failed", "stuck-deletion"},
		pattern: regexp.MustCompile(`context deadline exceeded|timed out waiting|not ready\. status|exceeded its progress deadline|timeout waiting|failed early due to stalled`),
		advice:  "Helm gave up waiting for the workloads. Correct what keeps them from starting in %s, or allow a longer timeout if they are only slow.",
	}
	immutableField = &failureClass{
		brief: "immutable field", pattern: regexp.MustCompile(`field is immutable|spec is immutable|updates to statefulset spec|may not change once set|cannot change roleRef|can not be less than`),
		advice: "The API server does not let that field change. Keep its old value in %s.",
	}
	applyConflict = &failureClass{
		brief: "apply conflict", pattern: regexp.MustCompile(`Apply failed with \d+ conflict`), causes: []string{"field-manager-conflict"},
		flags: " --force-conflicts",
	}
)

// failureClasses is tried in order: a webhook that times out is a webhook's failure.
var failureClasses = []*failureClass{
	applyConflict,
	{
		brief: "webhook unreachable", pattern: regexp.MustCompile(`failed calling webhook`), causes: []string{"webhook-unavailable"},
		advice: "Make sure that the admission webhook in the error answers; nothing need change in %s.",
	},
	{
		brief: "refused by a policy", pattern: regexp.MustCompile(`admission webhook .* denied|ValidatingAdmissionPolicy .* denied|violates PodSecurity`),
		advice: "An admission policy refused an object. Change %s to satisfy it.",
	},
	{
		brief: "hook failed", pattern: regexp.MustCompile(`hooks? failed|failed (pre|post)-\w+|Hook \S+ \S+ failed`), causes: []string{"hook-failed"},
		advice: "Correct what made the hook fail, in %s or in what the hook works on.",
	},
	immutableField,
	{
		brief: "object already exists", pattern: regexp.MustCompile(`cannot be imported|invalid ownership metadata|resource that already exists|already exists`),
		causes: []string{"ownership-conflict", "shared-resource", "record-corrupt"},
		advice: "An object of that name exists and is not this release's. If it should be, give it Helm's ownership label and annotations; if not, rename it in %s.",
	},
	{
		brief: "quota exceeded", pattern: regexp.MustCompile(`exceeded quota|failed quota|usage per (Container|Pod|PersistentVolumeClaim)`),
		advice: "Raise the namespace's ResourceQuota or LimitRange, or ask for less in %s.",
	},
	{
		brief: "forbidden", pattern: regexp.MustCompile(`is forbidden: [Uu]ser`), causes: []string{"rbac-storage-denied"},
		advice: "Grant the user in the error the verb that it names, or leave that object out in %s.",
	},
	{
		brief: "unknown kind", pattern: regexp.MustCompile(`no matches for kind|could not find the requested resource|ensure CRDs are installed`),
		causes: []string{"crd-stale", "removed-api"},
		advice: "The cluster does not serve that kind in that version. Install its CRD first, or change the API version in %s.",
	},
	{
		brief: "another operation in progress", pattern: regexp.MustCompile(`another operation .* is in progress|pending-\w+ state`), causes: []string{"release-pending"},
	},
	{
		brief: "no deployed revision", pattern: regexp.MustCompile(`has no deployed releases`), causes: []string{"no-deployed-revision", "release-uninstalling"},
	},
	{
		brief: "record too large", pattern: regexp.MustCompile(`Too long: m\w+ .* 1048576`), causes: []string{"record-too-large"},
		advice: "The release no longer fits in a Secret. Put stray files in .helmignore, or render less in %s.",
	},
	{
		brief: "chart not available", pattern: regexp.MustCompile(`failed to (pull|download|get) chart|chart .*not found|no chart (name|version) found|is not ready: `),
		advice: "Correct the chart's name, version, repository or credentials, which stand beside %s.",
	},
	{
		brief: "invalid object", pattern: regexp.MustCompile(`is invalid: |error validating|values don't meet|unknown field|template: |parse error`),
		advice: "Correct the field that the error names in %s.",
	},
	{brief: "interrupted", pattern: regexp.MustCompile(`context canceled`)},
	timedOut,
}

var unclassified = &failureClass{
	causes: []string{"hook-failed", "workload-unhealthy"}, advice: "Correct what the error names, in %s or in the cluster.",
}

func classify(text string) *failureClass {
	for _, class := range failureClasses {
		if class.pattern.MatchString(text) {
			return class
		}
	}
	return unclassified
}
