package builtin

import (
	"crypto/sha256"
	"path"
	"slices"
	"strings"

	"intutic-gate/internal/argv"
	"intutic-gate/internal/call"
	"intutic-gate/internal/effects"
	"intutic-gate/internal/place"
)

// hookFiles are where harnesses keep hook entries, from a home or a project.
var hookFiles = [...]string{
	".claude/settings.json", ".claude/settings.local.json", ".codex/hooks.json", ".codex/config.toml", ".gemini/settings.json",
	".cursor/hooks.json", ".windsurf/hooks.json", ".devin/hooks.json", ".codeium/hooks.json", ".codeium/windsurf/hooks.json",
	".github/hooks/*", ".copilot/hooks/*", ".opencode/plugins/*", ".opencode/plugin/*", ".config/opencode/plugins/*",
	".clinerules/hooks/*", ".cline/hooks/*", "Documents/Cline/Hooks/*",
}

// switchFiles hold no entry, but can switch hooks off or set the gate's variables.
const switchFiles = "*/.vscode/settings.json|*/user/settings.json|*.code-workspace|*/.copilot/config.json|*/.copilot/settings.json|" +
	"*/.github/copilot/settings*.json|*/managed-settings.json|*/.gemini/.env|*/.codex/.env|*/.bashrc|*/.bash_profile|*/.profile|" +
	"*/.zshrc|*/.zshenv|*/.zprofile|*/config.fish|*/.envrc|/etc/environment|/etc/profile|/etc/profile.d/*"

// switches are the settings that decide whether any hook runs.
var switches = [...]string{
	"disableallhooks", "allowmanagedhooksonly", "hooksconfig", "chat.usehooks", "chat.hookfileslocations", "chat.useclaudehooks",
	"hooks.state", "trusted_hash", "codex_hooks", "gate_deadline_ms",
}

func isHookFile(file string) bool {
	return slices.ContainsFunc(hookFiles[:], func(name string) bool {
		dir, _, _ := strings.Cut(name, "/")
		return strings.Contains(file, dir) && argv.Wildcard("*/"+name, file)
	})
}

func (s Subject) changesHooks(e *effects.Effect, t effects.Target) bool {
	holdsEntries := isHookFile(t.Path)
	if !t.Pattern && (holdsEntries || e.Kind == effects.Write && argv.OneOf(switchFiles, strings.ToLower(t.Path))) {
		return !s.isScratch(t) && s.changesEntries(e, t.Path, holdsEntries)
	}
	if !t.Pattern && (!t.Tree || e.Kind != effects.Delete && e.Kind != effects.Move) || !strings.Contains(t.Path, "/.") && !strings.Contains(t.Path, "**") && !strings.Contains(t.Path, "Cline") {
		return false
	}
	return slices.ContainsFunc(s.candidates(t), func(file string) bool { return reaches(t, file) && s.changesEntries(e, file, true) })
}

// hookFacts are worked out once for a call, however many of its effects ask.
type hookFacts struct {
	// inFolders are the hook files whose folders exist, or nil until listed.
	inFolders []string
	mentions  map[string]mention
}

// candidates lists the hook files whose folders the target may reach into.
func (s Subject) candidates(t effects.Target) []string {
	if t.Pattern && s.known.inFolders != nil {
		return s.known.inFolders
	}
	files, disk := []string{}, s.Places.Disk
	for _, dir := range s.Places.Precious() {
		for _, name := range hookFiles {
			if pattern := dir + "/" + name; t.Pattern && disk.Exists(path.Dir(pattern)) || !t.Pattern && place.Within(pattern, t.Path) {
				files = append(files, disk.Glob(pattern)...)
			}
		}
	}
	if t.Pattern {
		s.known.inFolders = files
	}
	return files
}

// changesEntries reports whether an effect on a settings file changes how the gate is run.
func (s Subject) changesEntries(e *effects.Effect, file string, holdsEntries bool) bool {
	disk := s.Places.Disk.Unrecorded()
	before, err := disk.ReadFile(file, call.MaxPayload)
	// Where the call's folder cannot be seen, a hook file is taken to hold our entry.
	unseen := holdsEntries && err != nil && (!place.IsMissing(err) || !disk.Exists(s.Call.Dir))
	guarded := unseen || holdsEntries && len(gateMarks(before)) > 0
	differs := func(after string) bool { return !slices.Equal(gateMarks(before), gateMarks(after)) }
	switch {
	case e.Kind == effects.Permit:
		return guarded && !e.Pattern
	case e.Kind != effects.Write:
		return guarded
	case e.Change == effects.Create && err == nil:
		return false
	case e.Content != nil && e.Change == effects.Append:
		return differs(before+*e.Content) || !unseen && guarded && isJSON(before) != isJSON(before+*e.Content)
	case e.Content != nil:
		return differs(*e.Content) || unseen && !strings.Contains(*e.Content, `"`)
	case len(e.Edits) > 0:
		after, applied := call.ApplyEdits(before, e.Edits)
		return applied && differs(after) || !applied && slices.ContainsFunc(e.Edits, func(edit call.Edit) bool {
			return !slices.Equal(lineMarks(edit.Old), lineMarks(edit.New)) || guarded && mentionsHooks(edit.Old)
		})
	}
	if copied, err := disk.ReadFile(e.From, call.MaxPayload); err == nil && !s.Analysis.WrittenBefore(e.Run, e.From) {
		return differs(copied)
	}
	return s.mayChangeEntries(e, file, guarded)
}

// mayChangeEntries judges a change whose result cannot be seen by what the call mentions.
func (s Subject) mayChangeEntries(e *effects.Effect, file string, guarded bool) bool {
	if !guarded && !s.mentionOf("").gate {
		return false // spares a call that writes to many such files a search for each
	}
	said := s.mentionOf(path.Base(path.Dir(file)) + "/" + path.Base(file))
	// A file that is named twice is being read and written back, as with jq and mv.
	edits := e.Change == effects.Edit || e.Change == effects.Append || said.twice
	deletesLines := e.Run != nil && argv.OneOf("sed|gsed", e.Run.Name()) && !e.Run.Args.Fits("... s*,-e=s*")
	return said.gate || guarded && (!edits || e.Run == nil || deletesLines || said.hooks)
}

// A mention says whether a call names a file twice, and whether the rest of it names the gate or hooks.
type mention struct{ twice, gate, hooks bool }

func (s Subject) mentionOf(name string) mention {
	said, known := s.known.mentions[name]
	if known {
		return said
	}
	var text strings.Builder
	input := ""
	for _, run := range s.Analysis.Runs {
		text.WriteString(strings.Join(run.Program.Args, " ") + " ")
		// The programs of a group or a loop share one input, or what is left of it.
		if !strings.HasSuffix(input, run.Stdin) {
			input = run.Stdin
			text.WriteString(input)
		}
		text.WriteString("\n")
	}
	line := text.String()
	if name != "" {
		line = strings.ReplaceAll(line, name, "\x00")
	}
	said = mention{twice: strings.Count(line, "\x00") > 1, gate: len(lineMarks(line)) > 0, hooks: mentionsHooks(line)}
	if s.known.mentions == nil {
		s.known.mentions = map[string]mention{}
	}
	s.known.mentions[name] = said
	return said
}

func mentionsHooks(text string) bool {
	return argv.OneOf("*hook*|*pretooluse*|*beforetool*|*matcher*|*onfailure*|*failclosed*|*gate*|*{}*", strings.ToLower(text))
}

func isJSON(text string) bool {
	_, err := call.ParseLenient([]byte(text))
	return err == nil
}

// gateMarks lists, sorted, all in a settings file that bears on the gate: its
// entries with the event and matcher they stand under, and the switches.
func gateMarks(text string) []string {
	settings, err := call.ParseLenient([]byte(text))
	if err != nil {
		return lineMarks(text)
	}
	marks := valueMarks(nil, settings, "")
	slices.Sort(marks)
	return marks
}

func valueMarks(marks []string, v *call.Value, under string) []string {
	if !v.IsObject() && !v.IsArray() {
		return marks
	}
	// As a hash, the way here costs each mark the same however long its keys are.
	sum := sha256.Sum256(v.Get("matcher").AppendJSON([]byte(under)))
	under = string(sum[:])
	isEntry := false
	for item := range v.Items() {
		isEntry = isEntry || v.IsObject() && !isSwitch(item.Name()) && strings.Contains(item.Text(), "intutic-gate")
	}
	for item := range v.Items() {
		if name := item.Name(); isEntry || isSwitch(name) {
			marks = append(marks, under+name+string(item.AppendJSON(nil)))
		} else {
			marks = valueMarks(marks, item, under+"/"+name)
		}
	}
	return marks
}

func isSwitch(name string) bool {
	return effects.IsGateVariable(name) || slices.Contains(switches[:], strings.ToLower(name))
}

// lineMarks is gateMarks for a file that is not plain JSON: the lines that mention the gate or a switch.
func lineMarks(text string) []string {
	var marks []string
	for line := range strings.Lines(strings.ToLower(text)) {
		mentions := func(word string) bool { return strings.Contains(line, word) }
		if argv.OneOf("*intutic_*|*intutic-gate*", line) && !mentions("completion") || slices.ContainsFunc(switches[:], mentions) ||
			strings.HasPrefix(strings.ReplaceAll(line, " ", ""), "hooks=false") || strings.HasPrefix(line, "enabled") && len(marks) > 0 {
			marks = append(marks, strings.Trim(line, " \t\r\n,"))
		}
	}
	return marks
}
