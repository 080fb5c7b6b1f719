package secrets

import (
	"path"
	"slices"
	"strings"
)

// File reports whether a clean, absolute, slash-separated path names a file
// that holds secrets, and what it is, such as "an SSH private key". The path
// may be on any machine and under any user's home. Case is ignored, as the
// file systems of macOS and Windows ignore it.
func File(file string) (what string, ok bool) {
	file = strings.ToLower(file)
	dir, name := path.Split(file)
	if isSampleFolder(dir) {
		return "", false
	}
	if isEnvName(name) {
		return "an environment file", true
	}
	if isTemplate(name) {
		return "", false
	}
	name = trimBackup(name)
	if what, ok := knownFile(dir, name); ok {
		return what, true
	}
	if isSourceOrDoc(name) {
		return "", false
	}
	if what, ok := inSecretFolder(dir, name); ok {
		return what, true
	}
	return byName(dir, name)
}

// IsEnvFile reports whether path names a file of real environment values,
// such as .env or prod.env, rather than a template for one.
func IsEnvFile(file string) bool {
	dir, name := path.Split(strings.ToLower(file))
	return isEnvName(name) && !isSampleFolder(dir)
}

func isEnvName(name string) bool {
	name = trimBackup(name)
	if !hasAnyPrefix(name, ".env.", ".env-", ".env_", ".envrc.", ".dev.vars") && !hasAnySuffix(name, ".env", ".envrc", ".env.local", ".flaskenv") {
		return false
	}
	return !isTemplate(name) && !isSourceOrDoc(name) && !hasAnySuffix(name, ".vault", ".enc", ".gpg", ".age") &&
		name != "process.env" && name != "import.meta.env" && name != "go.env"
}

func isTemplate(name string) bool {
	return hasWord(name, "example", "examples", "sample", "template", "tmpl", "tpl", "dist", "defaults", "schema", "j2", "skel", "stub")
}

// hasWord reports whether one of words stands in a file name, between punctuation.
func hasWord(name string, words ...string) bool {
	for word := range strings.FieldsFuncSeq(name, func(r rune) bool { return r == '.' || r == '-' || r == '_' }) {
		if slices.Contains(words, word) {
			return true
		}
	}
	return false
}

func trimBackup(name string) string {
	name = strings.TrimSuffix(name, "~")
	switch ext := path.Ext(name); ext {
	case ".bak", ".backup", ".old", ".orig", ".save":
		return strings.TrimSuffix(name, ext)
	}
	return name
}

func isSourceOrDoc(name string) bool {
	switch path.Ext(name) {
	case ".ts", ".tsx", ".mts", ".cts", ".js", ".jsx", ".mjs", ".cjs", ".go", ".py", ".pyi", ".rb", ".rs", ".java", ".kt",
		".cs", ".c", ".h", ".cpp", ".swift", ".ex", ".exs", ".tf", ".md", ".mdx", ".rst", ".adoc", ".html":
		return true
	}
	return false
}

// isSampleFolder reports whether dir holds test data or other people's packages.
func isSampleFolder(dir string) bool {
	return containsAny(dir, "/testdata/", "/test-data/", "/test_data/", "/fixtures/", "/__fixtures__/", "/test-fixtures/",
		"/node_modules/", "/site-packages/", "/pkg/mod/", "/src/test/resources/")
}

// byName knows the files that are secret wherever they lie.
func byName(dir, name string) (what string, ok bool) {
	ext := path.Ext(name)
	stem := strings.TrimSuffix(name, ext)
	switch {
	case hasAnyPrefix(name, "id_rsa", "id_dsa", "id_ecdsa", "id_ed25519") && ext != ".pub", ext == ".ppk",
		strings.HasPrefix(name, "ssh_host_") && strings.HasSuffix(name, "_key"):
		return "an SSH private key", true
	case name == "kubeconfig", ext == ".kubeconfig", stem == "kubeconfig" && (ext == ".yaml" || ext == ".yml"):
		return "a kubeconfig", true
	case name == "environ" && strings.HasPrefix(dir, "/proc/"):
		return "a process's environment", true
	}
	switch ext {
	case ".key":
		return when(name != "pub.key" && !isPublic(stem) && !containsAny(dir, "/apt/", "/keyrings/"), "a private key")
	case ".pem", ".der":
		return when(isPrivatePEM(dir, stem, ext), "a private key")
	case ".p8", ".pk8":
		return "a private key", true
	case ".p12", ".pfx", ".jks", ".keystore", ".keytab":
		return when(!containsAny(stem, "trust", "cacerts") && stem != "debug", "a keystore")
	case ".kdbx", ".keychain", ".keychain-db":
		return "a password store", true
	case ".tfstate":
		return when(!strings.HasSuffix(dir, "/.terraform/"), "Terraform state")
	case ".tfvars":
		return when(hasWord(stem, "secret", "secrets"), "a secrets file")
	case ".json":
		if isServiceAccount(stem) {
			return "a service account key", true
		}
	}
	if (stem == "secrets" || stem == ".secrets" || stem == "credentials") && (ext == ".json" || ext == ".toml") || name == ".secrets" {
		return when(!containsAny(dir, "/locales/", "/i18n/", "/schemas/", "/docs/"), "a secrets file")
	}
	return "", false
}

func when(ok bool, what string) (string, bool) {
	if !ok {
		return "", false
	}
	return what, true
}

func isPublic(stem string) bool {
	return strings.Contains(stem, "public") || hasWord(stem, "pub", "pubkey")
}

// isPrivatePEM takes a .pem file for a key, as cloud consoles hand them out
// under any name, unless its name or folder says that it is public.
func isPrivatePEM(dir, stem, ext string) bool {
	switch {
	case isPublic(stem):
		return false
	case hasWord(stem, "key", "priv") || containsAny(stem, "private", "privkey") || hasAnySuffix(stem, "key") || strings.HasSuffix(dir, "/private/"):
		return true
	}
	return ext == ".pem" && !containsAny(stem, "cert", "chain", "bundle", "dhparam", "trust") &&
		!hasWord(stem, "ca", "cas", "crt", "csr", "crl", "root", "roots", "rootca", "intermediate", "dh", "req") &&
		!containsAny(dir, "/certs/", "/ca-certificates/", "/ca-trust/")
}

func isServiceAccount(stem string) bool {
	return containsAny(stem, "service-account", "service_account", "serviceaccount", "firebase-adminsdk", "client_secret") ||
		hasAnySuffix(stem, "sa-key", "sa_key", "gcp-key", "gcp_key", "gcloud-key", "gcp-credentials", "google-credentials") || stem == "keyfile"
}
