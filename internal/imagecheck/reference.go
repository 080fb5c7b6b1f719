package imagecheck

import (
	"errors"
	"strings"
)

const (
	dockerHub = "docker.io"

	digits    = "0123456789"
	lowerCase = "abcdefghijklmnopqrstuvwxyz"
	upperCase = "ABCDEFGHIJKLMNOPQRSTUVWXYZ"
)

// A Reference is an image's name in its one normal spelling.
type Reference struct {
	// Repository starts with its registry, as in docker.io/library/redis.
	Repository  string
	Tag, Digest string
}

// ParseReference reads REPOSITORY[:TAG][@DIGEST]. The libraries for this compile
// patterns at start-up, which every tool call would pay for.
func ParseReference(text string) (Reference, error) {
	name, digest, pinned := strings.Cut(strings.TrimSpace(text), "@")
	ref := Reference{Digest: digest}
	if colon := strings.LastIndexByte(name, ':'); colon > strings.LastIndexByte(name, '/') {
		if name, ref.Tag = name[:colon], name[colon+1:]; !madeOf(ref.Tag, lowerCase+upperCase+digits+"_.-") {
			return ref, errors.New("a tag is made of letters, digits, _, . and -")
		}
	}
	if pinned && digest == "" {
		return ref, errors.New("no digest follows the @")
	}
	registry, path := splitRegistry(name)
	if !madeOf(registry, lowerCase+digits+".-:[]") {
		return ref, errors.New("its registry is not a host name")
	}
	for part := range strings.SplitSeq(path, "/") {
		if !madeOf(part, lowerCase+digits+"_.-") || part[0] == '.' {
			return ref, errors.New("a repository is made of lower-case letters, digits, _, . and -, with / between its parts")
		}
	}
	if registry == dockerHub && !strings.Contains(path, "/") {
		path = "library/" + path
	}
	ref.Repository = registry + "/" + path
	return ref, nil
}

// Pinned reports whether the reference has a well-formed digest.
func (r Reference) Pinned() bool {
	algorithm, sum, _ := strings.Cut(r.Digest, ":")
	return madeOf(sum, digits+"abcdef") && (algorithm == "sha256" && len(sum) == 64 || algorithm == "sha512" && len(sum) == 128)
}

// splitRegistry tells a host from a Docker Hub account as container runtimes do.
func splitRegistry(name string) (registry, path string) {
	first, rest, nested := strings.Cut(name, "/")
	if !nested || !strings.ContainsAny(first, ".:"+upperCase) && first != "localhost" {
		return dockerHub, name
	}
	switch registry = strings.TrimSuffix(strings.ToLower(first), ":443"); registry {
	case "index.docker.io", "registry-1.docker.io":
		registry = dockerHub
	}
	return registry, rest
}

// underPrefix reports whether a repository is an entry of registries_allowed, or lies under it.
func underPrefix(repository, entry string) bool {
	registry, path := splitRegistry(strings.Trim(strings.TrimPrefix(strings.TrimSpace(entry), "https://"), "/") + "/")
	whole, _ := repositoryKey(entry) // on Docker Hub, redis is short for library/redis
	return repository == whole || strings.HasPrefix(repository+"/", registry+"/"+path)
}

func madeOf(text, characters string) bool { return text != "" && strings.Trim(text, characters) == "" }
