/* Structs that end at the edge of a mapping, or whose kind only a descriptor tells. */
#include <linux/bpf.h>
#include <scsi/sg.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

static void ask_about(long fd, void *info, unsigned size)
{
	union bpf_attr inquiry = {.info = {(unsigned)fd, size, (unsigned long)info}};

	syscall(SYS_bpf, BPF_OBJ_GET_INFO_BY_FD, &inquiry, sizeof(inquiry.info));
}

int main(void)
{
	size_t page = (size_t)sysconf(_SC_PAGESIZE);
	char *start = mmap(NULL, 2 * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANON, -1, 0);
	char *end = start + page;
	struct bpf_insn code[] = {{.code = BPF_ALU64 | BPF_MOV}, {.code = BPF_JMP | BPF_EXIT}};
	struct bpf_insn told[8] = {0};
	union bpf_attr map = {{BPF_MAP_TYPE_HASH, 4, 8, 3, .map_name = "ledger"}};
	union bpf_attr program = {.prog_type = BPF_PROG_TYPE_SOCKET_FILTER,
				  .insn_cnt = 2,
				  .insns = (unsigned long)code,
				  .license = (unsigned long)"GPL",
				  .prog_name = "nothing"};
	struct bpf_prog_info about = {.xlated_prog_len = sizeof(told),
				      .xlated_prog_insns = (unsigned long)told};

	munmap(end, page);
	memset(start, 0, page);
	ask_about(syscall(SYS_bpf, BPF_MAP_CREATE, &map, sizeof(map)), start,
		  sizeof(struct bpf_map_info));
	ask_about(syscall(SYS_bpf, BPF_PROG_LOAD, &program, sizeof(program)), &about,
		  sizeof(about));
	syscall(SYS_bpf, BPF_MAP_FREEZE, end - 200, 300);
	((int *)end)[-1] = 'S';
	ioctl(-1, SG_IO, end - sizeof(int));
	((int *)end)[-1] = 7;
	ioctl(-1, SG_IO, end - sizeof(int));
	return 0;
}
