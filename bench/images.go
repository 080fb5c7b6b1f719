package main

import (
	"fmt"
	"strings"
)

func imageRows(typical *workload) []row {
	const piped = "kubectl apply -f - <<'EOF'\napiVersion: v1\nkind: Service\nmetadata: {name: api}\nEOF"
	rows := []row{
		{"Deploy of a here-document", wallTime, check(bash(piped)).in(manifests(1)), 1.5, typical},
		{"Refusal of an unpinned image", wallTime, check(bash("kubectl apply -f unapproved.yaml")).refusedBy("E_UNPINNED_LATEST").in(manifests(1)), 1.5, typical},
		{"Refusal of a YAML alias bomb", wallTime, check(bash("kubectl apply -f bomb.yaml")).refusedBy("aliases expand").in(aliasBomb()), 1.5, typical},
		{"No deploy, beside 2,000 approved images", wallTime, check(bash("kubectl get pods")).in(manifests(2000)), 1.3, typical},
	}
	return append(rows, tenfold("Deploy of 2,000 manifests in one file", 2000, func(n int) *workload {
		return check(bash("kubectl apply -f all.yaml")).in(joinedManifests(n))
	})...)
}

// aliasBomb has a manifest of thirty lines that expands to 9^30 values.
func aliasBomb() setting {
	s, text := manifests(1), "a0: &a0 x\n"
	for i := range 30 {
		text += fmt.Sprintf("a%d: &a%[1]d [%s]\n", i+1, strings.Repeat(fmt.Sprintf("*a%d, ", i), 9))
	}
	s.files["project/bomb.yaml"] = text
	return s
}

func joinedManifests(n int) setting {
	s, documents := manifests(n), make([]string, n)
	for i := range documents {
		name := fmt.Sprintf("project/k8s/app-%d.yaml", i)
		documents[i] = s.files[name]
		delete(s.files, name)
	}
	s.files["project/all.yaml"] = strings.Join(documents, "---\n")
	return s
}
