# SPDX-License-Identifier: GPL-2.0-or-later
#
# Reads strongSwan's configure.ac, and prints settings that add the plugin to
# charon-cmd and charon-nm.  Each has a built-in list of plugins, which a setting
# can only replace.  That list is those of these that were built, in this order.

/^ADD_PLUGIN\(/ {
	split($0, part, /[][]/)
	if (" " part[4] " " ~ / cmd /)
		list["cmd"] = list["cmd"] part[2] " "
	if (" " part[4] " " ~ / nm /)
		list["nm"] = list["nm"] part[2] " "
}

# By a reference, so that an administrator's own setting wins wherever it is.
function settings(daemon) {
	printf "cwc-%s {\n    load = %scwc\n", daemon, list[daemon]
	printf "    plugins {\n        cwc {\n            load = yes\n        }\n    }\n}\n"
	printf "charon-%s : cwc-%s {\n}\n", daemon, daemon
}

END {
	settings("cmd")
	settings("nm")
}
