package rules

import (
	"encoding/json"
	"fmt"
	"strings"

	"github.com/helm-triage/helm-triage/analyzer/internal/kube"
	"github.com/helm-triage/helm-triage/analyzer/internal/rbac"
	"github.com/helm-triage/helm-triage/analyzer/internal/shell"
	"github.com/helm-triage/helm-triage/analyzer/internal/words"
	"github.com/helm-triage/helm-triage/loader/snapshot"
)

// qualified reads as "releases.helm.crossplane.io/status", which is how kubectl create role takes it.
func qualified(request rbac.Request) string {
	resource, subresource, _ := strings.Cut(request.Resource, "/")
	return strings.TrimSuffix(strings.TrimSuffix(resource+"."+request.Group, ".")+"/"+subresource, "/")
}

func canI(account rbac.Account, request rbac.Request) string {
	resource, subresource, _ := strings.Cut(qualified(request), "/")
	command := shell.Kubectl(request.Namespace, "auth can-i %s %s", request.Verb, resource)
	if subresource != "" {
		command += shell.Format(" --subresource %s", subresource)
	}
	return command + shell.Format(" --as %s", account.User())
}

// explainDenial cites the role that comes closest, and adds the step that grants verbs and no more.
func (f *Finding) explainDenial(account rbac.Account, request rbac.Request, verbs []string) {
	request.Verb = verbs[0]
	f.Verify = canI(account, request)
	f.Group = digest(f.Rule, account.User(), request.Namespace, request.Resource, strings.Join(verbs, ","))
	f.avoid("Do not bind cluster-admin to get past this: %s needs only %s.", account.Name, words.Series(verbs))

	binding, rule := f.check.RBAC.Nearest(account, request)
	if binding == nil {
		_, proof := f.check.Covers(kube.ClusterRoleBinding, "", nil)
		f.Cite(proof, "no binding here gives %s anything on %s", account, request.Resource)
	} else {
		f.About(binding.Object, rule.Role).Cite(binding.Source, "%s gives it %s", binding.Key, binding.Role)
		limit := ""
		if len(rule.Names) > 0 {
			limit = ", for some names only"
		}
		f.Cite(rule.Role.At("rules", kube.Index(rule.Index)), "that allows %s on %s%s",
			strings.Join(rule.Verbs, ", "), strings.Join(rule.Resources, ", "), limit)
	}

	const inGit = " Do the same wherever that RBAC comes from (Git, a chart, an installer), or it will be undone."
	if binding != nil && f.check.isOwnRole(binding, request) {
		patch, _ := json.Marshal([]any{map[string]any{"op": "add", "path": "/rules/-", "value": map[string][]string{ // only strings
			"apiGroups": {request.Group}, "resources": {request.Resource}, "verbs": verbs,
		}}})
		f.Step(fmt.Sprintf("Grant %s on %s.", words.Series(verbs), request.Resource)+inGit, shell.On(binding.Role, "patch", "--type json -p %s", string(patch)))
		return
	}
	role := shell.Trusted("role")
	if request.Namespace == "" {
		role = "clusterrole"
	}
	name := shell.FileName(strings.Join([]string{account.Namespace, account.Name, verbs[0], strings.ReplaceAll(request.Resource, "/", "-")}, "-"), "")
	f.Step(fmt.Sprintf("Grant %s on %s in a role of its own.", words.Series(verbs), request.Resource)+inGit,
		shell.Kubectl(request.Namespace, "create %s %s --verb %s --resource %s", role, name, strings.Join(verbs, ","), qualified(request))+" && "+
			shell.Kubectl(request.Namespace, "create %sbinding %s --%s %s --serviceaccount %s", role, name, role, name, account.Namespace+":"+account.Name))
}

// isOwnRole reports whether adding to a binding's role gives nobody else anything, opens no other
// namespace's Secrets, and will not be overwritten by the API server.
func (c *Check) isOwnRole(binding *rbac.Binding, request rbac.Request) bool {
	role := c.Object(binding.Role)
	return binding.Subjects == 1 && len(binding.Accounts) == 1 && len(c.RBAC.BindingsOf(binding.Role)) == 1 &&
		!role.Get("aggregationRule").Exists() && role.Labels.Get("kubernetes.io/bootstrapping") == "" && len(role.Owners) == 0 &&
		!isAggregated(role) && (binding.Namespace != "" || request.Resource != "secrets" && request.Resource != "serviceaccounts")
}

func isAggregated(role *snapshot.Object) bool {
	return len(filtered(role.Labels, func(label snapshot.Pair) bool { return strings.Contains(label.Key, "aggregate") })) > 0
}
