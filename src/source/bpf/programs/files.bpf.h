/* How the BPF program tells what a descriptor refers to, as the links in /proc/PID/fd do. */
#pragma once

#include <linux/fcntl.h>
#include <linux/limits.h>
#include <linux/magic.h>

#include "records.bpf.h"
#include "sockets.bpf.h"

/* The kernel's PID_FS_MAGIC, since Linux 6.9. */
#define PIDFD_MAGIC 0x50494446
/* Before that, a pidfd has an anonymous inode of this name. */
#define PIDFD_ANONYMOUS "[pidfd]"
#define EVENTFD_ANONYMOUS "[eventfd]"
#define SIGNALFD_ANONYMOUS "[signalfd]"
#define EVENTFD_SEMAPHORE 1

struct eventfd_ctx {
	uint64_t count;
	uint32_t flags;
	int32_t id;
} RELOCATED;

/* More would take the verifier longer. */
#define CLIMBS_AT_ONCE 2

const volatile bool describes;
#define describes unless_lean(describes)

struct file_system_type {
	const char *name;
} RELOCATED;

struct super_block {
	uint64_t s_magic;
	struct file_system_type *s_type;
} RELOCATED;

struct inode {
	uint16_t i_mode;
	uint64_t i_ino;
	uint32_t i_rdev;
	struct super_block *i_sb;
	void *i_private;
} RELOCATED;

struct qstr {
	const char *name;
} RELOCATED;

struct hlist_bl_node {
	struct hlist_bl_node **pprev;
} RELOCATED;

struct dentry_operations {
	void *d_dname;
} RELOCATED;

struct dentry {
	struct hlist_bl_node d_hash;
	struct dentry *d_parent;
	struct qstr d_name;
	struct inode *d_inode;
	const struct dentry_operations *d_op;
} RELOCATED;

struct vfsmount {
	struct dentry *mnt_root;
} RELOCATED;

struct mount {
	struct mount *mnt_parent;
	struct dentry *mnt_mountpoint;
	struct vfsmount mnt;
} RELOCATED;

struct path {
	struct vfsmount *mnt;
	struct dentry *dentry;
} RELOCATED;

struct file {
	struct path f_path;
	struct inode *f_inode;
	void *private_data;
} RELOCATED;

struct fdtable {
	uint32_t max_fds;
	struct file **fd;
} RELOCATED;

struct files_struct {
	struct fdtable *fdt;
} RELOCATED;

struct fs_struct {
	struct path root, pwd;
} RELOCATED;

/* systrail's root folder. Paths are told from there, or from the top of their mount namespace. */
struct dentry *own_root;
struct mount *own_root_mount;
/* Its pid namespace, and how deep that lies. */
struct pid_namespace *own_pids;
uint32_t own_pid_level;

static __always_inline struct mount *mount_of(const struct path *path)
{
	return (struct mount *)((char *)KERNEL_FIELD(path, mnt) -
				bpf_core_field_offset(struct mount, mnt));
}

static __always_inline void remember_viewpoint(void)
{
	struct task_struct *task = (void *)bpf_get_current_task();
	struct fs_struct *fs = BPF_CORE_READ(task, fs);
	struct pid *ids = BPF_CORE_READ(task, thread_pid);

	own_pid_level = BPF_CORE_READ(ids, level);
	struct upid *id = id_at_level(ids, own_pid_level);

	own_pids = BPF_CORE_READ(id, ns);
	own_root = BPF_CORE_READ(fs, root.dentry);
	own_root_mount = mount_of(&fs->root);
}

static __always_inline struct file *file_of(int32_t fd)
{
	struct task_struct *task = (void *)bpf_get_current_task();
	struct files_struct *files = KERNEL_FIELD(task, files);
	struct fdtable *table = KERNEL_FIELD(files, fdt);

	if ((uint32_t)fd >= KERNEL_FIELD(table, max_fds))
		return 0;
	struct file **slot = KERNEL_FIELD(table, fd) + fd;

	return READ_KERNEL(slot, slot);
}

/* The registered file of io_uring that machine->fd stands for, if any. */
static __always_inline struct file *fixed_file_in_use(const struct step_machine *machine)
{
	const struct fixed_file *files = machine->fixed_files;

	if (files[0].file && files[0].fd == machine->fd)
		return files[0].file;
	return files[1].fd == machine->fd ? files[1].file : 0;
}

static __always_inline struct file *file_in_use(const struct step_machine *machine)
{
	return machine->fd >= URING_FIXED_FILE ? fixed_file_in_use(machine) : file_of(machine->fd);
}

static __always_inline const struct path *path_of(int32_t fd)
{
	struct task_struct *task = (void *)bpf_get_current_task();
	struct fs_struct *fs = fd == AT_FDCWD ? KERNEL_FIELD(task, fs) : 0;

	if (fs)
		return &fs->pwd;
	struct file *file = file_of(fd);

	return file ? &file->f_path : 0;
}

/* The protocol of a netlink socket, or -1 for any other descriptor. */
__noinline int netlink_protocol_of(int32_t fd)
{
	struct file *file = file_of(fd);
	struct socket *socket = BPF_CORE_READ(file, private_data);
	struct sock *sock = BPF_CORE_READ(socket, sk);

	if (BPF_CORE_READ(sock, __sk_common.skc_family) != FAMILY_NETLINK ||
	    BPF_CORE_READ(file, f_inode, i_sb, s_magic) != SOCKFS_MAGIC)
		return -1;
	return BPF_CORE_READ(sock, sk_protocol);
}

/* Of the descriptor's own name, such as "bpf-prog"; 0 if it is closed. */
static __always_inline uint64_t start_of_name(int32_t fd)
{
	struct file *file = file_of(fd);
	uint64_t start[2] = {0};

	bpf_probe_read_kernel_str(start, sizeof(start),
				  BPF_CORE_READ(file, f_path.dentry, d_name.name));
	return start[0];
}

/* False if there is no room for it. */
static __always_inline bool add_name(struct step_machine *machine, struct captured_file *file,
				     const char *name)
{
	uint64_t at = machine->names_size;

	if (at > PATH_MAX)
		return false;
	barrier_var(at);
	int64_t size = bpf_probe_read_kernel_str((char *)(file + 1) + at, NAME_MAX + 1, name);

	/* Older kernels count no byte for an empty string. */
	machine->names_size += size > 0 ? size : 1;
	return size >= 0;
}

/* 0 if there is none, or if it has not been accepted yet. */
static __always_inline uint32_t inode_of_peer(struct sock *sock)
{
	struct sock *peer = unix_peer(sock);

	return BPF_CORE_READ(peer, sk_socket, file, f_inode, i_ino);
}

/* A socket's own name is its protocol. */
static __always_inline void describe_socket(struct step_machine *machine,
					    struct captured_file *file, struct dentry *entry)
{
	struct captured_socket *out = (struct captured_socket *)(file + 1);
	struct file *opened = file_in_use(machine);
	struct socket *socket = KERNEL_FIELD(opened, private_data);
	struct sock *sock = KERNEL_FIELD(socket, sk);

	file->kind = CAPTURED_SOCKET;
	machine->names_size = take_socket(out, sock);
	bpf_probe_read_kernel_str(out->protocol, sizeof(out->protocol),
				  KERNEL_FIELD(entry, d_name.name));
	if (out->family == FAMILY_UNIX)
		out->id = inode_of_peer(sock);
}

/* 0 if it has none in systrail's pid namespace. */
static __always_inline uint32_t own_id_of(struct pid *ids)
{
	struct upid *id = id_at_level(ids, own_pid_level);

	if (BPF_CORE_READ(ids, level) < own_pid_level || BPF_CORE_READ(id, ns) != own_pids)
		return 0;
	return BPF_CORE_READ(id, nr);
}

/* The first 8 bytes tell the kernel's names apart. */
static __always_inline bool has_name(const struct captured_file *file, const char *name)
{
	uint64_t start;

	__builtin_memcpy(&start, name, sizeof(start));
	return *(const uint64_t *)(file + 1) == start;
}

/* An eventfd or a signalfd is told by its state, in place of the names that it has been given. */
static __always_inline void describe_state(struct step_machine *machine, struct captured_file *file)
{
	struct file *opened = file_in_use(machine);
	struct eventfd_ctx *state = BPF_CORE_READ(opened, private_data);

	if (has_name(file, SIGNALFD_ANONYMOUS)) {
		/* All that the kernel keeps is the set of the other signals. */
		bpf_probe_read_kernel(&file->inode, sizeof(file->inode), state);
		file->inode = ~file->inode;
		file->kind = CAPTURED_SIGNALFD;
		machine->names_size = 0;
	} else if (has_name(file, EVENTFD_ANONYMOUS) && bpf_core_field_exists(state->id)) {
		file->inode = BPF_CORE_READ(state, count);
		file->device = BPF_CORE_READ(state, id);
		file->mode = BPF_CORE_READ(state, flags) & EVENTFD_SEMAPHORE;
		file->kind = CAPTURED_EVENTFD;
		machine->names_size = 0;
	}
}

/* Null for any other file. Its own name must be in place. */
static __always_inline struct pid *pid_of_pidfd(int32_t fd, const struct captured_file *file,
						struct inode *inode, uint64_t magic)
{
	if (magic == PIDFD_MAGIC)
		return BPF_CORE_READ(inode, i_private);
	if (magic != ANON_INODE_FS_MAGIC || !has_name(file, PIDFD_ANONYMOUS))
		return 0;
	struct file *opened = file_of(fd);

	return BPF_CORE_READ(opened, private_data);
}

static __always_inline void name_pathless(struct step_machine *machine, struct captured_file *file,
					  struct dentry *entry, struct inode *inode)
{
	struct super_block *system = KERNEL_FIELD(inode, i_sb);
	const char *name = KERNEL_FIELD(entry, d_name.name);
	uint64_t magic = KERNEL_FIELD(system, s_magic);

	if (magic == SOCKFS_MAGIC) {
		describe_socket(machine, file, entry);
		return;
	}
	if (magic == NSFS_MAGIC) {
		struct ns_common *space = KERNEL_FIELD(inode, i_private);

		name = KERNEL_FIELD(KERNEL_FIELD(space, ops), name);
	}
	if (add_name(machine, file, name) &&
	    add_name(machine, file, KERNEL_FIELD(KERNEL_FIELD(system, s_type), name)))
		file->kind = CAPTURED_PATHLESS;
	struct pid *ids = pid_of_pidfd(machine->fd, file, inode, magic);

	if (ids)
		file->device = own_id_of(ids);
	else if (magic == ANON_INODE_FS_MAGIC && file->kind)
		describe_state(machine, file);
}

/* Leaves machine->entry set if a path is to be walked. */
static __always_inline void begin_file(struct step_machine *machine, struct captured_file *file,
				       int32_t fd)
{
	*file = (struct captured_file){.kind = CAPTURED_CLOSED};
	machine->names_size = 0;
	machine->fd = fd;
	struct file *fixed = fd >= URING_FIXED_FILE ? fixed_file_in_use(machine) : 0;
	const struct path *path = fixed ? &fixed->f_path : path_of(fd);

	if (!path)
		return;
	struct dentry *entry = KERNEL_FIELD(path, dentry);
	struct inode *inode = KERNEL_FIELD(entry, d_inode);
	const struct dentry_operations *operations = KERNEL_FIELD(entry, d_op);
	struct mount *mount = mount_of(path);
	bool is_top = KERNEL_FIELD(entry, d_parent) == entry;

	file->inode = KERNEL_FIELD(inode, i_ino);
	file->mode = KERNEL_FIELD(inode, i_mode);
	file->device = KERNEL_FIELD(inode, i_rdev);
	if (operations && KERNEL_FIELD(operations, d_dname) &&
	    (!is_top || KERNEL_FIELD(mount, mnt.mnt_root) != entry)) {
		name_pathless(machine, file, entry, inode);
		return;
	}
	file->kind =
		is_top || KERNEL_FIELD(entry, d_hash.pprev) ? CAPTURED_PATH : CAPTURED_DELETED_PATH;
	machine->entry = entry;
	machine->mount = mount;
}

/* Goes up by one folder or one mount, and clears machine->entry at the top. */
static __always_inline void climb(struct step_machine *machine, struct captured_file *file)
{
	struct dentry *entry = machine->entry;
	struct mount *mount = machine->mount;

	machine->entry = 0;
	if (entry == own_root && mount == own_root_mount)
		return;
	if (entry == KERNEL_FIELD(mount, mnt.mnt_root)) {
		machine->mount = KERNEL_FIELD(mount, mnt_parent);
		if (machine->mount != mount)
			machine->entry = KERNEL_FIELD(mount, mnt_mountpoint);
		return;
	}
	struct dentry *parent = KERNEL_FIELD(entry, d_parent);

	/* A file that has left the tree of its mount has no path. */
	if (parent != entry && add_name(machine, file, KERNEL_FIELD(entry, d_name.name)))
		machine->entry = parent;
	else
		file->kind = CAPTURED_CLOSED;
}

/* Does a little of the work, and returns whether there is more. */
__noinline int describe_some(uint32_t owner, int32_t fd)
{
	struct step_machine *machine = machine_of(owner);
	struct capture_piece *piece = machine ? begin_piece(machine) : 0;

	if (!piece)
		return false;
	struct captured_file *file = (struct captured_file *)(piece + 1);

	if (!machine->entry)
		begin_file(machine, file, fd);
#pragma nounroll
	for (int i = 0; i < CLIMBS_AT_ONCE && machine->entry; i++)
		climb(machine, file);
	if (machine->entry)
		return true;
	end_piece(machine, owner, piece,
		  (struct capture_piece){(uint32_t)fd,
					 sizeof(*file) + (file->kind ? machine->names_size : 0),
					 CAPTURED_DESCRIPTOR});
	return false;
}
