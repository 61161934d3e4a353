package scan

import (
	"bytes"
	"encoding/json"
	"errors"
	"strings"
)

// jsonSpace is white space, and the marks with which a paste is quoted.
const jsonSpace = " \t\n>" + noBreakSpace

func startsJSON(text []byte) bool {
	next := bytes.TrimLeft(text[1:min(len(text), sniffBytes)], jsonSpace)
	if len(next) == 0 {
		return false
	}
	return text[0] == '{' && next[0] == '"' || text[0] == '[' && (next[0] == '{' || next[0] == ']')
}

// next skips white space and returns the byte after it, unread; 0 at the end.
func (s *Scanner) next() byte {
	for {
		text := s.peek(len(noBreakSpace))
		if len(text) == 0 {
			return 0
		}
		spaces := len(text) - len(bytes.TrimLeft(text, jsonSpace))
		if spaces == 0 {
			return text[0]
		}
		s.skip(spaces)
	}
}

func (s *Scanner) accept(c byte) bool {
	if s.next() != c {
		return false
	}
	s.skip(1)
	return true
}

var errCutJSON = errors.New("the JSON that starts here is cut short or damaged")

func (s *Scanner) jsonDocument(margin int) {
	s.skip(margin)
	list := &List{Line: s.line}
	if s.accept('[') {
		s.endList(list, s.jsonItems(list))
		return
	}
	isList, closed := s.jsonFields(list)
	if !isList {
		if closed {
			s.emit(&s.head, true, nil)
		} else if s.failure() == nil && bytes.Contains(s.head.text, []byte(`"apiVersion"`)) {
			s.handler.Problem(list.Line, errCutJSON)
		}
		return
	}
	var header struct {
		Kind, APIVersion string
		Metadata         struct{ Continue string }
	}
	if !closed {
		s.head.text = append(bytes.TrimRight(s.head.text, ",\n"), '}')
	}
	_ = json.Unmarshal(s.head.text, &header) // a list without a header proves nothing, but its items count
	list.Kind, list.APIVersion = header.Kind, header.APIVersion
	list.Partial = list.Partial || header.Metadata.Continue != ""
	s.endList(list, closed)
}

func (s *Scanner) endList(list *List, closed bool) {
	if closed {
		s.handler.List(list)
	} else {
		s.cut(list)
	}
}

// jsonFields copies an object into head, but streams the value of its "items".
func (s *Scanner) jsonFields(list *List) (isList, closed bool) {
	s.head.start(s.line)
	written := s.line
	write := func(text string) {
		// Line breaks are kept so that a field can be traced to its line.
		if !isList {
			s.extend(&s.head, []byte(strings.Repeat("\n", s.line-written)))
		}
		s.extend(&s.head, []byte(text))
	}
	copyValue := func() bool {
		write("")
		ok := s.jsonValue(&s.head)
		written = s.line
		return ok
	}
	s.accept('{')
	write("{")
	for s.next() == '"' {
		keyAt := len(s.head.text)
		if !copyValue() || !s.accept(':') {
			return isList, false
		}
		isItems := bytes.HasSuffix(s.head.text[keyAt:], []byte(`"items"`))
		s.extend(&s.head, []byte{':'})
		isList = isList || isItems && (s.next() == '[' || s.next() == 'n')
		if isItems && s.accept('[') {
			if write("null"); !s.jsonItems(list) {
				return true, false
			}
		} else if s.next(); !copyValue() {
			return isList, false
		}
		if !s.accept(',') {
			break
		}
		s.extend(&s.head, []byte{','})
	}
	write("}")
	return isList, s.accept('}')
}

// jsonItems emits the values of an array whose bracket has been read.
func (s *Scanner) jsonItems(list *List) (closed bool) {
	for {
		indent, isIndented := s.indentedItemAhead()
		switch c := s.next(); c {
		case ']', ',':
			if s.skip(1); c == ']' {
				return true
			}
			continue
		case '{', '[', '"', 'n':
		default:
			if line, _ := s.peekLine(sniffLine); c == 0 || !stderrLine.Match(line) {
				return false
			}
			s.skipLine(0)
			continue
		}
		s.item.start(s.line)
		if isIndented && !s.indentedItem(indent) || !isIndented && !s.jsonValue(&s.item) {
			return false
		}
		s.emit(&s.item, true, list)
	}
}

// indentedItemAhead reports whether the next item is pretty-printed, and how far it is indented.
func (s *Scanner) indentedItemAhead() (indent int, ok bool) {
	text := s.peek(sniffBytes)
	lines := bytes.SplitN(text[:min(len(text), sniffBytes)], []byte{'\n'}, 4)
	if len(lines) < 3 || len(lines[0]) > 0 {
		return 0, false
	}
	indent = marginOf(lines[1])
	return indent, string(lines[1][indent:]) == "{" && marginOf(lines[2]) > indent
}

// indentedItem reads an item by its indentation. That is quicker than matching brackets, and finds
// the item's end even if a bracket or quote inside it is missing.
func (s *Scanner) indentedItem(indent int) bool {
	s.extend(&s.item, []byte("{\n"))
	for s.skipLine(0); ; {
		line, whole := s.peekLine(int(s.Limits.ObjectBytes))
		if line == nil {
			return false
		}
		margin := marginOf(line)
		if rest := line[margin:]; margin <= indent && len(rest) > 0 {
			switch rest[0] {
			case '}':
				s.extend(&s.item, rest[:1])
				s.skip(margin + 1)
				return true
			case '{', ']':
				s.item.text = bytes.TrimRight(s.item.text, ", \n")
				return true
			}
		}
		if margin > 0 || !stderrLine.Match(line) {
			s.extend(&s.item, line[margin:])
		}
		s.extend(&s.item, []byte{'\n'})
		s.item.tooLarge = s.item.tooLarge || !whole
		s.skipLine(len(line))
	}
}

// jsonValue copies one value by matching its brackets and quotes.
func (s *Scanner) jsonValue(into *fragment) bool {
	var matcher bracketMatcher
	for len(s.unread()) > 0 || s.fill() {
		text := s.unread()
		length, state := matcher.advance(text)
		s.extend(into, text[:length])
		if s.skip(length); state != unfinished {
			return state == finished
		}
	}
	return false
}

type matchState int

const (
	unfinished matchState = iota
	finished
	broken
)

type bracketMatcher struct {
	depth                      int
	inString, escaped, started bool
}

// advance consumes text up to the value's end. It blanks the quote marks of a paste on its way.
func (m *bracketMatcher) advance(text []byte) (int, matchState) {
	for at, c := range text {
		switch {
		case m.escaped:
			m.escaped = false
		case m.inString && c > '"' && c != '\\':
		case m.inString && c == '\n':
			return at, broken
		case m.inString:
			if m.escaped, m.inString = c == '\\', c != '"'; !m.inString && m.depth == 0 {
				return at + 1, finished
			}
		case c == '"':
			m.inString = true
		case c == '{' || c == '[':
			m.depth++
		case m.depth == 0 && (c == ',' || c == '}' || c == ']' || c <= ' '):
			if !m.started {
				return at, broken
			}
			return at, finished
		case c == '}' || c == ']':
			if m.depth--; m.depth == 0 {
				return at + 1, finished
			}
		case c == '>' || c == noBreakSpace[0] || c == noBreakSpace[1]:
			text[at] = ' '
		}
		m.started = true
	}
	return len(text), unfinished
}
