package imagecheck

import (
	"regexp"
	"slices"
	"sort"
	"strings"
	"unicode/utf8"

	"intutic-gate/internal/argv"
	"intutic-gate/internal/effects"
	"intutic-gate/internal/shell"
)

// A stream is what a program reads from a pipe, with the place that each line came from.
type stream struct {
	text   strings.Builder
	lines  int
	pieces []piece
}

// A piece starts after this many lines of its stream.
type piece struct {
	after int
	from  Location
}

func (s *stream) add(text string, from Location) {
	s.pieces = append(s.pieces, piece{s.lines, from})
	s.text.WriteString(text)
	s.lines += strings.Count(text, "\n")
}

func (s *stream) locate(line int) Location {
	next := sort.Search(len(s.pieces), func(i int) bool { return s.pieces[i].after >= line })
	if next == 0 {
		return Location{File: "stdin"}
	}
	p := s.pieces[next-1]
	return Location{p.from.File, p.from.Line + line - p.after - 1}
}

// maxStreamed bounds the text that a command itself holds, counted for each deploy that reads it.
const maxStreamed = 16 << 20

// manifestStream reads the manifests in a pipe or a here-document.
func (r *reader) manifestStream(text string) {
	if strings.TrimSpace(text) == "" {
		r.fail(Location{}, "the command does not show what it reads from stdin; name the manifest's file")
		return
	}
	if r.streamed += len(text); r.streamed > maxStreamed {
		r.fail(Location{}, "the command hands its deploys over %d MiB of manifests; split it", maxStreamed>>20)
		return
	}
	s := r.expand(text, r.output)
	scan{r, s.locate}.manifests(s.text.String())
}

// expand puts files in the place of the unknowns that stand for them, and gives
// each program's output to output. An unknown within a line is only a value, and stays.
func (r *reader) expand(text string, output func(*effects.Run)) *stream {
	s, done, line := new(stream), 0, 1
	literal := func(end int) {
		s.add(text[done:end], Location{"stdin", line})
		line += strings.Count(text[done:end], "\n")
	}
	for at, unknown := range r.Analysis.Script.Unknowns(text) {
		if at != done && text[at-1] != '\n' || unknown.File == "" && unknown.From == nil {
			continue
		}
		literal(at)
		switch done = at + utf8.UTFMax; {
		case unknown.From != nil:
			output(r.Analysis.RunOf(unknown.From))
		case unknown.Remote != nil:
			r.fail(Location{}, "%s is on %s, where it cannot be read", r.quote(unknown.File), r.quote(unknown.Remote.Name))
		default:
			r.addFiles(s, unknown.File)
		}
	}
	literal(len(text))
	return s
}

func (r *reader) addFiles(s *stream, pattern string) {
	// The file is on this machine even where the deploy runs on another.
	program, run := *r.run.Program, *r.run
	program.Remote, run.Program = nil, &program
	r.as(&run, func() {
		for _, file := range r.paths(pattern) {
			if text, ok := r.read(file); ok {
				s.add(text, Location{r.in(file).File, 1})
			}
		}
	})
}

// as reads another program's arguments.
func (r *reader) as(run *effects.Run, read func()) {
	outer := r.run
	r.run = run
	read()
	r.run = outer
}

// output reads the images in what a program prints.
func (r *reader) output(run *effects.Run) {
	if run == nil {
		r.computedOutput(run)
		return
	}
	r.as(run, func() {
		switch toolName(run) {
		case "kubectl":
			r.kubectlOutput(kubectlArgs(run))
		case "kustomize":
			r.kustomizeOutput(argv.Spec{Flags: kustomizeFlags}.Parse(run.Program.Args[1:]), "build")
		case "helm":
			r.helmOutput(helmArgs(run))
		case "envsubst":
			s := r.expand(run.Stdin, r.computedOutput)
			scan{r, s.locate}.manifests(r.substitute(s.text.String()))
		case "curl", "wget":
			r.download(run.Program.Args[1:])
		case "kubeseal": // it prints SealedSecrets, whatever it is given
		case "sops":
			r.decrypted(argv.Spec{Flags: "-d|--decrypt --config= --input-type= --output-type= --extract="}.Parse(run.Program.Args[1:]))
		default:
			if !r.filtersInert(run) {
				r.computedOutput(run)
			}
		}
	})
}

func (r *reader) computedOutput(run *effects.Run) {
	name := "another program"
	if run != nil {
		name = r.quote(run.Name())
	}
	r.fail(Location{}, "the input is computed by %s, so its images cannot be known; save it to a file first, then deploy that file in a command of its own", name)
}

// decrypted reads a SOPS file as it is stored: its keys are plain, and an encrypted image is no reference.
func (r *reader) decrypted(args argv.Args) {
	rest, ok := args.MatchAny("decrypt,--decrypt")
	if !ok || len(rest.Operands) != 1 || !isManifestName(rest.Operand(0)) || args.Has("--extract|--input-type|--output-type") {
		r.computedOutput(r.run)
		return
	}
	r.manifestsAt(rest.Operand(0), false)
}

func (r *reader) download(words []string) {
	addresses := slices.DeleteFunc(slices.Clone(words), func(word string) bool { return !isURL(word) })
	if len(addresses) == 0 {
		r.computedOutput(r.run)
	}
	for _, address := range addresses {
		r.remote("manifest", address, Location{})
	}
}

// substitute does what envsubst does, with the values that the line sets.
func (r *reader) substitute(text string) string {
	variable := regexp.MustCompile(`\$\{[A-Za-z_]\w*\}|\$[A-Za-z_]\w*`)
	// An operand lists the only variables to replace.
	format := argv.Spec{}.Parse(r.run.Program.Args[1:]).Operand(0)
	only := variable.FindAllString(format, -1)
	return variable.ReplaceAllStringFunc(text, func(use string) string {
		isUse := func(other string) bool { return strings.Trim(other, "${}") == strings.Trim(use, "${}") }
		if len(only) > 0 && !shell.HasUnknown(format) && !slices.ContainsFunc(only, isUse) {
			return use
		}
		if value, set := r.run.Getenv(strings.Trim(use, "${}")); set {
			return value
		}
		return r.Analysis.Script.Variable(r.run.Program, strings.Trim(use, "${}"))
	})
}

// input returns the text of a file or a stream that holds settings, not manifests.
func (r *reader) input(arg string) (text string, from Location, ok bool) {
	if isStream(arg) && r.Analysis != nil {
		before := len(r.problems)
		s := r.expand(r.Analysis.Script.Content(r.run.Program, arg), r.computedOutput)
		return s.text.String(), Location{File: "stdin"}, len(r.problems) == before
	}
	if isURL(arg) {
		r.fail(Location{}, "%s is remote; download it first, and name the copy", r.quote(arg))
		return "", from, false
	}
	file, ok := r.path(arg)
	if ok {
		text, ok = r.read(file)
	}
	return text, r.in(file), ok
}

// withStandIns makes text fit for a renderer.
func (r *reader) withStandIns(text string) string {
	if !shell.HasUnknown(text) || r.Analysis == nil {
		return text
	}
	return r.Analysis.Script.Replace(text, func(*shell.Unknown) (string, bool) { return standIn, true })
}
