include "harness.m";

Point: adt { x, y: int; };
Named: adt { name: string; weight: real; };

primes := array[] of {2, 3, 5, 7};
table := array[5] of {1 => "one", 3 or 4 => "many", * => "-"};
nested := array[] of {array[] of {byte 1}, array[2] of {* => byte 9}};
records := array[] of {Named("a", 1.5), ("b", 2.5)};
(first, second) := (1, "two");
late: big;
late = big 7;

digits(a: array of int): string
{
	s := "";
	for (i := 0; i < len a; i++)
		s += string a[i];
	return s;
}

pair(): (int, string)
{
	return (noted(4), "x");
}

cursor := 0;
current: ref Point;

advance(): int
{
	current = ref Point(0, 0);
	return ++cursor;
}

# The place is chosen before the call is made.
assignments()
{
	(a, old) := (array[3] of {* => 0}, current = ref Point(0, 0));
	current.x = advance();
	a[cursor] = advance();
	a[cursor++] = advance();
	same(digits(a) + string old.x + string current.x, "02410");
}

run()
{
	assignments();
	same(digits(primes) + table[0] + table[1] + table[4] + records[1].name + second, "2357-onemanybtwo");
	holds(nested[1][1] == byte 9 && len nested[0] == 1 && first == 1 && late == big 7);

	a := array[6] of {1, 2, 4 to 5 => 9, * => 7};
	same(digits(a), "127799");
	slice := a[1:4];
	slice[0] = 0;
	slice = slice[1:];
	slice[1]++;
	same(digits(a) + digits(slice), "10789978");
	a[2:] = a[0:4];
	same(digits(a), "101078");
	same(digits((array[4] of {* => 7})[1:] = a[:2]), "7107");
	none: array of int;
	holds(len none == 0 && none == nil && none[0:0] == nil && array[0] of int != nil);

	# The default is worked out for each element.
	points := array[2] of {* => ref Point(1, 2)};
	points[0].x = 5;
	holds(points[1].x == 1);
	texts := array[] of {"a", "b", "c"};
	texts[1:] = texts[0:2];
	same(texts[0] + texts[1] + texts[2], "aab");
	values := array[2] of Named;
	values[1] = ("n", 2.0);
	values[1].weight *= 2.0;
	holds(values[0].name == nil && values[1].weight == 4.0);
	reals := array[] of {1.0, 2.0};
	bigs := array[] of {big 1, big 2};
	holds(reals[1] == 2.0 && bigs[1] == big 2);

	l := 1 :: 2 :: list of {3, 4};
	holds(len l == 4 && hd tl tl l == 3 && tl tl tl tl l == nil);
	l = hd l + 1 :: l;
	holds(hd l == 2 && len l == 5);
	holds(hd (byte 1 :: nil) == byte 1 && hd (big 2 :: nil) == big 2 && hd (3.0 :: nil) == 3.0 && hd ("s" :: nil) == "s");
	holds((hd (Point(1, 2) :: nil)).y == 2 && (hd (Named("q", 1.0) :: nil)).name == "q");

	(n, s) := pair();
	(nil, s) = (0, s + "y");
	went("4");
	t := (n, (s, 2.5));
	holds(t.t0 == 4 && t.t1.t0 == "xy");
	(p, (q, nil)) := t;
	(p, n) = (n + 1, p);
	holds(p == 5 && n == 4 && q == "xy");
	point := Point(1, 2);
	point = (point.y, point.x);
	(a[0], a[1]) = point;
	same(digits(a[:2]), "21");
	i := 0;
	a[i++] = a[5];
	p = n = a[i] = 6;
	same(digits(a[:2]) + string p, "866");
}
