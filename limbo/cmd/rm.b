# Removes files.
implement Rm;

include "common.m";
include "entries.m";

Rm: module {
	init: fn(context: ref Draw->Context, argv: list of string);
};

Usage: con "rm [-fr] file...";

run()
{
	given := options("fr");
	for (paths := operands(1, -1); paths != nil; paths = tl paths)
		if (!str->in('f', given) || sys->stat(hd paths).t0 >= 0)
			remove(hd paths, str->in('r', given));
}

# It goes into a directory only when that is what stops it, and so never through a link or a mount.
remove(path: string, recurses: int)
{
	if (sys->remove(path) >= 0)
		return;
	if (recurses && str->splitstrl(sprint("%r"), "not empty").t1 != nil) {
		all := entries(path).t1;
		for (i := 0; i < len all; i++)
			remove(join(path, all[i].name), recurses);
		if (sys->remove(path) >= 0)
			return;
	}
	complain(sprint("cannot remove %s: %r", path));
}
