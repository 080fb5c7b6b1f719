package imagecheck

import (
	"context"
	"fmt"
	"os/exec"
	"slices"
	"strings"
	"testing"
	"unicode/utf16"

	"intutic-gate/internal/testtool"
)

func scanText(text string) (images []string, problems []Problem) {
	r := &reader{Checker: new(Checker), ctx: context.Background()}
	r.scanOf(Location{File: "f"}).manifests(text)
	for _, image := range r.images {
		images = append(images, fmt.Sprintf("%s %d", image.Text, image.Line))
	}
	return images, r.problems
}

const resource = "apiVersion: example.com/v1\nkind: Thing\n"

var manifestCases = []struct{ name, text, want string }{
	{"every list of a pod", "spec: {initContainers: [{image: a}], containers: [{image: b}], ephemeralContainers: [{image: c}]}", "a 1, b 1, c 1"},
	{"documents, some empty", "---\n# none\n---\n" + pod("a") + "...\n---\n" + pod("b"), "a 10, b 19"},
	{"a list", "kind: List\nitems:\n- spec: {jobTemplate: {spec: {template: {spec: {containers: [{image: a}]}}}}}", "a 3"},
	{"an alias", "x: &i a\nspec: {containers: [{image: *i}]}", "a 1"},
	{"an aliased key", "x: &k image\nspec: {containers: [{*k : a}]}", "a 2"},
	{"a merge", "x: &c {image: a}\nspec: {containers: [{<<: *c}]}", "a 1"},
	{"an overridden merge", "x: &c {image: a}\nspec: {containers: [{<<: *c, image: b}]}", "b 2"},
	{"a repeated key", "spec: {containers: [{image: a, image: b}]}", "a 1, b 1"},
	{"escapes and folds", "spec:\n  containers:\n  - \"im\\x61ge\": >-\n      a", "a 3"},
	{"JSON values in a row", "{\"containers\": [{\"image\": \"a\\/b\"}]}\n{\"containers\": [{\"\\u0069mage\": \"c\"}]}", "a/b 1, c 2"},
	{"a custom resource's pod", resource + "spec: {worker: {template: {spec: {containers: [{image: a}]}}}}", "a 3"},
	{"an operator's field", resource + "spec: {image: prometheus, thanos: {image: 'q.io/thanos:1'}, imageName: c/d}", "prometheus 3, q.io/thanos:1 3, c/d 3"},
	{"an image in parts", resource + "spec: {image: {registry: r.io, repository: a, tag: '1'}}", "r.io/a:1 3"},
	{"Tekton and Argo", resource + "spec: {steps: [{image: a}], templates: [{container: {image: b}}, {script: {image: c}}]}", "a 3, b 3, c 3"},
	{"an image volume", resource + "spec: {volumes: [{image: {reference: 'a:1'}}]}", "a:1 3"},
	{"a ConfigMap", "apiVersion: v1\nkind: ConfigMap\ndata:\n  image: a/b:c\n  pod.yaml: |\n    containers: [{image: a}]", ""},
	{"labels, variables and pictures", resource + "metadata: {labels: {image: 'a:1'}}\nspec: {image: logo.png, env: [{name: image, value: 'a:1'}]}", ""},
	{"bare names where containers stand", resource + "spec: {driver: {image: a}, proxy: {image: b, replicas: 2}, host: {image: ubuntu}}", "a 3, b 3"},
	{"Argo CD's overrides", resource + "spec: {source: {kustomize: {images: ['a=b:1', 'c:2']}}}", "b:1 3, c:2 3"},
	{"Flux's overrides", resource + "spec: {images: [{name: a, newTag: '1'}, {name: b, newName: c}]}", "a:1 3, c 3"},
	{"a cloud disk", "apiVersion: compute.gcp.upbound.io/v1beta1\nspec: {forProvider: {image: debian-cloud/debian-12}}", ""},
	{"a cloud's containers", "apiVersion: cloudrun.gcp.upbound.io/v1beta1\nspec: {forProvider: {containers: [{image: a}]}}", "a 2"},
	{"a watched repository", "apiVersion: image.toolkit.fluxcd.io/v1\nspec: {image: r.io/a}", ""},
	{"a sealed secret", "apiVersion: bitnami.com/v1alpha1\nspec: {encryptedData: {image: ab/cd}}", ""},
	{"a policy", "apiVersion: kyverno.io/v1\nkind: Policy\nspec: {rules: [{validate: {containers: [{image: '*:*'}]}}, {mutate: {containers: [{image: a}]}}]}", "a 3"},
	{"a Ceph volume", resource + "spec: {rbd: {image: pool/disk}}", ""},
	{"a schema", resource + "spec: {openAPIV3Schema: {properties: {containers: {items: {properties: {image: {type: string}}}}}}}", ""},
}

func TestManifestsYieldTheirImagesAndLines(t *testing.T) {
	t.Parallel()
	for _, c := range manifestCases {
		if images, problems := scanText(c.text); strings.Join(images, ", ") != c.want || problems != nil {
			t.Errorf("%s: got %q and %v, want %q", c.name, images, problems, c.want)
		}
	}
}

func aliasBomb() string {
	text := "a0: &a0 [x, x, x, x, x, x, x, x, x]\n"
	for i := 1; i < 30; i++ {
		text += fmt.Sprintf("a%d: &a%[1]d [%s]\n", i, strings.Repeat(fmt.Sprintf("*a%d, ", i-1), 9))
	}
	return text
}

func TestUnusableManifestsAreRefused(t *testing.T) {
	t.Parallel()
	for text, want := range map[string]string{
		aliasBomb():                            "aliases expand",
		"a: &a {<<: *a}":                       "aliases expand",
		strings.Repeat("[", 100_000):           "depth",
		pod("a") + "---\nkind: [":              "not usable YAML",
		"just words":                           "no keys",
		pod("{{ .Values.image }}"):             "template",
		"containers: [{!!binary aW1hZ2U=: a}]": "not plain text",
	} {
		if _, problems := scanText(text); len(problems) == 0 || !strings.Contains(problems[0].Message, want) {
			t.Errorf("%.40q: got %v, want %q", text, problems, want)
		}
	}
}

func inUTF16(text string) string {
	var data []byte
	for _, unit := range utf16.Encode([]rune("\uFEFF" + text)) {
		data = append(data, byte(unit), byte(unit>>8))
	}
	return string(data)
}

func savedForms(text string) map[string]string {
	return map[string]string{
		"plain": text, "bom": "\uFEFF" + text, "crlf": strings.ReplaceAll(text, "\n", "\r\n"), "utf16": inUTF16(text), "unended": strings.TrimSpace(text),
	}
}

func TestManifestsAreReadHoweverTheyAreSaved(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	for name, text := range savedForms(pod("nginx")) {
		p.write(name+".yaml", text)
		p.expect("kubectl apply -f "+name+".yaml", "E_UNPINNED_LATEST: "+name+".yaml:7: nginx")
	}
}

// Where YAML parsers differ, the image that kubectl would send must be among those found.
func TestKubectlSeesNoImageThatIsMissed(t *testing.T) {
	t.Parallel()
	kubectl, p := testtool.Require(t, "kubectl"), newProject(t)
	const head = "apiVersion: v1\nkind: Pod\nmetadata: {name: x}\nbase: &c {name: x, image: merged}\n"
	for _, text := range []string{
		head + "spec: {containers: [{<<: *c, image: own}]}",
		head + "spec: {containers: [{image: own, <<: *c}]}",
		head + "spec: {containers: [{<<: [{image: first}, *c]}]}",
		head + "spec: {containers: [{image: first, image: second}]}",
		head + "spec: {containers: [{image: first}]}\nspec: {containers: [{image: second}]}",
		head + "spec: {containers: [{!!merge x: *c, image: own}]}",
		head + "spec: {!!merge containers: [{image: own}]}",
		head + "spec: {containers: [{! <<: *c}]}",
		head + "spec: {containers: [{! '<<': *c}]}",
		pod("first") + "--- # more\n" + pod("second"),
		inUTF16(pod("wide")),
	} {
		p.write("pod.yaml", text)
		command := exec.Command(kubectl, "label", "--local", "-f", p.dir+"/pod.yaml", "a=b", "-o", `jsonpath={.spec.containers[*].image}{" "}`)
		command.Env = p.checker().environment(nil)
		sent, err := command.Output()
		if err != nil {
			t.Fatalf("%q: %v", text, err)
		}
		found, problems := scanText(text)
		for _, image := range strings.Fields(string(sent)) {
			if problems == nil && !slices.ContainsFunc(found, func(f string) bool { return strings.HasPrefix(f, image+" ") }) {
				t.Errorf("%q: kubectl sends %s, but only %q were found", text, image, found)
			}
		}
	}
}

// No text can hide the pod that follows it: the image is found, or the file is refused.
func FuzzManifest(f *testing.F) {
	for _, c := range manifestCases {
		f.Add(c.text)
	}
	f.Add(aliasBomb())
	f.Add(`[{"op": "add", "path": "/spec/containers/0/image", "value": "a"}]`)
	f.Fuzz(func(t *testing.T, text string) {
		r := &reader{Checker: new(Checker), ctx: t.Context(), list: NewAllowlist()}
		r.scanOf(Location{}).patch(text)
		r.scanOf(Location{}).manifests(text)
		if judged := len(r.images) + len(r.problems); len(r.judge()) != judged {
			t.Errorf("an empty allowlist approved one of %v", r.images)
		}
		if strings.HasPrefix(text, "\xff\xfe") || strings.HasPrefix(text, "\xfe\xff") {
			return // in UTF-16, the pod's bytes spell something else
		}
		images, problems := scanText(text + "\n---\n" + pod("last"))
		if problems == nil && (images == nil || !strings.HasPrefix(images[len(images)-1], "last ")) {
			t.Errorf("the last pod was missed: %q", images)
		}
	})
}
