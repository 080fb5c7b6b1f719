package main

import (
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"strings"
	"time"
)

// generatedRules makes n rules from the shapes in turn. Each gets its own ID and NAME,
// and one of several TOOLs, among them the git that the typical call runs.
func generatedRules(n int, shapes ...string) []string {
	tools := []string{"git", "kubectl", "terraform", "aws", "docker", "helm", "psql", "npm", "gcloud", "make", "ansible"}
	services := []string{"billing", "cart", "search", "ledger", "mailer", "audit", "reports", "identity", "catalogue", "refunds", "tax", "stock", "media"}
	rules := make([]string, n)
	for i := range rules {
		names := strings.NewReplacer("ID", fmt.Sprint("rule-", i), "TOOL", tools[i%len(tools)], "NAME", fmt.Sprint(services[i%len(services)], "-", i))
		rules[i] = names.Replace(shapes[i%len(shapes)])
	}
	return rules
}

// snapshot is a verified snapshot of n rules of every subject and severity.
func snapshot(n int) setting {
	rules := generatedRules(n-1,
		"sop.ID\tblock\t-\tcommand\tNAME must not be deleted\t TOOL (delete|destroy|remove) .*NAME ",
		"sop.ID\thold\ti\tcommand\tNAME holds customer data\t(drop|truncate) +table +(if exists +)?NAME ",
		"sop.ID\tblock\t-\ttarget\tThe keys of NAME are managed elsewhere\t/services/NAME/(secrets|certs)/[^/]+\\.(pem|key) ",
		"sop.ID\twarn\ts\tany\tNAME was forced\t TOOL .* --force .*NAME | NAME .* --no-verify ",
		"sop.ID\tblock\t-\ttool\tNAME is read-only\t mcp__NAME__(delete|purge)_[a-z_]+ ",
		"sop.ID\thold\ti\tphrase\tReleases of NAME are reviewed\tTOOL rollout NAME|promote NAME",
		"sop.ID\tshadow\t-\taction\tNAME is watching releases\t action:(deploy|publish) ",
		"sop.ID\tblock\t-\ttool\tNAME is rehearsed first\t (Bash|Shell) \t"+`^(?=[\s\S]*NAME)(?![\s\S]*\-\-dry\-run)`,
	)
	rules = append(rules, "sop.last-rule\tblock\t-\tcommand\tPurges are reviewed\t shopctl purge ")
	for i, rule := range rules {
		// A seventh column is an argument clause, which the file holds in base64.
		if columns := strings.Split(rule, "\t"); len(columns) == 7 {
			columns[6] = base64.StdEncoding.EncodeToString([]byte(columns[6]))
			rules[i] = strings.Join(columns, "\t")
		}
	}
	body := strings.Join(rules, "\n")
	digest := sha256.Sum256([]byte(body))
	header := fmt.Sprintf("#digest %x\n#generated %s\n", digest[:16], time.Now().UTC().Format("2006-01-02T15:04:05.000Z"))
	return setting{
		files: map[string]string{"home/.intutic/hooks/policy-snapshot.rules": header + body + "\n"},
		proof: check(bash("shopctl purge")).refusedBy("last-rule"),
	}
}

// policy is a project's policy.yaml of n rules.
func policy(n int) setting {
	rules := generatedRules(n-1,
		`  - {id: ID, action: block, reason: NAME must not be deleted, command: TOOL delete NAME --force}`,
		`  - {id: ID, action: block, reason: The migrations of NAME are fixed, writes: ["services/NAME/migrations/**"]}`,
		`  - {id: ID, action: warn, reason: Outside mail, tools: ["mcp__NAME__*"], where: '"to":"(?!.*@NAME\.example\.com)'}`,
		"  - id: ID\n    action: hold\n    reason: Releases of NAME are reviewed\n    command: TOOL push NAME",
		`  - {id: ID, action: hold, reason: NAME holds customer data, tools: [Bash], where: '(drop|truncate) +table +NAME\b'}`,
	)
	rules = append(rules, "  - {id: last-rule, action: block, reason: Purges are reviewed, command: shopctl purge}")
	return setting{
		files: map[string]string{"project/.intutic/policy.yaml": "version: 1\nrules:\n" + strings.Join(rules, "\n") + "\n"},
		proof: check(bash("shopctl purge")).refusedBy("last-rule"),
	}
}

const deployment = `apiVersion: apps/v1
kind: Deployment
metadata:
  name: %[1]s
spec:
  replicas: 2
  selector:
    matchLabels: {app: %[1]s}
  template:
    metadata:
      labels: {app: %[1]s}
    spec:
      containers:
        - name: app
          image: %[2]s
          ports:
            - containerPort: 8080
`

// manifests is n deployments in k8s/, each of its own approved image.
func manifests(n int) setting {
	const registry = "registry.example.com/shop/"
	files := map[string]string{"project/unapproved.yaml": fmt.Sprintf(deployment, "unapproved", registry+"app-0:latest")}
	approved := make([]string, n)
	for i := range approved {
		name := fmt.Sprint("app-", i)
		digest := fmt.Sprintf("sha256:%x", sha256.Sum256([]byte(name)))
		files["project/k8s/"+name+".yaml"] = fmt.Sprintf(deployment, name, registry+name+"@"+digest)
		approved[i] = fmt.Sprintf(`%q: {"approved_digests": [%q]}`, registry+name, digest)
	}
	files["project/.intutic/image-allowlist.json"] = fmt.Sprintf(
		`{"require_digest": true, "registries_allowed": [%q], "images": {%s}}`, registry, strings.Join(approved, ",\n"))
	return setting{files: files, proof: check(bash("kubectl apply -f unapproved.yaml")).refusedBy("app-0:latest")}
}

func heldPurges() setting {
	return setting{files: map[string]string{"project/.intutic/policy.yaml": "rules: [{id: purges, action: hold, command: shopctl purge}]\n"}}
}
