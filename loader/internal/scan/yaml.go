package scan

import (
	"bytes"
	"cmp"
	"regexp"
	"slices"
	"strings"
)

// topKey returns the key that a line at the margin starts with, as the fields of an object are spelled.
func topKey(line []byte) (key string, value []byte, ok bool) {
	name, value, found := bytes.Cut(line[:min(len(line), 128)], []byte{':'})
	name = bytes.Trim(name, `"' `)
	if !found || len(name) == 0 || name[0] < 'a' || name[0] > 'z' || len(value) > 0 && value[0] != ' ' && value[0] != '\t' ||
		bytes.ContainsAny(name, " @$/[=") || string(name) == "error" {
		return "", nil, false
	}
	value, _, _ = bytes.Cut(value, []byte(" #"))
	return string(name), bytes.Trim(value, " \t\"'"), true
}

func isDash(line []byte) bool {
	return len(line) > 0 && line[0] == '-' && (len(line) == 1 || line[1] == ' ')
}

var (
	objectKeys = []string{"apiVersion", "kind", "metadata", "items"}
	// otherFirstKeys can come first too, where keys are sorted, in either direction, or the text is `kubectl version`.
	otherFirstKeys = []string{
		"action", "aggregationRule", "addressType", "allowVolumeExpansion", "data", "spec", "status", "type", "rules",
		"subjects", "webhooks", "clientVersion",
	}
)

func startsYAML(line []byte, indented bool) bool {
	if isDash(line) {
		line = bytes.TrimLeft(line[1:], " ")
	}
	key, _, _ := topKey(line)
	return slices.Contains(objectKeys, key) || !indented && slices.Contains(otherFirstKeys, key)
}

// opensBlock reports whether a line is a YAML key whose value follows below.
func opensBlock(line []byte) bool {
	_, value, ok := topKey(line)
	return ok && len(bytes.Trim(value, "|>+-")) == 0
}

// yamlReader is the state of one document.
type yamlReader struct {
	*Scanner
	keys    []string
	header  List
	list    *List
	inItems bool
	// dashAt is the column of the items' dashes, once the first was seen.
	dashAt int
	// itemAt is the column of the current item's keys.
	itemAt                              int
	sawIndent, noBreakIndent, tabIndent bool
	isBare                              bool
	// continued is whether the list's metadata says that more pages follow.
	continued bool
}

// yamlDocument reads one document, every line of which starts with margin.
func (s *Scanner) yamlDocument(margin string) {
	r := yamlReader{Scanner: s, dashAt: -1, header: List{Line: s.line}}
	s.head.start(s.line)
	s.item.start(0)
	for {
		raw, whole := s.peekLine(int(s.Limits.ObjectBytes))
		line, inside := withoutMargin(raw, margin)
		if raw == nil || !inside || !r.take(r.withPlainSpaces(line)) {
			break
		}
		r.current().tooLarge = r.current().tooLarge || !whole
		s.skipLine(len(raw))
	}
	r.finish()
}

func withoutMargin(line []byte, margin string) (_ []byte, inside bool) {
	if rest, found := bytes.CutPrefix(line, []byte(margin)); found {
		return rest, true
	}
	return nil, marginOf(line) == len(line)
}

// withPlainSpaces undoes what editors do to indentation: no-break spaces, or a tab for each level. The
// first indented line decides, since further down either may be the start of a value.
func (r *yamlReader) withPlainSpaces(line []byte) []byte {
	if !r.sawIndent {
		rest := bytes.TrimLeft(line, "- ")
		r.noBreakIndent = bytes.HasPrefix(rest, []byte(noBreakSpace))
		r.tabIndent = len(line) > 1 && line[0] == '\t'
		r.sawIndent = r.noBreakIndent || r.tabIndent || len(rest) > 0 && line[0] == ' '
	}
	if r.tabIndent {
		rest := bytes.TrimLeft(line, "\t")
		return append(bytes.Repeat([]byte("  "), len(line)-len(rest)), rest...)
	}
	if r.noBreakIndent {
		return bytes.ReplaceAll(line, []byte(noBreakSpace), []byte{' '})
	}
	return line
}

func indentOf(line []byte) int {
	at := 0
	for at < len(line) && line[at] == ' ' {
		at++
	}
	return at
}

func (r *yamlReader) current() *fragment {
	if r.inItems && r.dashAt >= 0 {
		return &r.item
	}
	return &r.head
}

func (r *yamlReader) keep(line []byte) {
	f := r.current()
	r.extend(f, line)
	r.extend(f, []byte{'\n'})
}

// take adds a line to the document, or reports that the document ended before it.
func (r *yamlReader) take(line []byte) bool {
	indent := indentOf(line)
	rest := line[indent:]
	if len(r.keys) == 0 && r.list == nil && isDash(line) {
		r.isBare, r.inItems, r.list = true, true, &r.header
	}
	switch {
	case r.inItems && (indent == r.dashAt || r.dashAt < 0) && isDash(rest):
		r.emit(&r.item, false, r.list)
		r.dashAt, r.itemAt = indent, indent+1
		if len(bytes.TrimSpace(rest)) > 1 {
			r.itemAt += indentOf(rest[1:])
		}
		r.item.start(r.line)
		if r.keep(line); !r.item.tooLarge {
			r.item.text[indent] = ' ' // which leaves an indented mapping
		}
	case indent > 0 || len(rest) == 0 || rest[0] == '#' || rest[0] == '\t' || isDash(rest):
		if !r.inItems && r.list != nil {
			key, value, _ := topKey(rest)
			r.continued = r.continued || key == "continue" && len(value) > 0
		} else if r.inItems && indent < r.itemAt && len(bytes.TrimSpace(rest)) > 0 && rest[0] != '#' {
			r.spoilItem()
		}
		r.keep(line)
	default:
		return r.takeAtMargin(line)
	}
	return true
}

var documentEnd = regexp.MustCompile("^(---|\\.\\.\\.|```|~~~|\\{code|\\{noformat|[{[]$|\ufeff)")

func (r *yamlReader) takeAtMargin(line []byte) bool {
	key, value, isKey := topKey(line)
	switch {
	case isKey && (!r.inItems || slices.Contains(objectKeys, key)):
		// `kubectl get >> file` writes no separator, so a repeated key starts the next document.
		if r.isBare || slices.Contains(r.keys, key) {
			return false
		}
		r.takeKey(key, string(value))
		r.keep(line)
	case stderrLine.Match(line):
		r.handler.Text(r.line, line)
	case bytes.HasPrefix(line, []byte("\u2028")) || bytes.HasPrefix(line, []byte("\u2029")):
		r.keep(line) // line breaks to YAML, so the indentation comes after them
	case r.continuesBase64(line):
		f := r.current()
		f.text = f.text[:len(f.text)-1]
		r.keep(line)
	case r.inItems && !r.isBare && r.header.Kind == "" && !documentEnd.Match(line):
		r.spoilItem()
	case r.list == nil && !documentEnd.Match(line) && r.goesOnAfter(line):
		r.head.strayLine = cmp.Or(r.head.strayLine, r.line)
	default:
		return false
	}
	return true
}

var restOfObject = regexp.MustCompile(`^[^\n]*\n( +(- )?[\w./-]+:|(spec|status|data|rules|subjects):)\s`)

// goesOnAfter tells a stray line inside an object from the prose that follows one.
func (r *yamlReader) goesOnAfter(line []byte) bool {
	ahead := r.peek(len(line) + sniffBytes)
	return restOfObject.Match(ahead[:min(len(ahead), len(line)+sniffBytes)])
}

// spoilItem gives up an item that has a stray line, and spares the rest. A YAML parser would stop
// at that line and return half an object.
func (r *yamlReader) spoilItem() {
	if r.item.line > 0 && r.item.strayLine == 0 {
		r.item.strayLine = r.line
	}
}

func (r *yamlReader) takeKey(key, value string) {
	r.emit(&r.item, false, r.list)
	r.keys, r.inItems = append(r.keys, key), false
	switch key {
	case "kind":
		r.header.Kind = value
	case "apiVersion":
		r.header.APIVersion = value
	case "items":
		if value == "" || value == "[]" || value == "null" {
			r.list, r.inItems = &r.header, value == ""
		}
	}
}

var base64Run = regexp.MustCompile(`^[A-Za-z0-9+/]+=*$`)

// continuesBase64 spots a long value that a terminal or a mail program wrapped.
func (r *yamlReader) continuesBase64(line []byte) bool {
	const shortestRun = 40
	f := r.current()
	if f.tooLarge || len(f.text) <= shortestRun || !base64Run.Match(line) {
		return false
	}
	run := f.text[len(f.text)-shortestRun-1 : len(f.text)-1]
	return run[len(run)-1] != '=' && base64Run.Match(run)
}

func (r *yamlReader) finish() {
	streamFailed := r.failure() != nil && len(r.unread()) == 0
	switch {
	case r.list == nil || r.dashAt < 0 && r.header.Kind != "" && !strings.HasSuffix(r.header.Kind, "List"):
		if !streamFailed {
			r.emit(&r.head, false, nil)
		}
	case r.header.Kind == "" && !r.isBare, streamFailed && r.inItems:
		// The last item is dropped: it may well parse, with its end missing.
		r.cut(r.list)
	default:
		r.emit(&r.item, false, r.list)
		r.list.Partial = r.list.Partial || r.continued
		r.handler.List(r.list)
	}
}

// flowStart matches what `kubectl get -o kyaml` prints.
var flowStart = regexp.MustCompile(`^\{\n\s+(apiVersion|kind): `)

// flowDocument reads such a document whole.
func (s *Scanner) flowDocument() {
	s.head.start(s.line)
	for ended := false; !ended; {
		line, _ := s.peekLine(int(s.Limits.ObjectBytes))
		ended = line == nil || string(line) == "}"
		s.extend(&s.head, line)
		s.extend(&s.head, []byte{'\n'})
		s.skipLine(len(line))
	}
	s.emit(&s.head, false, nil)
}
