#include "symbols/linkage.h"

#include <gelf.h>

#include "base/alloc.h"
#include "base/escape.h"
#include "symbols/contents.h"
#include "symbols/elf/debug.h"

#define NT_STAPSDT 3
#define VERSION_NUMBER 0x7fff

/* The next section of this type, from NULL on. */
static Elf_Scn *next_section(Elf *elf, Elf_Scn *section, unsigned type, GElf_Shdr *header)
{
	while ((section = elf_nextscn(elf, section)))
		if (gelf_getshdr(section, header) && header->sh_type == type)
			break;
	return section;
}

bool image_section(struct image *image, size_t index, const char **name, struct segment *out)
{
	Elf *elf = image->debug->elf;
	size_t names = 0;
	GElf_Shdr header;

	if (!gelf_getshdr(elf_getscn(elf, index), &header))
		return false;
	elf_getshdrstrndx(elf, &names);
	*name = elf_strptr(elf, names, header.sh_name);
	*name = *name ? *name : "";
	bool in_file = header.sh_type != SHT_NOBITS && header.sh_offset <= image->size &&
		       header.sh_size <= image->size - header.sh_offset;

	*out = (struct segment){header.sh_addr, in_file ? header.sh_offset : 0,
				in_file ? header.sh_size : 0, header.sh_flags & SHF_EXECINSTR};
	return true;
}

struct dynamic_symbols {
	Elf *elf;
	Elf_Data *data;
	size_t strings;
};

static struct dynamic_symbols open_symbols(struct image *image)
{
	Elf *elf = image->debug->elf;
	GElf_Shdr header = {0};
	Elf_Scn *section = next_section(elf, NULL, SHT_DYNSYM, &header);

	return (struct dynamic_symbols){elf, elf_getdata(section, NULL), header.sh_link};
}

/* Its name, or NULL past the last. */
static const char *read_symbol(const struct dynamic_symbols *symbols, size_t index, GElf_Sym *out)
{
	return gelf_getsym(symbols->data, (int)index, out)
		       ? elf_strptr(symbols->elf, symbols->strings, out->st_name)
		       : NULL;
}

static bool read_relocation(Elf_Data *data, int index, GElf_Rela *out)
{
	GElf_Rel plain;

	if (!data || data->d_type == ELF_T_RELA)
		return gelf_getrela(data, index, out);
	if (!gelf_getrel(data, index, &plain))
		return false;
	*out = (GElf_Rela){plain.r_offset, plain.r_info, 0};
	return true;
}

/* False if the relocation is of no such kind. */
static bool read_slot(const struct image *image, const struct dynamic_symbols *symbols,
		      const GElf_Rela *entry, struct linkage_slot *out)
{
	bool on_arm = image->machine->elf == EM_AARCH64;
	unsigned x86_indirect =
		image->machine->elf == EM_386 ? R_386_IRELATIVE : R_X86_64_IRELATIVE;
	uint64_t type = GELF_R_TYPE(entry->r_info);
	GElf_Sym symbol;

	*out = (struct linkage_slot){SLOT_INDIRECT, entry->r_offset, NULL,
				     (uint64_t)entry->r_addend};
	if (type == (on_arm ? R_AARCH64_IRELATIVE : x86_indirect)) {
		out->value = out->value ?: image_word(image, out->address);
		return true;
	}
	/* The two kinds of x86 have the same numbers for the rest. */
	out->kind = SLOT_POINTER;
	if (type == (on_arm ? R_AARCH64_RELATIVE : R_X86_64_RELATIVE))
		return out->value;
	out->name = read_symbol(symbols, GELF_R_SYM(entry->r_info), &symbol);
	if (!out->name || !*out->name)
		return false;
	out->kind = symbol.st_shndx == SHN_UNDEF ? SLOT_IMPORT : SLOT_EXPORT;
	out->value = symbol.st_value;
	return type == (on_arm ? R_AARCH64_JUMP_SLOT : R_X86_64_JUMP_SLOT) ||
	       (type == (on_arm ? R_AARCH64_GLOB_DAT : R_X86_64_GLOB_DAT) &&
		GELF_ST_TYPE(symbol.st_info) == STT_FUNC);
}

size_t image_slots(struct image *image, struct linkage_slot **out)
{
	struct dynamic_symbols symbols = open_symbols(image);
	unsigned kind = image->machine->word == sizeof(uint32_t) ? SHT_REL : SHT_RELA;
	GElf_Shdr header;
	GElf_Rela entry;
	struct linkage_slot slot;
	size_t count = 0;

	*out = NULL;
	for (Elf_Scn *section = NULL;
	     (section = next_section(symbols.elf, section, kind, &header));)
		for (int i = 0; header.sh_flags & SHF_ALLOC &&
				read_relocation(elf_getdata(section, NULL), i, &entry);
		     i++)
			if (read_slot(image, &symbols, &entry, &slot))
				ARRAY_PUSH(*out, count, slot);
	return count;
}

bool image_imports(struct image *image, const char *name)
{
	struct dynamic_symbols symbols = open_symbols(image);
	const char *other;
	GElf_Sym symbol;

	for (size_t i = 1; (other = read_symbol(&symbols, i, &symbol)); i++)
		if (symbol.st_shndx == SHN_UNDEF && !strcmp(name, other))
			return true;
	return false;
}

/* "" if the symbol has none. */
static const char *version_of(Elf *elf, size_t index)
{
	GElf_Shdr header = {0};
	GElf_Versym number = 0;
	GElf_Verdef version;
	GElf_Verdaux name;

	gelf_getversym(elf_getdata(next_section(elf, NULL, SHT_GNU_versym, &header), NULL),
		       (int)index, &number);
	Elf_Data *versions = elf_getdata(next_section(elf, NULL, SHT_GNU_verdef, &header), NULL);

	for (int at = 0; gelf_getverdef(versions, at, &version); at += (int)version.vd_next) {
		if (version.vd_ndx == (number & VERSION_NUMBER) &&
		    !(version.vd_flags & VER_FLG_BASE) &&
		    gelf_getverdaux(versions, at + (int)version.vd_aux, &name))
			return elf_strptr(elf, header.sh_link, name.vda_name) ?: "";
		if ((int)version.vd_next <= 0)
			break;
	}
	return "";
}

uint64_t image_export(struct image *image, const char *name, const char *version,
		      struct text *versions)
{
	struct dynamic_symbols symbols = open_symbols(image);
	const char *other;
	GElf_Sym symbol;

	for (size_t i = 1; (other = read_symbol(&symbols, i, &symbol)); i++) {
		if (symbol.st_shndx == SHN_UNDEF || strcmp(name, other) != 0)
			continue;
		const char *own = version_of(symbols.elf, i);

		if (!version || !strcmp(version, own))
			return symbol.st_value;
		if (versions && *own) {
			text_put(versions, versions->len ? ", " : "");
			escape_name(versions, own);
		}
	}
	return 0;
}

/* Three addresses, then three strings. base is where the file now has the second address. */
static bool read_marker(const char *note, size_t size, unsigned word, uint64_t base,
			struct marker *out)
{
	const char **const strings[] = {&out->provider, &out->name, &out->arguments};
	uint64_t addresses[3] = {0};
	size_t at = COUNT_OF(addresses) * word;

	for (size_t i = 0; i < COUNT_OF(strings); i++) {
		if (at >= size || !memchr(note + at, 0, size - at))
			return false;
		memcpy(&addresses[i], note + i * word, word);
		*strings[i] = note + at;
		at += strlen(note + at) + 1;
	}
	uint64_t shift = base ? base - addresses[1] : 0;

	out->address = addresses[0] + shift;
	out->semaphore = addresses[2] ? addresses[2] + shift : 0;
	return addresses[0];
}

size_t image_markers(struct image *image, struct marker **out)
{
	static const char owner[] = "stapsdt";
	Elf *elf = image->debug->elf;
	struct segment place;
	struct marker marker;
	const char *name;
	uint64_t base = 0;
	GElf_Shdr header;
	GElf_Nhdr note;
	size_t count = 0;

	*out = NULL;
	for (size_t i = 1; image_section(image, i, &name, &place); i++)
		base = strcmp(name, ".stapsdt.base") ? base : place.address;
	for (Elf_Scn *section = NULL; (section = next_section(elf, section, SHT_NOTE, &header));) {
		Elf_Data *data = elf_getdata(section, NULL);

		for (size_t at = 0, owner_at, body_at;
		     (at = gelf_getnote(data, at, &note, &owner_at, &body_at));)
			if (note.n_type == NT_STAPSDT && note.n_namesz == sizeof(owner) &&
			    !memcmp((char *)data->d_buf + owner_at, owner, sizeof(owner)) &&
			    read_marker((char *)data->d_buf + body_at, note.n_descsz,
					image->machine->word, base, &marker))
				ARRAY_PUSH(*out, count, marker);
	}
	return count;
}
