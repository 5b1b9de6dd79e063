# The shell. A status is a text, which is empty for success.
implement Sh;

include "common.m";
include "bufio.m";
include "command.m";
include "entries.m";
include "syntax.m";
include "words.m";

Sh: module {
	init: fn(context: ref Draw->Context, argv: list of string);
};

Usage: con "sh [-c commands | script] [word...]";

bufio: Bufio;
	Iobuf: import bufio;

# A thread that runs commands, and hears of their ends.
Shell: adt {
	waits: ref Sys->FD;
	jobs: list of int;	# that it has not heard of yet
	ended: list of (int, string);	# that it has heard of, and not asked about
};

run()
{
	bufio = load Bufio Bufio->PATH;
	sys->pctl(Sys->FORKFD | Sys->FORKENV, nil);
	(input, words) := (bufio->fopen(sys->fildes(0), Bufio->OREAD), arg->argv());
	if (options("c") != nil)
		input = bufio->sopen(hd (words = operands(1, -1)));
	else if ((words = arg->argv()) != nil && (input = bufio->open(hd words, Bufio->OREAD)) == nil)
		fail(sprint("cannot open %s: %r", hd words));
	if (words != nil)
		set("*", tl words);
	status := interpret(input, words == nil && sys->fstat(sys->fildes(0)).t1.dtype == 'c');
	if (status != nil)
		raise "fail:" + status;
}

interpret(input: ref Iobuf, prompts: int): string
{
	(shell, status) := (ref Shell(nil, nil, nil), "");
	while (readline(p := ref Parser(input, prompts, nil, 0, 0))) {
		{
			if ((node := parse(p)) != nil)
				status = evaluate(shell, node);
		} exception e {
		"exit:*" => return e[len "exit:":];
		"syntax:*" =>
			status = report(e);
			if (!prompts)
				return status;
		}
	}
	return status;
}

report(cause: string): string
{
	sys->fprint(sys->fildes(2), "sh: %s\n", cause);
	return cause;
}

evaluate(shell: ref Shell, node: ref Node): string
{
	if (node == nil)
		return nil;
	status: string;
	pick n := node {
	Assignment =>
		set(n.name, expandall(n.words));
	Simple =>
		status = simple(shell, expandall(n.words));
	Redirected =>
		status = await(shell, start(shell, n, -1, -1, 0));
	Pair =>
		status = pair(shell, n);
	}
	set("status", status :: nil);
	return status;
}

pair(shell: ref Shell, n: ref Node.Pair): string
{
	status: string;
	case n.operator {
	"|" =>
		return pipe(shell, n);
	"&" =>
		nothing := sys->open("#c/null", Sys->OREAD);
		set("apid", string start(shell, n.left, nothing.fd, -1, Sys->NEWPGRP | Sys->FORKENV) :: nil);
	* =>
		status = evaluate(shell, n.left);
	}
	if (n.right == nil || (n.operator == "&&" && status != nil) || (n.operator == "||" && status == nil))
		return status;
	return evaluate(shell, n.right);
}

# Its status is that of the last command that failed.
pipe(shell: ref Shell, n: ref Node.Pair): string
{
	if (sys->pipe(ends := array[2] of ref Sys->FD) < 0)
		return report(sprint("cannot make a pipe: %r"));
	(writer, reader) := (start(shell, n.left, -1, ends[1].fd, 0), start(shell, n.right, ends[0].fd, -1, 0));
	ends[0] = ends[1] = nil;
	(first, last) := (await(shell, writer), await(shell, reader));
	if (last != nil)
		return last;
	return first;
}

simple(shell: ref Shell, argv: list of string): string
{
	if (argv == nil)
		return nil;
	case hd argv {
	"exit" =>
		raise "exit:" + spaced(tl argv);
	"wait" =>
		while (shell.jobs != nil)
			await(shell, hd shell.jobs);
		shell.ended = nil;
		return nil;
	}
	return await(shell, start(shell, literal(argv), -1, -1, 0));
}

literal(argv: list of string): ref Node.Simple
{
	if (argv == nil)
		return ref Node.Simple(nil);
	return ref Node.Simple(((Quoted, hd argv) :: nil) :: literal(tl argv).words);
}

# Runs it in a new thread, with this input and output unless they are -1, and returns the thread's number.
start(shell: ref Shell, node: ref Node, in, out, flags: int): int
{
	if (shell.waits == nil)
		shell.waits = sys->open(sprint("#p/%d/wait", sys->pctl(0, nil)), Sys->OREAD);
	spawn child(node, in, out, flags, started := chan of int);
	shell.jobs = <-started :: shell.jobs;
	return hd shell.jobs;
}

child(node: ref Node, in, out, flags: int, started: chan of int)
{
	sys->pctl(Sys->FORKFD | flags, nil);
	if (in >= 0)
		sys->dup(in, 0);
	if (out >= 0)
		sys->dup(out, 1);
	started <-= sys->pctl(Sys->NEWFD, list of {0, 1, 2});
	status: string;
	{
		status = become(node);
	} exception e {
	"exit:*" => status = e[len "exit:":];
	"write on closed pipe" => ;	# its reader has had enough
	}
	if (status != nil)
		raise "fail:" + status;
}

# Does it in this thread, whose files are its own.
become(node: ref Node): string
{
	pick n := node {
	Redirected =>
		if ((problem := redirect(n.redirection)) != nil)
			return report(problem);
		return become(n.body);
	Simple =>
		if ((argv := expandall(n.words)) != nil && hd argv != "exit" && hd argv != "wait")
			return execute(argv);
	}
	return evaluate(ref Shell(nil, nil, nil), node);
}

redirect(r: Redirection): string
{
	fd: ref Sys->FD;
	if (r.how != "=") {
		if (len (paths := expand(r.target)) != 1)
			return "a redirection needs one file";
		if (r.how == "<")
			fd = sys->open(hd paths, Sys->OREAD);
		else if (r.how == ">>" && sys->stat(hd paths).t0 >= 0)
			fd = openatend(hd paths);
		else
			fd = sys->create(hd paths, Sys->OWRITE, 8r666);
		if (fd == nil)
			return sprint("cannot open %s: %r", hd paths);
		r.other = fd.fd;
	}
	if (sys->dup(r.other, r.fd) < 0)
		return sprint("cannot redirect: %r");
	return nil;
}

openatend(path: string): ref Sys->FD
{
	if ((fd := sys->open(path, Sys->OWRITE)) != nil)
		sys->seek(fd, big 0, Sys->SEEKEND);
	return fd;
}

# The namespace, and so the current directory, is shared with the shell.
execute(argv: list of string): string
{
	if (hd argv == "cd") {
		if (sys->chdir(hd concatenate(tl argv, "/" :: nil)) < 0)
			return report(sprint("cd: %r"));
		return nil;
	}
	path := hd argv;
	if (len path < 4 || path[len path - 4:] != ".dis")
		path += ".dis";
	if (!str->in(path[0], "/#.") && sys->stat("/dis/" + path).t0 >= 0)
		path = "/dis/" + path;
	if ((program := load Command path) == nil)
		return report(sprint("cannot run %s: %r", hd argv));
	program->init(nil, argv);
	return nil;
}

# An end is reported as: number "module":cause
await(shell: ref Shell, thread: int): string
{
	for (buffer := array[1024] of byte;;) {
		others: list of (int, string) = nil;
		for (l := shell.ended; l != nil && (hd l).t0 != thread; l = tl l)
			others = hd l :: others;
		if (l != nil) {
			for (shell.ended = tl l; others != nil; others = tl others)
				shell.ended = hd others :: shell.ended;
			return (hd l).t1;
		}
		if ((count := sys->read(shell.waits, buffer, len buffer)) <= 0)
			fail(sprint("cannot wait: %r"));
		(text, jobs) := (string buffer[:count], shell.jobs);
		cause := str->splitstrl(text, "\":").t1[2:];
		shell.ended = (int text, cause[str->prefix("fail:", cause) * len "fail:":]) :: shell.ended;
		for (shell.jobs = nil; jobs != nil; jobs = tl jobs)
			if (hd jobs != int text)
				shell.jobs = hd jobs :: shell.jobs;
	}
}
