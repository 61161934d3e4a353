package redact

import (
	"encoding/base64"
	"strings"

	"github.com/helm-triage/helm-triage/loader/snapshot"
)

const lastApplied = "kubectl.kubernetes.io/last-applied-configuration"

// place says what a position in a document makes of the scalars below it.
type place int

const (
	ordinary place = iota
	secret
	// encoded is a Secret's data, which is base64.
	encoded
)

// placeOf decides for one field of a map.
func placeOf(fields map[string]any, key string, outer place) place {
	name, _ := fields["name"].(string)
	if name == "" {
		name, _ = fields["key"].(string)
	}
	_, isText := fields[key].(string)
	_, isMap := fields[key].(map[string]any)
	switch {
	case outer == encoded, fields["kind"] == "Secret" && key == "data":
		return encoded
	case key == "stringData", key == lastApplied, key == "value" && IsSecretKey(name):
		return secret
	case isReference(key) || key == "secret" && isMap && isVolumeSource(fields[key]):
		return ordinary
	case outer == secret && (key == "name" || key == "namespace" || key == "key" && fields["name"] != nil || aboutASecret.MatchString(key)):
		return ordinary
	// `auth:` and its like mostly hold user names and switches beside a password that has its own telling key.
	case IsSecretKey(key) && (!isMap || secretWord.MatchString(key)):
		return secret
	case key == "key" && isText && fields["name"] == nil && fields["operator"] == nil && fields["effect"] == nil && fields["path"] == nil && fields["value"] == nil:
		return secret
	}
	return outer
}

func isReference(key string) bool {
	return strings.HasSuffix(key, "Ref") || strings.HasSuffix(key, "From") || strings.HasPrefix(key, "existing") ||
		key == "imagePullSecrets" || key == "serviceAccountToken"
}

func isVolumeSource(value any) bool {
	fields, _ := value.(map[string]any)
	return fields["secretName"] != nil || fields["items"] != nil
}

// walk copies a document, passing each scalar through visit.
func walk(value any, where place, visit func(scalar any, where place) any) any {
	switch value := value.(type) {
	case map[string]any:
		fields := make(map[string]any, len(value))
		for key, field := range value {
			fields[key] = walk(field, placeOf(value, key, where), visit)
		}
		return fields
	case []any:
		items := make([]any, len(value))
		for i, item := range value {
			itemPlace := where
			if i > 0 && followsSecretFlag(value[i-1], item) {
				itemPlace = secret
			}
			items[i] = walk(item, itemPlace, visit)
		}
		return items
	}
	return visit(value, where)
}

func followsSecretFlag(previous, item any) bool {
	flag, _ := previous.(string)
	text, _ := item.(string)
	return strings.HasPrefix(flag, "--") && !strings.Contains(flag, "=") && !strings.HasPrefix(text, "-") && IsSecretKey(flag)
}

// LearnFrom learns the secrets of an object, or of a release's values.
func (r *Redactor) LearnFrom(document snapshot.Value) {
	if r == nil {
		return
	}
	walk(document.Any, ordinary, func(scalar any, where place) any {
		text := snapshot.Value{Any: scalar}.String()
		switch {
		case where == encoded:
			if decoded, err := base64.StdEncoding.DecodeString(text); err == nil {
				text = string(decoded)
			}
			r.Learn(text)
		case where == secret, looksGenerated(text):
			r.Learn(text)
		case strings.ContainsAny(text, "@=\n"):
			for _, inner := range shapedSpans(text) {
				r.Learn(text[inner.start:inner.end])
			}
		}
		return nil
	})
}

// Document returns a masked copy of an object, or of a release's values.
func (r *Redactor) Document(document any) any {
	return r.DocumentWith(document, func(string) string { return Mask })
}

// DocumentWith is Document with a mask of the caller's choosing for the values that are secret as a whole.
func (r *Redactor) DocumentWith(document any, mask func(secret string) string) any {
	if r == nil {
		return document
	}
	return walk(document, ordinary, func(scalar any, where place) any {
		text := snapshot.Value{Any: scalar}.String()
		_, isText := scalar.(string)
		_, isSwitch := scalar.(bool)
		switch {
		case text == "" || isSwitch:
			return scalar
		case where != ordinary || looksGenerated(text):
			return mask(text)
		case isText:
			return r.Text(text)
		}
		return scalar
	})
}

// IsSecretAt reports whether the value at a path of keys and list indexes is secret by its place alone.
func IsSecretAt(document any, path []string) bool {
	where := ordinary
	for _, step := range path {
		switch value := document.(type) {
		case map[string]any:
			where, document = placeOf(value, step, where), value[step]
		case []any:
			if index := (snapshot.Value{Any: step}).Int(); index >= 0 && index < len(value) {
				document = value[index]
			}
		}
	}
	return where != ordinary
}
