# Serves a directory over Styx to all who call.
implement Export;

include "common.m";

Export: module {
	init: fn(context: ref Draw->Context, argv: list of string);
};

Usage: con "export [-dvw] [-p peer]... address directory";

flags := Sys->EXPASYNC | Sys->EXPREADONLY;
peers: list of string;
showsdevices: int;

run()
{
	isverbose := 0;
	while ((letter := arg->opt()) != 0) {
		case letter {
		'd' => showsdevices = 1;
		'p' => peers = arg->earg() :: peers;
		'v' => isverbose = 1;
		'w' => flags &= ~Sys->EXPREADONLY;
		* => arg->usage();
		}
	}
	words := operands(2, 2);
	if (sys->stat(directory := hd tl words).t0 < 0)
		fail(sprint("cannot export %s: %r", directory));
	(status, listener) := sys->announce(safeaddress(hd words));
	if (status < 0)
		fail(sprint("cannot listen on %s: %r", hd words));
	if (isverbose && str->prefix("unix!", hd words))
		sys->print("%s\n", hd words);
	else if (isverbose)
		sys->print("%s!%s\n", str->splitl(hd words, "!").t0, readtext(listener.dir + "/local"));
	for (;;)
		answer(listener, directory);
}

# A name is looked up once, so that the address that is checked is the one that is used.
safeaddress(address: string): string
{
	if (str->prefix("tls!", address))
		return address;
	if (peers != nil)
		fail("-p needs a tls address, since only keys say who is calling");
	if (str->prefix("unix!", address))
		return address;
	(cs, buffer) := (sys->open("/net/cs", Sys->ORDWR), array[1024] of byte);
	if (cs == nil || sys->fprint(cs, "%s", address) < 0 || (count := sys->pread(cs, buffer, len buffer, big 0)) < 0)
		fail(sprint("cannot listen on %s: %r", address));
	(clone, numbers) := str->splitr(string buffer[:count], " ");
	if (clone != "/net/tcp/clone " || !(str->prefix("127.", numbers) || str->prefix("::1!", numbers)))
		fail(address + " is not a loopback TCP address; other machines need tls!HOST!PORT, and keys from `ferry keys`");
	return "tcp!" + numbers;
}

answer(listener: Sys->Connection, directory: string)
{
	(status, call) := sys->listen(listener);
	if (status < 0 && readtext(listener.dir + "/status") == "Closed")
		fail("the listener is closed");
	if (status < 0) {	# the host may be short of descriptors for a while
		complain(sprint("cannot take a call: %r"));
		sys->sleep(1000);
		return;
	}
	spawn serve(call, directory);
}

serve(call: Sys->Connection, directory: string)
{
	if (!isallowed(call) || (data := sys->open(call.dir + "/data", Sys->ORDWR)) == nil)
		return;
	sys->pctl(Sys->FORKNS, nil);
	status := sys->chdir(directory);
	if (!showsdevices)
		hidedevices();
	if (status < 0 || sys->export(data, ".", flags) < 0)
		complain(sprint("cannot export %s: %r", directory));
}

isallowed(call: Sys->Connection): int
{
	if (peers == nil)
		return 1;
	name := readtext(call.dir + "/peer");
	for (l := peers; l != nil && hd l != name; l = tl l)
		;
	return l != nil && name != nil;
}

# They would give a client the console, the network, and other clients' connections.
hidedevices()
{
	for (places := list of {"/chan", "/dev", "/dis/lib", "/dis", "/env", "/fd", "/net", "/prog"}; places != nil; places = tl places)
		if (!issame(sys->stat(hd places).t1, sys->stat(".").t1))
			sys->unmount(nil, hd places);
	sys->unmount("#/", "/");
}
