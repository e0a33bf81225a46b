#include "symbols/elf/unpack.h"

#include <stdlib.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <unistd.h>
#ifdef HAVE_ZSTD
#include <zstd.h>
#endif

#include "base/alloc.h"
#include "base/file.h"
#include "host/target_files.h"

#define COMPRESSED_BY_ZSTD 2

int unpack_copy(Elf *elf)
{
	size_t size = 0;
	const char *bytes = elf_rawfile(elf, &size);
	int fd = bytes && size <= TARGET_COPY_MAX ? memfd_create("debug info", MFD_CLOEXEC) : -1;

	if (fd >= 0 && !file_write_all(fd, bytes, size)) {
		close(fd);
		return -1;
	}
	return fd;
}

bool unpack_write_header(int fd, Elf *elf, Elf_Scn *section, const GElf_Shdr *header)
{
	Elf32_Shdr narrow = {header->sh_name,
			     header->sh_type,
			     (Elf32_Word)header->sh_flags,
			     (Elf32_Addr)header->sh_addr,
			     (Elf32_Off)header->sh_offset,
			     (Elf32_Word)header->sh_size,
			     header->sh_link,
			     header->sh_info,
			     (Elf32_Word)header->sh_addralign,
			     (Elf32_Word)header->sh_entsize};
	bool is_wide = gelf_getclass(elf) == ELFCLASS64;
	size_t size = is_wide ? sizeof(*header) : sizeof(narrow);
	GElf_Ehdr file;

	return gelf_getehdr(elf, &file) &&
	       pwrite(fd, is_wide ? (const void *)header : &narrow, size,
		      (off_t)(file.e_shoff + elf_ndxscn(section) * size)) == (ssize_t)size;
}

#ifdef HAVE_ZSTD

/* Adds the plain contents to the end of the copy, and points the section's header there. */
static void append_plain(int copy, Elf *elf, Elf_Scn *section, const GElf_Chdr *packing)
{
	size_t skip = gelf_fsize(elf, ELF_T_CHDR, 1, EV_CURRENT);
	Elf_Data *data = elf_rawdata(section, NULL);
	off_t end = lseek(copy, roundup(lseek(copy, 0, SEEK_END), 16), SEEK_SET);
	bool fits = end <= TARGET_COPY_MAX && packing->ch_size <= (uint64_t)(TARGET_COPY_MAX - end);
	void *plain = fits && data && data->d_size > skip ? malloc(packing->ch_size) : NULL;
	GElf_Shdr header;

	if (plain && gelf_getshdr(section, &header) &&
	    ZSTD_decompress(plain, packing->ch_size, (char *)data->d_buf + skip,
			    data->d_size - skip) == packing->ch_size &&
	    file_write_all(copy, plain, packing->ch_size)) {
		header.sh_flags &= ~(GElf_Xword)SHF_COMPRESSED;
		header.sh_offset = (GElf_Off)end;
		header.sh_size = packing->ch_size;
		header.sh_addralign = packing->ch_addralign;
		unpack_write_header(copy, elf, section, &header);
	}
	free(plain);
}

int unpack_zstd(int fd)
{
	Elf *elf = elf_begin(fd, ELF_C_READ_MMAP, NULL);
	GElf_Chdr packing;
	int copy = -1;

	for (Elf_Scn *section = NULL; elf && (section = elf_nextscn(elf, section));)
		if (gelf_getchdr(section, &packing) && packing.ch_type == COMPRESSED_BY_ZSTD &&
		    (copy >= 0 || (copy = unpack_copy(elf)) >= 0))
			append_plain(copy, elf, section, &packing);
	elf_end(elf);
	if (copy < 0)
		return fd;
	close(fd);
	return copy;
}

#else

int unpack_zstd(int fd)
{
	return fd;
}

#endif
