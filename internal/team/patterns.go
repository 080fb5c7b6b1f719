package team

import (
	"path"
	"regexp"
	"strings"
	"unicode/utf8"

	"intutic-gate/internal/call"
	"intutic-gate/internal/shell"
)

// These patterns are in the dialect that JavaScript and Python share. Those for
// arguments run on JSON, where a line end is a backslash and an n.

// The ends of the names by which SDK gates know these tools.
const (
	shellTools        = "bash shell run_command runcommand execute_command run_shell_command terminal execute exec"
	fileChangingTools = "write write_file writefile create_file createfile edit edit_file editfile str_replace delete_file deletefile " +
		"remove_file rm_file move_file movefile rename_file rename"
)

// endingIn uses a (?: group, which keeps the rule out of every snapshot. There, the
// TypeScript SDK drops an argument pattern, and would refuse the whole tool.
func endingIn(names string) string { return "(?:" + toolsPattern(strings.Fields(names)) + ")$" }

func toolsPattern(wildcards []string) string {
	each := make([]string, len(wildcards))
	for i, wildcard := range wildcards {
		each[i] = strings.ReplaceAll(anyCase(regexp.QuoteMeta(wildcard)), `\*`, ".*")
	}
	return strings.Join(each, "|")
}

// anyCase spells each letter in both cases, as the register has no flags.
func anyCase(quoted string) string {
	var text strings.Builder
	for _, r := range quoted {
		if 'a' <= r && r <= 'z' {
			text.WriteString(string([]rune{'[', r - 'a' + 'A', r, ']'}))
		} else {
			text.WriteRune(r)
		}
	}
	return text.String()
}

func allOf(patterns []string) string {
	if len(patterns) <= 1 {
		return strings.Join(patterns, "")
	}
	return `^(?=[\s\S]*?(?:` + strings.Join(patterns, `))(?=[\s\S]*?(?:`) + `))`
}

const (
	wordChar = `[^ "'\\;&|()]`
	wordEnd  = `(?!` + wordChar + `)`
	quote    = `(?:'|\\")?`
	// restOfCommand stays within one simple command.
	restOfCommand = `(?:[^"\\;&|]|\\\\\\n|\\[^n])*?`
	commandStart  = `(?:"(?:command|cmd|script)":"|[;&|(]|\\n) *`
	wrappers      = `(?:(?:sudo|env|command|exec|time|nohup|npx|then|do|\w+=` + wordChar + `*) +)*(?:` + wordChar + `*/)?`
	// someFlags may stand before a subcommand, each with a value or without.
	someFlags = `(?: +-` + wordChar + `*(?: +(?!-)` + wordChar + `+)?)*`
)

// commandsPattern matches a command that starts with an example's program and
// subcommands, and has its other words in any order.
func commandsPattern(examples [][]string) string {
	each := make([]string, len(examples))
	for i, words := range examples {
		for ; len(words) > 1 && strings.Contains(words[0], "="); words = words[1:] {
			each[i] += `(?=` + restOfCommand + wordPattern(words[0]) + wordEnd + `)`
		}
		each[i] += wrappers + wordPattern(shell.ProgramName(words[0])) + wordEnd
		var subcommands string
		for words = words[1:]; len(words) > 0 && !strings.HasPrefix(words[0], "-"); words = words[1:] {
			subcommands += someFlags + ` +` + quote + wordPattern(words[0]) + wordEnd + quote
		}
		for _, word := range words {
			each[i] += laterWord(word)
		}
		each[i] += subcommands
	}
	return commandStart + `(?:` + strings.Join(each, "|") + `)`
}

func laterWord(word string) string {
	const longestCluster = 3
	letters, isFlag := strings.CutPrefix(word, "-")
	if isFlag && letters != "" && len(letters) <= longestCluster && strings.Trim(strings.ToLower(letters), "abcdefghijklmnopqrstuvwxyz") == "" {
		var each string
		for _, letter := range letters {
			each += `(?=` + restOfCommand + ` -[A-Za-z]*` + string(letter) + `)`
		}
		return each
	}
	end := wordEnd
	if isFlag {
		end = `(?:=|` + wordEnd + `)`
	}
	return `(?=` + restOfCommand + `[ =]` + quote + strings.Replace(wordPattern(word), "=", "[ =]"+quote, 1) + end + `)`
}

func wordPattern(word string) string {
	return strings.ReplaceAll(regexp.QuoteMeta(asInJSON(word)), `\*`, wordChar+`*`)
}

func asInJSON(text string) string {
	value := call.NewString(text)
	quoted := value.AppendJSON(nil)
	return string(quoted[1 : len(quoted)-1])
}

// pathsPattern matches a file tool's path that ends in, or lies under, one of the
// globs. An SDK gate knows no project to start them from.
func pathsPattern(globs []string) string {
	const pathKeys = `file_path|filepath|filePath|path|filename|target_file|notebook_path|source|source_path|old_path|destination|destination_path|new_path`
	each := make([]string, len(globs))
	for i, glob := range globs {
		each[i] = globPattern(strings.TrimPrefix(strings.TrimPrefix(path.Clean(glob), "~/"), "/"))
	}
	return `"(?:` + pathKeys + `)":"(?:[^"]*/)?(?:` + strings.Join(each, "|") + `)["/]`
}

func globPattern(glob string) string {
	if glob = strings.TrimSuffix(glob, "/**"); glob == "." {
		return `[^"]*`
	}
	var text strings.Builder
	for braces := 0; glob != ""; {
		part, length := regexp.QuoteMeta(asInJSON(firstRune(glob))), len(firstRune(glob))
		switch {
		case strings.HasPrefix(glob, "**/"):
			part, length = `(?:[^"]*/)?`, len("**/")
		case glob[0] == '*':
			part = `[^"/]*`
		case glob[0] == '?':
			part = `[^"/]`
		case glob[0] == '\\' && len(glob) > 1:
			part, length = regexp.QuoteMeta(asInJSON(firstRune(glob[1:]))), 1+len(firstRune(glob[1:]))
		case glob[0] == '[' && strings.Contains(glob, "]"):
			length = strings.IndexByte(glob, ']') + 1
			part = strings.Replace(glob[:length], "[!", "[^", 1)
		case glob[0] == '{':
			part, braces = `(?:`, braces+1
		case glob[0] == '}' && braces > 0:
			part, braces = `)`, braces-1
		case glob[0] == ',' && braces > 0:
			part = `|`
		}
		text.WriteString(part)
		glob = glob[length:]
	}
	return text.String()
}

func firstRune(text string) string {
	_, length := utf8.DecodeRuneInString(text)
	return text[:length]
}
