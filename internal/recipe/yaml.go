package recipe

import (
	"cmp"
	"iter"

	"go.yaml.in/yaml/v3"
)

// members yields a mapping's entries in order. Any other node, or nil, has none.
func members(node *yaml.Node) iter.Seq2[string, *yaml.Node] {
	return func(yield func(string, *yaml.Node) bool) {
		for i := 0; node != nil && node.Kind == yaml.MappingNode && i+1 < len(node.Content); i += 2 {
			if value := node.Content[i+1]; !yield(node.Content[i].Value, cmp.Or(value.Alias, value)) {
				return
			}
		}
	}
}

func member(node *yaml.Node, name string) *yaml.Node {
	for key, value := range members(node) {
		if key == name {
			return value
		}
	}
	return nil
}

// items returns a list's entries. A scalar is a list of one.
func items(node *yaml.Node) []*yaml.Node {
	switch {
	case node == nil || node.Kind == yaml.MappingNode:
		return nil
	case node.Kind == yaml.ScalarNode:
		return []*yaml.Node{node}
	}
	return node.Content
}

func text(node *yaml.Node) string {
	if node == nil || cmp.Or(node.Alias, node).Kind != yaml.ScalarNode {
		return ""
	}
	return cmp.Or(node.Alias, node).Value
}
