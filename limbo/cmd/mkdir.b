# Makes directories, and with -p those above them.
implement Mkdir;

include "common.m";

Mkdir: module {
	init: fn(context: ref Draw->Context, argv: list of string);
};

Usage: con "mkdir [-p] directory...";

run()
{
	withparents := options("p") != nil;
	for (paths := operands(1, -1); paths != nil; paths = tl paths) {
		path := hd paths;
		for (end := 1; withparents && end < len path; end++)
			if (path[end] == '/')
				make(path[:end], 1);
		make(path, withparents);
	}
}

make(path: string, mayexist: int)
{
	if (!(mayexist && sys->stat(path).t1.mode & Sys->DMDIR) && sys->create(path, Sys->OREAD, Sys->DMDIR | 8r777) == nil)
		complain(sprint("cannot make %s: %r", path));
}
