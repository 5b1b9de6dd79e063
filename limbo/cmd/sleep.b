# Waits.
implement Sleep;

include "common.m";

Sleep: module {
	init: fn(context: ref Draw->Context, argv: list of string);
};

Usage: con "sleep seconds";

run()
{
	(seconds, rest) := str->toreal(hd operands(1, 1), 10);
	if (rest != nil || !(seconds >= 0.0))
		arg->usage();
	for (; seconds > 1000.0; seconds -= 1000.0)
		sys->sleep(1000 * 1000);
	sys->sleep(int (seconds * 1000.0));
}
