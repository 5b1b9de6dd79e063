include "harness.m";

kind(n: int): string
{
	case n {
	0 => return "none";
	1 or 3 to 5 => return "few";
	-9 to -1 or 1000 => return "odd";
	* => return "many";
	}
}

word(s: string): int
{
	case s + "" {
	"" => return 0;
	"one" or "uno" => return 1;
	"a" to "c" => return 2;
	"世" => return 3;
	}
	return -1;
}

size(n: big): int
{
	case n {
	big 1 << 40 => return 2;
	big 0 to big 9 => return 1;
	* => return 0;
	}
}

depth(n: int): int
{
	if (n == 0)
		return 0;
	return 1 + depth(n - 1);
}

run()
{
	same(kind(0) + kind(4) + kind(2) + kind(-9) + kind(1000) + kind(6), "nonefewmanyoddoddmany");
	same(sprint("%d%d%d%d%d%d", word(nil), word("uno"), word("bz"), word("世"), word("d"), word("c")), "0123-12");
	holds(size(big 1 << 40) == 2 && size(big 9) == 1 && size(big 10) == 0);

	outer: for (i := 0; i < 4; i++) {
		for (j := 0; ; j++) {
			if (j > i)
				continue outer;
			else if (i == 3)
				break outer;
			case j {
			0 => break;
			1 => continue;
			* => noted(9);
			}
			noted(j);
		}
	}
	went("00092");
	holds(i == 3);

	do
		noted(i);
	while (--i > 1);
	while (i < 0)
		noted(7);
	went("32");

	x := 1;
	{
		x := "inner";
		Limit: con 3;
		Text: type string;
		y: Text = x[:Limit];
		same(y, "inn");
	}
	holds(x == 1);
	for (i = 0; i < 2; i++) {
		fresh: list of int;
		holds(fresh == nil);
		fresh = i :: fresh;
	}
	a, b: int = noted(5);
	went("5");
	holds(a + b == 10 && depth(20000) == 20000);
}
