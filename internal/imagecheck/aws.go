package imagecheck

import (
	"strings"

	"go.yaml.in/yaml/v3"

	"intutic-gate/internal/argv"
	"intutic-gate/internal/shell"
)

// awsInputs are the flags whose value is JSON, YAML or shorthand that can name an image.
const awsInputs = "--cli-input-json|--cli-input-yaml|--container-definitions|--container-properties|--code|--source-configuration|--containers"

func aws(words []string) Deploy {
	args := argv.Spec{Flags: awsInputs + "= --image-uri= --profile= --region= --output= --query= --endpoint-url="}.Parse(words)
	starts := args.Fits("ecs register-task-definition,batch register-job-definition,lambda create-function|update-function-code," +
		"apprunner create-service|update-service,lightsail create-container-service-deployment")
	if !starts || isIdle(args) || args.Has("--generate-cli-skeleton") || args.Operand(2) == "help" {
		return Deploy{}
	}
	return Deploy{read: func(r *reader) {
		r.named(args.Values("--image-uri")...)
		for _, value := range args.Values(awsInputs) {
			r.awsInput(value)
		}
		// A list in shorthand goes on as operands.
		for _, value := range args.After(2).Operands {
			r.awsShorthand(value)
		}
	}}
}

func (r *reader) awsInput(value string) {
	text, at := value, Location{}
	switch file, isFile := strings.CutPrefix(value, "file://"); {
	case isFile:
		text, at, _ = r.input(file)
	case shell.StartsUnknown(value):
		text = r.expand(value, r.computedOutput).text.String()
	case !argv.OneOf("{*|[*", strings.TrimSpace(value)):
		r.awsShorthand(value)
		return
	}
	s := r.scanOf(at)
	for _, document := range s.parse(text) {
		if !s.computed(document) {
			s.awsImages(document)
		}
	}
}

func (r *reader) awsShorthand(value string) {
	for _, pair := range strings.FieldsFunc(value, func(c rune) bool { return strings.ContainsRune(",{}[]", c) }) {
		if key, image, set := strings.Cut(pair, "="); set && isAWSImageKey(strings.TrimSpace(key)) {
			r.named(strings.Trim(image, ` "'`))
		}
	}
}

func isAWSImageKey(key string) bool { return argv.OneOf("image|ImageUri|ImageIdentifier", key) }

func (s scan) awsImages(node *yaml.Node) {
	for _, item := range items(node) {
		for key, value := range members(item) {
			if isAWSImageKey(key.Value) && value.Kind == yaml.ScalarNode {
				s.found(value.Value, value)
			} else if !argv.OneOf("dockerLabels|tags|Tags|Variables|options", key.Value) {
				s.awsImages(value)
			}
		}
	}
}
