# Round trips between two threads.
include "command.m";

echo(from, back: chan of int)
{
	while ((number := <-from) >= 0)
		back <-= number + 1;
}

run(count: int): int
{
	(out, back) := (chan of int, chan of int);
	spawn echo(out, back);
	for (number := 0; number < count; number = <-back)
		out <-= number;
	out <-= -1;
	return number;
}
