// Package redact is the one place that knows what a secret is. It works in two ways: it learns the
// values that stand where secrets are kept and masks them wherever they turn up, and it masks by
// shape what it has never seen. docs/redaction.md says what that can and cannot promise.
package redact

import (
	"encoding/base64"
	"encoding/json"
	"net/url"
	"regexp"
	"slices"
	"strings"
)

// Mask replaces a secret.
const Mask = "[masked]"

const (
	// shortestSecret is the length below which a value cannot be told from the text around it.
	shortestSecret = 4
	shortestStrong = 8
)

// Redactor masks secrets. Teach it first; after that it is safe for concurrent use. The nil Redactor
// masks nothing, which is what --show-secrets asks for.
type Redactor struct {
	parent   *Redactor
	patterns []*regexp.Regexp
	isName   func(string) bool
	// known holds the secrets by their first bytes, so that one pass over a text finds any of them.
	known map[[shortestSecret]byte][]string
	seen  map[string]bool
}

// New returns a Redactor with some further patterns. isName reports whether a word is the name of
// something in the cluster: a user name that equals the release's is no secret, and masking it would
// garble every message.
func New(patterns []*regexp.Regexp, isName func(string) bool) *Redactor {
	return &Redactor{patterns: patterns, isName: isName, known: map[[shortestSecret]byte][]string{}, seen: map[string]bool{}}
}

// Child returns a Redactor that knows all that r does, and can learn more by itself.
func (r *Redactor) Child() *Redactor {
	if r == nil {
		return nil
	}
	child := New(r.patterns, r.isName)
	child.parent = r
	return child
}

var (
	word       = regexp.MustCompile(`^[A-Za-z][a-z]*$|^[\d.]{1,7}$`)
	nameLike   = regexp.MustCompile(`^[a-z0-9.-]+$`)
	notASecret = regexp.MustCompile(`^(?i:true|false|null|none|\d+ bytes long|\*+(HIDDEN\*+)?)$`)
)

// Learn adds a secret, with the encodings in which it travels.
func (r *Redactor) Learn(secret string) {
	trimmed := strings.TrimSpace(secret)
	if r == nil || len(trimmed) < shortestSecret || r.seen[secret] || notASecret.MatchString(trimmed) || r.isName(trimmed) {
		return
	}
	r.seen[secret] = true
	escaped, _ := json.Marshal(trimmed)
	encoded := base64.StdEncoding.EncodeToString([]byte(secret))
	for _, form := range []string{
		trimmed, string(escaped[1 : len(escaped)-1]), strings.Join(strings.Fields(trimmed), " "), strings.ReplaceAll(trimmed, `"`, `\"`),
		url.QueryEscape(trimmed), url.PathEscape(trimmed), encoded, strings.TrimRight(encoded, "="),
	} {
		r.add(form)
	}
	// Inside a longer base64 text, a secret reads differently at each of three offsets.
	for offset := range 3 {
		if inner := trimmed[offset:]; len(inner) >= 9 {
			r.add(base64.StdEncoding.EncodeToString([]byte(inner[:len(inner)/3*3])))
		}
	}
	// A secret that is a whole file or URL has its passwords quoted by themselves.
	for _, span := range shapedSpans(trimmed) {
		if inner := trimmed[span.start:span.end]; len(inner) < len(trimmed) {
			r.Learn(inner)
		}
	}
}

func (r *Redactor) add(form string) {
	if len(form) >= shortestSecret {
		start := [shortestSecret]byte([]byte(form[:shortestSecret]))
		if !slices.Contains(r.known[start], form) {
			r.known[start] = append(r.known[start], form)
		}
	}
}

type span struct{ start, end int }

// isWeak reports whether a secret could also be an ordinary word, or part of one.
func isWeak(secret string) bool { return len(secret) < shortestStrong || word.MatchString(secret) }

func isWordByte(text string, at int) bool {
	if at < 0 || at >= len(text) {
		return false
	}
	c := text[at] | 0x20
	return c >= 'a' && c <= 'z' || text[at] >= '0' && text[at] <= '9' || text[at] == '-' || text[at] == '_'
}

func (r *Redactor) knownSpans(text string, accept func(secret string, at int) bool) (spans []span) {
	for at := 0; at+shortestSecret <= len(text); at++ {
		start := [shortestSecret]byte{text[at], text[at+1], text[at+2], text[at+3]}
		for source := r; source != nil; source = source.parent {
			for _, secret := range source.known[start] {
				if strings.HasPrefix(text[at:], secret) && accept(secret, at) {
					spans = append(spans, span{at, at + len(secret)})
				}
			}
		}
	}
	return spans
}

// Text masks a text that comes from the snapshot: an error, a log line, a value.
func (r *Redactor) Text(text string) string {
	if r == nil {
		return text
	}
	spans := append(shapedSpans(text), r.knownSpans(text, func(secret string, at int) bool {
		return !isWeak(secret) || !isWordByte(text, at-1) && !isWordByte(text, at+len(secret))
	})...)
	for _, pattern := range r.patterns {
		spans = append(spans, matchedSpans(pattern, text)...)
	}
	return maskSpans(text, spans)
}

// Prose is the safety net under a text that the analyzer wrote. It leaves alone whatever could be a word
// or part of a name, since masking those would break sentences and commands.
func (r *Redactor) Prose(text string) string {
	if r == nil {
		return text
	}
	spans := r.knownSpans(text, func(secret string, _ int) bool { return !isWeak(secret) && !nameLike.MatchString(secret) })
	for _, pattern := range r.patterns {
		spans = append(spans, matchedSpans(pattern, text)...)
	}
	return maskSpans(text, spans)
}

func maskSpans(text string, spans []span) string {
	if len(spans) == 0 {
		return text
	}
	slices.SortFunc(spans, func(a, b span) int { return a.start - b.start })
	var out strings.Builder
	done := -1
	for _, s := range spans {
		if s.start > done {
			out.WriteString(text[max(done, 0):s.start])
			out.WriteString(Mask)
		}
		done = max(done, s.end)
	}
	return out.String() + text[done:]
}
