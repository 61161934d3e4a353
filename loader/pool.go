package loader

import (
	"runtime"
	"sync"

	"github.com/helm-triage/helm-triage/loader/internal/limit"
	"github.com/helm-triage/helm-triage/loader/internal/object"
	"github.com/helm-triage/helm-triage/loader/internal/record"
	"github.com/helm-triage/helm-triage/loader/internal/scan"
	"github.com/helm-triage/helm-triage/loader/snapshot"
)

const batchBytes = 256 << 10

// origin is where a document came from.
type origin struct {
	file *file
	list *scan.List
}

type queued struct {
	origin
	end    int
	line   int
	isJSON bool
}

type decoded struct {
	origin
	object.Entry
}

// batch is a run of documents. Batches are decoded in any order and read back in the order they were cut.
type batch struct {
	text      []byte
	documents []queued
	results   []decoded
}

// pool decodes documents on all cores. Its queue is bounded, so a quick reader cannot fill the memory.
type pool struct {
	charts  record.Charts
	queue   chan *batch
	buffers sync.Pool
	workers sync.WaitGroup
	open    *batch
	batches []*batch
}

func newPool(limits limit.Set, keepPayloads bool) *pool {
	cores := runtime.GOMAXPROCS(0)
	p := &pool{queue: make(chan *batch, 2*cores)}
	p.buffers.New = func() any { return new(make([]byte, 0, 2*batchBytes)) }
	for range cores {
		p.workers.Go(func() {
			decoder := object.NewDecoder(limits, &p.charts)
			decoder.KeepPayloads = keepPayloads
			for work := range p.queue {
				p.decode(decoder, work)
			}
			decoder.Seal()
		})
	}
	return p
}

func (p *pool) add(from *file, item scan.Item) {
	if p.open == nil {
		p.open = &batch{text: (*p.buffers.Get().(*[]byte))[:0]}
		p.batches = append(p.batches, p.open)
	}
	b := p.open
	b.text = append(b.text, item.Text...)
	b.documents = append(b.documents, queued{origin{from, item.List}, len(b.text), item.Line, item.IsJSON})
	if len(b.text) >= batchBytes {
		p.queue <- b
		p.open = nil
	}
}

func (p *pool) decode(decoder *object.Decoder, b *batch) {
	var entries []object.Entry
	b.results = make([]decoded, 0, len(b.documents))
	start := 0
	for _, document := range b.documents {
		entries = decoder.Decode(entries[:0], object.Document{
			Text: b.text[start:document.end:document.end], IsJSON: document.isJSON, InList: document.list != nil,
			Source: snapshot.Source{File: string(document.file.Name), Line: document.line},
		})
		for _, entry := range entries {
			b.results = append(b.results, decoded{document.origin, entry})
		}
		start = document.end
	}
	if cap(b.text) <= 4*batchBytes {
		p.buffers.Put(new(b.text))
	}
	b.text, b.documents = nil, nil
}

func (p *pool) wait() []*batch {
	if p.open != nil {
		p.queue <- p.open
	}
	close(p.queue)
	p.workers.Wait()
	return p.batches
}
