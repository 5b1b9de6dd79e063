include "harness.m";

Box: adt { text: string; };

run()
{
	s := "héllo, 世界";
	holds(len s == 9 && s[1] == 'é' && s[8] == 16r754c && len array of byte s == 14);
	same(s[7:] + s[:2] + s[3:3], "世界hé");
	same(string array of byte s, s);
	same("\t\\\"\u00e9\0"[0:4] + `a\n"`, "\u0009\\\"éa\\n\"");

	# A string is a value.
	t := s;
	t[0] = 'J';
	t[len t] = '!';
	t[1]++;
	same(s + t, "héllo, 世界Jêllo, 世界!");
	narrow := "abc";
	narrow[1] = '世';
	same(narrow, "a世c");

	empty: string;
	holds(empty == nil && empty == "" && len empty == 0 && s[0:0] == nil && empty < "a");
	for (i := 0; i < 1000; i++)
		empty[i] = 'a' + i % 26;
	same(empty[997:], "jkl");
	u := "ab";
	holds(u < "abc" && u <= "ab" && u > "Ab" && u >= "aa" && u != "a" && u < "a世" && narrow[:1] == "a");
	u += u;
	u += "世";
	same(u + u, "abab世abab世");

	box := ref Box("x");
	other := *box;
	box.text[1] = 'y';
	box.text += "z";
	same(box.text + other.text, "xyzx");

	same(sprint("%5d|%-5d|%05d|%+d|%x|%#X|%#o|%,d|%.3d|%ux", 42, 42, -42, 42, 255, 255, 8, 1234567, 7, -1), "   42|42   |-0042|+42|ff|0XFF|010|1,234,567|007|ffffffff");
	same(sprint("%5s|%-5s|%.2s|%*d|%c|%%|%q|%q|%q", "é", "b", "xyz", 3, 1, '世', "a", "it's", ""), "    é|b    |xy|  1|世|%|a|'it''s'|''");
	same(sprint("%f|%.2e|%g|%g|%g|%8.3g|%G", 1.5, 12345.0, 1e6, 1e-4, 0.1, 2.0 / 3.0, 1e100), "1.500000|1.23e+04|1e+06|.0001|.1|   0.667|1E+100");
	same(sprint("%d %bd %d %g", 1, big 2, 3, 4.0), "1 2 3 4");
	sys->werrstr("why");
	same(string sys->aprint("%r"), "why");

	(count, words) := sys->tokenize(" a,b  世 ", ", ");
	holds(count == 3 && hd words == "a" && hd tl tl words == "世");
	bytes := array[4] of byte;
	holds(sys->char2byte('世', bytes, 1) == 3 && sys->char2byte('世', bytes, 2) == 0);
	(character, size, valid) := sys->byte2char(bytes, 1);
	holds(character == '世' && size == 3 && valid);
	holds(sys->utfbytes(array of byte "a世", 3) == 1);
}
