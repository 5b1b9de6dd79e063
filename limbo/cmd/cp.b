# Copies a file to another, or files into a directory.
implement Cp;

include "common.m";
include "copy.m";
include "entries.m";

Cp: module {
	init: fn(context: ref Draw->Context, argv: list of string);
};

Usage: con "cp [-r] file... target";

recurses: int;

run()
{
	recurses = options("r") != nil;
	paths := operands(2, -1);
	for (last := paths; tl last != nil; last = tl last)
		;
	(status, dir) := sys->stat(target := hd last);
	isdirectory := status >= 0 && dir.mode & Sys->DMDIR;
	if (!isdirectory && len paths > 2)
		fail(target + " is not a directory");
	for (; paths != last; paths = tl paths) {
		onto := target;
		if (isdirectory)
			onto = join(target, sys->stat(hd paths).t1.name);
		copyany(hd paths, onto, nil);
	}
}

# `above` has the directories that are being read and written, so that none is copied into itself without end.
copyany(from, onto: string, above: list of Sys->Dir)
{
	(status, source) := sys->stat(from);
	if (status < 0)
		return complain(sprint("cannot copy %s: %r", from));
	(exists, target) := sys->stat(onto);
	if (exists >= 0 && issame(source, target))
		return complain(from + " and " + onto + " are the same file");
	if (source.mode & Sys->DMDIR)
		copydirectory(from, onto, source, above);
	else if ((in := sys->open(from, Sys->OREAD)) == nil)
		complain(sprint("cannot open %s: %r", from));
	else if ((out := sys->create(onto, Sys->OWRITE, source.mode & 8r777)) == nil)
		complain(sprint("cannot create %s: %r", onto));
	else
		copy(in, from, out, onto);
}

copydirectory(from, onto: string, source: Sys->Dir, above: list of Sys->Dir)
{
	if (!recurses)
		return complain(from + " is a directory; -r copies it");
	for (l := above; l != nil; l = tl l)
		if (issame(hd l, source))
			return complain("cannot copy " + from + " into itself");
	(status, all) := entries(from);
	if (status < 0)
		return complain(sprint("cannot list %s: %r", from));
	if (!(sys->stat(onto).t1.mode & Sys->DMDIR) && sys->create(onto, Sys->OREAD, source.mode | 8r700) == nil)
		return complain(sprint("cannot create %s: %r", onto));
	above = source :: sys->stat(onto).t1 :: above;
	for (i := 0; i < len all; i++)
		copyany(join(from, all[i].name), join(onto, all[i].name), above);
}
