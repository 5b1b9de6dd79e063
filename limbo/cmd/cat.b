# Prints files, or its input.
implement Cat;

include "common.m";
include "copy.m";

Cat: module {
	init: fn(context: ref Draw->Context, argv: list of string);
};

Usage: con "cat [file...]";

run()
{
	options(nil);
	(paths, out) := (operands(0, -1), sys->fildes(1));
	if (paths == nil)
		copy(sys->fildes(0), "the input", out, "the output");
	for (; paths != nil; paths = tl paths) {
		if ((fd := sys->open(hd paths, Sys->OREAD)) == nil)
			complain(sprint("cannot open %s: %r", hd paths));
		else if ((target := sys->fstat(out).t1).length > big 0 && issame(sys->fstat(fd).t1, target))
			complain(hd paths + " is the output too");
		else
			copy(fd, hd paths, out, "the output");
	}
}
