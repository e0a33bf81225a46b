/* ioctl: terminals, descriptors, files, block devices and network interfaces. */
#include <asm/ioctls.h>
#include <asm/termbits.h>
#include <asm/termios.h>
#include <linux/fiemap.h>
#include <linux/fs.h>
#include <linux/if_tun.h>
#include <linux/kd.h>
#include <linux/kvm.h>
#include <linux/loop.h>
#include <linux/nsfs.h>
#include <linux/perf_event.h>
#include <linux/random.h>
#include <linux/rtc.h>
#include <linux/seccomp.h>
#include <linux/sockios.h>
#include <linux/userfaultfd.h>
#include <linux/vt.h>

#include "syscalls/families.h"

static CONSTANTS_OR(
	requests, NULL, TCGETS, TCSETS, TCSETSW, TCSETSF, TIOCGWINSZ, TIOCSWINSZ, FIONREAD, FIONBIO,
	FIOCLEX, FIONCLEX, FIOASYNC, FIOQSIZE, TIOCGPGRP, TIOCSPGRP, TIOCGSID, TIOCSCTTY, TIOCNOTTY,
	TCGETA, TCSETA, TCSETAW, TCSETAF, TCSBRK, TCSBRKP, TCXONC, TCFLSH, TIOCEXCL, TIOCNXCL,
	TIOCOUTQ, TIOCSTI, TIOCMGET, TIOCMBIS, TIOCMBIC, TIOCMSET, TIOCGSOFTCAR, TIOCSSOFTCAR,
	TIOCLINUX, TIOCCONS, TIOCGSERIAL, TIOCSSERIAL, TIOCPKT, TIOCSETD, TIOCGETD, TIOCSBRK,
	TIOCCBRK, TCGETS2, TCSETS2, TCSETSW2, TCSETSF2, TIOCGPTN, TIOCSPTLCK, TIOCGDEV, TIOCSIG,
	TIOCVHANGUP, TIOCGPKT, TIOCGPTLCK, TIOCGEXCL, TIOCGPTPEER, FICLONE, FICLONERANGE,
	FIDEDUPERANGE, FIBMAP, FIGETBSZ, FIFREEZE, FITHAW, FITRIM, FS_IOC_GETFLAGS, FS_IOC_SETFLAGS,
	FS_IOC_GETVERSION, FS_IOC_FIEMAP, FS_IOC_FSGETXATTR, FS_IOC_FSSETXATTR, FS_IOC_GETFSLABEL,
	FS_IOC_SETFSLABEL, BLKROSET, BLKROGET, BLKRRPART, BLKGETSIZE, BLKFLSBUF, BLKRASET, BLKRAGET,
	BLKSSZGET, BLKBSZGET, BLKBSZSET, BLKGETSIZE64, BLKDISCARD, BLKIOMIN, BLKIOOPT, BLKALIGNOFF,
	BLKPBSZGET, BLKDISCARDZEROES, BLKSECDISCARD, BLKROTATIONAL, BLKZEROOUT, LOOP_SET_FD,
	LOOP_CLR_FD, LOOP_SET_STATUS64, LOOP_GET_STATUS64, LOOP_SET_CAPACITY, LOOP_CONFIGURE,
	LOOP_CTL_ADD, LOOP_CTL_REMOVE, LOOP_CTL_GET_FREE, SIOCATMARK, SIOCADDRT, SIOCDELRT,
	SIOCGIFNAME, SIOCGIFCONF, SIOCGIFFLAGS, SIOCSIFFLAGS, SIOCGIFADDR, SIOCSIFADDR,
	SIOCGIFDSTADDR, SIOCGIFBRDADDR, SIOCGIFNETMASK, SIOCSIFNETMASK, SIOCGIFMETRIC, SIOCGIFMTU,
	SIOCSIFMTU, SIOCSIFNAME, SIOCGIFHWADDR, SIOCSIFHWADDR, SIOCGIFINDEX, SIOCGIFTXQLEN,
	SIOCGIFMAP, SIOCETHTOOL, SIOCOUTQNSD, SIOCGSKNS, TUNSETIFF, TUNGETIFF, TUNSETPERSIST,
	TUNSETOWNER, TUNGETFEATURES, TUNSETOFFLOAD, NS_GET_USERNS, NS_GET_PARENT, NS_GET_NSTYPE,
	NS_GET_OWNER_UID, RNDGETENTCNT, RNDADDENTROPY, RTC_RD_TIME, RTC_SET_TIME, KDGETMODE,
	KDSETMODE, KDGKBTYPE, KDGKBMODE, KDSKBMODE, VT_GETSTATE, VT_ACTIVATE, VT_WAITACTIVE,
	PERF_EVENT_IOC_ENABLE, PERF_EVENT_IOC_DISABLE, PERF_EVENT_IOC_REFRESH, PERF_EVENT_IOC_RESET,
	PERF_EVENT_IOC_PERIOD, PERF_EVENT_IOC_SET_OUTPUT, PERF_EVENT_IOC_SET_FILTER,
	PERF_EVENT_IOC_ID, PERF_EVENT_IOC_SET_BPF, SECCOMP_IOCTL_NOTIF_RECV,
	SECCOMP_IOCTL_NOTIF_SEND, SECCOMP_IOCTL_NOTIF_ID_VALID, SECCOMP_IOCTL_NOTIF_ADDFD,
	UFFDIO_API, UFFDIO_REGISTER, UFFDIO_UNREGISTER, UFFDIO_WAKE, UFFDIO_COPY, UFFDIO_ZEROPAGE,
	KVM_GET_API_VERSION, KVM_CREATE_VM, KVM_CHECK_EXTENSION, KVM_GET_VCPU_MMAP_SIZE,
	KVM_CREATE_VCPU, KVM_SET_USER_MEMORY_REGION, KVM_RUN, KVM_IRQ_LINE);
static CONSTANTS(directions, "_IOC_", _IOC_NONE, _IOC_READ, _IOC_WRITE);
static CONSTANTS(flow_actions, "TC", TCOOFF, TCOON, TCIOFF, TCION);
static CONSTANTS(queues, "TC", TCIFLUSH, TCOFLUSH, TCIOFLUSH);
static CONSTANTS(modem_lines, "TIOCM_", TIOCM_LE, TIOCM_DTR, TIOCM_RTS, TIOCM_ST, TIOCM_SR,
		 TIOCM_CTS, TIOCM_CAR, TIOCM_RNG, TIOCM_DSR);
static CONSTANTS(inode_flags, "FS_", FS_SECRM_FL, FS_UNRM_FL, FS_COMPR_FL, FS_SYNC_FL,
		 FS_IMMUTABLE_FL, FS_APPEND_FL, FS_NODUMP_FL, FS_NOATIME_FL, FS_ENCRYPT_FL,
		 FS_INDEX_FL, FS_JOURNAL_DATA_FL, FS_NOTAIL_FL, FS_DIRSYNC_FL, FS_TOPDIR_FL,
		 FS_HUGE_FILE_FL, FS_EXTENT_FL, FS_VERITY_FL, FS_NOCOW_FL, FS_DAX_FL,
		 FS_INLINE_DATA_FL, FS_PROJINHERIT_FL, FS_CASEFOLD_FL);

/* Requests whose number another driver uses too. Parsers of strace's output expect both names. */
static const struct {
	uint32_t request;
	const char *other;
} shared[] = {
	{TCSETS, "SNDCTL_TMR_START or "},
	{TCSETSW, "SNDCTL_TMR_STOP or "},
	{TCSETSF, "SNDCTL_TMR_CONTINUE or "},
	{FICLONE, "BTRFS_IOC_CLONE or "},
	{FICLONERANGE, "BTRFS_IOC_CLONE_RANGE or "},
};

SHOW(show_request)
{
	size_t start = view->out->len;

	for (size_t i = 0; i < COUNT_OF(shared); i++)
		if (shared[i].request == value)
			put(view, shared[i].other);
	if (!constant_put_name(view->out, &requests, value)) {
		put(view, "_IOC(");
		constant_print_flags(view->out, CONSTANTS_NAMED, &directions, _IOC_DIR(value));
		print_hex(view, ", ", _IOC_TYPE(value));
		print_hex(view, ", ", _IOC_NR(value));
		print_hex(view, ", ", _IOC_SIZE(value));
		put(view, ")");
	}
	constant_restyle(view->out, start, view->style->constants, (int64_t)value, text_hex);
}

static TEXT_TYPE(as_request, show_request);
static SCALAR(some_modem_lines, 4, as_flags, .constants = &modem_lines);
static SCALAR(some_inode_flags, 4, as_flags, .constants = &inode_flags);

#define RECORD struct winsize
static STRUCT(a_window_size, UNSIGNED(ws_row), UNSIGNED(ws_col), UNSIGNED(ws_xpixel),
	      UNSIGNED(ws_ypixel));
#undef RECORD

static const struct variant cases[] = {
	CASE(TCGETS, OUT(arg, a_termios)),
	CASE(TCSETS, IN(arg, a_termios)),
	CASE(TCSETSW, IN(arg, a_termios)),
	CASE(TCSETSF, IN(arg, a_termios)),
	CASE(TIOCGWINSZ, OUT(arg, a_window_size)),
	CASE(TIOCSWINSZ, IN(arg, a_window_size)),
	CASE(FIONREAD, OUT(arg, an_int)),
	CASE(FIONBIO, IN(arg, an_int)),
	CASE(FIOASYNC, IN(arg, an_int)),
	CASE(FIOCLEX),
	CASE(FIONCLEX),
	CASE(TIOCGPGRP, OUT(arg, an_int)),
	CASE(TIOCSPGRP, IN(arg, an_int)),
	CASE(TIOCGSID, OUT(arg, an_int)),
	CASE(TIOCSCTTY, INT(arg)),
	CASE(TIOCNOTTY),
	CASE(TIOCEXCL),
	CASE(TIOCNXCL),
	CASE(TIOCCONS),
	CASE(TIOCSBRK),
	CASE(TIOCCBRK),
	CASE(TIOCVHANGUP),
	CASE(TCSBRK, INT(arg)),
	CASE(TCSBRKP, INT(arg)),
	CASE(TCXONC, CHOICE(arg, flow_actions)),
	CASE(TCFLSH, CHOICE(arg, queues)),
	CASE(TIOCOUTQ, OUT(arg, an_int)),
	CASE(TIOCGETD, OUT(arg, an_int)),
	CASE(TIOCSETD, IN(arg, an_int)),
	CASE(TIOCPKT, IN(arg, an_int)),
	CASE(TIOCGPTN, OUT(arg, an_int)),
	CASE(TIOCSPTLCK, IN(arg, an_int)),
	CASE(TIOCMGET, OUT(arg, some_modem_lines)),
	CASE(TIOCMSET, IN(arg, some_modem_lines)),
	CASE(TIOCMBIS, IN(arg, some_modem_lines)),
	CASE(TIOCMBIC, IN(arg, some_modem_lines)),
	CASE(FICLONE, INT(arg)),
	CASE(FS_IOC_GETFLAGS, OUT(arg, some_inode_flags)),
	CASE(FS_IOC_SETFLAGS, IN(arg, some_inode_flags)),
	CASE(BLKGETSIZE, OUT(arg, a_ulong)),
	CASE(BLKGETSIZE64, OUT(arg, a_ulong)),
	CASE(BLKSSZGET, OUT(arg, an_int)),
	CASE(BLKBSZGET, OUT(arg, an_int)),
	CASE(BLKPBSZGET, OUT(arg, a_uint)),
	CASE(BLKIOMIN, OUT(arg, a_uint)),
	CASE(BLKIOOPT, OUT(arg, a_uint)),
	CASE(BLKROGET, OUT(arg, an_int)),
	CASE(BLKRRPART),
	CASE(BLKFLSBUF),
	CASE(LOOP_SET_FD, FD(arg)),
	CASE(LOOP_CLR_FD),
	CASE(LOOP_CTL_GET_FREE),
	CASE(SIOCATMARK, OUT(arg, an_int)),
	CASE(RNDGETENTCNT, OUT(arg, an_int)),
};

static const struct row rows[] = {
	CALL(ioctl, DESC, RET_INT, FD(fd), ARG(request, as_request, .size = 4),
	     BY_COMMAND(1, UINT32_MAX, cases, HEX(arg))),
};

FAMILY(ioctl_family, rows);
