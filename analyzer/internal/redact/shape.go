package redact

import (
	"regexp"
	"strings"
	"unicode"
)

var (
	secretWord = regexp.MustCompile(`(?i)(passw(or)?d|passphrase|pwd|secret|token|credential|api[_-]?key|private[_-]?key|access[_-]?key|` +
		`connection[_-]?string|authorization|bearer|dockerconfig|kubeconfig|keystore|webhook[_-]?url)`)
	// secretEnding matches the last word of a key: sessionKey, DB_PASS, tls.key, but not "monkey" or "bypass".
	secretEnding = regexp.MustCompile(`([_.-](?i:key|keys|pass|pw|salt|dsn|auth|pin|seed|cookie|license|hash)|[a-z0-9](Key|Keys|Pass|Pw|Salt|Dsn|DSN|Auth|Cookie|Hash)|` +
		`^(?i:pass|pw|salt|dsn|auth|cookie|license))$`)
	// aboutASecret matches keys that name or describe a secret without holding it.
	aboutASecret = regexp.MustCompile(`(?i)^(existing|automount|imagepull|create|use[_A-Z]|checksum/)|(name|names|namespace|ref|refs|path|file|dir|enabled|type|ttl|` +
		`length|mode|policy|expir\w*|endpoint|annotations|labels|(topology|label|lock|ref|routing_?label|partition|sort|cache)[_-]?keys?)$`)
)

// IsSecretKey reports whether a key of values, a variable or a flag is named as one that holds a secret.
func IsSecretKey(key string) bool {
	return (secretWord.MatchString(key) || secretEnding.MatchString(key)) && !aboutASecret.MatchString(key)
}

// shapes match secrets that give themselves away. Where one has a group, only that is masked.
var shapes = []*regexp.Regexp{
	regexp.MustCompile(`(?s)-----BEGIN [A-Z ]*PRIVATE KEY[A-Z ]*-----.*?(?:-----END [A-Z ]*-----|$)`),
	regexp.MustCompile(`[a-zA-Z][\w+.-]*://[^\s:/@"']*:([^\s"']+)@`),
	regexp.MustCompile(`[a-zA-Z][\w+.-]*://([^\s:/@"']{20,})@`),
	regexp.MustCompile(`[\w.-]+:([^\s:@"']+)@(?:tcp|unix)\(`),
	regexp.MustCompile(`(?i)\b(?:bearer|basic) ([\w.~+/-]*[\d=][\w.~+/=-]{7,})`),
	regexp.MustCompile(`(?i)[?&](?:sig|signature|x-amz-signature|key|code)=([^&\s"']+)`),
	regexp.MustCompile(`hooks\.slack\.com/(?:services|workflows)/([\w/]+)`),
	regexp.MustCompile(`\b(?:eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*|(?:AKIA|ASIA)[A-Z0-9]{16}|gh[pousr]_\w{30,}|github_pat_\w{30,}|glpat-[\w-]{20,}|` +
		`xox[abprs]-[\w-]{10,}|[sr]k[_-](?:live|test|proj|ant)[_-][\w-]{10,}|AIza[\w-]{35}|hvs\.[\w-]{20,}|sha256~[\w-]{40,})`),
	// Long base64 is a key, a certificate or a whole release record. Hex digests stay.
	regexp.MustCompile(`[A-Za-z0-9+/]{130,}={0,2}`),
	// The API server quotes whole Secrets back in some errors, as JSON or as a Go map.
	regexp.MustCompile(`\\*"(?:data|stringData)\\*":\s*\{([^}]+)`),
	regexp.MustCompile(`\b(?:data|stringData):map\[([^\]]+)`),
}

var (
	assignedKey   = regexp.MustCompile(`([\w.-]+)(\\*["']?[ \t]*[:=][ \t]*)`)
	flagKey       = regexp.MustCompile(`(?:^|\s)--([\w.-]+)([ \t]+)`)
	variableKey   = regexp.MustCompile(`name\\*["']?: ?\\*["']?([\w.-]+)(\\*["']?,?\s*\\*["']?value\\*["']?: ?)`)
	assignedValue = regexp.MustCompile(`^(?:\\+"(.*?)\\+"|"((?:[^"\\\n]|\\.)*)"|'([^'\n]*)'|([^\s"'\\{\[|>$-][^\s"'\\&]*))`)
	// prose is what follows "failed to get secret: " in an error, as opposed to a value.
	prose = regexp.MustCompile(`^[A-Za-z]+(?:[:,]| [A-Za-z"'])`)
)

func shapedSpans(text string) (spans []span) {
	if len(text) < shortestStrong {
		return nil
	}
	if strings.ContainsAny(text, ":=-_ ./~") || len(text) >= 20 {
		for _, shape := range shapes {
			spans = append(spans, matchedSpans(shape, text)...)
		}
	}
	for _, keys := range []*regexp.Regexp{assignedKey, flagKey, variableKey} {
		for _, match := range keys.FindAllStringSubmatchIndex(text, -1) {
			key, separator, rest := text[match[2]:match[3]], text[match[4]:match[5]], text[match[1]:]
			if !IsSecretKey(key) || isErrorText(key, separator, text[:match[2]], rest) {
				continue
			}
			for _, value := range matchedSpans(assignedValue, rest) {
				if inner := rest[value.start:value.end]; !notASecret.MatchString(inner) && inner != Mask {
					spans = append(spans, span{match[1] + value.start, match[1] + value.end})
				}
			}
		}
	}
	return spans
}

// isErrorText tells "kind Secret: ..." and "system:serviceaccount:vault-secrets:x" from an assignment.
func isErrorText(key, separator, before, rest string) bool {
	if separator == ":" {
		return strings.HasSuffix(before, ":") || strings.HasSuffix(before, "/")
	}
	return separator == ": " && (key == "Secret" || prose.MatchString(rest) && strings.TrimLeft(before[strings.LastIndexByte(before, '\n')+1:], " -") != "")
}

// matchedSpans returns the first group that took part in each match, or else the whole match.
func matchedSpans(pattern *regexp.Regexp, text string) (spans []span) {
	for _, match := range pattern.FindAllStringSubmatchIndex(text, -1) {
		found := span{match[0], match[1]}
		for group := 2; group < len(match); group += 2 {
			if match[group] >= 0 {
				found = span{match[group], match[group+1]}
				break
			}
		}
		if found.end > found.start {
			spans = append(spans, found)
		}
	}
	return spans
}

// looksGenerated spots a token under a key that does not give it away: long, one word, and a mix of
// upper case, lower case and digits that changes too often to be a name.
func looksGenerated(value string) bool {
	const shortest = 16
	if len(value) < shortest || strings.ContainsAny(value, " \n:.{}") || value[0] == '/' {
		return false
	}
	var upper, lower, digits, changes int
	var previous *int
	for _, r := range value {
		class := previous
		switch {
		case unicode.IsUpper(r):
			class = &upper
		case unicode.IsLower(r):
			class = &lower
		case unicode.IsDigit(r):
			class = &digits
		}
		if class != previous {
			*class++
			changes++
		}
		previous = class
	}
	return upper > 0 && lower > 0 && digits > 0 && changes*5 >= len(value)*2
}
