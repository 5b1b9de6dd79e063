include "harness.m";

Failure: exception(int, string);
Plain: exception;
Single: exception(real);

fail(n: int) raises (Failure)
{
	raise Failure(n, "why");
}

deeper()
{
	fail(1);
}

classify(text: string): string
{
	{
		raise text;
	} exception e {
	"a*" => return "short " + e;
	"abc*" => return "long";
	"abcd" or "x" => return "exact";
	* => return "other";
	}
}

fault(which: int): string
{
	(numbers, zero, text) := (array[2] of int, 0, "ab");
	unloaded: Sys;
	channel: chan of int;
	{
		case which {
		0 => numbers[2] = 1;
		1 => numbers = numbers[1:3];
		2 => zero = text[-1 + zero];
		3 => text[3] = 'x';
		4 => numbers = array[zero - 1] of int;
		5 => unloaded->print("");
		6 => channel <-= 1;
		7 => numbers[1:] = numbers;
		}
	} exception e {
	"*" => return e;
	}
	return "none";
}

run()
{
	same(classify("ab") + classify("abcx") + classify("abcd") + classify("b"), "short ablongexactother");
	for (i := 0; i < 4; i++)
		same(fault(i), "array bounds error");
	same(fault(4) + "/" + fault(5) + "/" + fault(6) + "/" + fault(7), "negative array size/module not loaded/dereference of nil/array bounds error");

	{
		fail(7);
	} exception e {
	Plain => noted(0);
	Failure =>
		(n, why) := e;
		holds(n == 7 && why == "why");
	}

	# Further than the caller, only its name is left.
	{
		deeper();
	} exception e {
	Failure => noted(0);
	"*" => same(e, "Test.0.Failure");
	}

	# A frame that is being filled is undone.
	none: array of string;
	{
		{
			same("a" + string i, none[i]);
		} exception {
		"never" => noted(0);
		}
	} exception {
	* => noted(2);
	}

	{
		{
			raise Plain;
		} exception {
		Plain =>
			noted(3);
			raise;
		}
	} exception {
	Plain => noted(4);
	}
	{
		raise Single(2.5);
	} exception e {
	Single => holds(e == 2.5);
	}

	# In a handler, break leaves the handler.
	for (i = 5; i < 7; i++) {
		{
			raise "x";
		} exception {
		"x" => break;
		}
		noted(i);
	}
	went("23456");
}
