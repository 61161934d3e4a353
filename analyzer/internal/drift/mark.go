package drift

// IsMarked reports whether a collector or a sanitiser has replaced some of a text, so that it cannot be compared.
func IsMarked(text string) bool { return isMarked(text) }
