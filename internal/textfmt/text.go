// Package textfmt formats numbers, names and tables for people, and escapes text for where it goes.
package textfmt

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"unicode"

	"github.com/mattn/go-runewidth"
)

// Width is how many columns output may take.
const Width = 100

// Clean makes text safe for one line of a terminal: it escapes control characters and bad UTF-8.
func Clean(s string) string { return escape(s, "") }

// CleanLines is like Clean, but keeps line breaks and tabs.
func CleanLines(s string) string { return escape(strings.ReplaceAll(s, "\r\n", "\n"), "\n\t") }

func escape(s, keep string) string {
	var clean strings.Builder
	for _, r := range s { // a bad byte becomes U+FFFD
		if (unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r)) && !strings.ContainsRune(keep, r) {
			quoted := strconv.QuoteRuneToASCII(r)
			clean.WriteString(quoted[1 : len(quoted)-1])
		} else {
			clean.WriteRune(r)
		}
	}
	return clean.String()
}

// Columns returns how wide text is on a terminal, whatever the locale.
func Columns(s string) int { return (&runewidth.Condition{}).StringWidth(s) }

// importPath matches all but the last element of a Go package's path.
var importPath = regexp.MustCompile(`(^|[ \[*,])[a-z0-9-]+(?:\.[a-z0-9-]+)+/(?:[\w.~%-]+/)*`)

// Shorten cleans text. If it is wider than width, it drops Go's import paths, and then the middle.
func Shorten(s string, width int) string {
	s = Clean(s)
	if len(s) <= width || len(s) < 8*width && Columns(s) <= width {
		return s
	}
	if short := importPath.ReplaceAllString(s, "$1…/"); short != s {
		return Shorten(short, width)
	}
	runes, narrow := []rune(s), &runewidth.Condition{}
	head, room := 0, width-1
	for ; head < len(runes) && room-narrow.RuneWidth(runes[head]) >= width/3; head++ {
		room -= narrow.RuneWidth(runes[head])
	}
	tail := len(runes)
	for ; tail > head && room >= narrow.RuneWidth(runes[tail-1]); tail-- {
		room -= narrow.RuneWidth(runes[tail-1])
	}
	return string(runes[:head]) + "…" + string(runes[tail:])
}

// Wrap breaks text at spaces so that it fits Width. Lines after the first start with indent.
// Text that has lines of its own, such as a traceback, is left as it is.
func Wrap(text, indent string) string {
	if strings.Contains(text, "\n") {
		return text
	}
	var wrapped strings.Builder
	used := 0
	for i, word := range strings.Split(text, " ") {
		if i > 0 && used+1+Columns(word) > Width {
			wrapped.WriteString("\n" + indent)
			used = len(indent)
		} else if i > 0 {
			wrapped.WriteByte(' ')
			used++
		}
		wrapped.WriteString(word)
		used += Columns(word)
	}
	return wrapped.String()
}

// Commas formats a count with thousands separators.
func Commas(n int64) string { return group(strconv.FormatInt(n, 10)) }

// Signed is like Commas, with a plus sign for a positive count.
func Signed(n int64) string {
	if n > 0 {
		return "+" + Commas(n)
	}
	return Commas(n)
}

// Decimal formats a number with thousands separators and the given decimal places.
func Decimal(x float64, places int) string {
	whole, fraction, ok := strings.Cut(strconv.FormatFloat(x, 'f', places, 64), ".")
	if ok {
		return group(whole) + "." + fraction
	}
	return group(whole)
}

// PerIteration formats count ÷ number: without decimals only when the division is exact.
func PerIteration(count, number int64) string {
	if number < 1 || count%number == 0 {
		return Commas(count / max(number, 1))
	}
	return Decimal(float64(count)/float64(number), 2)
}

// Percent formats part ÷ whole, or nothing if whole is 0.
func Percent(part, whole int64) string {
	if whole == 0 {
		return ""
	}
	return fmt.Sprintf("%.1f%%", 100*float64(part)/float64(whole))
}

// Plural formats a count with its noun.
func Plural(n int64, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return Commas(n) + " " + noun + "s"
}

// Unit names what an event counts.
func Unit(event string) string {
	switch event {
	case "Ir":
		return "instructions"
	case "EstimatedCycles":
		return "estimated cycles"
	}
	return Shorten(event, 30)
}

func group(digits string) string {
	for i := len(digits) - 3; i > 0 && digits[i-1] != '-'; i -= 3 {
		digits = digits[:i] + "," + digits[i:]
	}
	return digits
}
