package imagecheck

import (
	"cmp"
	"net/url"
	"slices"
	"strings"

	"intutic-gate/internal/argv"
	"intutic-gate/internal/shell"
)

const movingNames = "latest|main|master|HEAD|stable|develop|trunk|nightly|edge"

func isURL(name string) bool {
	scheme, _, found := strings.Cut(name, "://")
	return found && madeOf(scheme, lowerCase+upperCase+digits+"+:")
}

// isRepository reports whether Kustomize would take name for a git repository.
func isRepository(name string) bool {
	first, _, _ := strings.Cut(name, "/")
	user, host, _ := strings.Cut(first, "@")
	return isURL(name) || argv.OneOf("github.com|github.com:*|git::*", strings.ToLower(first)) || host != "" && madeOf(user, lowerCase+upperCase+digits+"-")
}

// isFixed reports whether a remote manifest, base or CHART@VERSION names one version.
func isFixed(source string) bool {
	address, query, _ := strings.Cut(source, "?")
	values, _ := url.ParseQuery(query) // what does not parse names no version
	if ref := cmp.Or(values.Get("ref"), values.Get("version")); ref != "" {
		return strings.ContainsAny(ref, digits) && !strings.HasPrefix(ref, "refs/heads/")
	}
	if at := strings.LastIndexAny(address, "@:"); at > strings.LastIndexByte(address, '/') {
		return isVersion(address[at+1:]) || strings.Contains(address, "@sha256:")
	}
	if !argv.OneOf("http://*|https://*", address) || strings.Contains(address, "/refs/heads/") {
		return false
	}
	parts := strings.Split(address, "/")[3:]
	moves := slices.ContainsFunc(parts, func(part string) bool { return argv.OneOf(movingNames, part) })
	return (!moves || strings.HasSuffix(address, ".tgz")) && slices.ContainsFunc(parts, namesRelease)
}

// namesRelease reports whether a part of an address holds a version or a commit.
func namesRelease(part string) bool {
	const shortestCommit = 7
	return slices.ContainsFunc(strings.FieldsFunc(part, func(c rune) bool { return c == '-' || c == '_' || c == '.' }), func(word string) bool {
		return madeOf(strings.TrimPrefix(word, "v"), digits) || len(word) >= shortestCommit && madeOf(word, digits+"abcdef")
	})
}

// isVersion reports whether text is one version. Helm reads 1.2 and 1.2.x as ranges.
func isVersion(text string) bool {
	core := strings.TrimPrefix(text, "v")
	if end := strings.IndexAny(core, "-+"); end >= 0 {
		core = core[:end]
	}
	return madeOf(core, digits+".") && strings.Count(core, ".") == 2 && !strings.ContainsAny(text, " |,")
}

// remote passes a source unread if it is approved.
func (r *reader) remote(kind, source string, at Location) {
	switch shown := r.quote(source); {
	case shell.HasUnknown(source):
		r.fail(at, "the remote %s %s is computed; write it out", kind, shown)
	case !isFixed(source):
		r.fail(at, "the remote %s %s is not at a fixed version; name one for the user to approve, or download it first and deploy the copy", kind, shown)
	case slices.Contains(r.list.Sources, source):
	case kind == "chart" && !isURL(source) && slices.ContainsFunc(r.list.Sources, func(other string) bool { return bareVersion(other) == bareVersion(source) }):
	case r.list.adopts:
		r.list.Sources = append(r.list.Sources, source)
	default:
		r.fail(at, "the remote %s %s is not in approved_sources; ask the user to approve it, or download it first and deploy the copy", kind, shown)
	}
}

// bareVersion drops the v of CHART@v1.2.3, which a chart repository ignores.
func bareVersion(source string) string { return strings.Replace(source, "@v", "@", 1) }
