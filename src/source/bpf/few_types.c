#include "source/bpf/few_types.h"

#include <bpf/btf.h>
#include <errno.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/file.h"
#include "base/hash.h"
#include "base/map.h"

struct pruning {
	const struct btf *all;
	struct btf *few;
	uint32_t *new_ids; /* by the old ones; 0 until it is copied */
};

void few_types_begin(struct few_types *types)
{
	*types = (struct few_types){.options.sz = sizeof(types->options),
				    .all = btf__load_vmlinux_btf(),
				    .fd = memfd_create("types", MFD_CLOEXEC)};
	snprintf(types->path, sizeof(types->path), "/proc/self/fd/%d", types->fd);
	/* Another pid namespace's /proc has no such file. */
	if (!access(types->path, R_OK))
		types->options.btf_custom_path = types->path;
}

/* A type with all that lies inside it. What a pointer points at does not matter to libbpf. */
static uint32_t copy_type(struct pruning *pruning, uint32_t id) /* NOLINT(misc-no-recursion) */
{
	const struct btf_type *type = btf__type_by_id(pruning->all, id);

	if (!id || !type || pruning->new_ids[id])
		return type ? pruning->new_ids[id] : 0;
	int added = btf_is_ptr(type) ? btf__add_ptr(pruning->few, 0)
				     : btf__add_type(pruning->few, pruning->all, type);

	if (added < 0)
		return 0;
	pruning->new_ids[id] = (uint32_t)added;
	/* Each copy may move the types before it, so the new one is looked up after it. */
	for (uint16_t i = 0; btf_is_composite(type) && i < btf_vlen(type); i++) {
		uint32_t member = copy_type(pruning, btf_members(type)[i].type);

		btf_members(btf__type_by_id(pruning->few, (uint32_t)added))[i].type = member;
	}
	if (btf_is_array(type)) {
		struct btf_array array = {copy_type(pruning, btf_array(type)->type),
					  copy_type(pruning, btf_array(type)->index_type),
					  btf_array(type)->nelems};

		*btf_array(btf__type_by_id(pruning->few, (uint32_t)added)) = array;
	} else if (btf_is_mod(type) || btf_is_typedef(type)) {
		uint32_t inner = copy_type(pruning, type->type);

		((struct btf_type *)btf__type_by_id(pruning->few, (uint32_t)added))->type = inner;
	}
	return (uint32_t)added;
}

/* 0 for a type that no program names. Three underscores begin a variant's suffix. */
static uint64_t name_key(const struct btf *types, uint32_t id)
{
	const struct btf_type *type = btf__type_by_id(types, id);

	if (!type->name_off || !(btf_is_composite(type) || btf_is_any_enum(type)))
		return 0;
	const char *name = btf__name_by_offset(types, type->name_off);
	const char *suffix = strstr(name, "___");

	return hash_more(HASH_START, name, suffix ? (size_t)(suffix - name) : strlen(name));
}

static bool write_types(int fd, const struct btf *wanted, const struct btf *all)
{
	struct pruning pruning = {all, btf__new_empty(),
				  xcalloc(btf__type_cnt(all), sizeof(uint32_t))};
	struct map names = {0};
	uint32_t size = 0;

	for (uint32_t id = 1; id < btf__type_cnt(wanted); id++)
		if (name_key(wanted, id))
			map_put(&names, name_key(wanted, id), &names);
	for (uint32_t id = 1, count = btf__type_cnt(all); pruning.few && id < count; id++) {
		uint64_t key = name_key(all, id);

		if (key && map_get(&names, key))
			copy_type(&pruning, id);
	}
	const void *bytes = pruning.few ? btf__raw_data(pruning.few, &size) : NULL;
	bool ok = bytes && file_write_all(fd, bytes, size);

	map_free(&names, NULL);
	btf__free(pruning.few);
	free(pruning.new_ids);
	return ok;
}

bool few_types_write(const struct few_types *types, const struct bpf_object *object)
{
	return !types->options.btf_custom_path ||
	       (types->all && write_types(types->fd, bpf_object__btf(object), types->all));
}

void few_types_end(struct few_types *types)
{
	int code = errno;

	btf__free(types->all);
	close(types->fd);
	errno = code;
}
