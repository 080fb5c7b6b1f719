package call

import "strings"

const patchStart = "*** Begin Patch"

// patchText returns the patch of a patch tool, under whichever key it came.
func patchText(tool string, input *Value) string {
	if !input.IsString() && !strings.Contains(tool, "patch") {
		return ""
	}
	for value := range input.Walk() {
		if strings.Contains(value.Text(), patchStart) {
			return value.text
		}
	}
	return ""
}

// ReadPatch returns the files that a patch in the apply_patch format changes.
func ReadPatch(patch string) []FileUse {
	var (
		uses          []FileUse
		before, after strings.Builder
	)
	endHunk := func() {
		if len(uses) > 0 {
			uses[len(uses)-1].addHunk(before.String(), after.String())
		}
		before.Reset()
		after.Reset()
	}
	for line := range strings.Lines(patch) {
		header, isHeader := strings.CutPrefix(strings.TrimSpace(line), "*** ")
		if isHeader || strings.HasPrefix(line, "@@") {
			endHunk()
			uses = addPatchHeader(uses, header)
			continue
		}
		if line[0] != '+' {
			before.WriteString(line[min(1, len(line)-1):])
		}
		if line[0] != '-' {
			after.WriteString(line[min(1, len(line)-1):])
		}
	}
	endHunk()
	return uses
}

func addPatchHeader(uses []FileUse, header string) []FileUse {
	verb, path, _ := strings.Cut(header, ":")
	path = strings.TrimSpace(path)
	switch {
	case verb == "Add File":
		return append(uses, FileUse{Op: WriteFile, Path: path})
	case verb == "Update File":
		return append(uses, FileUse{Op: EditFile, Path: path})
	case verb == "Delete File":
		return append(uses, FileUse{Op: DeleteFile, Path: path})
	case verb == "Move to" && len(uses) > 0:
		uses[len(uses)-1].Op, uses[len(uses)-1].To = MoveFile, path
		return append(uses, FileUse{Op: EditFile, Path: path})
	}
	return uses
}

func (u *FileUse) addHunk(before, after string) {
	switch {
	case before == after:
	case u.Op == WriteFile:
		u.Content = new(NewString(after))
	default:
		u.Edits = append(u.Edits, Edit{Old: before, New: after})
	}
}
