#include "symbols/kernel_types.h"

#include <stdlib.h>

#include "base/alloc.h"

#ifdef HAVE_LIBBPF

#include <bpf/btf.h>
#include <bpf/libbpf.h>

#include "base/hash.h"
#include "base/map.h"
#include "symbols/convention.h"

struct btf_unit {
	char *module; /* "vmlinux" for the kernel */
	struct btf *btf;
	struct map functions; /* by the hash of the name */
};

struct kernel_types {
	struct btf_unit *units; /* the kernel's first, since the others build on it */
	size_t count;
};

static const struct type_ops btf_ops;

static struct data_type type_of(void *btf, uint32_t id)
{
	return id ? (struct data_type){.ops = &btf_ops, .owner = btf, .id = id}
		  : (struct data_type){0};
}

static const char *name_of(const struct btf *btf, uint32_t offset)
{
	const char *name = btf__name_by_offset(btf, offset);

	return name && *name ? name : NULL;
}

static void describe(struct data_type type, struct type_info *out)
{
	static const struct {
		enum type_kind kind;
		const char *keyword;
	} kinds[] = {
		[BTF_KIND_INT] = {TYPE_INTEGER, NULL},
		[BTF_KIND_PTR] = {TYPE_POINTER, "*"},
		[BTF_KIND_ARRAY] = {TYPE_ARRAY, NULL},
		[BTF_KIND_STRUCT] = {TYPE_STRUCT, "struct"},
		[BTF_KIND_UNION] = {TYPE_STRUCT, "union"},
		[BTF_KIND_FWD] = {TYPE_STRUCT, "struct"},
		[BTF_KIND_ENUM] = {TYPE_ENUM, "enum"},
		[BTF_KIND_ENUM64] = {TYPE_ENUM, "enum"},
		[BTF_KIND_TYPEDEF] = {TYPE_TYPEDEF, NULL},
		[BTF_KIND_VOLATILE] = {TYPE_QUALIFIER, "volatile"},
		[BTF_KIND_CONST] = {TYPE_QUALIFIER, "const"},
		[BTF_KIND_RESTRICT] = {TYPE_QUALIFIER, NULL},
		[BTF_KIND_TYPE_TAG] = {TYPE_QUALIFIER, NULL},
		[BTF_KIND_FUNC_PROTO] = {TYPE_FUNCTION, NULL},
		[BTF_KIND_FLOAT] = {TYPE_FLOAT, NULL},
	};
	const struct btf_type *entry = btf__type_by_id(type.owner, type.id);

	out->kind = TYPE_OTHER;
	if (!entry || btf_kind(entry) >= COUNT_OF(kinds))
		return;
	out->kind = kinds[btf_kind(entry)].kind;
	out->keyword = kinds[btf_kind(entry)].keyword;
	out->name = name_of(type.owner, entry->name_off);
	out->incomplete = btf_is_fwd(entry);
	out->size = btf_is_ptr(entry) ? sizeof(void *) : entry->size;
	if (btf_is_array(entry)) {
		out->count = btf_array(entry)->nelems;
		out->target = type_of(type.owner, btf_array(entry)->type);
	} else if (btf_is_int(entry)) {
		out->is_signed = btf_int_encoding(entry) & BTF_INT_SIGNED;
		out->kind = btf_int_encoding(entry) & BTF_INT_BOOL ? TYPE_BOOL : TYPE_INTEGER;
	} else if (btf_is_any_enum(entry)) {
		out->is_signed = btf_kflag(entry);
	} else if (out->kind != TYPE_STRUCT && out->kind != TYPE_FLOAT) {
		out->target = type_of(type.owner, entry->type);
	}
}

static struct member member_at(void *btf, const struct btf_type *entry, uint32_t i)
{
	if (btf_is_enum(entry))
		return (struct member){.name = name_of(btf, btf_enum(entry)[i].name_off),
				       .value = btf_kflag(entry)
							? (uint64_t)btf_enum(entry)[i].val
							: (uint32_t)btf_enum(entry)[i].val};
	if (btf_is_enum64(entry))
		return (struct member){.name = name_of(btf, btf_enum64(entry)[i].name_off),
				       .value = btf_enum64_value(&btf_enum64(entry)[i])};
	return (struct member){.name = name_of(btf, btf_members(entry)[i].name_off),
			       .type = type_of(btf, btf_members(entry)[i].type),
			       .bit_offset = btf_member_bit_offset(entry, i),
			       .bits = btf_member_bitfield_size(entry, i)};
}

static size_t members(struct data_type type, struct member **out)
{
	const struct btf_type *entry = btf__type_by_id(type.owner, type.id);
	size_t count = 0;

	*out = NULL;
	for (uint32_t i = 0; i < btf_vlen(entry); i++)
		ARRAY_PUSH(*out, count, member_at(type.owner, entry, i));
	return count;
}

static struct data_type define(struct data_type type)
{
	const struct btf_type *entry = btf__type_by_id(type.owner, type.id);
	int id =
		btf__find_by_name_kind(type.owner, btf__name_by_offset(type.owner, entry->name_off),
				       btf_kflag(entry) ? BTF_KIND_UNION : BTF_KIND_STRUCT);

	return id > 0 ? type_of(type.owner, (uint32_t)id) : type;
}

static const struct type_ops btf_ops = {.describe = describe, .members = members, .define = define};

static uint64_t key_of(const char *name)
{
	return hash_more(HASH_START, name, strlen(name));
}

static const struct btf_unit *load(struct kernel_types *types, const char *module, struct btf *base)
{
	for (size_t i = 0; i < types->count; i++)
		if (!strcmp(types->units[i].module, module))
			return &types->units[i];
	char *path = xasprintf("/sys/kernel/btf/%s", module);

	libbpf_set_print(NULL);
	struct btf_unit unit = {.module = xstrdup(module), .btf = btf__parse_raw_split(path, base)};

	free(path);
	if (libbpf_get_error(unit.btf))
		unit.btf = NULL;
	for (uint32_t id = base ? btf__type_cnt(base) : 1; unit.btf && id < btf__type_cnt(unit.btf);
	     id++) {
		const struct btf_type *entry = btf__type_by_id(unit.btf, id);

		if (btf_is_func(entry) && name_of(unit.btf, entry->name_off))
			map_put(&unit.functions, key_of(name_of(unit.btf, entry->name_off)),
				(void *)entry);
	}
	ARRAY_PUSH(types->units, types->count, unit);
	return &types->units[types->count - 1];
}

bool kernel_types_function(struct kernel_types *types, const char *module, const char *name,
			   struct locals *out, struct error *error)
{
	const struct btf_unit *unit = load(types, "vmlinux", NULL);

	if (unit->btf && module)
		unit = load(types, module, unit->btf);
	if (!unit->btf)
		return fail(error,
			    "/sys/kernel/btf/%s is missing or unreadable; it needs "
			    "CONFIG_DEBUG_INFO_BTF",
			    unit->module);
	const struct btf_type *function = map_get(&unit->functions, key_of(name));

	/* A module shares an entry with the kernel if both saw the function declared. */
	if (!function && module)
		function = map_get(&types->units[0].functions, key_of(name));
	const struct btf_type *prototype =
		function ? btf__type_by_id(unit->btf, function->type) : NULL;

	if (!prototype)
		return fail(error, "the kernel's BTF does not describe %s", name);
	*out = (struct locals){.known = true, .result = type_of(unit->btf, prototype->type)};
	for (uint32_t i = 0; i < btf_vlen(prototype) && btf_params(prototype)[i].type; i++)
		ARRAY_PUSH(out->items, out->count,
			   (struct variable){
				   .name = name_of(unit->btf, btf_params(prototype)[i].name_off),
				   .type = type_of(unit->btf, btf_params(prototype)[i].type),
				   .is_parameter = true});
	convention_place(machine_native(), out->items, out->count, out->result, LANGUAGE_C);
	return true;
}

void kernel_types_destroy(struct kernel_types *types)
{
	for (size_t i = types->count; i--;) {
		map_free(&types->units[i].functions, NULL);
		btf__free(types->units[i].btf);
		free(types->units[i].module);
	}
	free(types->units);
	free(types);
}

#else

struct kernel_types {
	char unused;
};

bool kernel_types_function(struct kernel_types *types, const char *module, const char *name,
			   struct locals *out, struct error *error)
{
	(void)types, (void)module, (void)name, (void)out;
	return fail(error,
		    "this systrail was built without libbpf, which reads the kernel's types");
}

void kernel_types_destroy(struct kernel_types *types)
{
	free(types);
}

#endif

struct kernel_types *kernel_types_create(void)
{
	return xcalloc(1, sizeof(struct kernel_types));
}
