// Package saved names what went wrong in saving or pasting a text, where a
// parser's own error would not. It is asked only about text that failed to parse.
package saved

import (
	"fmt"
	"strings"
	"unicode/utf8"
)

const fenceAdvice = "it starts with a Markdown code fence; remove the ``` lines"

// JSONAdvice says how to mend text that is not JSON.
func JSONAdvice(text string) string {
	switch {
	case isUTF16(text):
		return "it is UTF-16, which Windows PowerShell writes with >; save it as UTF-8"
	case isFenced(text):
		return fenceAdvice
	}
	return "use UTF-8 and double quotes, with no comments and no trailing commas"
}

// YAMLAdvice says how to mend text that is not YAML.
func YAMLAdvice(text string) string {
	switch {
	case !utf8.ValidString(text) && !isUTF16(text): // YAML admits UTF-16
		return "it is not UTF-8; save it as UTF-8"
	case isFenced(text):
		return fenceAdvice
	}
	number := 0
	for line := range strings.Lines(text) {
		number++
		if strings.HasPrefix(strings.TrimLeft(line, " -"), "\u00a0") || strings.Contains(line, ":\u00a0") {
			return fmt.Sprintf("line %d has a no-break space, as text from a web page often does; type a plain space", number)
		}
	}
	return "indent with spaces, and quote text that holds *, : or #"
}

func isUTF16(text string) bool {
	return strings.HasPrefix(text, "\xff\xfe") || strings.HasPrefix(text, "\xfe\xff")
}

func isFenced(text string) bool { return strings.HasPrefix(strings.TrimSpace(text), "```") }
