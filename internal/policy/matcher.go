package policy

import (
	"errors"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
	"go.yaml.in/yaml/v3"
	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"

	"intutic-gate/internal/effects"
	"intutic-gate/internal/pattern"
	"intutic-gate/internal/shell"
)

// readMatcher reads one of the keys that say which calls a rule or an exception is about.
func (p *parser) readMatcher(m *Match, key string, n *yaml.Node) {
	items := p.items(n)
	if len(items) == 0 {
		p.fail(n, "%s is empty, so nothing would match; fill it in or remove it", key)
	} else if key == "where" {
		items = []*yaml.Node{n}
	}
	for _, item := range items {
		text := p.text(item, key)
		if text == "" {
			continue
		}
		if err := m.add(key, text); err != nil {
			p.fail(item, "%s cannot be %.60q; %v", key, text, err)
		}
	}
}

func (m *Match) add(key, text string) error {
	word := strings.TrimSpace(text)
	switch key {
	case "where":
		m.Where = strings.TrimSuffix(text, "\n")
		return pattern.CheckSyntax(m.Where)
	case "command":
		words, err := commandWords(text)
		m.Commands = append(m.Commands, words)
		return err
	case "actions":
		action, known := effects.ParseAction(word)
		if m.Actions |= action; !known {
			return errors.New(hint(strings.TrimPrefix(word, "action:"), effects.ActionNames()))
		}
	case "context":
		m.Contexts = append(m.Contexts, word)
	case "tools":
		m.Tools = append(m.Tools, strings.ToLower(word))
	case "writes", "paths":
		if m.Paths = append(m.Paths, word); !doublestar.ValidatePattern(word) {
			return errors.New("it is not a valid glob; close its brackets")
		}
	}
	return nil
}

// commandWords splits an example as a shell would. The home folder stays "~".
func commandWords(example string) ([]string, error) {
	config := &expand.Config{Env: expand.ListEnviron("HOME=~"), NoUnset: true}
	var words []string
	for word, err := range syntax.NewParser().WordsSeq(strings.NewReader(example)) {
		text := ""
		if err == nil {
			text, err = expand.Literal(config, word)
		}
		if err != nil {
			return nil, errors.New("give one program and its arguments, with no operator, variable or open quote; * stands for any text")
		}
		words = append(words, text)
	}
	if _, program := splitAssignments(words); len(program) == 0 {
		return nil, errors.New("it names no program")
	}
	return words, nil
}

// splitAssignments parts an example's leading NAME=value words from its program.
func splitAssignments(words []string) (assignments, program []string) {
	for i, word := range words {
		if name, _, found := strings.Cut(word, "="); !found || !syntax.ValidName(name) {
			return words[:i], words[i:]
		}
	}
	return words, nil
}

func (m *Match) isEmpty() bool { return len(m.Tools) == 0 && m.Where == "" && !m.concernsPrograms() }

func (m *Match) concernsPrograms() bool {
	return len(m.Commands)+len(m.Contexts)+len(m.Paths) > 0 || m.Actions != 0
}

// String returns the matchers for a person to read. Two that differ read differently.
func (m *Match) String() string { return m.describe("paths") }

func (m *Match) describe(keyOfPaths string) string {
	var parts []string
	add := func(key string, values []string, quote func(string) string) {
		if len(values) == 0 {
			return
		}
		quoted := make([]string, len(values))
		for i, value := range values {
			quoted[i] = quote(value)
		}
		parts = append(parts, key+": "+strings.Join(quoted, " | "))
	}
	asIs := func(text string) string { return text }
	var commands []string
	for _, words := range m.Commands {
		commands = append(commands, shell.Join(words))
	}
	add("command", commands, asIs)
	add("actions", m.Actions.Tokens(), func(token string) string { return strings.TrimPrefix(token, "action:") })
	add("context", m.Contexts, shell.Quote)
	add(keyOfPaths, m.Paths, shell.Quote)
	add("tools", m.Tools, shell.Quote)
	if m.Where != "" {
		add("where", []string{m.Where}, shell.Quote)
	}
	return strings.Join(parts, "; ")
}
