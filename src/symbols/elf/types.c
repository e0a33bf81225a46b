/* DWARF's types, behind the interface that they share with BTF's. */
#include "base/alloc.h"
#include "symbols/elf/debug.h"

static const struct type_ops dwarf_ops;

struct data_type die_type(Dwarf *dwarf, Dwarf_Die *die)
{
	Dwarf_Attribute storage;
	Dwarf_Die type;

	if (!dwarf_formref_die(dwarf_attr_integrate(die, DW_AT_type, &storage), &type))
		return (struct data_type){0};
	/* With -fdebug-types-section, this is a stub for an entry in a unit of its own. */
	if (dwarf_attr(&type, DW_AT_signature, &storage))
		dwarf_formref_die(&storage, &type);
	return (struct data_type){.ops = &dwarf_ops, .owner = dwarf, .entry = type.addr};
}

static void describe_base(Dwarf_Die *die, struct type_info *out)
{
	Dwarf_Word encoding;

	die_number(die, DW_AT_encoding, &encoding);
	out->is_signed = encoding == DW_ATE_signed || encoding == DW_ATE_signed_char;
	if (encoding == DW_ATE_boolean)
		out->kind = TYPE_BOOL;
	else if (encoding == DW_ATE_float)
		out->kind = TYPE_FLOAT;
	else if (encoding == DW_ATE_complex_float)
		out->kind = TYPE_OTHER;
	else if (!out->size)
		out->kind = TYPE_VOID;
}

static void describe_array(struct data_type type, Dwarf_Die *die, struct type_info *out)
{
	unsigned dimensions = 0;
	Dwarf_Word bound;
	Dwarf_Die range;

	if (die_flag(die, DW_AT_GNU_vector))
		out->kind = TYPE_OTHER;
	FOR_EACH_CHILD(range, die)
	{
		if (dwarf_tag(&range) != DW_TAG_subrange_type || dimensions++ != type.dimension)
			continue;
		if (die_number(&range, DW_AT_count, &bound))
			out->count = bound;
		else if (die_number(&range, DW_AT_upper_bound, &bound))
			out->count = bound + 1;
	}
	if (type.dimension + 1 < dimensions) {
		out->target = type;
		out->target.dimension++;
	}
}

static bool enum_is_signed(Dwarf_Die *die)
{
	Dwarf_Attribute storage;
	Dwarf_Word encoding;
	Dwarf_Die base;

	if (!die_number(die, DW_AT_encoding, &encoding) &&
	    dwarf_formref_die(dwarf_attr(die, DW_AT_type, &storage), &base) &&
	    dwarf_peel_type(&base, &base) == 0)
		die_number(&base, DW_AT_encoding, &encoding);
	return encoding == DW_ATE_signed || encoding == DW_ATE_signed_char;
}

static void describe(struct data_type type, struct type_info *out)
{
	static const struct {
		int tag;
		enum type_kind kind;
		const char *keyword;
	} kinds[] = {
		{DW_TAG_base_type, TYPE_INTEGER, NULL},
		{DW_TAG_pointer_type, TYPE_POINTER, "*"},
		{DW_TAG_reference_type, TYPE_POINTER, "&"},
		{DW_TAG_rvalue_reference_type, TYPE_POINTER, "&&"},
		{DW_TAG_array_type, TYPE_ARRAY, NULL},
		{DW_TAG_structure_type, TYPE_STRUCT, "struct"},
		{DW_TAG_union_type, TYPE_STRUCT, "union"},
		{DW_TAG_class_type, TYPE_STRUCT, "class"},
		{DW_TAG_enumeration_type, TYPE_ENUM, "enum"},
		{DW_TAG_subroutine_type, TYPE_FUNCTION, NULL},
		{DW_TAG_typedef, TYPE_TYPEDEF, NULL},
		{DW_TAG_const_type, TYPE_QUALIFIER, "const"},
		{DW_TAG_volatile_type, TYPE_QUALIFIER, "volatile"},
		{DW_TAG_atomic_type, TYPE_QUALIFIER, "_Atomic"},
		{DW_TAG_restrict_type, TYPE_QUALIFIER, NULL},
	};
	uint8_t address_size = 0;
	Dwarf_Die unit;
	Dwarf_Die die;

	out->kind = TYPE_OTHER;
	if (!dwarf_die_addr_die(type.owner, type.entry, &die))
		return;
	for (size_t i = 0; i < COUNT_OF(kinds); i++) {
		if (kinds[i].tag == dwarf_tag(&die)) {
			out->kind = kinds[i].kind;
			out->keyword = kinds[i].keyword;
		}
	}
	out->name = dwarf_diename(&die);
	out->target = die_type(type.owner, &die);
	out->incomplete = out->kind == TYPE_STRUCT && dwarf_hasattr(&die, DW_AT_declaration);
	die_number(&die, DW_AT_byte_size, &out->size);
	die_number(&die, DW_AT_alignment, &out->alignment);
	if (out->kind == TYPE_POINTER && dwarf_diecu(&die, &unit, &address_size, NULL))
		out->size = address_size;
	else if (out->kind == TYPE_INTEGER)
		describe_base(&die, out);
	else if (out->kind == TYPE_ARRAY)
		describe_array(type, &die, out);
	else if (out->kind == TYPE_ENUM)
		out->is_signed = enum_is_signed(&die);
}

/* False for a static member, and for a virtual base, whose place is known only at run time. */
static bool read_member(Dwarf *dwarf, Dwarf_Die *die, struct member *member)
{
	Dwarf_Word offset;
	Dwarf_Word bits;
	Dwarf_Word unit;

	*member = (struct member){.name = dwarf_diename(die), .type = die_type(dwarf, die)};
	if (dwarf_hasattr(die, DW_AT_declaration) ||
	    (!die_number(die, DW_AT_data_member_location, &offset) &&
	     dwarf_hasattr(die, DW_AT_data_member_location)))
		return false;
	die_number(die, DW_AT_bit_size, &bits);
	member->bits = (uint32_t)bits;
	member->bit_offset = offset * 8;
	if (die_number(die, DW_AT_data_bit_offset, &offset))
		member->bit_offset += offset;
	/* The older form counts from the most significant bit of the storage unit. */
	else if (die_number(die, DW_AT_bit_offset, &offset) &&
		 die_number(die, DW_AT_byte_size, &unit))
		member->bit_offset += unit * 8 - offset - bits;
	return true;
}

static size_t members(struct data_type type, struct member **out)
{
	struct member member;
	size_t count = 0;
	Dwarf_Die parent;
	Dwarf_Die die;

	*out = NULL;
	if (!dwarf_die_addr_die(type.owner, type.entry, &parent))
		return 0;
	FOR_EACH_CHILD(die, &parent)
	{
		int tag = dwarf_tag(&die);

		member = (struct member){.name = dwarf_diename(&die)};
		if (tag == DW_TAG_enumerator
			    ? die_number(&die, DW_AT_const_value, &member.value)
			    : (tag == DW_TAG_member || tag == DW_TAG_inheritance) &&
				      read_member(type.owner, &die, &member))
			ARRAY_PUSH(*out, count, member);
	}
	return count;
}

/* NOLINTNEXTLINE(misc-no-recursion): the depth is bounded */
static void *find_definition(Dwarf_Die *scope, Dwarf_Die *declaration, int depth)
{
	const char *name = dwarf_diename(declaration);
	void *found = NULL;
	Dwarf_Die die;

	FOR_EACH_CHILD(die, scope)
	{
		const char *other =
			dwarf_tag(&die) == dwarf_tag(declaration) ? dwarf_diename(&die) : NULL;

		if (name && other && !strcmp(name, other) &&
		    !dwarf_hasattr(&die, DW_AT_declaration))
			return die.addr;
		if (dwarf_tag(&die) == DW_TAG_namespace && depth < DIE_DEPTH_LIMIT &&
		    (found = find_definition(&die, declaration, depth + 1)))
			break;
	}
	return found;
}

static struct data_type define(struct data_type type)
{
	Dwarf *files[] = {type.owner, dwarf_getalt(type.owner)};
	Dwarf_Die declaration;
	Dwarf_Die unit;
	void *found = NULL;

	if (!dwarf_die_addr_die(type.owner, type.entry, &declaration))
		return type;
	for (size_t i = 0; i < COUNT_OF(files) && files[i]; i++)
		for (Dwarf_CU *cursor = NULL;
		     !found &&
		     dwarf_get_units(files[i], cursor, &cursor, NULL, NULL, &unit, NULL) == 0;)
			found = unit.addr ? find_definition(&unit, &declaration, 0) : NULL;
	type.entry = found ? found : type.entry;
	return type;
}

/* A constructor whose only parameter, after this, is a reference to the class. */
static bool is_copy_constructor(Dwarf_Die *method, struct data_type class)
{
	const char *name = dwarf_diename(method);
	struct type_info info = type_resolve(class);
	struct type_info last = {0};
	size_t count = 0;
	Dwarf_Die die;

	if (!name || !info.name || strcspn(info.name, "<") != strlen(name) ||
	    strncmp(info.name, name, strlen(name)) != 0)
		return false;
	FOR_EACH_CHILD(die, method)
	{
		count += dwarf_tag(&die) == DW_TAG_formal_parameter;
		last = type_resolve(die_type(class.owner, &die));
	}
	return count == 2 && last.kind == TYPE_POINTER && *last.keyword == '&' &&
	       type_resolve(last.target).self.entry == class.entry;
}

/* clang says so outright. With gcc it follows from the methods that the programmer wrote. */
static bool has_identity(struct data_type type)
{
	Dwarf_Word value;
	Dwarf_Die parent;
	Dwarf_Die die;

	if (!dwarf_die_addr_die(type.owner, type.entry, &parent))
		return false;
	if (die_number(&parent, DW_AT_calling_convention, &value))
		return value == DW_CC_pass_by_reference;
	bool has_deleted = false;
	bool has_trivial = false;

	FOR_EACH_CHILD(die, &parent)
	{
		const char *name = dwarf_diename(&die);

		if (dwarf_hasattr(&die, DW_AT_virtuality))
			return true;
		bool is_method = dwarf_tag(&die) == DW_TAG_subprogram;
		bool copies = is_method && is_copy_constructor(&die, type);

		if (dwarf_hasattr(&die, DW_AT_deleted))
			has_deleted |= copies;
		else if (die_number(&die, DW_AT_defaulted, &value) &&
			 value == DW_DEFAULTED_in_class)
			has_trivial |= copies;
		else if (copies || (is_method && name && *name == '~'))
			return true;
	}
	/* What can be neither copied nor moved stays where it is too. */
	return has_deleted && !has_trivial;
}

static const struct type_ops dwarf_ops = {describe, members, define, has_identity};
