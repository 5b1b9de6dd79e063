implement Hello;

include "sys.m";
include "draw.m";

Hello: module {
	init: fn(context: ref Draw->Context, argv: list of string);
};

init(nil: ref Draw->Context, nil: list of string)
{
	sys := load Sys Sys->PATH;
	sys->print("Hello, world\n");
}
