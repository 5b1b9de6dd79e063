# Prints a thread's namespace.
implement Ns;

include "common.m";

Ns: module {
	init: fn(context: ref Draw->Context, argv: list of string);
};

Usage: con "ns [thread]";

run()
{
	thread := string sys->pctl(0, nil);
	if ((words := operands(0, 1)) != nil)
		thread = hd words;
	if ((text := readtext("/prog/" + thread + "/ns")) == nil)
		fail(sprint("cannot read the namespace of %s: %r", thread));
	sys->print("%s\n", text);
}
