package secrets

import (
	"path"
	"strings"
)

// A place is the end of a path, in lower case, and what is kept there.
type place struct{ tail, what string }

var knownFiles = []place{
	{"/.aws/credentials", "AWS credentials"},
	{"/.s3cfg", "S3 credentials"},
	{"/.boto", "cloud storage credentials"},
	{"/rclone/rclone.conf", "rclone credentials"},
	{"/gcloud/credentials.db", "Google Cloud credentials"},
	{"/gcloud/access_tokens.db", "Google Cloud credentials"},
	{"/application_default_credentials.json", "Google Cloud credentials"},
	{"/.azure/accesstokens.json", "Azure credentials"},
	{"/.azure/msal_token_cache.json", "Azure credentials"},
	{"/.azure/msal_token_cache.bin", "Azure credentials"},
	{"/.azure/service_principal_entries.json", "Azure credentials"},
	{"/doctl/config.yaml", "a DigitalOcean token"},
	{"/.fly/config.yml", "a Fly.io token"},
	{"/com.vercel.cli/auth.json", "a Vercel token"},
	{"/.wrangler/config/default.toml", "a Cloudflare token"},
	{"/.databrickscfg", "a Databricks token"},
	{"/.kube/config", "a kubeconfig"},
	{"/etc/kubernetes/admin.conf", "a kubeconfig"},
	{"/k3s/k3s.yaml", "a kubeconfig"},
	{"/.docker/config.json", "registry credentials"},
	{"/.dockercfg", "registry credentials"},
	{"/containers/auth.json", "registry credentials"},
	{"/helm/registry/config.json", "registry credentials"},
	{"/gh/hosts.yml", "a GitHub token"},
	{"/github cli/hosts.yml", "a GitHub token"},
	{"/.config/hub", "a GitHub token"},
	{"/glab-cli/config.yml", "a GitLab token"},
	{"/.git-credentials", "Git credentials"},
	{"/.config/git/credentials", "Git credentials"},
	{"/.netrc", "saved passwords"},
	{"/_netrc", "saved passwords"},
	{"/.authinfo", "saved passwords"},
	{"/.htpasswd", "password hashes"},
	{"/.pgpass", "database passwords"},
	{"/pgpass.conf", "database passwords"},
	{"/.my.cnf", "database passwords"},
	{"/.mylogin.cnf", "database passwords"},
	{"/.pypirc", "a PyPI token"},
	{"/pypoetry/auth.toml", "a PyPI token"},
	{"/.cargo/credentials", "a crates.io token"},
	{"/.cargo/credentials.toml", "a crates.io token"},
	{"/.gem/credentials", "a RubyGems key"},
	{"/composer/auth.json", "Composer credentials"},
	{"/.composer/auth.json", "Composer credentials"},
	{"/huggingface/token", "a Hugging Face token"},
	{"/.huggingface/token", "a Hugging Face token"},
	{"/kaggle.json", "a Kaggle key"},
	{"/.vault-token", "a Vault token"},
	{"/.vault_pass", "an Ansible Vault password"},
	{"/.vault_pass.txt", "an Ansible Vault password"},
	{"/credentials.tfrc.json", "Terraform credentials"},
	{"/.terraformrc", "Terraform credentials"},
	{"/.pulumi/credentials.json", "Pulumi credentials"},
	{"/sops/age/keys.txt", "an age secret key"},
	{"/secring.gpg", "a GnuPG private key"},
	{"/config/master.key", "a Rails master key"},
	{"/etc/shadow", "password hashes"},
	{"/etc/shadow-", "password hashes"},
	{"/etc/gshadow", "password hashes"},
	{"/etc/master.passwd", "password hashes"},
	{"/.intutic/credentials.json", "Intutic credentials"},
	{"/.claude/.credentials.json", "a coding agent's credentials"},
	{"/.codex/auth.json", "a coding agent's credentials"},
	{"/.gemini/oauth_creds.json", "a coding agent's credentials"},
	{"/.qwen/oauth_creds.json", "a coding agent's credentials"},
	{"/opencode/auth.json", "a coding agent's credentials"},
	{"/cursor/auth.json", "a coding agent's credentials"},
	{"/github-copilot/hosts.json", "a coding agent's credentials"},
	{"/github-copilot/apps.json", "a coding agent's credentials"},
	{"/login data", "a browser's password store"},
	{"/default/cookies", "a browser's cookies"},
	{"/network/cookies", "a browser's cookies"},
	{"/cookies.sqlite", "a browser's cookies"},
	{"/key4.db", "a browser's password store"},
}

// homeFiles hold tokens in a home folder, and only settings in a project.
var homeFiles = []place{
	{".npmrc", "an npm token"},
	{".yarnrc.yml", "an npm token"},
}

// secretFolders hold nothing but secrets, under names of any kind.
var secretFolders = []place{
	{"/.aws/sso/cache/", "AWS credentials"},
	{"/.aws/cli/cache/", "AWS credentials"},
	{"/gcloud/legacy_credentials/", "Google Cloud credentials"},
	{"/private-keys-v1.d/", "a GnuPG private key"},
	{"/.password-store/", "a password store"},
	{"/.local/share/keyrings/", "a password store"},
	{"/library/keychains/", "a password store"},
	{"/etc/ssl/private/", "a private key"},
	{"/run/secrets/", "a mounted secret"},
}

// mixedFolders hold secrets among other files.
var mixedFolders = []place{
	{"/.ssh", "SSH private keys"},
	{"/.aws", "AWS credentials"},
	{"/.aws/sso", "AWS credentials"},
	{"/.aws/cli", "AWS credentials"},
	{"/.gnupg", "GnuPG private keys"},
	{"/.kube", "Kubernetes credentials"},
	{"/.config/gcloud", "Google Cloud credentials"},
	{"/.config/gh", "a GitHub token"},
	{"/.config/sops", "an age secret key"},
	{"/.config/sops/age", "an age secret key"},
	{"/.config/rclone", "rclone credentials"},
	{"/.config/github-copilot", "a coding agent's credentials"},
}

// homeFolders are mixedFolders whose names projects use too.
var homeFolders = []place{
	{".docker", "registry credentials"},
	{".azure", "Azure credentials"},
}

// Folder reports whether reading everything under a folder gives secrets
// away, and which. The path is as for File.
func Folder(folder string) (what string, ok bool) {
	folder = strings.ToLower(folder)
	if isSampleFolder(folder + "/") {
		return "", false
	}
	for _, p := range secretFolders {
		if strings.HasSuffix(folder+"/", p.tail) {
			return p.what, true
		}
	}
	if strings.Contains(folder, "/run/secrets/") && hasAnySuffix(folder, "/kubernetes.io", "/serviceaccount") {
		return "a service account token", true
	}
	return lookUp(folder, mixedFolders, homeFolders)
}

func knownFile(dir, name string) (what string, ok bool) {
	if name == "logins.json" {
		return when(containsAny(dir, "firefox", "thunderbird"), "a browser's password store")
	}
	return lookUp(dir+name, knownFiles, homeFiles)
}

func lookUp(file string, anywhere, atHome []place) (what string, ok bool) {
	for _, p := range anywhere {
		if strings.HasSuffix(file, p.tail) {
			return p.what, true
		}
	}
	for _, p := range atHome {
		if path.Base(file) == p.tail && isHome(path.Dir(file)) {
			return p.what, true
		}
	}
	return "", false
}

func isHome(dir string) bool {
	parent := path.Base(path.Dir(dir))
	return parent == "home" || parent == "users" || hasAnySuffix(dir, "/root", "/home", "~")
}

func inSecretFolder(dir, name string) (what string, ok bool) {
	if strings.Contains(dir, "/.ssh/") {
		harmless := hasAnySuffix(name, ".pub", ".conf", ".config", ".sock", ".d") || hasAnySuffix(dir, "/config.d/", "/conf.d/") ||
			hasAnyPrefix(name, "config", "known_hosts", "authorized_", "allowed_signers") || name == "rc" || name == "sockets"
		return when(!harmless, "an SSH private key")
	}
	for _, p := range secretFolders {
		if strings.Contains(dir, p.tail) {
			return when(name != "namespace" && !hasAnySuffix(name, ".crt", ".pub"), p.what)
		}
	}
	return "", false
}
