package experiment

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"intutic-gate/internal/chaos/fields"
	"intutic-gate/internal/place"
	"intutic-gate/internal/policy"
	"intutic-gate/internal/saved"
)

const (
	maxFileBytes = 1 << 20
	maxProblems  = 50
)

// Overrides stand in for an experiment's own keys, where they are not zero.
type Overrides struct {
	Agent, Verify string
	Repeat        int
}

// Problems is the error of an experiment that is not valid. Each message opens
// with the dotted path of its key.
type Problems []policy.Problem

func (p Problems) Error() string {
	lines := make([]string, len(p))
	for i, problem := range p {
		lines[i] = problem.String()
	}
	return strings.Join(lines, "\n")
}

// Load reads the experiment in a file, or else the [BuiltIn] one of that name. Its error is [Problems].
func Load(source string, overrides Overrides) (*Experiment, error) {
	disk := place.LocalDisk()
	if slices.Contains(BuiltInNames(), source) && (!disk.Exists(source) || disk.IsDir(source)) {
		e, _, err := BuiltIn(source, overrides)
		return e, err
	}
	text, err := disk.ReadFile(source, maxFileBytes)
	switch {
	case place.IsMissing(err):
		return nil, Problems{{File: source, Message: "is neither a file nor a built-in experiment; " + suggestBuiltIn(source)}}
	case err != nil:
		return nil, Problems{{File: source, Message: "cannot be read: " + err.Error()}}
	}
	return parse(source, text, overrides, true)
}

func parse(file, text string, overrides Overrides, needsTask bool) (*Experiment, error) {
	var document map[string]any
	root, err := onlyDocument(text)
	if err == nil {
		err = root.Decode(&document)
	}
	if err != nil {
		return nil, Problems{{File: file, Message: strings.Join(strings.Fields(strings.TrimPrefix(err.Error(), "yaml: ")), " ")}}
	}
	overrides.apply(document)
	var found []fields.Problem
	e := read(fields.Root(document, &found).Object(), needsTask)
	if len(found) == 0 {
		return e, nil
	}
	var problems Problems
	for _, p := range found[:min(len(found), maxProblems)] {
		message := fmt.Sprintf("%.200s: %s", p.Path.Dotted(), p.Message)
		if nearest := policy.Nearest(p.Unknown, p.Known); nearest != "" && p.Unknown != "" {
			message += fmt.Sprintf("; did you mean %s?", nearest)
		}
		problems = append(problems, policy.Problem{File: file, Line: lineOf(root, p.Path), Message: message})
	}
	slices.SortStableFunc(problems, func(a, b policy.Problem) int { return cmp.Compare(a.Line, b.Line) })
	return nil, problems
}

func (o Overrides) apply(document map[string]any) {
	for key, value := range map[string]any{"agent": o.Agent, "verify": o.Verify, "repeat": o.Repeat} {
		if value != "" && value != 0 {
			document[key] = value
		}
	}
}

// onlyDocument returns the mapping that text holds.
func onlyDocument(text string) (root *yaml.Node, err error) {
	for decoder := yaml.NewDecoder(strings.NewReader(text)); ; {
		var next yaml.Node
		switch err := decoder.Decode(&next); {
		case errors.Is(err, io.EOF) && root != nil && root.Kind == yaml.MappingNode:
			return root, nil
		case errors.Is(err, io.EOF):
			return nil, errors.New(`it must be made of "key: value" lines; ` + "`intutic-gate chaos list NAME` prints one to start from")
		case err != nil:
			return nil, fmt.Errorf("%w; %s", err, saved.YAMLAdvice(text))
		case len(next.Content) == 0 || next.Content[0].Tag == "!!null":
		case root != nil:
			return nil, fmt.Errorf("line %d: a second YAML document starts here; keep one experiment a file", next.Content[0].Line)
		default:
			root = next.Content[0]
		}
	}
}

// lineOf returns the line of as much of the path as the file has.
func lineOf(node *yaml.Node, path fields.Path) int {
	line := node.Line
	for _, step := range path {
		var next *yaml.Node
		for i, child := range node.Content {
			switch {
			case node.Kind == yaml.SequenceNode && strconv.Itoa(i) == step:
				next, line = child, child.Line
			case node.Kind == yaml.MappingNode && i%2 == 0 && child.Value == step:
				next, line = node.Content[i+1], child.Line
			}
		}
		if node = next; node == nil {
			break
		}
	}
	return line
}
