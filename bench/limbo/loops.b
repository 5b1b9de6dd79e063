# A sieve, and a sort by insertion.
include "command.m";

primes(limit: int): int
{
	composite := array[limit] of {* => byte 0};
	count := 0;
	for (i := 2; i < limit; i++) {
		if (composite[i] == byte 0) {
			count++;
			for (j := i + i; j < limit; j += i)
				composite[j] = byte 1;
		}
	}
	return count;
}

median(count, seed: int): int
{
	values := array[count] of int;
	for (i := 0; i < count; i++) {
		seed = (seed * 1103 + 12345) & 16rfffff;
		for (j := i; j > 0 && values[j - 1] > seed; j--)
			values[j] = values[j - 1];
		values[j] = seed;
	}
	return values[count / 2];
}

run(rounds: int): int
{
	sum := 0;
	for (round := 0; round < rounds; round++)
		sum += primes(200000 + round) + median(1500, round);
	return sum;
}
