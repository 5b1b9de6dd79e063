# Recursion: Fibonacci's and Takeuchi's functions.
include "command.m";

fibonacci(n: int): int
{
	if (n < 2)
		return n;
	return fibonacci(n - 1) + fibonacci(n - 2);
}

takeuchi(x, y, z: int): int
{
	if (y >= x)
		return z;
	return takeuchi(takeuchi(x - 1, y, z), takeuchi(y - 1, z, x), takeuchi(z - 1, x, y));
}

run(rounds: int): int
{
	sum := 0;
	for (round := 0; round < rounds; round++)
		sum += fibonacci(25 + round % 2) + takeuchi(20 + round % 2, 14, 7);
	return sum;
}
