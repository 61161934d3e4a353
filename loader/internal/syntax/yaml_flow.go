package syntax

import "bytes"

// flow reads a value of a flow collection whose scalars each stay on one line.
func (p *fastYAML) flow() bool {
	switch p.text[p.at] {
	case '[':
		return p.flowCollection(sequence, ']')
	case '{':
		return p.flowCollection(mapping, '}')
	case '"', '\'':
		return p.quoted(false)
	}
	if !p.startsPlain() || p.text[p.at] == ':' {
		return false
	}
	start := p.at
	p.at += bytes.IndexAny(p.text[p.at:], ",[]{}:?#\n")
	word := bytes.TrimRight(p.text[start:p.at], " ")
	p.add(plain, start, start+len(word))
	return !isInfinite(word)
}

func (p *fastYAML) flowCollection(k kind, closer byte) bool {
	self, ok := p.open(k)
	if !ok {
		return false
	}
	p.skipFlowSpace(p.at + 1)
	for first := true; p.text[p.at] != closer; first = false {
		if !first {
			if p.text[p.at] != ',' {
				return false
			}
			p.skipFlowSpace(p.at + 1)
		}
		if k == mapping && !p.flowKey() || !p.flow() {
			return false
		}
		p.skipFlowSpace(p.at)
	}
	p.at++
	return p.finish(self)
}

// skipFlowSpace goes on to the next line if that is indented, and so cannot be a document's marker.
func (p *fastYAML) skipFlowSpace(from int) {
	p.at = p.skipSpaces(from)
	for p.text[p.at] == '\n' && p.at+1 < len(p.text) && p.text[p.at+1] == ' ' {
		p.at = p.skipSpaces(p.at + 1)
	}
}

func (p *fastYAML) flowKey() bool {
	start, key := p.at, Node{p.Tree, int32(len(p.nodes))}
	if !p.flow() || !key.IsString() || !isStringKey(key.Bytes()) || p.at-start > maxKeyBytes {
		return false
	}
	if p.text[p.at] != ':' || key.kind() == plain && p.text[p.at+1] != ' ' {
		return false
	}
	p.at = p.skipSpaces(p.at + 1)
	return true
}
