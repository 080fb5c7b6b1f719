package builtin

import (
	"path"
	"slices"
	"strings"

	"intutic-gate/internal/argv"
	"intutic-gate/internal/call"
	"intutic-gate/internal/effects"
	"intutic-gate/internal/place"
	"intutic-gate/internal/secrets"
)

// Secrets tells package effects what is secret.
type Secrets struct {
	Disk place.Disk
	Home string
	// Environ lists the inherited environment as NAME=value.
	Environ func() []string
}

// usualSecrets are the names that a wildcard is tried against.
var usualSecrets = [...]string{".env", ".env.local", "id_rsa", "id_ed25519", "credentials", "config", ".netrc"}

// File reports whether reading the target gives away a secret.
func (s Secrets) File(t effects.Target) bool {
	// A home is told by its name, which this one may not have.
	if isSecret(t.Path, t.Tree) || path.Dir(t.Path) == s.Home && isSecret("/root/"+path.Base(t.Path), false) {
		return true
	}
	if !t.Pattern {
		return t.Remote == nil && s.Disk.IsLink(t.Path) && isSecret(s.Disk.Real(t.Path), t.Tree)
	}
	dir, leaf := path.Split(strings.ReplaceAll(t.Path, "/**/", "/"))
	return slices.ContainsFunc(usualSecrets[:], func(name string) bool {
		return place.MatchName(leaf, name) && isSecret(dir+name, false) && (leaf != "*" || !isSecret("/"+name, false))
	})
}

func isSecret(file string, tree bool) bool {
	_, secret := secrets.File(file)
	if !secret && tree {
		_, secret = secrets.Folder(file)
	}
	return secret
}

// Variable reports whether a variable's name says that its value is secret.
func (Secrets) Variable(name string) bool { return secrets.SecretName(name) }

// InEnvironment reports whether the inherited environment holds a live credential.
func (s Secrets) InEnvironment() bool {
	_, found := secrets.Find(strings.Join(s.Environ(), "\n"))
	return found
}

func (s Subject) secretRule(e *effects.Effect) string {
	switch {
	case (e.Kind == effects.Show || e.Kind == effects.Send) && e.Path == "":
		return secretPrint
	case e.Kind == effects.Show:
		return secretRead
	case e.Kind == effects.Send:
		return secretSend
	case (e.Kind == effects.Delete || e.Change == effects.Replace) && e.Remote == nil && s.losesSecret(e):
		return secretReplace
	}
	return ""
}

// losesSecret reports whether an existing .env file or SSH key would be lost.
func (s Subject) losesSecret(e *effects.Effect) bool {
	files, disk := []string{e.Path}, s.Places.Disk.Unrecorded()
	if e.Pattern && (strings.Contains(e.Path, "env") || strings.Contains(e.Path, "/.ssh/")) {
		files = append(disk.Glob(strings.ReplaceAll(e.Path, "/**/", "/")), e.Path)
	}
	for _, file := range files {
		isKey := strings.Contains(file, "/.ssh/id_") && isSecret(file, false)
		if !isKey && !secrets.IsEnvFile(file) || argv.OneOf("*.bak|*.tmp|*.old|*.backup", file) || s.isScratch(effects.Target{Path: file}) {
			continue
		}
		old, err := disk.ReadFile(file, call.MaxInput)
		if place.IsMissing(err) {
			// Where the call's folder cannot be seen, a file that is deleted is taken to be there.
			if e.Kind == effects.Delete && !disk.Exists(s.Call.Dir) {
				return true
			}
		} else if !disk.IsDir(file) && !keepsLines(old, e.Content) {
			return true
		}
	}
	return false
}

// keepsLines reports whether content holds every setting that old does.
func keepsLines(old string, content *string) bool {
	kept := map[string]bool{"": true}
	if content != nil {
		for line := range strings.Lines(*content) {
			kept[strings.TrimSpace(line)] = true
		}
	}
	for line := range strings.Lines(old) {
		if line = strings.TrimSpace(line); !kept[line] && line[0] != '#' {
			return false
		}
	}
	return true
}

// credential names a live credential in the call, other than one on its way into a .env file.
func (s Subject) credential() (string, bool) {
	match, found := secrets.Match{}, false
	for value := range s.Call.Input.Walk() {
		if match, found = findIn(value.Text(), value.Name()); found {
			break
		}
		// A key such as aws_secret_access_key is what makes its value a credential.
		if name := value.Name(); len(value.Text()) < 256 && secrets.SecretName(name) {
			if match, found = secrets.Find(name + "=" + value.Text()); found {
				break
			}
		}
	}
	for _, run := range s.Analysis.Runs {
		// Quoting can split a credential in the text. A script's own is not the agent's doing.
		if !found && run.File == nil && !run.Wraps {
			match, found = findIn(run.Program.Args...)
		}
	}
	return match.Name, found && !s.onlyFillsEnvFile()
}

func findIn(texts ...string) (secrets.Match, bool) {
	const shortest = 16
	for _, text := range texts {
		if len(text) >= shortest {
			if match, found := secrets.Find(text); found {
				return match, true
			}
		}
	}
	return secrets.Match{}, false
}

// onlyFillsEnvFile reports whether the credentials in the call go to .env files and nowhere else.
func (s Subject) onlyFillsEnvFile() bool {
	fills := false
	for _, e := range s.Analysis.Effects {
		switch {
		case e.Kind != effects.Write:
		case secrets.IsEnvFile(e.Path) && e.Remote == nil:
			fills = true
		case e.Run == nil || holdsCredential(e.Run):
			return false
		case e.Content != nil:
			if _, found := secrets.Find(*e.Content); found {
				return false
			}
		}
	}
	return fills && !slices.ContainsFunc(s.Analysis.Runs, func(run *effects.Run) bool {
		writer := argv.OneOf("echo|printf|cat", run.Name()) && !run.Shown || argv.OneOf("tee|sed", run.Name())
		return !run.Wraps && !writer && holdsCredential(run)
	})
}

func holdsCredential(run *effects.Run) bool {
	_, found := findIn(strings.Join(run.Program.Args, " "), run.Stdin)
	return found
}
