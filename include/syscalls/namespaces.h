/* The namespaces that a call has led its thread or its new child into, for --namespace=new. */
#pragma once

#include "model/call.h"

struct plan;

struct entered_namespace {
	const char *kind; /* as in /proc/PID/ns */
	uint32_t id;	  /* its inode number, or 0 if that was not captured */
};

/* Adds the fetch of them, if this call can enter any. */
void plan_namespaces(struct plan *plan, const struct syscall *syscall);
/* Those that the flags of a call name, if it has succeeded. Returns how many. */
size_t namespaces_entered(const struct call *call, struct entered_namespace out[NAMESPACE_KINDS]);
