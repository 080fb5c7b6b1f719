package imagecheck

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"intutic-gate/internal/call"
	"intutic-gate/internal/place"
	"intutic-gate/internal/saved"
)

// AllowlistName is where a folder keeps its allowlist.
const AllowlistName = ".intutic/image-allowlist.json"

const allowlistVersion = 1

// An Allowlist says which images may be started.
type Allowlist struct {
	Version       jsontext.Value   `json:"version,omitzero"`
	RequireDigest bool             `json:"require_digest"`
	Registries    []string         `json:"registries_allowed"`
	Images        map[string]Entry `json:"images"`
	Sources       []string         `json:"approved_sources,omitempty"`
	// Rest keeps other tools' keys through an edit.
	Rest map[string]jsontext.Value `json:",embed"` //nolint:staticcheck // it does not know this option

	// repositories is Images under normalised names.
	repositories map[string]Entry
	// adopts is set while a draft takes in whatever it is shown.
	adopts bool
}

// An Entry says what is approved of one repository.
type Entry struct {
	Digests   []string                  `json:"approved_digests"`
	AnyDigest bool                      `json:"any_digest,omitzero"`
	Rest      map[string]jsontext.Value `json:",embed"` //nolint:staticcheck // it does not know this option

	// name is the repository as the file spells it.
	name string
}

// LoadAllowlist reads an allowlist.
func LoadAllowlist(disk place.Disk, file string) (*Allowlist, error) {
	text, err := disk.ReadFile(file, MaxFile)
	if err != nil {
		return nil, fmt.Errorf("the image allowlist cannot be read: %w", err)
	}
	list := &Allowlist{RequireDigest: true}
	// A null would otherwise switch the requirement off.
	keepDefault := json.UnmarshalFunc(func(value []byte, on *bool) error {
		if string(value) == "null" {
			return nil
		}
		return json.Unmarshal(value, on)
	})
	err = json.Unmarshal([]byte(text), list, json.WithUnmarshalers(keepDefault))
	if version, _ := strconv.ParseFloat(string(list.Version), 64); version > allowlistVersion {
		return nil, fmt.Errorf("the image allowlist %s is version %s, which needs a newer intutic-gate", file, list.Version)
	}
	if strings.TrimSpace(text) == "null" {
		err = errors.New("it holds no object")
	}
	if err != nil {
		line, cause := explainJSON(text, err)
		return nil, fmt.Errorf("the image allowlist is broken at %s:%d: %s", file, line, cause)
	}
	list.index()
	return list, nil
}

func explainJSON(text string, err error) (line int, cause string) {
	var offset int64
	cause = err.Error()
	if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		offset, cause = syntax.ByteOffset, fmt.Sprintf("it must be plain JSON (%v): %s", syntax.Err, saved.JSONAdvice(text))
	} else if meaning, ok := errors.AsType[*json.SemanticError](err); ok {
		offset, cause = meaning.ByteOffset, cmp.Or(meaning.JSONPointer.LastToken(), "the file")+" has the wrong type of value"
	}
	return 1 + strings.Count(text[:min(int(offset), len(text))], "\n"), cause
}

func (a *Allowlist) index() {
	a.repositories = make(map[string]Entry, len(a.Images))
	for name, entry := range a.Images {
		if repository, ok := repositoryKey(name); ok {
			other := a.repositories[repository]
			entry.Digests, entry.AnyDigest = slices.Concat(other.Digests, entry.Digests), other.AnyDigest || entry.AnyDigest
			entry.name = max(name, other.name)
			a.repositories[repository] = entry
		}
	}
}

func repositoryKey(name string) (string, bool) {
	ref, err := ParseReference(name)
	return ref.Repository, err == nil && ref.Tag == "" && ref.Digest == ""
}

func (a *Allowlist) allowsRegistry(repository string) bool {
	return len(a.Registries) == 0 || slices.ContainsFunc(a.Registries, func(entry string) bool { return underPrefix(repository, entry) })
}

// verdict returns the first objection to an image, or "".
func (a *Allowlist) verdict(ref Reference) (code call.Code, cause string) {
	entry, listed := a.repositories[ref.Repository]
	switch {
	case ref.Digest == "" && ref.Tag == "":
		return CodeUnpinnedLatest, "has no tag or digest, which means latest"
	case ref.Digest == "" && ref.Tag == "latest":
		return CodeUnpinnedLatest, "uses the tag latest"
	case ref.Digest == "" && a.RequireDigest:
		return CodeUnpinnedTag, "is not pinned to a digest"
	case !a.allowsRegistry(ref.Repository):
		return CodeUnknownRegistry, a.outsideRegistries()
	case !listed:
		return CodeUnknownImage, "is not in the allowlist"
	case ref.Digest != "" && !ref.Pinned():
		return CodeDigestMismatch, "has a malformed digest"
	case ref.Digest != "" && !entry.AnyDigest && !slices.Contains(entry.Digests, ref.Digest):
		return CodeDigestMismatch, "has a digest that is not approved"
	}
	return "", ""
}

func (a *Allowlist) outsideRegistries() string {
	return "is outside the allowed registries (" + call.Shorten(strings.Join(a.Registries, ", "), longestQuote) + ")"
}

// approved returns the references that may be used in an image's place.
func (a *Allowlist) approved(repository string) []string {
	entry := a.repositories[repository]
	if !a.allowsRegistry(repository) {
		return nil
	}
	if entry.AnyDigest {
		return []string{repository + "@<any digest>"}
	}
	var refs []string
	for _, digest := range entry.Digests {
		refs = append(refs, repository+"@"+digest)
	}
	return refs
}
