/* Keeps the static binary from loading shared libraries, which are made for another C library. */
#include <nss.h>
#include <stddef.h>

#ifdef STATIC_BUILD

/* The linker puts this in the place of dlopen(), which libdw and libtraceevent try. */
void *__wrap_dlopen(const char *name, int flags);

void *__wrap_dlopen(const char *name, int flags)
{
	(void)name;
	(void)flags;
	return NULL;
}

__attribute__((constructor)) static void know_users_by_files(void)
{
	__nss_configure_lookup("passwd", "files");
	__nss_configure_lookup("group", "files");
	__nss_configure_lookup("initgroups", "files");
}

#endif
