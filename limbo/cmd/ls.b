# Lists files, and what is in directories.
implement Ls;

include "common.m";
include "entries.m";

Ls: module {
	init: fn(context: ref Draw->Context, argv: list of string);
};

Usage: con "ls [-dl] [file...]";

islong: int;

run()
{
	given := options("dl");
	islong = str->in('l', given);
	if ((paths := operands(0, -1)) == nil)
		paths = "." :: nil;
	for (several := tl paths != nil; paths != nil; paths = tl paths) {
		(status, dir) := sys->stat(path := hd paths);
		if (status >= 0 && dir.mode & Sys->DMDIR && !str->in('d', given)) {
			all: array of Sys->Dir;
			(status, all) = entries(path);
			for (i := 0; i < len all; i++)
				show(join(path[:several * len path], all[i].name), all[i]);
		} else if (status >= 0) {
			show(path, dir);
		}
		if (status < 0)
			complain(sprint("cannot list %s: %r", path));
	}
}

show(name: string, dir: Sys->Dir)
{
	if (islong)
		sys->print("%s %s %s %8bd %s %s\n", modetext(dir.mode), dir.uid, dir.gid, dir.length, datetext(dir.mtime), name);
	else
		sys->print("%s\n", name);
}

modetext(mode: int): string
{
	text := "drwxrwxrwx";
	if (!(mode & Sys->DMDIR))
		text[0] = '-';
	for (i := 1; i < len text; i++)
		if (!(mode & 8r1000 >> i))
			text[i] = '-';
	return text;
}

# In UTC. Years are counted from March, so that a leap day is the last of its year.
datetext(time: int): string
{
	seconds := big time & 16rffffffff;
	(day, minute) := (int (seconds / big 86400) + 719468, int (seconds % big 86400) / 60);
	century := (4 * day + 3) / 146097;
	day -= 146097 * century / 4;
	year := (4 * day + 3) / 1461;
	day -= 1461 * year / 4;
	month := (5 * day + 2) / 153;
	day -= (153 * month + 2) / 5;
	return sprint("%d-%02d-%02d %02d:%02d", 100 * century + year + (month >= 10), (month + 2) % 12 + 1, day + 1,
		minute / 60, minute % 60);
}
