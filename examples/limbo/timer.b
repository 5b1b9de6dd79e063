# Prints its arguments a second apart, paced by a thread that ticks on a channel.
implement Timer;

include "sys.m";
include "draw.m";

Timer: module {
	init: fn(context: ref Draw->Context, argv: list of string);
};

sys: Sys;

init(nil: ref Draw->Context, argv: list of string)
{
	sys = load Sys Sys->PATH;
	words := tl argv;
	ticks := chan of int;
	spawn timer(ticks, len words, 1000);
	for (; words != nil; words = tl words) {
		<-ticks;
		sys->print("%s\n", hd words);
	}
}

timer(ticks: chan of int, count, period: int)
{
	for (tick := 0; tick < count; tick++) {
		if (tick > 0)
			sys->sleep(period);
		ticks <-= tick;
	}
}
