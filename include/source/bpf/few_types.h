/*
 * libbpf searches all of the kernel's types once for each struct that a program reads, which took a
 * third of systrail's start. This gives it a file with only the types of those names.
 */
#pragma once

#include <bpf/libbpf.h>

struct few_types {
	struct bpf_object_open_opts options; /* to open the object with */
	struct btf *all;		     /* the kernel's, or NULL */
	char path[32];
	int fd;
};

void few_types_begin(struct few_types *types);
/* For an object that was opened with the options, before it is loaded. Sets errno on failure. */
bool few_types_write(const struct few_types *types, const struct bpf_object *object);
void few_types_end(struct few_types *types);
