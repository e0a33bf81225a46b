/* add_key, request_key and every operation of keyctl. Its keys end with the process. */
#include <linux/keyctl.h>
#include <sys/uio.h>

#include "family.h"

#define NO_KEY (-100)
#define OWN KEY_SPEC_PROCESS_KEYRING
#define LONG_TEXT "a text that goes on past the default limit of -s"

static void adding(void)
{
	const char *texts[] = {NULL, unreadable(), "", EDGE_STRING(LONG_TEXT), "\1\n\377"};

	for (size_t i = 0; i < COUNT(texts); i++) {
		const char *text = texts[i];

		SYS(add_key, text, text, text, text ? i : 0, JUNK(NO_KEY));
		SYS(request_key, text, text, text, JUNK(NO_KEY));
		SYS(keyctl, KEYCTL_SEARCH, NO_KEY, text, text, i ? JUNK(-i) : 0);
		SYS(keyctl, KEYCTL_RESTRICT_KEYRING, NO_KEY, text, text);
		SYS(keyctl, KEYCTL_UPDATE, NO_KEY, text, i);
		SYS(keyctl, KEYCTL_INSTANTIATE, NO_KEY, text, i, -i);
	}
	for (int keyring = -9; keyring <= 0; keyring++)
		SYS(add_key, NULL, NULL, LONG_TEXT, sizeof(LONG_TEXT), keyring);
	SYS(keyctl, KEYCTL_INSTANTIATE_IOV, NO_KEY, EDGE(struct iovec, LONG_TEXT, 40), 1, OWN);
	SYS(keyctl, KEYCTL_JOIN_SESSION_KEYRING, EDGE_STRING(".refused"));
}

static void reading(long key, int operation)
{
	SYS(keyctl, operation, key, at_edge(64), 64);
	SYS(keyctl, operation, key, at_edge(4), 4);
	SYS(keyctl, operation, key, at_edge(4), 0);
	SYS(keyctl, operation, key, NULL, 64);
	SYS(keyctl, operation, NO_KEY, at_edge(4), 4);
}

static void using(void)
{
	long key = SYS(add_key, "user", "first", "a\0secret", 8, OWN);
	long other = SYS(add_key, "user", LONG_TEXT, LONG_TEXT, sizeof(LONG_TEXT), OWN);

	reading(key, KEYCTL_READ);
	reading(other, KEYCTL_READ);
	reading(key, KEYCTL_DESCRIBE);
	reading(key, KEYCTL_GET_SECURITY);
	SYS(request_key, "user", "first", NULL, 0);
	for (uint32_t rights = 1; rights; rights <<= 1)
		SYS(keyctl, KEYCTL_SETPERM, NO_KEY, rights);
	SYS(keyctl, KEYCTL_SETPERM, key, 0x3f3f3f3f);
	SYS(keyctl, KEYCTL_CHOWN, key, -1, JUNK(-1));
	SYS(keyctl, KEYCTL_REJECT, NO_KEY, 30, 1, OWN);
	SYS(keyctl, KEYCTL_REJECT, NO_KEY, 30, 512, OWN);
	SYS(keyctl, KEYCTL_REJECT, NO_KEY, 30, 4000, OWN);
	SYS(keyctl, KEYCTL_MOVE, NO_KEY, OWN, OWN, KEYCTL_MOVE_EXCL);
	for (int keyring = -2; keyring < 9; keyring++)
		SYS(keyctl, KEYCTL_SET_REQKEY_KEYRING, keyring);
	for (size_t size = 0; size < 5; size++)
		SYS(keyctl, KEYCTL_CAPABILITIES, at_edge(size), size);
	SYS(keyctl, KEYCTL_CAPABILITIES, unreadable(), 2);
}

static void computing(void)
{
	void *keys = EDGE(struct keyctl_dh_params, .priv = OWN, .prime = NO_KEY, .base = 1);
	struct keyctl_kdf_params *hash = EDGE(struct keyctl_kdf_params, "sha1", "other", 5, {0});
	void *sizes = EDGE(struct keyctl_pkey_params, .key_id = OWN, .in_len = 4, .out_len = 40);

	SYS(keyctl, KEYCTL_DH_COMPUTE, keys, at_edge(8), 8, NULL);
	SYS(keyctl, KEYCTL_DH_COMPUTE, keys, NULL, 0, hash);
	hash->otherinfolen = 0;
	SYS(keyctl, KEYCTL_DH_COMPUTE, NULL, NULL, 0, hash);
	hash->__spare[7] = 0xabc;
	SYS(keyctl, KEYCTL_DH_COMPUTE, unreadable(), NULL, 0, hash);
	SYS(keyctl, KEYCTL_DH_COMPUTE, keys, NULL, 0, at_edge(sizeof(*hash)));
	SYS(keyctl, KEYCTL_PKEY_QUERY, OWN, 0, "enc=raw",
	    at_edge(sizeof(struct keyctl_pkey_query)));
	for (int operation = KEYCTL_PKEY_ENCRYPT; operation <= KEYCTL_PKEY_VERIFY; operation++) {
		SYS(keyctl, operation, sizes, "enc=raw", "input", LONG_TEXT);
		SYS(keyctl, operation, NULL, "enc=raw", "input", LONG_TEXT);
		SYS(keyctl, operation, fill(at_edge(40), 40), NULL, NULL, NULL);
	}
}

int main(void)
{
	become_nobody();
	for (unsigned operation = 0; operation <= KEYCTL_WATCH_KEY + 1; operation++) {
		SYS(keyctl, JUNK(operation));
		SYS(keyctl, operation, JUNK(NO_KEY), 0, 0, 0);
	}
	adding();
	using();
	computing();
	return 0;
}
