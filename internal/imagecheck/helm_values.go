package imagecheck

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"intutic-gate/internal/argv"
	"intutic-gate/internal/shell"
)

// carriedKeys name the values that a chart copies into its output without
// deciding anything by them. Only these can be rendered with a stand-in.
const carriedKeys = "*password*|*secret*|*token*|*key|*url|*uri|*dsn|*host|*hostname|*domain|*annotations.*|*labels.*|*env.*|*envvars*|" +
	"*sha|*commit|*revision|*timestamp|*image|*repository|*registry|*tag|*digest"

func (r *reader) valuesFile(arg string, job *rendering) string {
	text, name := r.handOver(arg, job)
	at := Location{File: "stdin"}
	if !isStream(arg) {
		at = r.in(r.run.Path(arg))
	}
	values := map[string]Image{}
	r.flattenValues(values, text, at)
	for _, key := range slices.Sorted(maps.Keys(values)) {
		r.checkComputed(key, values[key].Text)
	}
	return name
}

func (r *reader) checkComputedValues(pairs string) {
	for pair := range strings.SplitSeq(pairs, ",") {
		key, value, _ := strings.Cut(pair, "=")
		r.checkComputed(key, value)
	}
}

func (r *reader) checkComputed(key, value string) {
	if shell.HasUnknown(key) || shell.HasUnknown(value) && !argv.OneOf(carriedKeys, strings.ToLower(key)) {
		r.fail(Location{}, "the value %s is computed, and may decide which images the chart starts; write it out", r.quote(strings.Trim(key+"="+value, "=")))
	}
}

// flattenValues adds each value of a file under its dotted path.
func (r *reader) flattenValues(values map[string]Image, text string, at Location) {
	var add func(key string, node *yaml.Node)
	add = func(key string, node *yaml.Node) {
		switch node.Kind {
		case yaml.MappingNode:
			for name, value := range members(node) {
				add(strings.TrimPrefix(key+"."+name.Value, "."), value)
			}
		case yaml.SequenceNode:
			for i, item := range items(node) {
				add(key+"["+strconv.Itoa(i)+"]", item)
			}
		default:
			if node.Tag != "!!null" {
				values[key] = Image{node.Value, r.scanOf(at).locate(node.Line)}
			}
		}
	}
	for _, document := range r.scanOf(at).parse(text) {
		add("", document)
	}
}

// givenValues returns what the command's own files and flags set.
func (r *reader) givenValues(args argv.Args) map[string]Image {
	values := map[string]Image{}
	for _, arg := range listed(args.Values("--values")) {
		text, at, _ := r.input(arg)
		r.flattenValues(values, text, at)
	}
	for _, pair := range args.Values("--set-json") {
		if key, value, _ := strings.Cut(pair, "="); !strings.HasPrefix(pair, "{") {
			pair = "{" + strconv.Quote(key) + ": " + value + "}"
		}
		r.flattenValues(values, pair, Location{})
	}
	for _, pair := range slices.Concat(listed(args.Values("--set|--set-string")), args.Values("--set-literal")) {
		key, value, _ := strings.Cut(pair, "=")
		values[key] = Image{Text: value}
	}
	for _, pair := range listed(args.Values("--set-file")) {
		key, _, _ := strings.Cut(pair, "=")
		values[key] = Image{Text: standIn}
	}
	return values
}

// imageOverrides judges the images that a command sets on a chart that is passed
// unread: the approval covers only those that the chart brings.
func (r *reader) imageOverrides(args argv.Args) {
	values, done := r.givenValues(args), map[string]bool{}
	for _, key := range slices.Sorted(maps.Keys(values)) {
		value, lower := values[key], strings.ToLower(key)
		parent := key[:max(0, strings.LastIndexByte(key, '.'))]
		switch {
		case shell.HasUnknown(key) || key == "":
			r.checkComputed(key, value.Text)
		case value.Text == "" || done[parent]:
		case strings.HasSuffix(lower, "image") && !argv.OneOf("true|false", value.Text):
			r.images = append(r.images, value)
		case argv.OneOf("*image.repository|*image.registry|*image.tag|*image.digest|*image.name|*imageregistry|*imagetag", lower):
			done[parent] = strings.HasSuffix(strings.ToLower(parent), "image")
			if value.Text = joinImage(func(part string) string { return values[parent+"."+part].Text }); value.Text != "" && done[parent] {
				r.images = append(r.images, value)
			} else {
				r.fail(value.Location, "%s changes a part of an image in a chart that is not read; set its repository and digest too, or download the chart", r.quote(key))
			}
		}
	}
}
