package place

import (
	"path"
	"strings"

	"intutic-gate/internal/argv"
)

// rebuilt names the folders that a tool fills and can fill again.
const rebuilt = "node_modules|bower_components|.cache|cache|Cache|Caches|*-cache|*_cache|.*cache|__pycache__|.venv|venv|.tox|.nox|" +
	".npm|.pnpm-store|.next|.nuxt|.turbo|.svelte-kit|.angular|.vite|.dart_tool|DerivedData|Pods|*.egg-info|.virtualenvs|.terraform|" +
	"ms-playwright|.Trash|Trash|.thumbnails|.ccache|.eggs|_build|.stack-work|elm-stuff|zig-out"

// rebuiltIn names the folders of that kind whose own name says too little.
var rebuiltIn = [...]string{
	"/.gradle/caches", "/.gradle/daemon", "/.gradle/wrapper", "/.m2/repository", "/.m2/wrapper", "/.cargo/registry", "/.cargo/git",
	"/go/pkg", "/.nuget/packages", "/.ivy2", "/.yarn/berry", "/pnpm/store", "/.conda/pkgs", "/miniconda3/pkgs", "/var/lib/apt/lists",
	"/AppData/Local/Temp", "/Windows/Temp", "/.rustup/downloads", "/.rustup/tmp", "/.cocoapods/repos", "/.hex/packages", "/.node-gyp", "/.bun/install", "/.local/share/virtualenvs",
}

// output names the folders that a build writes. Unlike a cache's, the name
// counts only as the last of a path: ~/build/app may be anything.
const output = "build|dist|target|out|coverage|vendor|obj|tmp|.gradle|htmlcov|.output|test-results"

// IsRebuilt reports whether p is, or lies in, a cache, a dependency folder or a build's output.
func IsRebuilt(p string) bool {
	for segment := range strings.SplitSeq(p, "/") {
		if argv.OneOf(rebuilt, segment) {
			return true
		}
	}
	for _, dir := range rebuiltIn {
		if strings.Contains(p+"/", dir+"/") {
			return true
		}
	}
	return argv.OneOf(output, path.Base(strings.TrimSuffix(p, "/*")))
}

// IsLitter reports whether a file name, or a pattern of them, is of files that nobody keeps.
func IsLitter(name string) bool {
	return argv.OneOf("*.tmp|*.temp|*.log|*.log.*|*.pyc|*.pyo|*.py[co]|*.py[cod]|*.o|*.class|*.swp|*.swo|*~|*.orig|*.rej|*.pid|*.lock|*.sock|*.part|"+
		"*.crdownload|.DS_Store|._*|Thumbs.db|nohup.out|.zcompdump*|core.*", name)
}

// LooksLikeFile guesses from a name alone that it is a file's, not a folder's or a branch's.
func LooksLikeFile(name string) bool {
	const extensions = "txt|md|rst|json|yaml|yml|toml|ini|cfg|conf|xml|html|css|scss|csv|log|lock|sum|mod|go|py|js|jsx|mjs|ts|tsx|rs|rb|" +
		"java|kt|c|h|cc|cpp|cs|php|swift|vue|sh|sql|tf|pdf|png|jpg|svg|zip|gz|tgz|tar|xz|deb|rpm|dmg|iso|pid|sock|plist|service|patch|tmp"
	base := path.Base(name)
	return argv.OneOf(extensions, strings.TrimPrefix(path.Ext(base), ".")) || argv.OneOf("Makefile|Dockerfile|Gemfile|LICENSE|.gitignore", base)
}
