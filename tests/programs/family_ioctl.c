/*
 * Makes the ioctl requests that any machine answers. tests/answered has every other request, with
 * no kernel behind it.
 */
#include <asm/termios.h>
#include <fcntl.h>
#include <linux/blkpg.h>
#include <linux/dm-ioctl.h>
#include <linux/fiemap.h>
#include <linux/fs.h>
#include <linux/loop.h>
#include <linux/nsfs.h>
#include <linux/sockios.h>
#include <linux/userfaultfd.h>
#include <linux/videodev2.h>
#include <net/if.h>
#include <scsi/sg.h>
#include <sys/socket.h>

#include "family.h"

#define IOCTL(fd, request, argument) SYS(ioctl, JUNK(fd), JUNK(request), argument)

static void terminals(void)
{
	int master = open("/dev/ptmx", O_RDWR | O_NOCTTY);
	struct termios *modes = at_edge(sizeof(*modes));

	IOCTL(master, TCGETS, modes);
	modes->c_lflag &= ~ECHO;
	IOCTL(master, TCSETSW, modes);
	IOCTL(master, TCGETS2, at_edge(sizeof(struct termios2)));
	IOCTL(master, TCGETA, at_edge(sizeof(struct termio)));
	IOCTL(master, TCGETS, unreadable());
	IOCTL(master, TCSETS, NULL);
	IOCTL(master, TIOCSPTLCK, EDGE(int, 0));
	IOCTL(master, TIOCGEXCL, EDGE(int, 7));
	IOCTL(master, TIOCOUTQ, EDGE(int, 7));
	IOCTL(master, TCFLSH, TCIOFLUSH);
	IOCTL(master, TCXONC, 77);
	IOCTL(master, FIOCLEX, WILD);
	IOCTL(-1, TIOCMSET, EDGE(int, TIOCM_DTR | TIOCM_RTS));
	IOCTL(-1, TIOCSTI, EDGE(char, '\n'));
	close(master);
}

static void interfaces(void)
{
	const unsigned lookups[] = {SIOCGIFINDEX,  SIOCGIFFLAGS, SIOCGIFADDR,	SIOCGIFNETMASK,
				    SIOCGIFHWADDR, SIOCGIFMTU,	 SIOCGIFTXQLEN, SIOCGIFMAP};
	const size_t room = 8 * sizeof(struct ifreq);
	int fd = (int)SYS(socket, AF_INET, SOCK_DGRAM, 0);

	for (size_t i = 0; i < COUNT(lookups); i++)
		IOCTL(fd, lookups[i], EDGE(struct ifreq, .ifr_name = "lo"));
	IOCTL(fd, SIOCGIFMTU, EDGE(struct ifreq, .ifr_name = "no such one"));
	IOCTL(fd, SIOCGIFNAME, EDGE(struct ifreq, .ifr_ifindex = 1));
	IOCTL(fd, SIOCGIFCONF, EDGE(struct ifconf, 0));
	IOCTL(fd, SIOCGIFCONF, EDGE(struct ifconf, room, {at_edge(room)}));
	IOCTL(fd, SIOCGIFCONF, unreadable());
	IOCTL(fd, SIOCGPGRP, EDGE(int, 7));
	IOCTL(-1, SIOCSIFFLAGS, EDGE(struct ifreq, .ifr_name = "lo", .ifr_flags = IFF_UP));
	IOCTL(-1, SIOCBRADDBR, EDGE_STRING("bridge"));
	close(fd);
}

static void files(void)
{
	int file = memfd_create("ioctl", 0);
	int space = open("/proc/self/ns/uts", O_RDONLY);

	IOCTL(file, FS_IOC_GETFLAGS, EDGE(long, 0));
	IOCTL(file, FS_IOC_FIEMAP, EDGE(struct fiemap, .fm_length = FIEMAP_MAX_OFFSET));
	IOCTL(file, FICLONERANGE, EDGE(struct file_clone_range, file, 0, 4096, 1ULL << 40));
	IOCTL(-1, FS_IOC_SETFLAGS, EDGE(long, FS_APPEND_FL));
	IOCTL(-1, FITRIM, EDGE(struct fstrim_range, 1, UINT64_MAX, 512));
	IOCTL(space, NS_GET_NSTYPE, 0);
	close(space);
	close(file);
}

static void faults(void)
{
	int fd = (int)SYS(userfaultfd, UFFD_USER_MODE_ONLY);

	IOCTL(fd, UFFDIO_API, EDGE(struct uffdio_api, .api = UFFD_API));
	IOCTL(-1, UFFDIO_REGISTER,
	      EDGE(struct uffdio_register, {0x1000, 0x2000}, .mode = UFFDIO_REGISTER_MODE_MISSING));
	close(fd);
}

/* These follow pointers inside their structs. */
static void absent_devices(void)
{
	struct blkpg_partition *partition =
		EDGE(struct blkpg_partition, 1LL << 33, 512, 2, "name", "");
	struct v4l2_ext_control *control = EDGE(struct v4l2_ext_control, V4L2_CID_HUE, .value = -3);

	IOCTL(-1, BLKPG,
	      EDGE(struct blkpg_ioctl_arg, BLKPG_ADD_PARTITION, 0, sizeof(*partition), partition));
	IOCTL(-1, BLKGETSIZE64, unreadable());
	IOCTL(-1, LOOP_SET_STATUS, EDGE(struct loop_info, .lo_offset = 512, .lo_name = "image"));
	IOCTL(-1, LOOP_CONFIGURE,
	      EDGE(struct loop_config, .fd = 9, .info.lo_flags = LO_FLAGS_AUTOCLEAR));
	IOCTL(-1, SG_IO,
	      EDGE(struct sg_io_hdr, 'S', SG_DXFER_TO_DEV, .cmd_len = 2,
		   .cmdp = (void *)EDGE_STRING("\x12\1"), .dxfer_len = 4,
		   .dxferp = EDGE_STRING("data")));
	IOCTL(-1, VIDIOC_S_EXT_CTRLS,
	      EDGE(struct v4l2_ext_controls, .count = 1, .controls = control));
	IOCTL(-1, DM_DEV_STATUS,
	      EDGE(struct dm_ioctl, {DM_VERSION_MAJOR}, sizeof(struct dm_ioctl), .name = "root"));
	IOCTL(-1, _IOWR(0xde, 0xad, char[999]), WILD);
}

int main(void)
{
	become_nobody();
	terminals();
	interfaces();
	files();
	faults();
	absent_devices();
	return 0;
}
