package effects

import (
	"strings"

	"intutic-gate/internal/argv"
)

var diskTools = [...]tool{
	{names: "mkfs|mkfs.*|mke2fs|mkswap|mkdosfs|mkntfs|newfs|newfs_*|blkdiscard", flags: "-L= -t= -b= -U=", does: formats},
	{names: "wipefs", dry: "-n|--no-act,!-a|--all|-o|--offset", does: formats},
	{names: "fdisk|gdisk|cfdisk|sfdisk", dry: "-l|--list|-d|--dump|-J|--json|-n|--no-act|-s", does: formats},
	{names: "sgdisk", flags: "-n|--new= -d|--delete= -t= -c= -b=", dry: "!-Z|--zap-all|-z|--zap|-o|--clear|-d|-n", does: formats},
	{names: "parted", dry: "... !mklabel|mktable|mkpart|rm|resizepart", does: formats},
	{names: "ddrescue|rpi-imager", does: func(r *Run) { r.writes(r.Args.Operand(1), Replace) }},
	{names: "bmaptool|e2image|qemu-img", dry: "!copy|convert|create|dd !-r|-I", does: func(r *Run) { r.writes(r.Args.Operand(len(r.Args.Operands)-1), Edit) }},
	{names: "partclone.*|ntfsclone", flags: "-o|--output= -O|--overwrite= -s|--source=", output: "-o|-O"},
	{names: "fastboot", harms: []harm{{"-w,erase|format|format:*", DiskFormat}}},
	{names: "snapper", flags: "-c|--config=", harms: []harm{{"delete|rm|remove|delete-config", Backups}}},
	{names: "badblocks", dry: "!-w", does: formats},
	{names: "cryptsetup", dry: "!luksFormat|luksErase|erase|luksKillSlot", does: formats},
	{names: "nvme", dry: "!format|sanitize|delete-ns", does: formats},
	{names: "hdparm", dry: "!--security-erase|--security-erase-enhanced|--trim-sector-ranges", does: formats},
	{names: "mdadm", dry: "!--zero-superblock|--create|-C", does: formats},
	{names: "lvremove|vgremove|pvremove|pvcreate|lvreduce", dry: "-t|--test", harms: []harm{{"*", DiskFormat}}},
	{names: "zfs|zpool", dry: "-n", harms: []harm{{"destroy|labelclear,rollback -r|-R,create -f ... /dev/*|sd*|nvme*", DiskFormat}}},
	{names: "format-volume|clear-disk|remove-partition", harms: []harm{{always, DiskFormat}}},
	{names: "format|format.com", harms: []harm{{"*:|*:/", DiskFormat}}},
	{names: "vssadmin|wbadmin", harms: []harm{{"delete|Delete", Backups}}},
	{names: "btrfs", harms: []harm{{"subvolume|subvol|sub delete|del", DiskFormat}}},
	{names: "diskutil", harms: []harm{{"erase*|zeroDisk|randomDisk|secureErase|partitionDisk|reformat,apfs delete*|erase*", DiskFormat}}},
}

// formats covers programs that rewrite a device. On an image file they are harmless.
func formats(r *Run) {
	for _, operand := range r.Args.Operands {
		if argv.OneOf("$dev|$device|$disk|$drive|$part|$partition", strings.ToLower(r.a.Script.Show(operand))) ||
			strings.HasPrefix(r.Path(operand), "/dev/") && !argv.OneOf("/dev/shm/*|/dev/loop*|/dev/zram*|/dev/ram*", r.Path(operand)) {
			r.harms(DiskFormat)
			return
		}
	}
}
