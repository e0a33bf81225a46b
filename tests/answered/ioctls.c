/*
 * usage: ioctls ROUNDS [TYPES]
 *
 * Makes each ioctl request of the headers on descriptor -1: once if strace only names its kind, and
 * otherwise with bad pointers, plain numbers and ROUNDS different structs. TYPES, in hex, keeps to
 * the requests of those type bytes.
 */
#include <linux/btrfs.h>
#include <linux/dm-ioctl.h>
#include <linux/fiemap.h>
#include <linux/fs.h>
#include <linux/hiddev.h>
#include <linux/hidraw.h>
#include <linux/input.h>
#include <linux/joystick.h>
#include <linux/kd.h>
#include <linux/sockios.h>
#include <linux/tee.h>
#include <linux/uinput.h>
#include <linux/videodev2.h>
#include <net/if.h>
#include <net/if_arp.h>
#include <scsi/sg.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdio.h>

#include "arena.h"
#include "ioctl_requests.h"

/* The type bytes of the requests that have decoders. */
static const char decoded[] = "\x03\x12\x22\x94\x89\xa4\xaa\xab\xae\xb4\xb7\xfd!$=>EfiIKLMoOpRTVWX";

static void keep_below(size_t offset, uint32_t limit)
{
	*(uint32_t *)(ARENA + offset) %= limit;
}

static void shape_mapper(unsigned round)
{
	struct dm_ioctl *head = (struct dm_ioctl *)ARENA;

	head->version[0] = round % 8 == 7 ? 3 : DM_VERSION_MAJOR;
	head->data_size = round % 8 == 6 ? 100 : sizeof(*head) + draw() % 3 * 200;
	head->data_start = sizeof(*head);
	head->target_count %= 3;
	for (size_t i = 0; i < 4; i++)
		keep_below(sizeof(*head) + 4 * i, 64);
}

/* The struct that these point at ends in so many parameters. */
static void shape_trusted(uint32_t request, unsigned round)
{
	size_t size = request == TEE_IOC_OPEN_SESSION ? sizeof(struct tee_ioctl_open_session_arg)
		      : request == TEE_IOC_INVOKE     ? sizeof(struct tee_ioctl_invoke_arg)
						      : sizeof(struct tee_iocl_supp_recv_arg);
	uint32_t count = round % 4;

	*(struct tee_ioctl_buf_data *)ARENA = (struct tee_ioctl_buf_data){
		FAR, size + count * sizeof(struct tee_ioctl_param) - (round % 7 == 6)};
	((uint32_t *)(FAR + size))[-1] = count + (round % 9 == 8);
	for (uint32_t i = 0; i < count; i++)
		((struct tee_ioctl_param *)(FAR + size))[i].attr =
			draw() % 9 | (draw() % 4 ? 0 : TEE_IOCTL_PARAM_ATTR_META);
}

static void shape_video(uint32_t request, unsigned round)
{
	uint32_t *words = (uint32_t *)ARENA;

	if (request == VIDIOC_G_FMT || request == VIDIOC_S_FMT || request == VIDIOC_S_PARM)
		words[0] = round % 16;
	else if (request == VIDIOC_G_CTRL || request == VIDIOC_QUERYCTRL)
		words[0] = (V4L2_CTRL_CLASS_USER + (round % 4 << 16) + 0x900 + draw() % 50) |
			   (round % 3 ? 0 : V4L2_CTRL_FLAG_NEXT_CTRL);
	else if (request == VIDIOC_ENUM_FRAMESIZES)
		words[1] = round % 2 ? V4L2_PIX_FMT_YUYV : words[1];
	else if (request == VIDIOC_S_EXT_CTRLS)
		((struct v4l2_ext_controls *)ARENA)->controls = (void *)FAR;
}

/* Makes the struct one that gets past a decoder's first checks, and keeps its arrays in the arena.
 */
static void shape(uint32_t request, unsigned round)
{
	if (_IOC_TYPE(request) == DM_IOCTL)
		shape_mapper(round);
	else if (_IOC_TYPE(request) == TEE_IOC_MAGIC && request >> _IOC_DIRSHIFT == _IOC_READ &&
		 _IOC_SIZE(request) == sizeof(struct tee_ioctl_buf_data))
		shape_trusted(request, round);
	else if (_IOC_TYPE(request) == 'V')
		shape_video(request, round);
	else if (request == SIOCSIFHWADDR)
		((struct ifreq *)ARENA)->ifr_hwaddr.sa_family =
			(sa_family_t)(round % 2 ? round : ARPHRD_TUNNEL + round);
	else if (request == SIOCGIFCONF)
		*(struct ifconf *)ARENA =
			(struct ifconf){(int)(round % 8 * sizeof(struct ifreq) / 2),
					{round % 5 ? (void *)FAR : NULL}};
	else if (request == SG_IO)
		*(uint32_t *)ARENA = round % 2 ? 'S' : 'Q';
	else if (request == FS_IOC_FIEMAP)
		keep_below(offsetof(struct fiemap, fm_mapped_extents), 40);
	else if (request == FIDEDUPERANGE)
		keep_below(offsetof(struct file_dedupe_range, dest_count), 40);
	else if (request == EVIOCSFF)
		*(uint16_t *)ARENA = (uint16_t)(FF_EFFECT_MIN + round % 9);
}

static void try(uint32_t request, unsigned rounds)
{
	const unsigned long plain[] = {0, 2, 0x77, 0x2f0440, EDGE, JUNK | 1, -1UL};

	for (size_t i = 0; i < COUNT_OF(plain); i++)
		syscall(SYS_ioctl, -1, JUNK | request, plain[i]);
	for (unsigned round = 0; round < rounds; round++) {
		fill(round, request);
		shape(request, round);
		syscall(SYS_ioctl, -1, request, ARENA);
	}
}

static bool is_wanted(const char *types, uint32_t request)
{
	char type[3];

	snprintf(type, sizeof(type), "%02x", _IOC_TYPE(request));
	return !types || strstr(types, type);
}

/* The requests that have a length or an index in their number. */
static void try_parametric(const char *types, unsigned rounds)
{
	const uint32_t requests[] = {
		EVIOCGNAME(5),
		EVIOCGPHYS(64),
		EVIOCGUNIQ(64),
		EVIOCGPROP(8),
		EVIOCGMTSLOTS(12),
		EVIOCGMTSLOTS(2),
		EVIOCGKEY(96),
		EVIOCGLED(8),
		EVIOCGSND(8),
		EVIOCGSW(8),
		EVIOCGABS(ABS_X),
		EVIOCGABS(ABS_MT_SLOT),
		EVIOCGABS(0x3f),
		EVIOCSABS(ABS_Y),
		HIDIOCGRAWNAME(9),
		HIDIOCGRAWPHYS(9),
		HIDIOCGRAWUNIQ(9),
		HIDIOCSFEATURE(9),
		HIDIOCGFEATURE(9),
		HIDIOCGPHYS(9),
		JSIOCGNAME(9),
		UI_GET_SYSNAME(9),
		_IOW('k', 0, char[64]),
		_IOR('E', 0x40, char[20]),
		_IOR('E', 0x40, char[28]),
		_IOR('E', 0x40, char[8]),
		_IOWR('M', 200, int),
		_IOR('M', 0, int),
		_IO(0xde, 0xad),
		_IOWR(0xde, 0xad, char[999]),
	};

	for (size_t i = 0; i < COUNT_OF(requests); i++)
		if (is_wanted(types, requests[i]))
			try(requests[i], rounds);
	for (unsigned kind = 0; kind <= EV_MAX && is_wanted(types, EVIOCGID); kind++)
		try(EVIOCGBIT(kind, 96), rounds);
}

int main(int argc, char **argv)
{
	bool narrow = sizeof(long) == 4;
	const struct request_name *names = narrow ? compat_names : native_names;
	size_t count = narrow ? COUNT_OF(compat_names) : COUNT_OF(native_names);

	if (argc < 2)
		errx(2, "expected a number of rounds");
	map_arena();
	for (size_t i = 0; i < count; i++) {
		uint32_t request = names[i].number;

		if (!is_wanted(argv[2], request))
			continue;
		if (_IOC_TYPE(request) && strchr(decoded, _IOC_TYPE(request)))
			try(request, (unsigned)atoi(argv[1]));
		else
			syscall(SYS_ioctl, -1, request, ARENA);
	}
	try_parametric(argv[2], (unsigned)atoi(argv[1]));
	return 0;
}
