# Mandelbrot's set, and a product of matrices.
include "command.m";

inside(size: int): int
{
	count := 0;
	for (row := 0; row < size; row++) {
		for (column := 0; column < size; column++) {
			(a, b) := (real column / 64.0 - 1.5, real row / 64.0 - 1.0);
			(x, y) := (0.0, 0.0);
			for (i := 0; i < 30 && x * x + y * y < 4.0; i++) {
				next := x * x - y * y + a;
				y = 2.0 * x * y + b;
				x = next;
			}
			count += i == 30;
		}
	}
	return count;
}

corner(size: int): int
{
	(m, product) := (array[size * size] of real, array[size * size] of real);
	for (i := 0; i < size * size; i++)
		m[i] = real (i % 7);
	for (i = 0; i < size; i++) {
		for (j := 0; j < size; j++) {
			sum := 0.0;
			for (k := 0; k < size; k++)
				sum += m[i * size + k] * m[k * size + j];
			product[i * size + j] = sum;
		}
	}
	return int product[size * size - 1];
}

run(rounds: int): int
{
	sum := 0;
	for (round := 0; round < rounds; round++)
		sum += inside(128 + round % 2) + corner(64 + round % 2);
	return sum;
}
