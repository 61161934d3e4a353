package syntax

import (
	"bytes"
	"math"
	"unicode/utf8"
)

var indicators = func() (set [256]bool) {
	for _, c := range "?:,[]{}#&*!|>'\"%@`\n " {
		set[c] = true
	}
	return set
}()

func (p *fastYAML) startsPlain() bool {
	if c := p.text[p.at]; c == '-' || c == ':' {
		return !p.blankAt(p.at + 1)
	}
	return !indicators[p.text[p.at]]
}

// plainLine returns where the plain text that starts at `at` ends, and whether a comment follows.
func (p *fastYAML) plainLine(at int) (end int, comment, ok bool) {
	line := p.text[at:p.lineEnd(at)]
	// The searches for one byte come first because they are far quicker on a line of base64.
	if bytes.IndexByte(line, '#') >= 0 {
		line, _, comment = bytes.Cut(line, []byte(" #"))
	}
	for line[len(line)-1] == ' ' {
		line = line[:len(line)-1]
	}
	colon := bytes.IndexByte(line, ':')
	return at + len(line), comment, colon < 0 || line[len(line)-1] != ':' && !bytes.Contains(line[colon:], []byte(": "))
}

func (p *fastYAML) plainScalar(parent int) bool {
	start, k := p.at, plain
	for {
		end, comment, ok := p.plainLine(p.at)
		if p.at = end; !ok || !p.nextLine() {
			return false
		}
		if p.column <= parent {
			p.add(k, start, end)
			return !isInfinite(p.text[start:end])
		}
		if comment || bytes.IndexByte(p.text[end:p.at], '#') >= 0 {
			return false
		}
		k = plainFolded
	}
}

var yamlEscapes = map[byte]rune{
	'0': 0, 'a': '\a', 'b': '\b', 't': '\t', 'n': '\n', 'v': '\v', 'f': '\f', 'r': '\r', 'e': 0x1b,
	' ': ' ', '"': '"', '\\': '\\', 'N': 0x85, '_': 0xa0, 'L': 0x2028, 'P': 0x2029,
}

var hexEscapeDigits = [256]int{'x': 2, 'u': 4, 'U': 8}

func (p *fastYAML) quoted(multiline bool) bool {
	quote, start, k := p.text[p.at], p.at+1, verbatim
	decoded := doubleQuoted
	if quote == '\'' {
		decoded = singleQuoted
	}
	for at := start; at < len(p.text); at++ {
		switch c := p.text[at]; {
		case c == '\'' && quote == c && p.text[at+1] == c:
			at, k = at+1, decoded
		case c == quote:
			p.add(k, start, at)
			p.at = at + 1
			return true
		case c == '\n':
			if k = decoded; !multiline || at+1 == len(p.text) || !p.blankAt(at+1) {
				return false
			}
		case c == '\\' && quote == '"':
			if k = decoded; p.text[at+1] == '\n' {
				continue
			}
			if at++; !isEscape(p.text[at:]) {
				return false
			}
		}
	}
	return false
}

func isEscape(text []byte) bool {
	if digits := hexEscapeDigits[text[0]]; digits > 0 {
		return isHex(text[1:], digits) && utf8.ValidRune(hexRune(text[1:1+digits]))
	}
	_, known := yamlEscapes[text[0]]
	return known
}

// unfold decodes a plain or quoted scalar: a line break reads as a space, and each blank line as a line break.
func unfold(text []byte, k kind) []byte {
	out := make([]byte, 0, len(text))
	whitespace := func(at int) (end, breaks int) {
		end = len(text) - len(bytes.TrimLeft(text[at:], " \n"))
		return end, bytes.Count(text[at:end], []byte{'\n'})
	}
	for at := 0; at < len(text); {
		switch c := text[at]; {
		case c == ' ' || c == '\n':
			end, breaks := whitespace(at)
			switch breaks {
			case 0:
				out = append(out, text[at:end]...)
			case 1:
				out = append(out, ' ')
			default:
				out = appendBreaks(out, breaks-1)
			}
			at = end
		case c == '\'' && k == singleQuoted:
			out, at = append(out, c), at+2
		case c != '\\' || k != doubleQuoted:
			out, at = append(out, c), at+1
		case text[at+1] == '\n':
			end, breaks := whitespace(at + 1)
			out, at = appendBreaks(out, breaks-1), end
		case hexEscapeDigits[text[at+1]] > 0:
			end := at + 2 + hexEscapeDigits[text[at+1]]
			out, at = utf8.AppendRune(out, hexRune(text[at+2:end])), end
		default:
			out, at = utf8.AppendRune(out, yamlEscapes[text[at+1]]), at+2
		}
	}
	return out
}

func appendBreaks(out []byte, count int) []byte {
	for range count {
		out = append(out, '\n')
	}
	return out
}

// blockScalar reads a "|" or ">" scalar, header included, and stops at the start of a line.
func (p *fastYAML) blockScalar(parent int) bool {
	start, indent := p.at, 0
	p.at++
	if c := p.text[p.at]; c >= '1' && c <= '9' {
		indent = parent + int(c-'0')
		p.at++
	}
	if c := p.text[p.at]; c == '+' || c == '-' {
		p.at++
	}
	if p.at = p.skipSpaces(p.at); p.text[p.at] != '\n' {
		return false
	}
	deepestBlank := 0
	for p.at++; p.at < len(p.text); p.at = p.lineEnd(p.at) + 1 {
		spaces := p.skipSpaces(p.at) - p.at
		if p.text[p.at+spaces] == '\n' {
			deepestBlank = max(deepestBlank, spaces)
			continue
		}
		if indent == 0 {
			indent = max(spaces, deepestBlank, parent+1)
		}
		if spaces < indent {
			break
		}
	}
	if indent == 0 {
		indent = max(deepestBlank, parent+1)
	}
	p.nodes[p.add(blockScalar, start, p.at)].indent = int16(indent)
	return indent <= math.MaxInt16
}

func decodeBlock(text []byte, indent int) []byte {
	header, body, _ := bytes.Cut(text, []byte{'\n'})
	out := make([]byte, 0, len(body))
	breaks, wasIndented := 0, false
	for line := range bytes.Lines(body) {
		if len(line) <= indent+1 {
			breaks++
			continue
		}
		line = line[indent : len(line)-1]
		indented := line[0] == ' '
		if header[0] == '>' && len(out) > 0 && !indented && !wasIndented {
			if breaks--; breaks == 0 {
				out = append(out, ' ')
			}
		}
		out = append(appendBreaks(out, breaks), line...)
		breaks, wasIndented = 1, indented
	}
	switch {
	case bytes.IndexByte(header, '+') >= 0:
		return appendBreaks(out, breaks)
	case bytes.IndexByte(header, '-') < 0 && len(out) > 0:
		return append(out, '\n')
	}
	return out
}
