# The built-in module Keyring. Ferry has only its digests.

Keyring: module {
	PATH: con "$Keyring";

	DigestState: adt {
		x: int;	# unused
		copy: fn(state: self ref DigestState): ref DigestState;
	};

	# Each adds `count` bytes to the state, which starts as nil. If `digest` is not nil, it gets the result.
	md4, md5, sha1, sha224, sha256, sha384, sha512:
		fn(data: array of byte, count: int, digest: array of byte, state: ref DigestState): ref DigestState;
	hmac_md5, hmac_sha1:
		fn(data: array of byte, count: int, key, digest: array of byte, state: ref DigestState): ref DigestState;

	MD4dlen, MD5dlen: con 16;
	SHA1dlen: con 20;
	SHA224dlen: con 28;
	SHA256dlen: con 32;
	SHA384dlen: con 48;
	SHA512dlen: con 64;
};
