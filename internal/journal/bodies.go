package journal

import (
	"slices"
	"strings"

	"intutic-gate/internal/call"
	"intutic-gate/internal/effects"
	"intutic-gate/internal/shell"
)

// withoutBodies returns one string argument without the content of files.
func (r *redactor) withoutBodies(name, text string) string {
	switch {
	case !r.private && !r.writesFiles:
		return r.withoutHereDocuments(text)
	case r.isPath(text), (name == "command" || name == "mode") && isVerb(text):
		return text
	case strings.HasPrefix(strings.TrimSpace(text), "*** Begin Patch"):
		return r.patchOutline(text)
	case r.private && r.isCommand(text):
		r.redacted = true
		return r.outline()
	case r.private, name == "" || isBodyKey(name):
		return r.describe(text)
	}
	return text
}

// describe keeps a description as it is, since a control plane redacts again what a gate sends it.
func (r *redactor) describe(body string) string {
	if description := strings.Trim(body, "+\n"); len(body) < maxKey && isDescription(description) {
		return description
	}
	if r.private {
		r.redacted = true
		return withheld(body)
	}
	r.cut = true
	return Digest(body)
}

func (r *redactor) isPath(text string) bool {
	const searched = 512 // more than there is room for
	if len(text) > longestPath {
		return false
	}
	// A request holds a Windows path with forward slashes and a capital drive letter.
	slashed := strings.ReplaceAll(strings.TrimPrefix(text, `\\?\`), `\`, "/")
	is := func(path string) bool { return path == text || strings.EqualFold(path, slashed) }
	return slices.ContainsFunc(r.request.Files[:min(len(r.request.Files), searched)], func(use call.FileUse) bool { return is(use.Path) || is(use.To) })
}

func (r *redactor) isCommand(text string) bool {
	return r.analysis != nil && len(r.request.Commands) == 1 && r.request.Commands[0].Line == text
}

// isVerb matches what an editor tool takes as its command, such as str_replace.
func isVerb(text string) bool {
	return len(text) <= 16 && strings.Trim(text, "abcdefghijklmnopqrstuvwxyz_") == ""
}

func isBodyKey(name string) bool {
	name = strings.ToLower(name)
	for _, part := range [...]string{"content", "text", "old", "new", "diff", "patch", "code", "data", "body", "source", "edit", "search", "replace"} {
		if strings.Contains(name, part) {
			return true
		}
	}
	return false
}

// patchOutline keeps a patch's headers, which name its files.
func (r *redactor) patchOutline(patch string) string {
	var outline strings.Builder
	bodyStart, at := 0, 0
	endBody := func() {
		if at > bodyStart {
			outline.WriteString("+" + r.describe(patch[bodyStart:at]) + "\n")
		}
	}
	for line := range strings.Lines(patch) {
		if strings.HasPrefix(line, "*** ") && outline.Len() <= 2*maxText {
			endBody()
			outline.WriteString(line)
			bodyStart = at + len(line)
		}
		at += len(line)
	}
	endBody()
	return outline.String()
}

// withoutHereDocuments digests the long texts that a command only writes to
// files. A script that the same line goes on to run is part of the command.
func (r *redactor) withoutHereDocuments(text string) string {
	const shortestBody, mostBodies = 256, 16
	if len(text) < shortestBody || r.analysis == nil || slices.ContainsFunc(r.analysis.Runs, runsWrittenScript) {
		return text
	}
	tried := 0
	for i := range r.analysis.Effects {
		e := &r.analysis.Effects[i]
		if e.Kind != effects.Write || e.Content == nil || len(*e.Content) < shortestBody || tried == mostBodies {
			continue
		}
		tried++
		if before, after, found := strings.Cut(text, strings.TrimSuffix(*e.Content, "\n")); found {
			text = before + r.describe(*e.Content) + after
		}
	}
	return text
}

func runsWrittenScript(run *effects.Run) bool {
	return run.Code != nil && run.Code.File != nil && run.Code.File.Written
}

// outline stands in for a private command. It names each program and the files
// that it writes, and keeps the words only of those that act or destroy, which
// a reviewer must see.
func (r *redactor) outline() string {
	weighty, written := map[*effects.Run]bool{}, map[*effects.Run]string{}
	for _, e := range r.analysis.Effects {
		switch {
		case e.Kind == effects.Destroy || e.Kind == effects.Delete:
			weighty[e.Run] = true
		case e.Kind == effects.Write && len(written[e.Run]) < maxKey:
			if e.Change != effects.Create || e.Content != nil {
				written[e.Run] += " >>"
			}
			written[e.Run] += " " + shell.Quote(r.analysis.Script.Show(e.Path))
		}
	}
	var steps []string
	for _, run := range r.analysis.Runs {
		words := run.Program.Args
		if run.File != nil || run.Wraps && run.Code == nil {
			continue
		}
		if kept := (weighty[run] || run.Actions != 0) && written[run] == "" && run.Code == nil; !kept && len(words) > 1 {
			words = []string{words[0], hidden}
		}
		steps = append(steps, r.analysis.Script.Show(shell.Join(words))+written[run])
	}
	return strings.Join(steps, "; ")
}
