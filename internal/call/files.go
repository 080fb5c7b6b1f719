package call

import (
	"slices"
	"strings"
)

// A FileOp is what a tool does to a file.
type FileOp int

const (
	// NameFile is a path given to a tool that neither shows nor changes the file.
	NameFile FileOp = iota
	// ReadFile shows the content.
	ReadFile
	// WriteFile replaces the content.
	WriteFile
	// EditFile changes a part of the content, or makes a folder.
	EditFile
	// DeleteFile removes a file, or a folder with all that is in it.
	DeleteFile
	// MoveFile renames Path to To.
	MoveFile
)

// A FileUse is one file that a call names.
type FileUse struct {
	Op FileOp
	// Path and To are as given, and may be relative.
	Path, To string
	// Content is what WriteFile writes; nil if the call does not show it.
	Content *Value
	// Edits are the changes of EditFile; none if the call does not show them.
	Edits []Edit
}

// An Edit replaces Old with New. An empty Old inserts.
type Edit struct {
	Old, New string
	All      bool
}

// ApplyEdits returns text after the edits, unless one has no place in it or would make it too large.
func ApplyEdits(text string, edits []Edit) (string, bool) {
	for _, edit := range edits {
		count := 1
		if edit.All {
			count = strings.Count(text, edit.Old)
		}
		if edit.Old == "" || !strings.Contains(text, edit.Old) || count*len(edit.New) > MaxPayload {
			return text, false
		}
		text = strings.Replace(text, edit.Old, edit.New, count)
	}
	return text, true
}

var (
	pathKeys = [...]string{
		"file_path", "path", "notebook_path", "filePath", "filepath", "filename", "target_file", "absolute_path",
		"file", "paths", "file_paths", "dirPath",
	}
	contentKeys = [...]string{"content", "file_text", "contents", "text"}
	oldKeys     = [...]string{"old_string", "old_str", "oldString", "old_text", "oldText"}
	newKeys     = [...]string{"new_string", "new_str", "newString", "new_text", "newText", "insert_text", "new_source"}
	listKeys    = [...]string{"edits", "replacements", "files"}
	sourceKeys  = [...]string{"source", "source_path", "from", "old_path"}
	destKeys    = [...]string{"destination", "destination_path", "to", "new_path"}
)

// fileTools are matched against the end of a tool's name, in order.
var fileTools = [...]struct {
	op    FileOp
	names string
}{
	{MoveFile, "move_file movefile rename_file rename move"},
	{DeleteFile, "delete delete_file deletefile remove_file rm_file delete_directory remove_directory"},
	{EditFile, "edit edit_file editfile edit_block replace editor replace_in_file replace_string_in_file " +
		"str_replace_based_edit_tool write_code append_file apply_diff create_directory make_directory mkdir"},
	{WriteFile, "write write_file writefile write_to_file create create_file createfile save_file"},
	{ReadFile, "read read_file readfile read_files read_text_file read_many_files read_multiple_files read_media_file " +
		"read_code view view_file cat open_file grep grep_search search_file_content upload_file"},
}

func fileOp(tool string, input *Value) FileOp {
	op := namedFileOp(tool)
	verb := strings.ToLower(input.Get("command", "mode").Text())
	switch {
	case op == EditFile && verb == "view":
		return ReadFile
	case op == EditFile && verb == "create":
		return WriteFile
	case op == WriteFile && verb == "append":
		return EditFile
	case op == ReadFile && slices.Contains([]string{"files_with_matches", "count"}, input.Get("output_mode").Text()):
		return NameFile
	case op != NameFile:
		return op
	case input.Get(newKeys[:]...) != nil:
		return EditFile
	case input.Get("content", "file_text") != nil:
		return WriteFile
	}
	return NameFile
}

func namedFileOp(tool string) FileOp {
	for _, row := range fileTools {
		for name := range strings.FieldsSeq(row.names) {
			if strings.HasSuffix(tool, name) {
				return row.op
			}
		}
	}
	return NameFile
}

func (r *Request) readFiles(tool string, input *Value) {
	list, paths := input.Get(listKeys[:]...), pathsIn(input)
	source := input.Get(sourceKeys[:]...).Text()
	if len(paths) == 0 && list == nil && source == "" {
		return
	}
	use := FileUse{Op: fileOp(tool, input), Content: input.Get(contentKeys[:]...), Edits: editsIn(input)}
	// Cline's editor writes the whole file when it is given no place for the text.
	if text := input.Get("new_text"); tool == "editor" && text != nil && input.Get("old_text").Text() == "" && input.Get("insert_line") == nil {
		use = FileUse{Op: WriteFile, Content: text}
	}
	if use.Op == MoveFile {
		use.To, paths = input.Get(destKeys[:]...).Text(), append(paths, source)
	}
	for item := range list.Items() {
		if own := append(pathsIn(item), texts(item)...); len(own) > 0 {
			r.addFiles(FileUse{Op: use.Op, Content: item.Get(contentKeys[:]...), Edits: editsIn(item)}, own)
		} else {
			use.Edits = append(use.Edits, editsIn(item)...)
		}
	}
	r.addFiles(use, paths)
}

func (r *Request) addFiles(use FileUse, paths []string) {
	for _, use.Path = range paths {
		if use.Path != "" {
			r.Files = append(r.Files, use)
		}
	}
}

func pathsIn(input *Value) []string {
	var paths []string
	for _, key := range pathKeys {
		paths = append(paths, texts(input.Get(key))...)
	}
	return paths
}

func editsIn(input *Value) []Edit {
	before, after := input.Get(oldKeys[:]...), input.Get(newKeys[:]...)
	if before == nil && after == nil {
		return nil
	}
	return []Edit{{Old: before.Text(), New: after.Text(), All: input.Get("replace_all", "replaceAll").IsTrue()}}
}
