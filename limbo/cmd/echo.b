# Prints its arguments.
implement Echo;

include "common.m";

Echo: module {
	init: fn(context: ref Draw->Context, argv: list of string);
};

Usage: con "echo [-n] [word...]";

run()
{
	(words, text, end) := (arg->argv(), "", "\n");
	if (words != nil && hd words == "-n")
		(words, end) = (tl words, nil);
	for (; words != nil; words = tl words) {
		text += hd words;
		if (tl words != nil)
			text += " ";
	}
	if (text + end != nil && sys->print("%s", text + end) < 0)
		fail(sprint("cannot write: %r"));
}
