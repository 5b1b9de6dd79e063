# Serves a tree of files whose reads and writes all arrive on one channel. Include sys.m first. Once the tree is in the
# namespace, `export` carries it to other machines.

Fileserver: module {
	PATH: con "/dis/lib/fileserver.dis";

	# It may be kept and answered later; only its own client waits.
	Request: adt {
		path: string;	# as it was added
		fid: int;	# tells one opening of a file from another
		offset: int;
		pick {
		Read =>
			count: int;
			reply: Sys->Rread;
		Write =>
			data: array of byte;
			reply: Sys->Rwrite;
		Close =>
		}

		# Answers a read with these bytes, or a write as done.
		answer: fn(r: self ref Request, data: array of byte);
		# Answers a read with the part of a file's whole text that it asks for.
		answerpart: fn(r: self ref Request, text: string);
		refuse: fn(r: self ref Request, cause: string);
	};

	Server: adt {
		directory: string;
		requests: chan of ref Request;
		threads: list of int;

		# A path is relative to the directory, and its folders are made as needed. Returns -1 if it fails.
		add: fn(s: self ref Server, path: string, permissions: int): int;
		# Removes the files, and fails the requests that are not answered.
		stop: fn(s: self ref Server);
	};

	# Puts an empty tree in place of a directory, such as /chan. Gives nil if it fails.
	serve: fn(directory: string): ref Server;
};
