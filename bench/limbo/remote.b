# Works a Styx server whose tree has `small` and `large`, and prints what it did and the milliseconds that it took.
# Usage: remote.dis ADDRESS stats|reads|crowd COUNT
implement Remote;

include "sys.m";
include "draw.m";

Remote: module {
	init: fn(context: ref Draw->Context, argv: list of string);
};

StatsEach: con 100;

sys: Sys;
address: string;

init(nil: ref Draw->Context, argv: list of string)
{
	sys = load Sys Sys->PATH;
	(address, argv) = (hd tl argv, tl tl argv);
	(count, start, done) := (int hd tl argv, sys->millisec(), big 0);
	case hd argv {
	"stats" =>
		mount();
		done = big stats(count);
	"reads" =>
		for (mount(); count > 0; count--)
			done += readall();
	"crowd" =>
		done = big crowd(count);
	}
	sys->print("%bd %d\n", done, sys->millisec() - start);
}

mount()
{
	sys->pctl(Sys->FORKNS, nil);
	if (sys->mount(sys->dial(address, nil).t1.dfd, nil, "/mnt", Sys->MREPL, nil) < 0)
		raise sys->sprint("cannot mount: %r");
}

stats(count: int): int
{
	for (done := 0; count > 0; count--)
		done += sys->stat("/mnt/small").t1.length == big 1;
	return done;
}

readall(): big
{
	(fd, buffer) := (sys->open("/mnt/large", Sys->OREAD), array[1 << 20] of byte);
	for (total := big 0; (count := sys->read(fd, buffer, len buffer)) > 0;)
		total += big count;
	return total;
}

# Each has a connection of its own. All are mounted before any begins, and until all have ended.
crowd(count: int): int
{
	(reports, turns) := (chan of int, chan of int);
	for (i := 0; i < count; i++)
		spawn member(reports, turns);
	for (done := i = 0; i < 2; i++) {
		for (j := 0; j < count; j++)
			done += <-reports;
		for (j = 0; j < count; j++)
			turns <-= 0;
	}
	return done;
}

member(reports, turns: chan of int)
{
	mount();
	reports <-= 0;
	<-turns;
	reports <-= stats(StatsEach);
	<-turns;
}
