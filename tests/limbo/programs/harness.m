# Each program defines `run`. A failed check raises an exception, and the stack shows its line.
implement Test;

include "sys.m";
include "draw.m";

Test: module {
	init: fn(context: ref Draw->Context, argv: list of string);
};

sys: Sys;
	sprint: import sys;
checks := 0;
trail: string;

init(nil: ref Draw->Context, nil: list of string)
{
	sys = load Sys Sys->PATH;
	run();
	sys->print("%d passed\n", checks);
}

holds(condition: int)
{
	if (!condition)
		raise "check " + string checks + " failed";
	checks++;
}

same(got, wanted: string)
{
	if (got != wanted)
		raise sprint("got \"%s\", and wanted \"%s\"", got, wanted);
	checks++;
}

# Leaves a trail, and hides a value from constant folding.
noted(value: int): int
{
	trail += string value;
	return value;
}

went(wanted: string)
{
	got := trail;
	trail = nil;
	same(got, wanted);
}
