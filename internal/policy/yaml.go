package policy

import (
	"errors"
	"fmt"
	"io"
	"iter"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"intutic-gate/internal/saved"
)

const (
	// maxNodes bounds what aliases can make of a small file.
	maxNodes    = 2_000_000
	maxProblems = 100
)

// A document reads values out of YAML, and notes each that is wrong with its line.
type document struct {
	path     string
	problems []Problem
	visited  int
}

func (d *document) fail(at *yaml.Node, format string, args ...any) {
	if len(d.problems) < maxProblems {
		d.problems = append(d.problems, Problem{File: d.path, Line: at.Line, Message: fmt.Sprintf(format, args...)})
	}
}

// root returns the one document in text, or nil if there is none.
func (d *document) root(text string) *yaml.Node {
	var root *yaml.Node
	for decoder := yaml.NewDecoder(strings.NewReader(text)); ; {
		var next yaml.Node
		switch err := decoder.Decode(&next); {
		case errors.Is(err, io.EOF):
			return root
		case err != nil:
			d.failSyntax(err, text)
			return nil
		case len(next.Content) == 0 || isNull(next.Content[0]):
		case root != nil:
			d.fail(next.Content[0], "a second YAML document starts here; remove the --- line above it")
			return nil
		default:
			root = next.Content[0]
		}
	}
}

// failSyntax takes the line out of the library's message, which is the only place that has it.
func (d *document) failSyntax(err error, text string) {
	cause, at := strings.TrimPrefix(err.Error(), "yaml: "), yaml.Node{Line: 1}
	if number, rest, found := strings.Cut(strings.TrimPrefix(cause, "line "), ": "); found {
		if line, err := strconv.Atoi(number); err == nil {
			cause, at.Line = rest, line
		}
	}
	d.fail(&at, "not valid YAML (%s); %s", cause, saved.YAMLAdvice(text))
}

func isNull(n *yaml.Node) bool { return n.Kind == yaml.ScalarNode && n.Tag == "!!null" }

func (d *document) resolve(n *yaml.Node) *yaml.Node {
	if d.visited++; d.visited == maxNodes {
		d.fail(n, "its aliases expand to more than %d values; write them out", maxNodes)
	}
	switch {
	case d.visited >= maxNodes:
		return &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!null", Line: n.Line}
	case n.Kind == yaml.AliasNode:
		return n.Alias
	}
	return n
}

// pairs yields a mapping's keys and values. With known keys given, any other is a problem.
func (d *document) pairs(n *yaml.Node, what string, known ...string) iter.Seq2[*yaml.Node, *yaml.Node] {
	return func(yield func(key, value *yaml.Node) bool) {
		if n.Kind != yaml.MappingNode {
			if !isNull(n) {
				d.fail(n, `%s must be made of "key: value" pairs`, what)
			}
			return
		}
		seen := map[string]bool{}
		for _, pair := range d.merged(n, 0) {
			key := pair.key
			switch {
			case seen[key.Value] && pair.inherited:
			case seen[key.Value]:
				d.fail(key, "%.60q is given twice in %s; keep one", key.Value, what)
			case known != nil && !slices.Contains(known, key.Value):
				d.fail(key, "unknown key %.60q in %s; %s", key.Value, what, hint(key.Value, known))
			case !yield(key, pair.value):
				return
			}
			seen[key.Value] = true
		}
	}
}

type pair struct {
	key, value *yaml.Node
	inherited  bool
}

// merged returns a mapping's own pairs, then those that its << keys bring in.
func (d *document) merged(n *yaml.Node, depth int) []pair {
	const deepestMerge = 8
	var own, inherited []pair
	for i := 0; i+1 < len(n.Content) && d.visited < maxNodes; i += 2 {
		key, value := d.resolve(n.Content[i]), d.resolve(n.Content[i+1])
		if key.Tag != "!!merge" {
			own = append(own, pair{key, value, depth > 0})
			continue
		}
		for _, from := range d.items(value) {
			if from.Kind != yaml.MappingNode || depth == deepestMerge {
				d.fail(key, "<< must name a mapping, at most %d deep", deepestMerge)
				return nil
			}
			inherited = append(inherited, d.merged(from, depth+1)...)
		}
	}
	return append(own, inherited...)
}

// items returns a list's items. A single value stands for a list of one.
func (d *document) items(n *yaml.Node) []*yaml.Node {
	if isNull(n) {
		return nil
	}
	if n.Kind != yaml.SequenceNode {
		return []*yaml.Node{n}
	}
	items := make([]*yaml.Node, 0, len(n.Content))
	for i := 0; i < len(n.Content) && d.visited < maxNodes; i++ {
		items = append(items, d.resolve(n.Content[i]))
	}
	return items
}

func (d *document) text(n *yaml.Node, key string) string {
	if n.Kind != yaml.ScalarNode || isNull(n) || strings.TrimSpace(n.Value) == "" {
		d.fail(n, "%s needs one piece of text; put it in quotes", key)
		return ""
	}
	if d.visited += len(n.Value) / 16; d.visited >= maxNodes {
		d.fail(n, "its aliases expand to too much text; write them out")
	}
	return n.Value
}

// texts returns a list of text, which is never nil.
func (d *document) texts(n *yaml.Node, key string) []string {
	texts := []string{}
	for _, item := range d.items(n) {
		texts = append(texts, strings.TrimSpace(d.text(item, key)))
	}
	return texts
}

func (d *document) oneOf(n *yaml.Node, key string, known ...string) string {
	word := d.text(n, key)
	if word != "" && !slices.Contains(known, word) {
		d.fail(n, "%s cannot be %.60q; %s", key, word, hint(word, known))
		return ""
	}
	return word
}

func (d *document) number(n *yaml.Node, key string, least, most int) int {
	number, err := strconv.Atoi(n.Value)
	if err != nil || number < least || number > most {
		d.fail(n, "%s must be a whole number from %d to %d", key, least, most)
	}
	return number
}
