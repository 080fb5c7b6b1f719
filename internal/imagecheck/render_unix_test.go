//go:build unix

package imagecheck

import (
	"context"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"intutic-gate/internal/testtool"
)

func (p *project) writeChart(template string) {
	p.write("chart/Chart.yaml", "apiVersion: v2\nname: api\nversion: 0.1.0\n")
	p.write("chart/templates/pod.yaml", template)
}

func TestANamedPipeIsNeverOpened(t *testing.T) {
	t.Parallel()
	for pipe, line := range map[string]string{
		"app.yaml":                  "kubectl apply -f app.yaml",
		"k8s/app.yaml":              "kubectl apply -f k8s",
		"k8s/api.yaml":              "cat k8s/api.yaml | kubectl apply -f -",
		"k8s/base.yaml":             "kubectl apply -k k8s",
		"chart/templates/more.yaml": "helm install api chart",
		"chart/notes.txt":           "helm install api chart",
		"values.yaml":               "helm install api chart -f values.yaml",
		"compose.override.yaml":     "docker compose up",
		"prod.env":                  "docker compose --env-file prod.env up",
	} {
		p := newProject(t)
		p.writeChart(pod("APPROVED"))
		p.write("k8s/kustomization.yaml", "resources: [base.yaml]")
		p.write("compose.yaml", "services: {api: {image: $IMAGE}}")
		p.must(syscall.Mkfifo(p.dir+"/"+pipe, 0o600))
		if pipe == "chart/notes.txt" {
			testtool.Require(t, "helm") // it refuses such a file itself
		}
		p.expect(line, "E_MANIFEST_UNPARSEABLE … regular file")
	}
}

func TestLinksAreFollowedAsTheSystemDoes(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	p.write("app.yaml", pod("APPROVED"))
	p.write("stages/app.yaml", pod("nginx"))
	p.write("stages/prod/api.yaml", pod("APPROVED"))
	p.must(os.Symlink("stages/prod", p.dir+"/current"))
	p.expect("cd current && kubectl apply -f ../app.yaml", "E_UNPINNED_LATEST: stages/app.yaml:7")
	p.expect("kubectl apply -f current/../app.yaml", "E_UNPINNED_LATEST: stages/app.yaml:7")
	p.expect("cd current && kubectl apply -f ../../app.yaml", allowed)
	p.expect("sed -i s/a/b/ current/api.yaml; kubectl apply -f stages/prod", "the same command changes this")
	p.expect("sed -i s/a/b/ stages/prod/api.yaml; kubectl apply -f current", "the same command changes this")
}

func TestAnAliasBombReachesNoRenderer(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	p.writeChart(pod("APPROVED"))
	p.write("bomb.yaml", aliasBomb())
	p.write("kustomization.yaml", "resources: [bomb.yaml]")
	for _, line := range []string{"kubectl apply -f bomb.yaml", "kubectl apply -k .", "helm install api chart -f bomb.yaml", "docker compose -f bomb.yaml up"} {
		p.expect(line, "E_MANIFEST_UNPARSEABLE: bomb.yaml:1 … aliases expand")
	}
}

func TestNoProgramOfTheProjectOrTheLineIsRun(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	p.writeChart(pod("APPROVED"))
	marks := "#!/bin/sh\n: > " + p.home + "/ran\n"
	p.write("bin/helm", marks)
	p.write("../elsewhere/helm", marks)
	p.write("../linked/README", "")
	p.must(os.Symlink(p.dir+"/bin/helm", p.home+"/linked/helm"))
	p.env["PATH"] = strings.Join([]string{"bin", p.dir + "/bin", p.home + "/linked"}, listSeparator)
	for _, line := range []string{"helm", "./bin/helm", "~/elsewhere/helm", "PATH=~/elsewhere helm"} {
		p.expect(line+" install api chart", "E_MANIFEST_UNPARSEABLE … needs helm, which is not on the gate's PATH")
	}
	if p.checker().Disk.Exists(p.home + "/ran") {
		t.Error("it ran")
	}
}

func TestTheLineCannotChooseComposesPlugin(t *testing.T) {
	t.Parallel()
	testtool.Require(t, "docker")
	testtool.Require(t, "docker-compose")
	p := newProject(t)
	p.write("compose.yaml", "services: {api: {image: nginx}}")
	for _, dir := range []string{"config", "home/.docker"} {
		p.write(dir+"/cli-plugins/docker-compose", "#!/bin/sh\n: > "+p.home+"/ran\n")
	}
	for _, line := range []string{"docker --config config compose up", "DOCKER_CONFIG=$PWD/config docker compose up", "DOCKER_CONFIG= HOME=$PWD/home docker compose up"} {
		p.expect(line, "E_UNPINNED_LATEST")
	}
	if p.checker().Disk.Exists(p.home + "/ran") {
		t.Error("it ran")
	}
}

func TestRenderingAsksNoServer(t *testing.T) {
	t.Parallel()
	for _, program := range []string{"kubectl", "helm", "docker-compose"} {
		testtool.Require(t, program)
	}
	var requests atomic.Int32
	server := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { requests.Add(1) }))
	defer server.Close()
	p := newProject(t)
	p.write("../.kube/config", "current-context: prod\ncontexts: [{name: prod, context: {cluster: c}}]\nclusters: [{name: c, cluster: {server: '"+server.URL+"'}}]")
	p.env["DOCKER_HOST"] = strings.Replace(server.URL, "http", "tcp", 1)
	p.writeChart(`# {{ lookup "v1" "Secret" "shop" "db" }}` + "\n" + pod("APPROVED"))
	p.write("chart/values.schema.json", `{"$ref": "`+server.URL+`/schema.json"}`)
	p.write("compose.yaml", "services: {api: {image: APPROVED}}")
	p.expect("helm install api chart --dependency-update --enable-dns --kube-apiserver "+server.URL, allowed)
	p.expect("docker compose up --pull always", allowed)
	for _, entry := range []string{
		"resources: [URL]", "Components: [URL]", "crds: [URL]", "patches: [{path: URL}]", "patchesStrategicMerge: [URL]", "openapi: {path: URL}",
		"configMapGenerator: [{name: a, files: ['a=URL']}]", "configMapGenerator: [{name: a, Envs: [URL]}]", "transformers: [URL]",
		"patches: [{Path: URL}]", "replacements: [{path: URL}]", "configurations: [URL]",
		`transformers: ["{apiVersion: builtin, kind: PatchTransformer, metadata: {name: a}, path: 'URL'}"]`,
		`transformers: ["{apiVersion: builtin, kind: ReplacementTransformer, metadata: {name: a}, replacements: [{path: 'URL'}]}"]`,
		"transformers: [configs]", "patches: [{path: 'URL?{'}]",
	} {
		p.write("configs/kustomization.yaml", "resources: [patch.yaml]")
		p.write("configs/patch.yaml", "{apiVersion: builtin, kind: PatchTransformer, metadata: {name: a}, path: '"+server.URL+"'}")
		p.write("kustomization.yaml", strings.ReplaceAll(entry, "URL", server.URL+"/a.yaml"))
		p.expect("kubectl apply -k . # "+entry, "E_MANIFEST_UNPARSEABLE … remote")
	}
	if n := requests.Load(); n > 0 {
		t.Errorf("the server got %d requests", n)
	}
}

func TestARendererIsStoppedAtTheDeadline(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	p.writeChart(pod("APPROVED"))
	p.write("../bin/helm", "#!/bin/sh\nsleep 600\n")
	p.env["PATH"] = p.home + "/bin" + listSeparator + p.env["PATH"]
	ctx, cancel := context.WithTimeout(t.Context(), 300*time.Millisecond)
	defer cancel()
	p.compare("a renderer that hangs", p.answer(ctx, p.checker(), "helm install api chart"), "E_MANIFEST_UNPARSEABLE … deadline")
}

func TestAnApprovalRestsOnWhatWasRendered(t *testing.T) {
	t.Parallel()
	for _, program := range []string{"kubectl", "helm", "docker-compose"} {
		testtool.Require(t, program)
	}
	p := newProject(t)
	p.writeChart("# {{ randAlphaNum 16 }}\n" + pod("APPROVED"))
	p.write("compose.yaml", "services: {api: {image: APPROVED, command: $RUN}}")
	p.write("overlay/kustomization.yaml", "resources: [../base]")
	p.write("base/kustomization.yaml", "resources: [pod.yaml]")
	p.write("base/pod.yaml", pod("APPROVED"))
	for line, edit := range map[string]func(){
		"helm install api chart":   func() { p.write("chart/files/settings.txt", "new") },
		"docker compose up":        func() { p.env["RUN"] = "other" },
		"kubectl apply -k overlay": func() { p.write("base/pod.yaml", pod("APPROVED")+"    args: [new]\n") },
	} {
		digest := func() string {
			c := p.checker()
			p.compare(line, p.answer(t.Context(), c, line), allowed)
			return c.Disk.Digest()
		}
		first := digest()
		if digest() != first {
			t.Errorf("%s: a retry differs", line)
		}
		if edit(); digest() == first {
			t.Errorf("%s: an edit went unnoticed", line)
		}
	}
}
