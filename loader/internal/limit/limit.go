// Package limit holds the bounds that keep a damaged or hostile input from exhausting the machine.
package limit

import (
	"cmp"
	"fmt"
)

// Set is the bounds of one load.
type Set struct {
	ObjectBytes  int64
	Nesting      int
	ArchiveDepth int
	Expansion    int64
	TotalBytes   int64
}

// OrDefault fills the bounds that are zero.
func (s Set) OrDefault() Set {
	return Set{
		ObjectBytes:  min(cmp.Or(s.ObjectBytes, 64<<20), 1<<30), // offsets into an object are 32 bits wide
		Nesting:      cmp.Or(s.Nesting, 1000),
		ArchiveDepth: cmp.Or(s.ArchiveDepth, 8),
		Expansion:    cmp.Or(s.Expansion, 1000),
		TotalBytes:   cmp.Or(s.TotalBytes, 64<<30),
	}
}

// Error is a refusal. It names the bound and the flag that raises it.
type Error struct{ what, flag string }

func (e *Error) Error() string {
	return fmt.Sprintf("refused: %s (raise %s to read it)", e.what, e.flag)
}

// TooLarge refuses one object or decoded record.
func (s Set) TooLarge() error {
	return &Error{"larger than the limit of " + size(s.ObjectBytes) + " for one object", "--max-object-size"}
}

// TooDeep refuses nested values.
func (s Set) TooDeep() error {
	return &Error{fmt.Sprintf("values are nested deeper than the limit of %d", s.Nesting), "--max-nesting"}
}

// TooManyArchives refuses nested archives.
func (s Set) TooManyArchives() error {
	return &Error{fmt.Sprintf("archives are nested deeper than the limit of %d", s.ArchiveDepth), "--max-archive-depth"}
}

// TooCompressed refuses a decompression bomb.
func (s Set) TooCompressed() error {
	return &Error{fmt.Sprintf("expands more than the limit of %d to 1", s.Expansion), "--max-expansion"}
}

// TooMuch refuses the rest of the input.
func (s Set) TooMuch() error {
	return &Error{"the inputs hold more than the limit of " + size(s.TotalBytes), "--max-total-size"}
}

func size(bytes int64) string {
	unit := 0
	for ; bytes >= 1024 && bytes%1024 == 0 && unit < 4; unit++ {
		bytes /= 1024
	}
	return fmt.Sprintf("%d %s", bytes, [...]string{"bytes", "KiB", "MiB", "GiB", "TiB"}[unit])
}
