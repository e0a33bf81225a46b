/* A process's personality, segments and ports. */
#include <linux/personality.h>

#include "syscalls/families.h"

static CONSTANTS(personas, "PER_", PER_LINUX, PER_LINUX32, PER_BSD, PER_RISCOS, PER_OSF4, PER_HPUX);
static CONSTANTS_OR(persona_flags, NULL, UNAME26, ADDR_NO_RANDOMIZE, FDPIC_FUNCPTRS, MMAP_PAGE_ZERO,
		    ADDR_COMPAT_LAYOUT, READ_IMPLIES_EXEC, ADDR_LIMIT_32BIT, SHORT_INODE,
		    WHOLE_SECONDS, STICKY_TIMEOUTS, ADDR_LIMIT_3GB);
static CHOICE_THEN_FLAGS(personalities, personas, PER_MASK, persona_flags);

static const struct item old_personality = {
	.name = "", .type = &as_noted_flags, .constants = &personalities};
static const struct variant query_cases[] = {CASE(UINT32_MAX, XINT(persona))};

static const struct row rows[] = {
	CALL(personality, 0, &old_personality,
	     BY_COMMAND(0, UINT32_MAX, query_cases, FLAGS(persona, personalities))),
	CALL(iopl, 0, RET_INT, INT(level)),
	CALL(ioperm, 0, RET_INT, HEX(from), HEX(num), INT(turn_on)),
	CALL(vm86, 0, RET_INT, HEX(fn), HEX(v86), HEX(arg3), HEX(arg4), HEX(arg5)),
	CALL(vm86old, 0, RET_INT, PTR(info)),
	CALL(uretprobe, 0, RET_INT),
	CALL(uprobe, 0, RET_INT),
};

FAMILY(control_family, rows);
