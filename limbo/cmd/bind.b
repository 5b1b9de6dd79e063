# Makes a file or directory appear at another place.
implement Bind;

include "common.m";
include "flags.m";

Bind: module {
	init: fn(context: ref Draw->Context, argv: list of string);
};

Usage: con "bind [-a|-b] [-c] source target";

run()
{
	for (flags := 0; (letter := arg->opt()) != 0;)
		flags |= bindflag(letter);
	paths := operands(2, 2);
	if (sys->bind(hd paths, hd tl paths, flags) < 0)
		fail(sprint("cannot bind %s on %s: %r", hd paths, hd tl paths));
}
