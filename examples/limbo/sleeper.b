# Prints its arguments a second apart.
implement Sleeper;

include "sys.m";
include "draw.m";

Sleeper: module {
	init: fn(context: ref Draw->Context, argv: list of string);
};

init(nil: ref Draw->Context, argv: list of string)
{
	sys := load Sys Sys->PATH;
	for (words := tl argv; words != nil; words = tl words) {
		sys->print("%s\n", hd words);
		if (tl words != nil)
			sys->sleep(1000);
	}
}
