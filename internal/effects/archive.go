package effects

import (
	"cmp"
	"slices"
	"strings"

	"intutic-gate/internal/argv"
	"intutic-gate/internal/shell"
)

const tarFlags = "-f|--file= -C|--directory= -T|--files-from= -X|--exclude-from= --exclude= --strip-components= -c|--create -x|--extract -O|--to-stdout -h"

var archiveTools = [...]tool{
	{names: "tar|gtar|bsdtar", flags: tarFlags, does: tar},
	{names: "zip", flags: "-x|--exclude= -P= -m|--move -r|--recurse-paths", does: zip},
	{names: "7z|7za|7zz", style: argv.SingleDash, does: sevenZip},
	{names: "unzip", flags: "-d= -P=", dry: "-l|-t|-p", does: func(r *Run) { r.writesUnder(cmp.Or(r.Args.Value("-d"), ".")) }},
	{
		names: "rsync", dry: "-n,--list-only", does: rsync,
		flags: "-n|--dry-run -e|--rsh= --exclude= --include= -f|--filter= --exclude-from= --include-from= --files-from= --chmod= " +
			"--chown= --link-dest= --backup-dir= --bwlimit= --timeout= --port= --log-file= --rsync-path= -h",
	},
	{names: "rclone", flags: "-n|--dry-run --config= --include= --exclude= --filter= --min-age= --max-age= --transfers= --backup-dir=", dry: "-n", token: "config show|dump", does: rclone},
	{names: "restic", flags: "-r|--repo= -n|--dry-run --keep-last= --keep-daily= --keep-weekly= --keep-monthly= --keep-hourly= --keep-yearly= --keep-within= --keep-within-daily= --keep-within-weekly= --keep-within-monthly= --keep-tag= --tag= --host= --path= --group-by= -p|--password-file= --target=", dry: "-n", harms: []harm{
		{"forget *,forget --unsafe-allow-remove-all,forget --keep-last=0", Backups},
	}},
	{names: "borg", dry: "-n", harms: []harm{{"delete|repo-delete|rdelete", Backups}}},
	{names: "tmutil|velero|kopia|timeshift", harms: []harm{{"delete|deletelocalsnapshots,backup|snapshot delete,delete backup*,--delete|--delete-all", Backups}}},
	{names: "pgbackrest|wal-g|barman|tarsnap", harms: []harm{{"stanza-delete,delete everything --confirm,delete * oldest|latest|2*,--nuke", Backups}}},
	{names: "duplicity", harms: []harm{{"remove-older-than now|0* --force", Backups}}},
	{names: "unison", style: argv.SingleDash, flags: "-force= -ignore= -path= -prefer=", does: unison},
	{names: "robocopy", does: robocopy},
	{names: "lftp", flags: "-e= -c= -u=", does: lftp},
}

func tar(r *Run) {
	a := r.Args
	if first := r.Program.Args[min(1, len(r.Program.Args)-1)]; len(r.Program.Args) > 1 && !strings.HasPrefix(first, "-") {
		// The old style: a first word of letters, whose values follow it.
		letters := strings.ReplaceAll(first, "f", "")
		if letters != first {
			letters += "f"
		}
		a = r.tool.spec().Parse(append([]string{"-" + letters}, r.Program.Args[2:]...))
	}
	archive, dir := cmp.Or(a.Value("-f"), "-"), a.Value("-C")
	switch {
	case a.Has("-c|-r|-u"):
		members := make([]string, len(a.Operands))
		for i, member := range a.Operands {
			if members[i] = member; dir != "" && !strings.HasPrefix(member, "/") {
				members[i] = dir + "/" + member
			}
		}
		r.packs(archive, members, a.Has("--remove-files"))
	case a.Has("-x") && a.Has("-O"):
		r.out.add(r.read(archive, false))
	case a.Has("-x"):
		r.writesUnder(cmp.Or(dir, "."))
	}
}

func (r *Run) packs(archive string, members []string, removes bool) {
	var content flow
	for _, member := range members {
		content.add(r.read(member, true))
		if removes {
			r.deletes(member, true)
		}
	}
	r.stores(archive, content)
	r.writes(archive, Replace)
}

func zip(r *Run) { r.packs(r.Args.Operand(0), r.Args.After(1).Operands, r.Args.Has("-m")) }

func sevenZip(r *Run) {
	if r.Args.Fits("a") {
		r.packs(r.Args.Operand(1), r.Args.After(2).Operands, r.Args.Has("-sdel"))
	}
}

// isRemote reports whether a copy tool would take the word for HOST:PATH or a URL.
func isRemote(word string) bool {
	colon := strings.IndexByte(word, ':')
	return colon > 1 && !strings.Contains(word[:colon], "/")
}

// transfers notes what a copy between machines sends, and what it writes here.
func (r *Run) transfers(operands []string) {
	if len(operands) < 2 {
		return
	}
	dest := operands[len(operands)-1]
	for _, source := range operands[:len(operands)-1] {
		switch {
		case isRemote(dest) && !isRemote(source):
			r.sends(r.read(source, true))
		case isRemote(dest):
		case isRemote(source):
			r.stores(dest, flow{download: dest == "-"})
			r.writes(dest, Create)
		case strings.HasSuffix(source, "/") || r.isFolder(dest):
			r.writesUnder(dest)
		default:
			r.copies(source, dest, Replace)
		}
	}
}

func rsync(r *Run) {
	a := r.Args
	if r.transfers(a.Operands); len(a.Operands) < 2 {
		return
	}
	sources, dest := a.Operands[:len(a.Operands)-1], a.Operand(len(a.Operands)-1)
	mirrors := slices.ContainsFunc(a.Flags, func(f argv.Flag) bool { return argv.OneOf("--del|--delete*", f.Names) }) && !a.Has("-b|--backup|--backup-dir")
	for _, source := range sources {
		if a.Has("--remove-source-files") && !isRemote(source) {
			r.affects(Effect{Kind: Move, Target: Target{Tree: true}}, source)
		}
		if !mirrors {
			continue
		}
		// Without a final slash, the source folder itself is what gets mirrored.
		if !argv.OneOf("*/|*/.|.", source) {
			r.mirrorsOnto(dest + "/" + source[strings.LastIndexAny(source, "/:")+1:])
		} else {
			r.mirrorsOnto(dest)
		}
	}
}

// mirrorsOnto notes that whatever is in dest and not in the source is deleted.
func (r *Run) mirrorsOnto(dest string) {
	if !isRemote(dest) {
		r.deletesMatches(strings.TrimSuffix(dest, "/") + "/*")
		return
	}
	host, dir, _ := strings.Cut(dest, ":")
	remote := shell.Host(host)
	r.affectsTarget(Effect{Kind: Delete}, Target{Path: remote.Path(cmp.Or(dir, ".") + "/*"), Remote: remote, Pattern: true, Tree: true}, false)
}

func rclone(r *Run) {
	verb, operands := r.Args.Operand(0), r.Args.After(1).Operands
	if argv.OneOf("copy|copyto|sync|move|moveto|bisync", verb) {
		r.transfers(operands)
	}
	filtered := verb == "delete" && r.Args.Has("--include|--filter|--min-age|--max-age|--min-size")
	if len(operands) == 0 || !argv.OneOf("sync|purge|delete", verb) || filtered || r.Args.Has("--backup-dir") {
		return
	}
	if dest := operands[len(operands)-1]; isRemote(dest) {
		r.harms(CloudStorage)
	} else {
		r.mirrorsOnto(dest)
	}
}

func lftp(r *Run) {
	for command := range strings.SplitSeq(r.Args.Value("-e|-c"), ";") {
		if (argv.Spec{}).Parse(strings.Fields(command)).Fits("mirror -e|--delete !--dry-run,rm -r") {
			r.harms(CloudStorage)
		}
	}
}

// robocopy covers its use from a POSIX shell. PowerShell and cmd are rewritten to rsync.
func robocopy(r *Run) {
	has := func(switches string) bool {
		return slices.ContainsFunc(r.Args.Operands, func(word string) bool { return argv.OneOf(switches, strings.ToLower(word)) })
	}
	if has("/mir|//mir|/purge|//purge") && !has("/l|//l") {
		r.mirrorsOnto(r.Args.Operand(1))
	}
}

// unison mirrors one root onto the other when it is forced to take a side.
func unison(r *Run) {
	if roots := r.Args.Operands; len(roots) == 2 {
		if at := slices.Index(roots, r.Args.Value("-force")); at >= 0 && !isRemote(roots[1-at]) {
			r.mirrorsOnto(roots[1-at])
		}
	}
}
