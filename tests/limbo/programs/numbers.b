include "harness.m";

Zero, One, Two: con iota;
Mask: con (1 << 4) - 1;
Text: con "a" + string 12 + string 1.5;
Half: type fixed(0.5);
Cents: type fixed(0.01);
Fine: type fixed(0.001, 100.0);

run()
{
	holds(Zero == 0 && Two == 2 && Mask == 15 && len Text == 6 && 16r1F + 2r101 + 36rz + 'a' == 168);
	holds(1 + 2 * 3 == 7 && 2 ** 3 ** 2 == 512 && (1 | 2 ^ 3 & 4) == 3 && 1 << 2 + 1 == 8 && -2 ** 2 == 4);
	same(string 16r80000000 + " " + string int 16r80000000 + " " + string byte 300, "2147483648 -2147483648 44");
	same(sprint("%g %g %g", 1e3, .5, 2r1.1), "1000 .5 1.5");

	(a, b) := (-17, 5);
	same(sprint("%d %d %d %d %d", a + b, a - b, a * b, a / b, a % b), "-12 -22 -85 -3 -2");
	same(sprint("%d %d %d %d %d %d %d", a & b, a | b, a ^ b, a << b, a >> 2, ~a, -a), "5 -17 -22 -544 -5 16 17");
	same(sprint("%d%d%d%d%d%d", a == b, a != b, a < b, a <= b, a > b, a >= b), "011100");
	holds(a ** 2 == 289 && b ** 0 == 1 && b ** -1 == 0 && !a == 0 && !!a == 1);
	most := Sys->Maxint;
	holds(most + 1 < 0);

	(c, d) := (byte 200, byte 7);
	same(sprint("%d %d %d %d %d", int (c + c), int (d - c), int (c * d), int (c / d), int (c % d)), "144 63 120 28 4");
	same(sprint("%d %d %d %d %d %d", int (c & d), int (c | d), int (c ^ c), int (c << 1), int (c >> 3), int ~c), "0 207 0 144 25 55");
	holds(c > d && d < c && c >= c && d <= d && c != d && c == byte 200);

	(e, f) := (big 1 << 40, big -3);
	same(sprint("%bd %bd %bd %bd %bd", e + f, e - f, e * f, e / f, e % f), "1099511627773 1099511627779 -3298534883328 -366503875925 1");
	same(sprint("%bd %bd %bd %bd %bd %bd", e & f, e | f, e ^ e, f << 33, e >> 38, f ** 3), "1099511627776 -3 0 -25769803776 4 -27");
	holds(e > f && f < e && e >= e && f <= f && e != f && e == big 1 << 40);

	(x, y) := (7.5, -2.0);
	same(sprint("%g %g %g %g %g %g", x + y, x - y, x * y, x / y, -x, y ** -2), "5.5 9.5 -15 -3.75 -7.5 .25");
	holds(x > y && y < x && x >= x && y <= y && x != y && x == 7.5);

	# A real is rounded, and not cut.
	holds(int x == 8 && int -x == -8 && big x == big 8 && int 2.4 == 2 && byte x == byte 8);
	holds(real a == -17.0 && real e == 1099511627776.0 && real c == 200.0 && big a == big -17 && int e == 0 && big c == big 200);
	same(string a + string e + string x + string c, "-1710995116277767.5200");
	text := " -12.5e1z";
	holds(int text == -12 && big text == big -12 && real text == -125.0 && byte text[2:] == byte 12);

	n := 5;
	n += 2; n -= 1; n *= 7; n /= 2; n %= 8; n <<= 4; n >>= 1; n |= 3; n &= 14; n ^= 1; n **= 2;
	holds(n == 121 && n++ == 121 && ++n == 123 && n-- == 123 && --n == 121);
	x++; c--; e++;
	holds(x == 8.5 && c == byte 199 && e == (big 1 << 40) + big 1);

	holds((noted(0) && noted(1)) == 0 && (noted(2) || noted(3)) == 1);
	went("02");

	(g, h) := (Half(2.5), Half(-1.5));
	same(sprint("%g %g %g %g %d", real (g + h), real (g * g), real (g / h), real -g, g > h), "1 6 -1.5 -2.5 1");
	(p, q) := (Cents(12.34), Cents(-0.5));
	same(sprint("%.2f %.2f %.2f %d", real (p * q), real (p / q), real Cents(b), int p), "-6.17 -24.68 5.00 12");
	same(sprint("%.3f %.3f %g", real Fine(p), real (Fine(p) * Fine(q)), real Half(p)), "12.340 -6.170 12");
}
