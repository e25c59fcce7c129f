package callgrind

import "strings"

// Standardize returns the function as another build of the same code would name it too: without
// its object, the folders of its file, a symbol version, or the suffixes that compilers give to
// copies and pieces of a function, such as ".isra.0" and " [clone .cold]".
func (f Function) Standardize() Function {
	if !strings.HasSuffix(f.File, ".go") { // in Go, "main.cold" is the whole name
		f.Name = standardName(f.Name)
	}
	return Function{Name: f.Name, File: f.File[strings.LastIndexAny(f.File, `/\`)+1:]}
}

func standardName(name string) string {
	name, _, _ = strings.Cut(name, " [clone .")
	if at := strings.IndexByte(name, '@'); at > 0 && isSymbolVersion(strings.TrimLeft(name[at:], "@")) {
		name = name[:at]
	}
	for {
		rest, last, found := cutLast(name, ".")
		if found && isDigits(last) {
			if rest, last, found = cutLast(rest, "."); found && isNumberedSuffix(last) {
				name = rest
				continue
			}
		} else if found && (last == "cold" || last == "localalias") {
			name = rest
			continue
		}
		return withoutRustHash(name)
	}
}

func isNumberedSuffix(word string) bool {
	switch word {
	case "cold", "constprop", "isra", "part", "lto_priv", "localalias", "llvm", "__uniq", "specialized":
		return true
	}
	return false
}

// isSymbolVersion recognises the likes of "GLIBC_2.34".
func isSymbolVersion(text string) bool {
	library, number, found := cutLast(text, "_")
	return found && library == strings.ToUpper(library) && isDigits(strings.ReplaceAll(number, ".", ""))
}

// withoutRustHash drops a suffix such as "::h0123456789abcdef".
func withoutRustHash(name string) string {
	if rest, hash, found := cutLast(name, "::h"); found && len(hash) == 16 && strings.Trim(hash, "0123456789abcdef") == "" {
		return rest
	}
	return name
}

func cutLast(text, separator string) (before, after string, found bool) {
	if at := strings.LastIndex(text, separator); at > 0 {
		return text[:at], text[at+len(separator):], true
	}
	return text, "", false
}

func isDigits(text string) bool { return text != "" && strings.Trim(text, "0123456789") == "" }

// IsNoise reports whether this is one of CPython's routines that look a string up in a dictionary.
// The interpreter resolves names with them, and their counts move with hash collisions that have
// nothing to do with the code being measured.
func (f Function) IsNoise() bool {
	if !strings.Contains(f.Name, "look") {
		return false
	}
	switch standardName(f.Name) {
	case "lookdict_unicode", "lookdict_unicode_nodummy", "lookdict_split", // up to 3.10
		"_Py_dict_lookup", "unicodekeys_lookup_unicode", "unicodekeys_lookup_generic", // from 3.11
		"_Py_dict_lookup_threadsafe", "unicodekeys_lookup_unicode_threadsafe": // from 3.13
		return true
	}
	return false
}
