package apis

import (
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestRewrite(t *testing.T) {
	const untouched = "---\n# Source: a.yaml\napiVersion: v1\nkind: ConfigMap\ndata:\n  job: |\n    apiVersion: batch/v1beta1\n    kind: CronJob\n"
	for name, test := range map[string]struct {
		manifest, want string
		moves          []Move
	}{
		"only the version changes": {
			untouched + "---\r\nkind:   CronJob # batch/v1beta1\r\napiVersion: 'batch/v1beta1'\r\nmetadata: {name: tidy}\r\n",
			untouched + "---\r\nkind:   CronJob # batch/v1beta1\r\napiVersion: 'batch/v1'\r\nmetadata: {name: tidy}\r\n",
			[]Move{{"CronJob", "tidy", "batch/v1beta1", "batch/v1"}},
		},
		"a kind that is gone is dropped": {
			"apiVersion: extensions/v1beta1\nkind: PodSecurityPolicy\nmetadata: {name: strict}\n" + untouched,
			untouched,
			[]Move{{"PodSecurityPolicy", "strict", "extensions/v1beta1", ""}},
		},
		"a List on one line": {
			`{"kind":"List","é":1,"items":[{"apiVersion":"batch/v1beta1","kind":"CronJob"},{"apiVersion":"apps/v1beta2","kind":"DaemonSet"}]}`,
			`{"kind":"List","é":1,"items":[{"apiVersion":"batch/v1","kind":"CronJob"},{"apiVersion":"apps/v1","kind":"DaemonSet"}]}`,
			[]Move{{"CronJob", "", "batch/v1beta1", "batch/v1"}, {"DaemonSet", "", "apps/v1beta2", "apps/v1"}},
		},
		"a List loses an item": {
			"---\nkind: List\nitems:\n- {apiVersion: policy/v1beta1, kind: PodSecurityPolicy}\n- {apiVersion: batch/v1beta1, kind: CronJob}\n",
			"---\nkind: List\nitems:\n  - {apiVersion: batch/v1, kind: CronJob}\n",
			[]Move{{"PodSecurityPolicy", "", "policy/v1beta1", ""}, {"CronJob", "", "batch/v1beta1", "batch/v1"}},
		},
		"what is no object stays": {"---\n# empty\n---\n[\n---\ntext\n", "---\n# empty\n---\n[\n---\ntext\n", nil},
	} {
		t.Run(name, func(t *testing.T) {
			got, moves := Rewrite(test.manifest, func(apiVersion, kind string) string { return Replacement(apiVersion, kind, 34) })
			if diff := cmp.Diff(test.want, got) + cmp.Diff(test.moves, moves); diff != "" {
				t.Error(diff)
			}
		})
	}
}
