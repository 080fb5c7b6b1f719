package effects

import (
	"slices"
	"strings"

	"intutic-gate/internal/argv"
)

// A reader prints, in some form, the files it is given, or else its input.
type reader struct {
	// script is the flags that hold its pattern or program. Without them the
	// first operand does. It is "" for a reader that takes none.
	script string
	// quiet matches the uses that print nothing of the content, and recursive
	// those that read folders.
	quiet, recursive string
	// picks is set when it selects a part, such as one value of a file.
	picks bool
	// namesOnly recognises the scripts that print keys and hide values.
	namesOnly func(script string) bool
}

const grepFlags = "-e|--regexp= -f|--file= -m|--max-count= -A|--after-context= -B|--before-context= -C|--context= " +
	"--include= --exclude= --exclude-dir= -q|--quiet|--silent -c|--count -l|--files-with-matches -o|--only-matching -h"

var textTools = [...]tool{
	{names: "cat", reads: &reader{}},
	{names: "grep|egrep|fgrep|zgrep|ggrep|ugrep", flags: grepFlags + " -d= -D= -r|-R|--recursive", does: grep, reads: &reader{
		script: "-e|-f", quiet: "-q|-c|-l|-L|--files-without-match", recursive: "-r", picks: true,
	}},
	{names: "rg|ag|ack", flags: grepFlags + " -g|--glob|--iglob= -t|--type= -T|--type-not= -r|--replace= -j= -M= --max-depth=", does: grep, reads: &reader{
		script: "-e|-f", quiet: "-q|-c|-l|--files|--files-without-match", recursive: always, picks: true,
	}},
	{names: "head|tail|ghead|gtail", flags: "-n|--lines= -c|--bytes=", reads: &reader{}},
	{names: "sed|gsed", flags: "-e|--expression= -f|--file= -i|--in-place=? -l=", does: sed, reads: &reader{
		script: "-e|-f", quiet: "-i", picks: true, namesOnly: sedHidesValues,
	}},
	{names: "awk|gawk|mawk|nawk", flags: "-F= -v= -f= -i= -e=", does: awk, reads: &reader{
		script: "-f|-e", quiet: "-i=inplace", picks: true, namesOnly: awkPrintsNames,
	}},
	{names: "cut", flags: "-d|--delimiter= -f|--fields= -c= -b=", reads: &reader{quiet: "-d== -f=1", picks: true}},
	{
		names: "jq|gojq|jaq|yq|dasel", does: editsInPlace,
		flags: "-f|--from-file= --indent= -L= -o|--output-format= -p= -i|--inplace|--in-place",
		reads: &reader{script: "-f", quiet: "-i,keys|keys[]|keys_unsorted|length|type|empty|has(*|.contexts*|.current-context|.clusters*", picks: true, namesOnly: jqPrintsNames},
	},
	{names: "sort", flags: "-k|--key= -t= -o|--output= -S= -T=", output: "-o", reads: &reader{quiet: "-c|-C"}},
	{names: "diff|sdiff|colordiff|delta|comm|join", flags: "-U= -x|--exclude= -I= -q|--brief", reads: &reader{quiet: "-q", recursive: "-r"}},
	{names: "base64|base32|basenc", flags: "-w|--wrap= -b= -o=", output: "-o", reads: &reader{}},
	{names: "iconv|shuf", flags: "-o|--output= -f= -t= -n=", output: "-o", reads: &reader{}},
	{names: "pv", flags: "-o|--output= -s|--size= -L= -N=", output: "-o", reads: &reader{}},
	{names: "tr|envsubst", does: func(r *Run) { r.out.add(r.input()) }},
	{
		names: "less|more|most|bat|batcat|tac|nl|rev|uniq|paste|column|fold|fmt|pr|expand|unexpand|strings|xxd|od|hexdump|hd|zcat|" +
			"gunzip|bzcat|xzcat|look|view|uuencode|pygmentize|glow|json.tool|lolcat|cmp|csvlook",
		reads: &reader{},
	},
	{names: "sha256sum|sha512sum|sha384sum|shasum|b2sum|minisign|cosign|gpgv", does: verify},
}

func (rd *reader) apply(r *Run) {
	files, script := r.Args.Operands, strings.Join(r.Args.Values(rd.script), "\n")
	if rd.script != "" && !r.Args.Has(rd.script) && len(files) > 0 {
		script, files = files[0], files[1:]
	}
	if r.Args.Fits(rd.quiet) || rd.namesOnly != nil && rd.namesOnly(script) {
		return
	}
	recursive := r.Args.Fits(rd.recursive)
	if recursive && len(files) == 0 && r.Stdin == "" {
		files = []string{"."}
	}
	r.printsFiles(files, recursive)
	if s := r.out.secret; s != nil && rd.picks {
		r.out.secret = &secret{file: s.file, name: s.name, token: true}
	}
}

// printsFiles notes that the files, or else the input, reach the output.
func (r *Run) printsFiles(files []string, tree bool) {
	if len(files) == 0 {
		r.out.add(r.input())
	}
	for _, file := range files {
		r.out.add(r.read(file, tree))
	}
}

func grep(r *Run) {
	if r.Args.Has("-q|-c|-l|-L|--files") {
		return
	}
	pattern := strings.Join(r.Args.Values("-e"), "|")
	if pattern == "" {
		pattern = r.Args.Operand(0)
	}
	for _, glob := range r.Args.Values("--include|-g") {
		if !strings.HasPrefix(glob, "!") {
			r.out.add(r.a.flowOfFile(Target{Path: r.Path(glob), Remote: r.Remote, Pattern: true}))
		}
	}
	// ^[A-Z_]*= and its like stop where the value starts.
	if r.Args.Has("-o") && strings.HasPrefix(pattern, "^") && !strings.Contains(pattern, ".") && !strings.Contains(strings.TrimSuffix(strings.ReplaceAll(pattern, "[^=]", ""), "="), "=") {
		r.out.secret = nil
	}
	r.filterEnvironment(pattern)
}

func sedHidesValues(script string) bool {
	_, replacement, cuts := strings.Cut(script, ".*")
	if !cuts {
		_, replacement, cuts = strings.Cut(script, ".+")
	}
	head := script[:len(script)-len(replacement)]
	return cuts && strings.HasPrefix(script, "s") && strings.Contains(head, "=") && !strings.Contains(replacement, "&") &&
		!strings.HasPrefix(replacement, ")") && !strings.HasPrefix(replacement, `\)`)
}

// jqPrintsNames recognises a filter whose only output passes through keys or a length.
func jqPrintsNames(script string) bool {
	stages := strings.Split(strings.ReplaceAll(script, " ", ""), "|")
	return !strings.ContainsAny(script, ",$") && slices.ContainsFunc(stages, func(stage string) bool {
		return argv.OneOf("keys|keys[]|keys_unsorted|keys_unsorted[]|length|map_values(length)|.key|.metadata.name|.items[].metadata.name", stage)
	})
}

func awkPrintsNames(script string) bool {
	_, printed, prints := strings.Cut(script, "print")
	return prints && strings.Contains(printed, "$1") && strings.Count(printed, "$") == strings.Count(printed, "$1")+strings.Count(printed, "length($2)")
}

func sed(r *Run) {
	if !r.Args.Has("-i") {
		return
	}
	// BSD's -i takes its suffix as a word of its own.
	files := slices.DeleteFunc(slices.Clone(r.Args.Operands), func(word string) bool { return word == "" || word == ".bak" })
	if !r.Args.Has("-e|-f") && len(files) > 0 {
		files = files[1:]
	}
	r.writesAll(files, Edit)
}

func awk(r *Run) {
	if r.Args.Value("-i") == "inplace" {
		r.writesAll(r.Args.After(1).Operands, Edit)
	}
	for rest := r.Args.Operand(0); ; {
		var found bool
		if _, rest, found = strings.Cut(rest, `system("`); !found {
			return
		}
		var line string
		if line, rest, _ = strings.Cut(rest, `"`); !strings.HasPrefix(strings.TrimSpace(rest), ")") {
			line += r.a.Script.Opaque()
		}
		r.starts(r.Dir, line, nil)
	}
}

func editsInPlace(r *Run) {
	if r.Args.Has("-i") && len(r.Args.Operands) > 1 {
		r.writes(r.Args.Operand(len(r.Args.Operands)-1), Edit)
	}
}

func verify(r *Run) {
	checks := r.Args.Has("-c|--check|-V") || argv.OneOf("verify*", r.Args.Operand(0)) || r.Name() == "gpgv"
	r.a.verified = r.a.verified || checks
}
