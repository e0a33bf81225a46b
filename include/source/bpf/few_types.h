/*
 * libbpf searches all of the kernel's types once for each struct that a program reads, which took a
 * third of systrail's start. This gives it a file with only the types of those names.
 */
#pragma once

#include <bpf/libbpf.h>

struct few_types {
	struct bpf_object_open_opts options; /* to open the object with */
	char path[32];
	int fd;
};

void few_types_begin(struct few_types *types);
/* Loads an object that was opened with the options, and ends types. False for NULL. Sets errno. */
bool few_types_load(struct few_types *types, struct bpf_object_skeleton *skeleton);
