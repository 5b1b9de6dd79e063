# The built-in module Math. Functions with the names of C's do what C's do.

Math: module {
	PATH: con "$Math";

	Pi: con 3.141592653589793;
	Degree: con Pi / 180.0;
	MachEps: con 2.0 ** -52;
	Infinity: con 1.0 / 0.0;
	NaN: con 0.0 / 0.0;

	sin, cos, tan, asin, acos, atan: fn(x: real): real;
	sinh, cosh, tanh, asinh, acosh, atanh: fn(x: real): real;
	exp, expm1, log, log10, log1p, sqrt, cbrt: fn(x: real): real;
	erf, erfc, j0, j1, y0, y1: fn(x: real): real;
	ceil, floor, rint, fabs: fn(x: real): real;
	atan2, copysign, fdim, fmax, fmin, fmod, hypot, nextafter, pow, remainder: fn(a, b: real): real;
	jn, yn: fn(order: int, x: real): real;
	finite, isnan, ilogb: fn(x: real): int;
	scalbn: fn(x: real, power: int): real;
	pow10: fn(power: int): real;
	modf: fn(x: real): (int, real);	# the whole part, and the rest
	lgamma: fn(x: real): (int, real);	# gamma's sign, and the logarithm of its magnitude

	# Vectors.
	dot: fn(x, y: array of real): real;
	norm1, norm2: fn(x: array of real): real;	# the sum of the magnitudes; of the squares
	iamax: fn(x: array of real): int;	# where the greatest magnitude is
	sort: fn(keys: array of real, order: array of int);	# sorts the indices by their keys

	# c = alpha*a*b + beta*c, stored by columns, as in BLAS. A form is 'N', or 'T' to transpose.
	gemm: fn(forma, formb, m, n, k: int, alpha: real, a: array of real, lda: int,
		b: array of real, ldb: int, beta: real, c: array of real, ldc: int);

	# IEEE 754 bits, and arrays of them with the high byte first.
	realbits32: fn(x: real): int;
	realbits64: fn(x: real): big;
	bits32real: fn(bits: int): real;
	bits64real: fn(bits: big): real;
	import_int, export_int: fn(bytes: array of byte, numbers: array of int);
	import_real, export_real, import_real32, export_real32: fn(bytes: array of byte, numbers: array of real);

	# The floating-point status and rounding. Setting gives back the old bits within the mask.
	getFPcontrol, getFPstatus: fn(): int;
	FPcontrol, FPstatus: fn(bits, mask: int): int;
	INVAL, ZDIV, OVFL, UNFL, INEX: con 1 << iota;
	RND_NR, RND_NINF, RND_PINF, RND_Z: con iota << 8;
	RND_MASK: con 3 << 8;
};
