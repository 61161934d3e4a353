package redact

import (
	"regexp"
	"slices"
	"strings"
	"sync"
)

// shape matches secrets that give themselves away. Where its pattern has a group, only that is masked.
type shape struct {
	// starts are what a match can begin with. Trying the pattern only there is what makes large Secrets affordable.
	starts  []string
	pattern *regexp.Regexp
	// anywhere is the pattern without its anchor.
	anywhere func() *regexp.Regexp
}

func newShape(starts, pattern string) shape {
	return shape{strings.Fields(starts), regexp.MustCompile(`^(?:` + pattern + `)`), sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })}
}

var shapes = []shape{
	// Digits and a slash are a port and a path, as in oci://host:5000/chart@sha256.
	newShape("://", `://[^\s:/@"']*:(\d+|(?:/|\d*[^\d/\s"'])[^\s"']*)@|://([^\s:/@"']{20,})@`),
	newShape("earer EARER asic", `(?:earer|EARER|asic) ([\w.~+/-]*(?:[\d=]|[a-z][A-Z])[\w.~+/=-]{7,}|[\w.~+/-]{7,}[\d=][\w.~+/=-]*)`),
	newShape("? &", `(?i)[?&](?:sig|signature|x-amz-signature|key|code)=([^&\s"']+)`),
	newShape("hooks.slack.com discord.com", `(?:hooks\.slack\.com/(?:services|workflows)|discord\.com/api/webhooks)/([\w/-]+)`),
	newShape("--user -u", `(?:--user|-u)[ =]["']?[\w.@-]+:([^\s"'$\d][^\s"']*)`),
	newShape("<", `(?i)<(?:\w*password|\w*secret|\w*token|passphrase|apikey)>([^<\s$][^<\n]*)</`),
	newShape("requirepass masterauth", `(?:requirepass|masterauth) +["']?([^\s"'$][^\s"']*)`),
	newShape("PASSWORD password BY by", `(?:PASSWORD|password|BY|by) '([^'\s$][^'\n]*)'(?:;| [A-Z]{2})`),
	newShape("$2 $apr1 $argon2 $6$ $5$", `\$(?:2[abxy]|apr1|argon2i?d?|[56])\$[\w./$=,+]{20,}`),
	newShape("eyJ AKIA ASIA ghp_ gho_ ghu_ ghs_ ghr_ github_pat_ glpat- xox sk_ rk_ sk- AIza hvs. sha256~ AGE-SECRET-KEY-",
		`eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*|(?:AKIA|ASIA)[A-Z0-9]{16}|gh[pousr]_\w{30,}|github_pat_\w{30,}|glpat-[\w-]{20,}|xox[abprs]-[\w-]{10,}|`+
			`[sr]k_(?:live|test)_\w{10,}|sk-(?:proj|ant)-[\w-]{20,}|AIza[\w-]{35}|hvs\.[\w-]{20,}|sha256~[\w-]{40,}|AGE-SECRET-KEY-\w{20,}`),
	// Helm's --set takes what follows a comma in a value for the next key, and decoders quote a few bytes from anywhere.
	newShape("key", `key (?:map )?\\*"([^"\s]+?)\\*" has no value`),
	newShape("...|", `\.\.\.\|(.*?)\|\.\.\.`),
	// The API server quotes whole Secrets back in some errors, as JSON or as a Go map.
	newShape(`"data "stringData`, `"(?:data|stringData)\\*":\s*\{([^}]+)`),
	newShape("data:map[ stringData:map[", `(?:data|stringData):map\[([^\]]+)`),
}

// These keep a hostile value from making masking quadratic.
const (
	// longestMatch bounds the text that a pattern sees at one place.
	longestMatch = 16 << 10
	// mostTries is the number of places past which one pass over the whole text is the cheaper.
	mostTries = 500
)

func (s shape) spans(text string, spans []span) []span {
	for _, start := range s.starts {
		for at, tries := 0, 0; ; tries++ {
			if tries == mostTries {
				return append(spans, matchedSpans(s.anywhere(), text)...)
			}
			found := strings.Index(text[at:], start)
			if found < 0 {
				break
			}
			at += found
			next := at + len(start)
			if match := s.pattern.FindStringSubmatchIndex(text[at:min(len(text), at+longestMatch)]); match != nil {
				secret := groupOf(match)
				spans, next = append(spans, span{at + secret.start, at + secret.end}), at+match[1]
			}
			at = next
		}
	}
	return spans
}

func shapedSpans(text string) (spans []span) {
	if len(text) < shortestStrong {
		return nil
	}
	for _, shape := range shapes {
		spans = shape.spans(text, spans)
	}
	spans = slices.Concat(spans, privateKeySpans(text), dataSourceSpans(text), base64Spans(text), assignedSpans(text), blockSpans(text))
	return slices.DeleteFunc(spans, func(s span) bool { return isPlaceholder(text[s.start:s.end]) })
}

func privateKeySpans(text string) (spans []span) {
	const begin, end, dashes = "-----BEGIN ", "-----END ", "-----"
	for at := 0; ; {
		found := strings.Index(text[at:], begin)
		if found < 0 {
			return spans
		}
		start := at + found
		at = start + len(begin)
		if label, _, _ := strings.Cut(text[at:min(len(text), at+40)], dashes); !strings.Contains(label, "PRIVATE KEY") {
			continue
		}
		_, rest, _ := strings.Cut(text[at:], end)
		_, rest, _ = strings.Cut(rest, dashes)
		at = len(text) - len(rest) // a key that was cut short runs to the end
		spans = append(spans, span{start, at})
	}
}

var dataSource = regexp.MustCompile(`[\w.-]+:([^\s:"']+)@(?:tcp|unix)\(`)

// dataSourceSpans finds the password of user:password@tcp(host), which Go's MySQL driver takes.
func dataSourceSpans(text string) []span {
	if !strings.Contains(text, "@tcp(") && !strings.Contains(text, "@unix(") {
		return nil
	}
	return matchedSpans(dataSource, text)
}

func isBase64(c byte) bool { return isAlphanumeric(c) || c == '+' || c == '/' }

// base64Spans finds long base64, on one line or wrapped: a key, a certificate or a whole release record.
// Hex digests and paths stay.
func base64Spans(text string) (spans []span) {
	const shortest, shortestLine = 130, 60
	for at := 0; at < len(text); at++ {
		start, count, upper := at, 0, 0
		for {
			line := at
			for ; at < len(text) && isBase64(text[at]); at++ {
				if isUpper(text[at]) {
					upper++
				}
			}
			count += at - line
			if at-line < shortestLine {
				break
			}
			rest := strings.TrimPrefix(strings.TrimPrefix(text[at:], "\r"), "\n")
			next := len(text) - len(strings.TrimLeft(rest, " "))
			if len(rest) == len(text)-at || !isBase64Line(text[next:]) {
				break
			}
			at = next
		}
		for at < len(text) && text[at] == '=' && count >= shortest {
			at++
		}
		if count >= shortest && upper*8 > count {
			spans = append(spans, span{start, at})
		}
	}
	return spans
}

func isBase64Line(text string) bool {
	line, _, _ := strings.Cut(text, "\n")
	line = strings.TrimRight(line, "=\r")
	return line != "" && !strings.ContainsFunc(line, func(r rune) bool { return r > 0x7f || !isBase64(byte(r)) })
}

// matchedSpans returns the secret of each match.
func matchedSpans(pattern *regexp.Regexp, text string) (spans []span) {
	for _, match := range pattern.FindAllStringSubmatchIndex(text, -1) {
		if found := groupOf(match); found.end > found.start {
			spans = append(spans, found)
		}
	}
	return spans
}

// groupOf returns the first group that took part in a match, or else the whole match.
func groupOf(match []int) span {
	for group := 2; group < len(match); group += 2 {
		if match[group] >= 0 {
			return span{match[group], match[group+1]}
		}
	}
	return span{match[0], match[1]}
}

// looksGenerated spots a token under a key that does not give it away: long, one word, and a mix of
// upper case, lower case and digits that changes too often to be a name.
func looksGenerated(value string) bool {
	const shortest = 16
	if len(value) < shortest || strings.ContainsAny(value, " \n:.{}[]()|,") || value[0] == '/' || value[0] == '-' {
		return false
	}
	var upper, lower, digits, changes int
	var previous *int
	for i := range len(value) {
		class := previous
		switch {
		case isUpper(value[i]):
			class = &upper
		case isLower(value[i]):
			class = &lower
		case isDigit(value[i]):
			class = &digits
		}
		if class != previous {
			*class++
			changes++
		}
		previous = class
	}
	return upper > 0 && lower > 0 && digits > 0 && changes*5 >= len(value)*2 && !camelCase.MatchString(value)
}

// camelCase matches names such as RouteV2NotReadyYet, whose humps are words.
var camelCase = regexp.MustCompile(`^[a-z]*(?:[A-Z]{1,4}[a-z]{2,}|[A-Z]{1,3}\d{1,3}|Is|To|Of|On|In|No|K8s){3,}$`)
