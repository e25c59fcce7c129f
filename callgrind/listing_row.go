package callgrind

import (
	"fmt"
	"strings"
)

// cutCounts reads the counts that start a listing's row, and returns the label after them.
func cutCounts(row string, columns int) (cost Cost, label string, err error) {
	cost, label = make(Cost, columns), row
	for i := range cost {
		label = strings.TrimLeft(label, " \t")
		end := strings.IndexAny(label, " \t")
		if end < 0 {
			return nil, "", fmt.Errorf("malformed row %s", excerpt(row))
		}
		if cost[i], err = parseCount(strings.ReplaceAll(label[:end], ",", "")); err != nil {
			return nil, "", err
		}
		label = strings.TrimLeft(label[end:], " \t")
		share, rest, _ := strings.Cut(label, ")")
		if share != "" && share[0] == '(' && strings.Trim(share[1:], "0123456789.,%-+ n/a") == "" &&
			strings.ContainsAny(share, "%/") {
			label = rest
		}
	}
	return cost, strings.TrimLeft(label, " \t"), nil
}

// cutFileFunction takes apart "file:function [object]". Both the file and the function may hold
// colons, so it prefers the colon that follows a file name's extension.
func cutFileFunction(label string, hasObjects bool) (f Function, ok bool) {
	if hasObjects {
		label, f.Object = cutObject(label)
	}
	at := -1
	for i := range len(label) {
		if label[i] != ':' {
			continue
		}
		if endsFileName(label[:i]) {
			at = i
			break
		}
		if at < 0 && isSingleColon(label, i) && !continuesPath(label[:i], label[i+1:]) {
			at = i
		}
	}
	if at < 0 {
		return f, false
	}
	f.File, f.Name = known(label[:at]), strings.TrimSpace(label[at+1:])
	return f, true
}

func endsFileName(text string) bool {
	if text == "" || text == unknown {
		return true
	}
	extension := text[max(len(text)-len(".ipynb"), 0):]
	at := strings.LastIndexByte(extension, '.')
	const letters = "abcdefghijklmnopqrstuvwxyzCFHS+"
	return at >= 0 && at < len(extension)-1 && strings.Trim(extension[at+1:], letters) == ""
}

func isSingleColon(text string, i int) bool {
	return text[i] == ':' && !strings.HasSuffix(text[:i], ":") && !strings.HasPrefix(text[i+1:], ":")
}

// continuesPath reports whether a colon between two pieces of text belongs to a path.
func continuesPath(before, after string) bool {
	if before == "php" { // Xdebug's "php:internal"
		return true
	}
	end := strings.IndexAny(after, ":(< ")
	return end >= 0 && strings.ContainsAny(after[:end], `/\`) && strings.Contains(after, ":")
}

// cutObject cuts off a final " [object]", but not a compiler's " [clone .cold]".
func cutObject(label string) (rest, object string) {
	if !strings.HasSuffix(label, "]") || withoutOrdinal(label) != label {
		return label, ""
	}
	depth := 0
	for i := len(label) - 1; i > 0; i-- {
		switch label[i] {
		case ']':
			depth++
		case '[':
			depth--
		}
		if depth == 0 {
			if label[i-1] != ' ' || strings.HasPrefix(label[i:], "[clone .") {
				break
			}
			return label[:i-1], known(label[i+1 : len(label)-1])
		}
	}
	return label, ""
}

// cutFunctionFile takes apart cg_annotate's "function:file", where the file may be left out.
func cutFunctionFile(label string) Function {
	for i := range len(label) {
		if isSingleColon(label, i) && !strings.HasSuffix(label[:i], "[abi") {
			return Function{Name: label[:i], File: known(label[i+1:])}
		}
	}
	return Function{Name: strings.TrimSuffix(label, ":")}
}
