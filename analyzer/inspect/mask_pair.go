package inspect

import (
	"slices"
	"strings"

	"github.com/helm-triage/helm-triage/analyzer/internal/redact"
	"github.com/helm-triage/helm-triage/loader/snapshot"
)

// changedMask stands for a secret that is not the one that was there. It holds no digest, which would
// let a reader test guesses.
const changedMask = "[masked, changed]"

// pair masks the two sides of a diff so that a changed secret still shows as a change.
func (m masker) pair(before, after any) (_, _ any) {
	if m.Redactor == nil {
		return before, after
	}
	maskedBefore, maskedAfter := m.scalars(before), m.scalars(after)
	old, current := secretsOf(before, maskedBefore), secretsOf(after, maskedAfter)
	// What took a secret's place is one too, though it may not look it.
	hide := func(other map[string]hidden) visitor {
		return func(path string, plain, masked any) any {
			if _, isText := plain.(string); isText && plain != "" && other[path].whole && !strings.Contains(path, unnamedItem) {
				return redact.Mask
			}
			return masked
		}
	}
	maskedBefore, maskedAfter = rewrite("", before, maskedBefore, hide(current)), rewrite("", after, maskedAfter, hide(old))
	old = secretsOf(before, maskedBefore)
	maskedAfter = rewrite("", after, maskedAfter, func(path string, plain, masked any) any {
		text, _ := masked.(string)
		secrets := maskedParts(plain, masked)
		if len(secrets) == 0 || len(old[path].secrets) == 0 {
			return masked
		}
		var marked strings.Builder
		for _, secret := range secrets {
			var visible string
			if visible, text, _ = strings.Cut(text, redact.Mask); slices.Contains(old[path].secrets, secret) {
				marked.WriteString(visible + redact.Mask)
			} else {
				marked.WriteString(visible + changedMask)
			}
		}
		return marked.String() + text
	})
	return m.keys(maskedBefore), m.keys(maskedAfter)
}

// hidden is what was masked at a path.
type hidden struct {
	secrets []string
	whole   bool
}

func secretsOf(plain, masked any) map[string]hidden {
	found := map[string]hidden{}
	rewrite("", plain, masked, func(path string, plain, masked any) any {
		if secrets := maskedParts(plain, masked); len(secrets) > 0 {
			found[path] = hidden{append(found[path].secrets, secrets...), masked == redact.Mask}
		}
		return masked
	})
	return found
}

// maskedParts returns what each mask in a scalar stands for.
func maskedParts(plain, masked any) (parts []string) {
	maskedText, _ := masked.(string)
	visible := strings.Split(maskedText, redact.Mask)
	if plain == masked || len(visible) == 1 {
		return nil
	}
	rest := strings.TrimSuffix(strings.TrimPrefix(snapshot.Value{Any: plain}.String(), visible[0]), visible[len(visible)-1])
	for _, between := range visible[1 : len(visible)-1] {
		var secret string
		secret, rest, _ = strings.Cut(rest, between)
		parts = append(parts, secret)
	}
	return append(parts, rest)
}

type visitor func(path string, plain, masked any) any

// unnamedItem is the step to any item of a list without names, so that an insertion does not shift the rest.
const unnamedItem = "\x00[]"

// rewrite replaces the scalars of a masked document, which has the shape of the plain one.
func rewrite(path string, plain, masked any, visit visitor) any {
	switch plain := plain.(type) {
	case map[string]any:
		fields := masked.(map[string]any)
		for key, field := range plain {
			fields[key] = rewrite(path+"\x00"+key, field, fields[key], visit)
		}
	case []any:
		items := masked.([]any)
		for i, item := range plain {
			step := unnamedItem
			if name := (snapshot.Value{Any: item}).Get("name").String(); name != "" {
				step = "\x00name=" + name
			}
			items[i] = rewrite(path+step, item, items[i], visit)
		}
	default:
		return visit(path, plain, masked)
	}
	return masked
}
