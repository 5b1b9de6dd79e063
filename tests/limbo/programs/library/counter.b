implement Counter;

include "../counter.m";

label = "counter";
history := array[1] of {0};

add(n: int): int raises (Overflow)
{
	if (n > 100)
		raise Overflow(n);
	history[0] += n;
	return total = history[0];
}

report(out: chan of int)
{
	out <-= total;
}

double(n: int): int
{
	return add(2 * n);
}

adder(): ref fn(n: int): int
{
	return double;
}

other(counter: Counter): int
{
	return counter->add(Step);
}

Tally.bump(tally: self ref Tally): int
{
	return tally.count += total;
}
