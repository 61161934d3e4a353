package main

import (
	"bytes"
	"strings"
	"testing"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
)

func TestReportsAreReadAsPowerShellSavesThem(t *testing.T) {
	const saved = "{\r\n  \"schemaVersion\": 1, \"verdict\": \"healthy\", \"releases\": [], \"findings\": [], \"skipped\": []}"
	for _, form := range []encoding.Encoding{unicode.UTF8, unicode.UTF8BOM, unicode.UTF16(unicode.LittleEndian, unicode.UseBOM)} {
		text, _ := form.NewEncoder().String(saved)
		if !reportStart.Match(bytes.ReplaceAll([]byte(text), []byte{0}, nil)) {
			t.Errorf("%v is not taken for a report", form)
		}
		if result, err := readReport(strings.NewReader(text)); err != nil || result.Verdict != "healthy" {
			t.Errorf("%v: %v", form, err)
		}
	}
}
