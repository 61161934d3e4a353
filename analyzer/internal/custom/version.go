package custom

import (
	"cel.dev/cel-go/cel"
	"cel.dev/cel-go/common/ast"
	"cel.dev/cel-go/common/types"
	"cel.dev/cel-go/common/types/ref"
	"github.com/Masterminds/semver/v3"
)

func versionFunctions() []cel.EnvOption {
	texts := []*cel.Type{cel.StringType, cel.StringType}
	return []cel.EnvOption{
		cel.Function("satisfies", cel.MemberOverload("string_satisfies_string", texts, cel.BoolType, cel.BinaryBinding(satisfies))),
		cel.Function("compareVersion", cel.MemberOverload("string_compare_version_string", texts, cel.IntType, cel.BinaryBinding(compareVersion))),
		cel.Function("isVersion", cel.MemberOverload("string_is_version", texts[:1], cel.BoolType, cel.UnaryBinding(func(text ref.Val) ref.Val {
			_, failure := parseVersion(text)
			return types.Bool(failure == nil)
		}))),
	}
}

func parseVersion(text ref.Val) (version *semver.Version, failure ref.Val) {
	version, err := semver.NewVersion(string(text.(types.String)))
	if err != nil {
		return nil, types.NewErr("%q is not a version; ask isVersion() first", text.Value())
	}
	return version, nil
}

func satisfies(text, wanted ref.Val) ref.Val {
	version, failure := parseVersion(text)
	if failure != nil {
		return failure
	}
	allowed, err := semver.NewConstraint(string(wanted.(types.String)))
	if err != nil {
		return types.NewErr("%q is not a range of versions", wanted.Value())
	}
	// Helm passes over pre-releases when it picks a chart, but one that is installed has the faults of its range.
	allowed.IncludePrerelease = true
	return types.Bool(allowed.Check(version))
}

func compareVersion(left, right ref.Val) ref.Val {
	a, failure := parseVersion(left)
	if failure != nil {
		return failure
	}
	b, failure := parseVersion(right)
	if failure != nil {
		return failure
	}
	return types.Int(a.Compare(b))
}

// rangeLiterals finds a mistyped range when the rule is loaded, not on the day that its chart turns up.
type rangeLiterals struct{}

func (rangeLiterals) Name() string { return "version ranges" }

func (rangeLiterals) Validate(_ *cel.Env, _ cel.ValidatorConfig, checked *ast.AST, issues *cel.Issues) {
	for _, call := range ast.MatchDescendants(ast.NavigateAST(checked), ast.FunctionMatcher("satisfies")) {
		wanted := call.AsCall().Args()[0]
		if text, isLiteral := wanted.AsLiteral().(types.String); isLiteral {
			if _, err := semver.NewConstraint(string(text)); err != nil {
				issues.ReportErrorAtID(wanted.ID(), "%q is not a range of versions, such as \">=2.3 <2.5\"", string(text))
			}
		}
	}
}
