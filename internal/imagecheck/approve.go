package imagecheck

import (
	"fmt"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"intutic-gate/internal/atomicfile"
)

// NewAllowlist returns an allowlist that approves nothing.
func NewAllowlist() *Allowlist {
	return &Allowlist{Version: jsontext.Value(fmt.Sprint(allowlistVersion)), RequireDigest: true}
}

// Save writes the allowlist, with the keys that it does not know as they were.
func (a *Allowlist) Save(file string) error {
	text, err := json.Marshal(a, jsontext.WithIndent("  "), json.Deterministic(true))
	if err == nil {
		err = atomicfile.Write(file, append(text, '\n'), 0o644)
	}
	if err != nil {
		return fmt.Errorf("the image allowlist cannot be written: %w", err)
	}
	return nil
}

// An Approval says what approving one image or source did.
type Approval struct {
	Approved string `json:"approved"`
	// Changed is false if it was approved before.
	Changed bool `json:"changed"`
	// Registry is the entry that registries_allowed needed for it.
	Registry string `json:"addedRegistry,omitempty"`
}

// Approve admits REPOSITORY[:TAG]@DIGEST. Where digests are not required, a repository alone will do.
func (a *Allowlist) Approve(text string) (Approval, error) {
	ref, err := ParseReference(text)
	switch {
	case err != nil:
		return Approval{}, fmt.Errorf("%q is not an image reference: %w", text, err)
	case ref.Digest == "" && a.RequireDigest:
		return Approval{}, fmt.Errorf("%s has no digest; give it as %s@sha256:…, which `docker buildx imagetools inspect %[1]s` prints", text, ref.Repository)
	case ref.Digest != "" && !ref.Pinned():
		return Approval{}, fmt.Errorf("the digest of %s is malformed; it must be sha256: and 64 lower-case hex digits", text)
	}
	return a.admit(ref, false), nil
}

// ApproveAnyDigest admits every digest of a repository.
func (a *Allowlist) ApproveAnyDigest(text string) (Approval, error) {
	repository, ok := repositoryKey(text)
	if !ok {
		return Approval{}, fmt.Errorf("%q is not a repository's name; give it with no tag or digest", text)
	}
	return a.admit(Reference{Repository: repository}, true), nil
}

// ApproveSource admits a remote manifest, base or CHART@VERSION unread.
func (a *Allowlist) ApproveSource(source string) (Approval, error) {
	if !isFixed(source) {
		return Approval{}, fmt.Errorf("%s is not at a fixed version; give a chart as CHART@1.2.3, a base with ?ref=TAG, or a manifest by a URL that holds its release or commit", source)
	}
	changed := !slices.Contains(a.Sources, source)
	if changed {
		a.Sources = append(a.Sources, source)
	}
	return Approval{Approved: source, Changed: changed}, nil
}

func (a *Allowlist) admit(ref Reference, anyDigest bool) Approval {
	done := Approval{Approved: strings.TrimSuffix(ref.Repository+"@"+ref.Digest, "@")}
	// The repository is the narrowest entry that lets the approval take effect.
	if !a.allowsRegistry(ref.Repository) {
		a.Registries, done.Registry, done.Changed = append(a.Registries, ref.Repository), ref.Repository, true
	}
	known, listed := a.repositories[ref.Repository]
	newDigest := ref.Digest != "" && !slices.Contains(known.Digests, ref.Digest)
	if listed && !newDigest && (known.AnyDigest || !anyDigest) {
		return done
	}
	if !listed {
		known.name = ref.Repository
	}
	extended := func(entry Entry) Entry {
		if entry.AnyDigest = entry.AnyDigest || anyDigest; newDigest {
			entry.Digests = append(slices.Clip(entry.Digests), ref.Digest)
		}
		return entry
	}
	put(&a.Images, known.name, extended(a.Images[known.name]))
	put(&a.repositories, ref.Repository, extended(known))
	done.Changed = true
	return done
}

// adopt lists an image for a draft, under its registry and account.
func (a *Allowlist) adopt(ref Reference) {
	if parts := strings.Split(ref.Repository, "/"); len(a.Registries) == 0 || !a.allowsRegistry(ref.Repository) {
		a.Registries = append(a.Registries, strings.Join(parts[:min(2, len(parts)-1)], "/"))
	}
	if !ref.Pinned() {
		ref.Digest = ""
	}
	a.admit(ref, false)
}
