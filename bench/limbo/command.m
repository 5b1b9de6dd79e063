# Each benchmark defines `run`, which gets the number on the command line and returns a checksum.
implement Benchmark;

include "sys.m";
include "draw.m";

Benchmark: module {
	init: fn(context: ref Draw->Context, argv: list of string);
};

sys: Sys;

init(nil: ref Draw->Context, argv: list of string)
{
	sys = load Sys Sys->PATH;
	sys->print("%d\n", run(int hd tl argv));
}
