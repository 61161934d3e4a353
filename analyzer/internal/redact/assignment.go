package redact

import (
	"regexp"
	"strings"
)

var (
	// separator follows a key: "password: ", "password=", `\"password\":`.
	separator = regexp.MustCompile(`^\\*["']?[ \t]*(?:=>|[:=])[ \t]*`)
	// variableValue follows the name of a container's variable, in YAML, JSON or a Go struct.
	variableValue = regexp.MustCompile(`^\\*["']?,?\s*\\*["']?[vV]alue\\*["']?: ?`)
	// assignedValue matches a quoted value, or the first character of a bare one.
	assignedValue = regexp.MustCompile(`^(?:\\+"(.*?)\\+"|"((?:[^"\\\n]|\\.)*)"|'([^'\n]*)'|([^\s"'\\{\[|>=-]))`)
	// bareEnd is a space, a quote, or the next parameter of a query or a connection string.
	bareEnd   = regexp.MustCompile(`[\s"'\\]|$|[&,][\w.-]+=|;\w+=|;[A-Z][\w ]+=|[,;](?:\s|$)`)
	scheme    = regexp.MustCompile(`^(?i:bearer|basic|token|apikey) `)
	portOrTag = regexp.MustCompile(`^(?:v?\d[\d.]*|latest)\b`)
	// prose is what follows "failed to get secret: " in an error, as opposed to a value.
	prose = regexp.MustCompile(`^(?:[A-Za-z]+(?:[:,]| [A-Za-z"'(]|\.?$)|\d{3} [A-Z])`)
	// objectName is what follows it when the error is about a Secret.
	objectName = regexp.MustCompile(`^\\*"?[a-z0-9.-]+/[a-z0-9.-]+|^\\*"[a-z0-9.-]+\\*" (?:not|is|already) `)
)

func isKeyByte(c byte) bool { return isAlphanumeric(c) || c == '_' || c == '.' || c == '-' }

// assignedSpans finds what a text assigns to keys, flags and variables that are named as secrets.
func assignedSpans(text string) (spans []span) {
	const longestKey = 100
	for at := 0; at < len(text); at++ {
		start := at
		for at < len(text) && isKeyByte(text[at]) {
			at++
		}
		key, before, rest := text[start:at], text[:start], text[at:min(len(text), at+longestMatch)]
		if len(key) < 2 || len(key) > longestKey || !mayBeAssigned(key, before, rest) || !IsSecretKey(key) {
			continue
		}
		if value, found := valueAfter(key, before, rest); found {
			spans = append(spans, span{at + value.start, at + value.end})
			at += value.end - 1
		}
	}
	return spans
}

// mayBeAssigned spares most words the cost of being read as a key.
func mayBeAssigned(key, before, rest string) bool {
	rest = strings.TrimLeft(rest, "\\\"' \t")
	return rest != "" && (rest[0] == ':' || rest[0] == '=' || strings.HasPrefix(key, "--") || isVariableName(before))
}

func isVariableName(before string) bool {
	before, found := strings.CutSuffix(strings.TrimRight(before, "\\\"' "), ":")
	return found && strings.HasSuffix(strings.TrimRight(before, "\\\"'"), "ame")
}

func valueAfter(key, before, rest string) (value span, found bool) {
	gap := separator.FindString(rest)
	outdented := strings.TrimRight(before, " \t-")
	startsLine := outdented == "" || strings.HasSuffix(outdented, "\n")
	switch {
	case gap != "":
		if isErrorText(key, gap, before, rest[len(gap):], startsLine) {
			return value, false
		}
		gap += scheme.FindString(rest[len(gap):])
	case strings.HasPrefix(key, "--"):
		gap = rest[:len(rest)-len(strings.TrimLeft(rest, " \t"))]
	default:
		gap = variableValue.FindString(rest)
	}
	match := assignedValue.FindStringSubmatchIndex(rest[len(gap):])
	if gap == "" || match == nil {
		return value, false
	}
	value = groupOf(match)
	isBare := value.start == 0
	value.start, value.end = value.start+len(gap), value.end+len(gap)
	switch line, _, endsLine := strings.Cut(rest[value.start:], "\n"); {
	case !isBare:
	case startsLine && endsLine && !strings.Contains(line, "=") && !strings.HasPrefix(key, "--"):
		// In a file, a value runs to the end of its line, spaces and all.
		line, _, _ = strings.Cut(line, " #")
		value.end = value.start + len(strings.TrimRight(line, " \t\r"))
	default:
		value.end += bareEnd.FindStringIndex(rest[value.end:])[0]
	}
	return value, value.end > value.start
}

// isErrorText tells "kind Secret: ..." and "system:serviceaccount:vault-secrets:x" from an assignment.
func isErrorText(key, gap, before, rest string, startsLine bool) bool {
	last := readKey(key).last
	if last == "authorization" && scheme.MatchString(rest) {
		return false
	}
	// What is called a secret in a sentence is the object.
	isObject := last == "secret" || last == "secrets"
	switch gap {
	case ":":
		return strings.HasSuffix(before, ":") || strings.HasSuffix(before, "/") || strings.HasPrefix(rest, "//") ||
			nameLike.MatchString(key) && !strings.HasPrefix(last, "p") && portOrTag.MatchString(rest) // not password, pwd or pin
	case "=":
		if last == "secrets" && portOrTag.MatchString(rest) {
			return true // a quota
		}
	case ": ":
		isWord := !strings.ContainsAny(rest, " :,")
		return key == "Secret" || isObject && objectName.MatchString(rest) ||
			!startsLine && prose.MatchString(rest) && (!isWord || isObject || failures[strings.ToLower(strings.TrimSuffix(rest, "."))])
	case `": `, `\": `, `" : `, `\" : `:
		// secrets "db-password": forbidden
		return !startsLine && prose.MatchString(rest)
	}
	return isObject && objectName.MatchString(rest)
}

// failures are the words with which an error ends by themselves.
var failures = setOf("unauthorized forbidden timeout eof expired invalid missing required denied unknown")

// blockSpans finds in YAML text the block that is the value of a secret key, and the data of a Secret.
func blockSpans(text string) (spans []span) {
	if !strings.Contains(text, "\n") {
		return nil
	}
	var (
		at, blockIndent  int
		inData, inScalar bool
		hasSecret        = strings.Contains(text, "kind: Secret")
	)
	for line := range strings.Lines(text) {
		start := at
		at += len(line)
		content := strings.TrimLeft(line, " ")
		indent := len(line) - len(content)
		if content = strings.TrimRight(content, " \r\n"); content == "" {
			continue
		}
		key, value, isField := strings.Cut(content, ": ")
		if (inData || inScalar) && indent > blockIndent {
			whole := span{start + indent, start + indent + len(content)}
			if inData && isField {
				whole.start += len(key) + len(": ")
			}
			if value != "|" && value != "|-" {
				spans = append(spans, whole)
			}
			continue
		}
		blockIndent = indent
		inData = hasSecret && (content == "data:" || content == "stringData:")
		inScalar = value != "" && len(value) <= 3 && (value[0] == '|' || value[0] == '>') && IsSecretKey(key)
	}
	return spans
}
