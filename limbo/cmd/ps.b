# Lists the threads: number, group, user, time, state, size and module.
implement Ps;

include "common.m";

Ps: module {
	init: fn(context: ref Draw->Context, argv: list of string);
};

Usage: con "ps";

run()
{
	operands(0, 0);
	if ((fd := sys->open("/prog", Sys->OREAD)) == nil)
		fail(sprint("cannot open /prog: %r"));
	while ((some := sys->dirread(fd).t1) != nil)
		for (i := 0; i < len some; i++)
			if ((status := readtext("/prog/" + some[i].name + "/status")) != nil)	# it may have ended
				sys->print("%s\n", status);
}
