# Undoes a bind or mount, or all of those at a place.
implement Unmount;

include "common.m";

Unmount: module {
	init: fn(context: ref Draw->Context, argv: list of string);
};

Usage: con "unmount [source] target";

run()
{
	options(nil);
	if (len (paths := operands(1, 2)) == 1)
		paths = "" :: paths;
	if (sys->unmount(hd paths, hd tl paths) < 0)
		fail(sprint("cannot unmount %s: %r", hd tl paths));
}
