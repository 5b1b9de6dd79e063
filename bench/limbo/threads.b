# A chain of threads that are all alive at once. Each adds one to a number that passes along it.
include "command.m";

relay(from, onward: chan of int)
{
	onward <-= <-from + 1;
}

run(count: int): int
{
	first := chan of int;
	last := first;
	for (i := 0; i < count; i++) {
		next := chan of int;
		spawn relay(last, next);
		last = next;
	}
	first <-= 0;
	return <-last;
}
