package imagecheck

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"intutic-gate/internal/call"
)

// The codes, in the order in which they are tried.
const (
	CodeUnparseable     call.Code = "E_MANIFEST_UNPARSEABLE"
	CodeUnpinnedLatest  call.Code = "E_UNPINNED_LATEST"
	CodeUnpinnedTag     call.Code = "E_UNPINNED_TAG"
	CodeUnknownRegistry call.Code = "E_UNKNOWN_REGISTRY"
	CodeUnknownImage    call.Code = "E_UNKNOWN_IMAGE"
	CodeDigestMismatch  call.Code = "E_DIGEST_MISMATCH"
)

// longestQuote bounds a piece of the user's text in a message.
const longestQuote = 400

// A Location is where an image is named. The zero Location is the command line.
type Location struct {
	File string `json:"file,omitempty"`
	Line int    `json:"line,omitzero"`
}

// Where returns FILE:LINE, as far as they are known.
func (l Location) Where() string {
	if l.Line == 0 {
		return l.File
	}
	return l.File + ":" + strconv.Itoa(l.Line)
}

// An Image is a reference as it was found.
type Image struct {
	Text string
	Location
}

// A Problem is an image that may not be started, or a reason that the images cannot be known.
type Problem struct {
	Code call.Code `json:"code"`
	Location
	Image   string `json:"image,omitempty"`
	Message string `json:"message"`
	// Approved holds the references that may be used instead.
	Approved []string `json:"approved,omitempty"`
}

// Advice returns the message with what to use instead.
func (p Problem) Advice() string {
	const most = 5
	switch n := len(p.Approved); {
	case n == 0:
		return p.Message
	case n > most:
		return fmt.Sprintf("%s; use %s, or one of %d earlier digests", p.Message, strings.Join(p.Approved[n-most:], " or "), n-most)
	}
	return p.Message + "; use " + strings.Join(p.Approved, " or ")
}

// Annotation returns the problem as a GitHub Actions workflow command.
func (p Problem) Annotation() string {
	escapes := []string{"%", "%25", "\r", "%0D", "\n", "%0A"}
	properties := "title=" + string(p.Code)
	if p.File != "" {
		file := strings.NewReplacer(append(escapes, ":", "%3A", ",", "%2C")...).Replace(p.File)
		properties = fmt.Sprintf("file=%s,line=%d,%s", file, max(1, p.Line), properties)
	}
	return "::error " + properties + "::" + strings.NewReplacer(escapes...).Replace(p.Advice())
}

// Reason words problems for an agent, and returns the code that decides.
func Reason(problems []Problem) (call.Code, string) {
	const mostListed = 100
	code := problems[0].Code
	var order []string
	places := map[string][]string{}
	seen := map[[2]string]bool{}
	needsApproval := false
	for _, p := range problems {
		if p.Code == CodeUnparseable {
			code = p.Code
		}
		needsApproval = needsApproval || p.Code != CodeUnparseable
		advice, at := p.Advice(), p.Where()
		if key := [2]string{advice, at}; !seen[key] {
			if len(seen) == mostListed {
				order = append(order, "There are more, which `intutic-gate images check` lists")
				break
			}
			if places[advice] == nil {
				order = append(order, advice)
			}
			seen[key], places[advice] = true, append(places[advice], at)
		}
	}
	for i, advice := range order {
		at := slices.DeleteFunc(places[advice], func(at string) bool { return at == "" })
		if len(at) > 0 {
			order[i] = strings.Join(at, ", ") + ": " + advice
		}
	}
	if needsApproval {
		order = append(order, "Only the user can approve another image")
	}
	return code, fmt.Sprintf("[image-integrity] %s: %s", code, strings.Join(order, ". "))
}
