// Package rbac answers "may this ServiceAccount do this?" from the roles and bindings in a snapshot.
package rbac

import (
	"cmp"
	"slices"
	"strings"
	"sync"

	"github.com/helm-triage/helm-triage/analyzer/internal/kube"
	"github.com/helm-triage/helm-triage/loader/snapshot"
)

// Account is a ServiceAccount, whether a pod runs as it or a controller impersonates it: the API server
// gives both the same user name and groups. The zero Account is an unknown one.
type Account struct{ Namespace, Name string }

// User is the name by which the API server knows the account.
func (a Account) User() string { return "system:serviceaccount:" + a.Namespace + ":" + a.Name }

func (a Account) String() string { return a.Namespace + "/" + a.Name }

// AccountOf is the reverse of User.
func AccountOf(user string) (Account, bool) {
	rest, isAccount := strings.CutPrefix(user, "system:serviceaccount:")
	namespace, name, _ := strings.Cut(rest, ":")
	return Account{namespace, name}, isAccount && name != ""
}

// Request is an action. Resource is a plural, with "/status" or the like for a subresource.
type Request struct{ Verb, Group, Resource, Namespace, Name string }

// Decision is the answer to a Request.
type Decision int

// Without all the kinds of RBAC object, some unseen binding might allow a request, so it is Unknown.
const (
	Unknown Decision = iota
	Allowed
	// LikelyDenied rests on a kubectl List being complete.
	LikelyDenied
	Denied
)

// IsDenied reports whether a rule may claim that the request fails.
func (d Decision) IsDenied() bool { return d == Denied || d == LikelyDenied }

// Rule is a rule of a role.
type Rule struct {
	Verbs, Groups, Resources, Names []string
	// Role holds it at Index. For an aggregated role, that may be one of the roles that it gathers.
	Role  *snapshot.Object
	Index int
}

// Covers reports whether the rule is about a resource, whatever the verb.
func (r Rule) Covers(group, resource string) bool {
	_, subresource, hasSubresource := strings.Cut(resource, "/")
	return hasOrAll(r.Groups, group) && (hasOrAll(r.Resources, resource) || hasSubresource && slices.Contains(r.Resources, "*/"+subresource))
}

// Allows reports whether the rule allows a request in a namespace where it applies.
func (r Rule) Allows(request Request) bool {
	return hasOrAll(r.Verbs, request.Verb) && r.Covers(request.Group, request.Resource) &&
		(len(r.Names) == 0 || slices.Contains(r.Names, request.Name))
}

func hasOrAll(list []string, value string) bool {
	return slices.Contains(list, value) || slices.Contains(list, "*")
}

// Binding is a RoleBinding or ClusterRoleBinding.
type Binding struct {
	*snapshot.Object
	Role snapshot.Key
	// Accounts are the subjects that are ServiceAccounts, and Subjects counts all.
	Accounts []Account
	Subjects int
}

// AppliesIn reports whether the binding grants anything in a namespace; "" is cluster scope.
func (b *Binding) AppliesIn(namespace string) bool {
	return b.Namespace == "" || b.Namespace == namespace
}

// subjectIn is a user or group, and the namespace of the bindings that name it.
type subjectIn struct {
	isGroup         bool
	name, namespace string
}

// Evaluator is safe for concurrent use. It reads no binding until it is first asked.
type Evaluator struct {
	snapshot  *snapshot.Snapshot
	indexOnce sync.Once
	bySubject map[subjectIn][]*Binding
	byRole    map[snapshot.Key][]*Binding
	rules     sync.Map
}

// New returns an Evaluator for a snapshot.
func New(s *snapshot.Snapshot) *Evaluator { return &Evaluator{snapshot: s} }

func (e *Evaluator) index() {
	e.indexOnce.Do(func() {
		e.bySubject, e.byRole = map[subjectIn][]*Binding{}, map[snapshot.Key][]*Binding{}
		for _, object := range slices.Concat(e.snapshot.OfKind(kube.RoleBinding), e.snapshot.OfKind(kube.ClusterRoleBinding)) {
			e.add(object)
		}
	})
}

func (e *Evaluator) add(object *snapshot.Object) {
	body := object.Get()
	subjects := body.Get("subjects").Items()
	binding := &Binding{Object: object, Role: kube.ClusterRole.In("", body.Get("roleRef", "name").String()), Subjects: len(subjects)}
	if body.Get("roleRef", "kind").String() == "Role" {
		binding.Role = kube.Role.In(object.Namespace, binding.Role.Name)
	}
	e.byRole[binding.Role] = append(e.byRole[binding.Role], binding)
	for _, subject := range subjects {
		kind, name := subject.Get("kind").String(), subject.Get("name").String()
		if kind == "ServiceAccount" {
			name = Account{cmp.Or(subject.Get("namespace").String(), object.Namespace), name}.User()
		}
		if account, ok := AccountOf(name); ok && kind != "Group" {
			binding.Accounts = append(binding.Accounts, account)
		}
		key := subjectIn{kind == "Group", name, object.Namespace}
		e.bySubject[key] = append(e.bySubject[key], binding)
	}
}

// Bindings returns the bindings that apply to an account in a namespace, the most specific first.
func (e *Evaluator) Bindings(account Account, namespace string) []*Binding {
	e.index()
	var bindings []*Binding
	for i, name := range []string{account.User(), "system:serviceaccounts:" + account.Namespace, "system:serviceaccounts", "system:authenticated"} {
		if namespace != "" {
			bindings = append(bindings, e.bySubject[subjectIn{i > 0, name, namespace}]...)
		}
		bindings = append(bindings, e.bySubject[subjectIn{i > 0, name, ""}]...)
	}
	return bindings
}

// BindingsOf returns the bindings that refer to a role.
func (e *Evaluator) BindingsOf(role snapshot.Key) []*Binding {
	e.index()
	return e.byRole[role]
}

// Rules returns a role's rules, with those that aggregation adds.
func (e *Evaluator) Rules(role snapshot.Key) []Rule {
	if known, ok := e.rules.Load(role); ok {
		return known.([]Rule)
	}
	rules := e.gather(e.snapshot.Object(role), map[*snapshot.Object]bool{})
	e.rules.Store(role, rules)
	return rules
}

func (e *Evaluator) gather(role *snapshot.Object, seen map[*snapshot.Object]bool) []Rule {
	if role == nil || seen[role] {
		return nil
	}
	seen[role] = true
	var rules []Rule
	body := role.Get()
	for i, rule := range body.Get("rules").Items() {
		rules = append(rules, Rule{
			Verbs: rule.Get("verbs").Strings(), Groups: rule.Get("apiGroups").Strings(), Resources: rule.Get("resources").Strings(),
			Names: rule.Get("resourceNames").Strings(), Role: role, Index: i,
		})
	}
	for _, selector := range body.Get("aggregationRule", "clusterRoleSelectors").Items() {
		for _, other := range e.snapshot.OfKind(kube.ClusterRole) {
			if kube.Selects(selector, other.Labels) {
				rules = append(rules, e.gather(other, seen)...)
			}
		}
	}
	return rules
}

// Can decides a request.
func (e *Evaluator) Can(account Account, request Request) Decision {
	if account == (Account{}) {
		return Unknown
	}
	for _, binding := range e.Bindings(account, request.Namespace) {
		if slices.ContainsFunc(e.Rules(binding.Role), func(rule Rule) bool { return rule.Allows(request) }) {
			return Allowed
		}
	}
	weakest := snapshot.Absent
	see := func(kind snapshot.GroupKind, namespace string) {
		presence, _ := e.snapshot.Covers(kind, namespace, nil)
		weakest = min(weakest, presence)
	}
	see(kube.ClusterRole, "")
	see(kube.ClusterRoleBinding, "")
	if request.Namespace != "" {
		see(kube.Role, request.Namespace)
		see(kube.RoleBinding, request.Namespace)
	}
	return map[snapshot.Presence]Decision{snapshot.Absent: Denied, snapshot.LikelyAbsent: LikelyDenied}[weakest]
}

// Nearest returns the binding and rule that come closest to a denied request: the ones that grant an
// account the most other verbs on the same resource.
func (e *Evaluator) Nearest(account Account, request Request) (nearest *Binding, closest Rule) {
	resource, _, _ := strings.Cut(request.Resource, "/")
	for _, binding := range e.Bindings(account, request.Namespace) {
		for _, rule := range e.Rules(binding.Role) {
			covers := rule.Covers(request.Group, resource) || rule.Covers(request.Group, request.Resource)
			if covers && len(rule.Verbs) > len(closest.Verbs) {
				nearest, closest = binding, rule
			}
		}
	}
	return nearest, closest
}
