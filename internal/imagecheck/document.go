package imagecheck

import (
	"errors"
	"io"
	"iter"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	"go.yaml.in/yaml/v3"

	"intutic-gate/internal/saved"
)

// A syntaxError is text that is no usable YAML or JSON.
type syntaxError struct {
	// line is 0 where the parser gives none.
	line  int
	cause string
}

// parseDocuments returns the documents in YAML or JSON text that are not empty.
func parseDocuments(text string) (documents []*yaml.Node, err *syntaxError) {
	if err := eachDocument(text, func(document *yaml.Node) { documents = append(documents, document) }); err != nil {
		return nil, err
	}
	return documents, nil
}

// eachDocument hands over the documents one at a time, so that a long stream of them is never all in memory.
func eachDocument(text string, take func(*yaml.Node)) *syntaxError {
	if documents, ok := parseJSON(text); ok {
		for _, document := range documents {
			take(document)
		}
		return nil
	}
	// Text without aliases has fewer nodes than bytes.
	aliases := expansion{left: 10*len(text) + 10_000}
	for decoder := yaml.NewDecoder(strings.NewReader(text)); ; {
		var document yaml.Node
		switch err := decoder.Decode(&document); {
		case errors.Is(err, io.EOF):
			return nil
		case err != nil:
			return explainYAML(err, text)
		case !aliases.fits(&document, 0):
			return &syntaxError{document.Line, "its aliases expand to many times the size of the file"}
		case len(document.Content) > 0 && document.Content[0].Tag != "!!null":
			take(resolved(document.Content[0]))
		}
	}
}

func explainYAML(err error, text string) *syntaxError {
	cause := strings.TrimPrefix(err.Error(), "yaml: ") + "; " + saved.YAMLAdvice(text)
	where, rest, _ := strings.Cut(cause, ": ")
	if line, err := strconv.Atoi(strings.TrimPrefix(where, "line ")); err == nil {
		return &syntaxError{line, rest}
	}
	return &syntaxError{cause: cause}
}

// An expansion bounds the nodes that aliases lead to, so that no later walk has to.
type expansion struct{ left int }

func (e *expansion) fits(node *yaml.Node, depth int) bool {
	const deepest = 1000
	if e.left--; e.left < 0 || depth > deepest {
		return false
	}
	return !slices.ContainsFunc(resolved(node).Content, func(child *yaml.Node) bool { return !e.fits(child, depth+1) })
}

// parseJSON reads what kubectl takes as JSON and YAML does not: several values
// in a row, and JSON's own escapes.
func parseJSON(text string) ([]*yaml.Node, bool) {
	if start := strings.TrimLeft(text, " \t\r\n"); start == "" || start[0] != '{' && start[0] != '[' {
		return nil, false
	}
	decoder := jsontext.NewDecoder(strings.NewReader(text), jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
	open, line, counted := []*yaml.Node{{}}, 1, 0
	for {
		token, err := decoder.ReadToken()
		if err != nil {
			return open[0].Content, errors.Is(err, io.EOF)
		}
		offset := int(decoder.InputOffset())
		line, counted = line+strings.Count(text[counted:offset], "\n"), offset
		node, parent := &yaml.Node{Kind: yaml.ScalarNode, Line: line}, open[len(open)-1]
		switch token.Kind() {
		case '}', ']':
			open = open[:len(open)-1]
			continue
		case '{':
			node.Kind, open = yaml.MappingNode, append(open, node)
		case '[':
			node.Kind, open = yaml.SequenceNode, append(open, node)
		case 'n':
			node.Tag = "!!null"
		default:
			node.Value = token.String()
		}
		parent.Content = append(parent.Content, node)
	}
}

func resolved(node *yaml.Node) *yaml.Node {
	if node.Kind == yaml.AliasNode {
		return node.Alias
	}
	return node
}

// members yields a mapping's keys and values, merged ones included. Parsers
// differ on which of two equal keys counts, so both are yielded, unless one
// overrides a merge that stands before it.
func members(mapping *yaml.Node) iter.Seq2[*yaml.Node, *yaml.Node] {
	return func(yield func(key, value *yaml.Node) bool) {
		if mapping == nil || mapping.Kind != yaml.MappingNode {
			return
		}
		var last map[string]int
		for i := 0; i+1 < len(mapping.Content); i += 2 {
			key, value := resolved(mapping.Content[i]), resolved(mapping.Content[i+1])
			// The tag is no guide: kubectl's parser merges at some that this one does not.
			if key.Value != "<<" {
				if !yield(key, value) {
					return
				}
				continue
			}
			if last == nil {
				for j := 0; j < len(mapping.Content); j += 2 {
					put(&last, resolved(mapping.Content[j]).Value, j)
				}
			}
			for _, merged := range items(value) {
				for key, value := range members(merged) {
					if last[key.Value] <= i && !yield(key, value) {
						return
					}
				}
			}
		}
	}
}

// items returns a list's items, and any other value as a list of one.
func items(node *yaml.Node) []*yaml.Node {
	if node == nil || node.Tag == "!!null" {
		return nil
	}
	if node.Kind != yaml.SequenceNode {
		return []*yaml.Node{node}
	}
	list := make([]*yaml.Node, len(node.Content))
	for i, item := range node.Content {
		list[i] = resolved(item)
	}
	return list
}

// field returns the last value under a key, or nil.
func field(mapping *yaml.Node, name string) (found *yaml.Node) {
	for key, value := range members(mapping) {
		if key.Value == name {
			found = value
		}
	}
	return found
}

// textField returns the text under a key, or "".
func textField(mapping *yaml.Node, name string) string {
	if value := field(mapping, name); value != nil && value.Tag != "!!null" {
		return value.Value
	}
	return ""
}
