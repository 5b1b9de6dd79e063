include "harness.m";
include "math.m";
include "keyring.m";

hex(bytes: array of byte): string
{
	s := "";
	for (i := 0; i < len bytes; i++)
		s += sprint("%02x", int bytes[i]);
	return s;
}

run()
{
	math := load Math Math->PATH;
	same(sprint("%.6f %.6f %g %g %g", math->sin(Math->Pi / 6.0), math->atan2(1.0, 1.0), math->sqrt(2.0), math->pow(2.0, 10.0), math->hypot(3.0, 4.0)), "0.500000 0.785398 1.4142135623730951 1024 5");
	same(sprint("%g %g %g %g %d", math->floor(-1.5), math->fmod(7.0, 4.0), math->scalbn(1.0, 3), math->pow10(-2), math->ilogb(9.0)), "-2 3 8 .01 3");
	same(sprint("%g %g", Math->Infinity, -Math->Infinity), "Infinity -Infinity");
	holds(math->isnan(Math->NaN) && !math->finite(Math->Infinity) && 1.0 + Math->MachEps > 1.0);
	(whole, rest) := math->modf(-2.25);
	holds(whole == -2 && rest == -0.25);
	holds(math->realbits32(1.0) == 16r3f800000 && math->bits64real(math->realbits64(0.1)) == 0.1 && math->bits32real(16r40000000) == 2.0);

	v := array[] of {3.0, -4.0, 1.0};
	order := array[] of {0, 1, 2};
	math->sort(v, order);
	same(sprint("%g %g %g %d %d%d%d", math->dot(v, v), math->norm1(v), math->norm2(v), math->iamax(v), order[0], order[1], order[2]), "26 8 26 1 120");
	(m, product) := (array[] of {1.0, 2.0, 3.0, 4.0}, array[4] of {* => 1.0});
	math->gemm('N', 'T', 2, 2, 2, 1.0, m, 2, m, 2, 2.0, product, 2);
	same(sprint("%g %g %g %g", product[0], product[1], product[2], product[3]), "12 16 16 22");

	bytes := array[12] of byte;
	math->export_real32(bytes, v);
	same(hex(bytes), "40400000c08000003f800000");
	math->import_int(bytes, order);
	holds(order[2] == 16r3f800000);
	math->export_real(bytes[:8], v[:1]);
	math->import_real(bytes[:8], v[1:2]);
	holds(v[1] == 3.0);

	keyring := load Keyring Keyring->PATH;
	digest := array[Keyring->SHA1dlen] of byte;
	keyring->sha1(array of byte "c", 1, digest, keyring->sha1(array of byte "ab", 2, nil, nil));
	same(hex(digest), "a9993e364706816aba3e25717850c26c9cd0d89d");
}
