/*
 * Made by tests/tools/newest-constants from the headers of Linux 7.3.
 * Include it after those of the system.
 */
#pragma once
/* Newer headers have these names too. */
#pragma GCC system_header

#include <linux/socket.h>
#include <linux/types.h>

#define ABS_SND_PROFILE 0x22
#define ALG_SET_KEY_BY_KEY_SERIAL 0x7
#define ARCH_ENABLE_TAGGED_ADDR 0x4002
#define ARCH_FORCE_TAGGED_SVA 0x4004
#define ARCH_GET_MAX_TAG_BITS 0x4003
#define ARCH_GET_UNTAG_MASK 0x4001
#define ARCH_SHSTK_DISABLE 0x5002
#define ARCH_SHSTK_ENABLE 0x5001
#define ARCH_SHSTK_LOCK 0x5003
#define ARCH_SHSTK_STATUS 0x5005
#define ARCH_SHSTK_UNLOCK 0x5004
#define AT_EXECVE_CHECK 0x10000
#define AT_HANDLE_CONNECTABLE 0x2
#define AT_HANDLE_FID 0x200
#define AT_HANDLE_MNT_ID_UNIQUE 0x1
#define AUDIT_INTEGRITY_USERSPACE 0x710
#define AUDIT_IPE_ACCESS 0x58c
#define AUDIT_IPE_CONFIG_CHANGE 0x58d
#define AUDIT_IPE_POLICY_LOAD 0x58e
#define AUDIT_LANDLOCK_ACCESS 0x58f
#define AUDIT_LANDLOCK_DOMAIN 0x590
#define AUDIT_MAC_OBJ_CONTEXTS 0x592
#define AUDIT_MAC_TASK_CONTEXTS 0x591
#define BCACHEFS_SUPER_MAGIC 0xca451a4e
#define BPF_CGROUP_UNIX_CONNECT 0x31
#define BPF_CGROUP_UNIX_GETPEERNAME 0x34
#define BPF_CGROUP_UNIX_GETSOCKNAME 0x35
#define BPF_CGROUP_UNIX_RECVMSG 0x33
#define BPF_CGROUP_UNIX_SENDMSG 0x32
#define BPF_F_AFTER 0x10
#define BPF_F_BEFORE 0x8
#define BPF_F_ID 0x20
#define BPF_F_LINK 0x2000
#define BPF_F_NO_USER_CONV 0x40000
#define BPF_F_PATH_FD 0x4000
#define BPF_F_PREORDER 0x40
#define BPF_F_RB_OVERWRITE 0x80000
#define BPF_F_SEGV_ON_FAULT 0x20000
#define BPF_F_TEST_REG_INVARIANTS 0x80
#define BPF_F_TOKEN_FD 0x10000
#define BPF_F_VTYPE_BTF_OBJ_FD 0x8000
#define BPF_F_XDP_DEV_BOUND_ONLY 0x40
#define BPF_JCOND 0xe0
#define BPF_MAP_TYPE_ARENA 0x21
#define BPF_MAP_TYPE_CGRP_STORAGE 0x20
#define BPF_MAP_TYPE_INSN_ARRAY 0x22
#define BPF_MAP_TYPE_RHASH 0x23
#define BPF_MEMSX 0x80
#define BPF_NETFILTER 0x2d
#define BPF_NETKIT_PEER 0x37
#define BPF_NETKIT_PRIMARY 0x36
#define BPF_PROG_ASSOC_STRUCT_OPS 0x26
#define BPF_PROG_STREAM_READ_BY_FD 0x25
#define BPF_PROG_TYPE_NETFILTER 0x20
#define BPF_STRUCT_OPS 0x2c
#define BPF_TCX_EGRESS 0x2f
#define BPF_TCX_INGRESS 0x2e
#define BPF_TOKEN_CREATE 0x24
#define BPF_TRACE_FENTRY_MULTI 0x3b
#define BPF_TRACE_FEXIT_MULTI 0x3c
#define BPF_TRACE_FSESSION 0x3a
#define BPF_TRACE_FSESSION_MULTI 0x3d
#define BPF_TRACE_KPROBE_SESSION 0x38
#define BPF_TRACE_UPROBE_MULTI 0x30
#define BPF_TRACE_UPROBE_SESSION 0x39
#define BR_BOOLOPT_FDB_LOCAL_VLAN_0 0x4
#define BR_BOOLOPT_MDB_OFFLOAD_FAIL_NOTIFICATION 0x3
#define BTN_GRIPL 0x224
#define BTN_GRIPL2 0x226
#define BTN_GRIPR 0x225
#define BTN_GRIPR2 0x227
#define BTRFS_BLOCK_GROUP_METADATA_REMAP 0x1000
#define BTRFS_BLOCK_GROUP_REMAPPED 0x800
#define BTRFS_DEFRAG_RANGE_COMPRESS_LEVEL 0x4
#define BTRFS_DEFRAG_RANGE_NOCOMPRESS 0x8
#define BTRFS_FEATURE_INCOMPAT_RAID_STRIPE_TREE 0x4000
#define BTRFS_FEATURE_INCOMPAT_REMAP_TREE 0x20000
#define BTRFS_FEATURE_INCOMPAT_SIMPLE_QUOTA 0x10000
#define BTRFS_QUOTA_CTL_ENABLE_SIMPLE_QUOTA 0x4
#define BTRFS_RAID_STRIPE_TREE_OBJECTID 0xc
#define BTRFS_REMAP_TREE_OBJECTID 0xd
#define CAN_RAW_XL_VCID_OPTS 0x8
#define CGROUP_NS 0x2000000
#define CLOCK_AUX 0x10
#define CLONE_AUTOREAP 0x400000000
#define CLONE_EMPTY_MNTNS 0x2000000000
#define CLONE_NNP 0x800000000
#define CLONE_PIDFD_AUTOKILL 0x1000000000
#define CONFIGFS_MAGIC 0x62656570
#define COUNTER_EVENT_DIRECTION_CHANGE 0x7
#define DEVCONF_FORCE_FORWARDING 0x3b
#define EFD_CLOEXEC 0x80000
#define EFD_NONBLOCK 0x800
#define EFD_SEMAPHORE 0x1
#define EPIOCGPARAMS 0x80088a02
#define EPIOCSPARAMS 0x40088a01
#define ETH_P_8021AC 0x8870
#define ETH_P_GRE_OSI 0xfe
#define ETH_P_MXLGSW 0x88c3
#define ETH_P_NXP_NETC 0xfd3a
#define ETH_P_YT921X 0x9988
#define FAIL_FS_MAGIC 0x4641494c
#define FALLOC_FL_WRITE_ZEROES 0x80
#define FAN_MARK_MNTNS 0x110
#define FAN_MNT_ATTACH 0x1000000
#define FAN_MNT_DETACH 0x2000000
#define FAN_PRE_ACCESS 0x100000
#define FAN_REPORT_FD_ERROR 0x2000
#define FAN_REPORT_MNT 0x4000
#define FF_HAPTIC 0x4f
#define FRA_DPORT_MASK 0x1d
#define FRA_DSCP 0x19
#define FRA_DSCP_MASK 0x1e
#define FRA_FLOWLABEL 0x1a
#define FRA_FLOWLABEL_MASK 0x1b
#define FRA_SPORT_MASK 0x1c
#define FSCONFIG_CMD_CREATE_EXCL 0x8
#define FSMOUNT_NAMESPACE 0x2
#define FS_IOC_GETFSSYSFSPATH 0x80811501
#define FS_IOC_GETFSUUID 0x80111500
#define FS_XFLAG_CASEFOLD 0x40000
#define FS_XFLAG_CASENONPRESERVING 0x80000
#define FS_XFLAG_VERITY 0x20000
#define FUTEX2_MPOL 0x8
#define FUTEX2_NUMA 0x4
#define FUTEX2_PRIVATE 0x80
#define FUTEX2_SIZE_MASK 0x3
#define FUTEX2_SIZE_U16 0x1
#define FUTEX2_SIZE_U32 0x2
#define FUTEX2_SIZE_U64 0x3
#define FUTEX2_SIZE_U8 0x0
#define FUTEX_UNLOCK_BITSET_LIST32 0x60a
#define FUTEX_UNLOCK_BITSET_LIST32_PRIVATE 0x68a
#define FUTEX_UNLOCK_BITSET_LIST64 0x20a
#define FUTEX_UNLOCK_BITSET_LIST64_PRIVATE 0x28a
#define FUTEX_UNLOCK_PI_LIST32 0x607
#define FUTEX_UNLOCK_PI_LIST32_PRIVATE 0x687
#define FUTEX_UNLOCK_PI_LIST64 0x207
#define FUTEX_UNLOCK_PI_LIST64_PRIVATE 0x287
#define FUTEX_UNLOCK_WAKE_LIST32 0x601
#define FUTEX_UNLOCK_WAKE_LIST32_PRIVATE 0x681
#define FUTEX_UNLOCK_WAKE_LIST64 0x201
#define FUTEX_UNLOCK_WAKE_LIST64_PRIVATE 0x281
#define F_CREATED_QUERY 0x404
#define F_DUPFD_QUERY 0x403
#define F_GETDELEG 0x40f
#define F_SEAL_EXEC 0x20
#define F_SETDELEG 0x410
#define GUEST_MEMFD_MAGIC 0x474d454d
#define IFA_MC_USERS 0xc
#define IFLA_BRPORT_BACKUP_NHID 0x2c
#define IFLA_BRPORT_MAB 0x28
#define IFLA_BRPORT_MCAST_MAX_GROUPS 0x2a
#define IFLA_BRPORT_MCAST_N_GROUPS 0x29
#define IFLA_BRPORT_NEIGH_FORWARD_GRAT 0x2d
#define IFLA_BRPORT_NEIGH_VLAN_SUPPRESS 0x2b
#define IFLA_BR_FDB_MAX_LEARNED 0x31
#define IFLA_BR_FDB_N_LEARNED 0x30
#define IFLA_BR_STP_MODE 0x32
#define IFLA_DEVLINK_PORT 0x3e
#define IFLA_DPLL_PIN 0x41
#define IFLA_GRO_IPV4_MAX_SIZE 0x40
#define IFLA_GSO_IPV4_MAX_SIZE 0x3f
#define IFLA_HEADROOM 0x44
#define IFLA_MAX_PACING_OFFLOAD_HORIZON 0x42
#define IFLA_MCTP_PHYS_BINDING 0x2
#define IFLA_NETNS_IMMUTABLE 0x43
#define IFLA_TAILROOM 0x45
#define IORING_ACCEPT_DONTWAIT 0x2
#define IORING_ACCEPT_POLL_FIRST 0x4
#define IORING_CQE_F_32 0x8000
#define IORING_CQE_F_BUF_MORE 0x10
#define IORING_CQE_F_SKIP 0x20
#define IORING_ENTER_ABS_TIMER 0x20
#define IORING_ENTER_EXT_ARG_REG 0x40
#define IORING_ENTER_NO_IOWAIT 0x80
#define IORING_FEAT_MIN_TIMEOUT 0x8000
#define IORING_FEAT_NO_IOWAIT 0x20000
#define IORING_FEAT_RECVSEND_BUNDLE 0x4000
#define IORING_FEAT_REG_REG_RING 0x2000
#define IORING_FEAT_RW_ATTR 0x10000
#define IORING_MEM_REGION_REG_WAIT_ARG 0x1
#define IORING_MSG_RING_FLAGS_PASS 0x2
#define IORING_OP_BIND 0x38
#define IORING_OP_EPOLL_WAIT 0x3b
#define IORING_OP_FIXED_FD_INSTALL 0x36
#define IORING_OP_FTRUNCATE 0x37
#define IORING_OP_FUTEX_WAIT 0x33
#define IORING_OP_FUTEX_WAITV 0x35
#define IORING_OP_FUTEX_WAKE 0x34
#define IORING_OP_LISTEN 0x39
#define IORING_OP_NOP128 0x3f
#define IORING_OP_PIPE 0x3e
#define IORING_OP_READV_FIXED 0x3c
#define IORING_OP_READ_MULTISHOT 0x31
#define IORING_OP_RECV_ZC 0x3a
#define IORING_OP_URING_CMD128 0x40
#define IORING_OP_WAITID 0x32
#define IORING_OP_WRITEV_FIXED 0x3d
#define IORING_RECVSEND_BUNDLE 0x10
#define IORING_REGISTER_BPF_FILTER 0x25
#define IORING_REGISTER_CLOCK 0x1d
#define IORING_REGISTER_CLONE_BUFFERS 0x1e
#define IORING_REGISTER_DST_REPLACE 0x2
#define IORING_REGISTER_MEM_REGION 0x22
#define IORING_REGISTER_NAPI 0x1b
#define IORING_REGISTER_PBUF_STATUS 0x1a
#define IORING_REGISTER_QUERY 0x23
#define IORING_REGISTER_RESIZE_RINGS 0x21
#define IORING_REGISTER_SEND_MSG_RING 0x1f
#define IORING_REGISTER_SRC_REGISTERED 0x1
#define IORING_REGISTER_USE_REGISTERED_RING 0x80000000
#define IORING_REGISTER_ZCRX_CTRL 0x24
#define IORING_REGISTER_ZCRX_IFQ 0x20
#define IORING_SEND_VECTORIZED 0x20
#define IORING_SETUP_CQE_MIXED 0x40000
#define IORING_SETUP_HYBRID_IOPOLL 0x20000
#define IORING_SETUP_NO_MMAP 0x4000
#define IORING_SETUP_NO_SQARRAY 0x10000
#define IORING_SETUP_REGISTERED_FD_ONLY 0x8000
#define IORING_SETUP_SQE_MIXED 0x80000
#define IORING_SETUP_SQ_REWIND 0x100000
#define IORING_TIMEOUT_IMMEDIATE_ARG 0x80
#define IORING_TIMEOUT_MULTISHOT 0x40
#define IORING_UNREGISTER_NAPI 0x1c
#define IO_URING_NAPI_REGISTER_OP 0x0
#define IO_URING_NAPI_STATIC_ADD_ID 0x1
#define IO_URING_NAPI_STATIC_DEL_ID 0x2
#define IO_URING_NAPI_TRACKING_DYNAMIC 0x0
#define IO_URING_NAPI_TRACKING_INACTIVE 0xff
#define IO_URING_NAPI_TRACKING_STATIC 0x1
#define IO_URING_QUERY_OPCODES 0x0
#define IO_URING_QUERY_SCQ 0x2
#define IO_URING_QUERY_ZCRX 0x1
#define IO_URING_QUERY_ZCRX_EVENT 0x3
#define IPC_NS 0x8000000
#define IPPROTO_AGGFRAG 0x90
#define IPPROTO_SMC 0x100
#define KD_FONT_OP_GET_TALL 0x5
#define KD_FONT_OP_SET_TALL 0x4
#define KEXEC_CRASH_HOTPLUG_SUPPORT 0x8
#define KEXEC_FILE_DEBUG 0x8
#define KEXEC_FILE_FORCE_DTB 0x20
#define KEXEC_FILE_NO_CMA 0x10
#define KEXEC_UPDATE_ELFCOREHDR 0x4
#define KEY_ACCESSIBILITY 0x24e
#define KEY_ACTION_ON_SELECTION 0x254
#define KEY_CAMERA_ACCESS_DISABLE 0x24c
#define KEY_CAMERA_ACCESS_ENABLE 0x24b
#define KEY_CAMERA_ACCESS_TOGGLE 0x24d
#define KEY_CONTEXTUAL_INSERT 0x255
#define KEY_CONTEXTUAL_QUERY 0x256
#define KEY_DO_NOT_DISTURB 0x24f
#define KEY_EPRIVACY_SCREEN_OFF 0x253
#define KEY_EPRIVACY_SCREEN_ON 0x252
#define KEY_PERFORMANCE 0x2bd
#define KVM_CAP_ARM_CACHEABLE_PFNMAP_SUPPORTED 0xf3
#define KVM_CAP_ARM_EAGER_SPLIT_CHUNK_SIZE 0xe4
#define KVM_CAP_ARM_EL2 0xf0
#define KVM_CAP_ARM_EL2_E2H0 0xf1
#define KVM_CAP_ARM_PMU_V3_STRICT 0xfb
#define KVM_CAP_ARM_SEA_TO_USER 0xf5
#define KVM_CAP_ARM_SUPPORTED_BLOCK_SIZES 0xe5
#define KVM_CAP_ARM_SUPPORTED_REG_MASK_RANGES 0xe6
#define KVM_CAP_ARM_WRITABLE_IMP_ID_REGS 0xef
#define KVM_CAP_COUNTER_OFFSET 0xe3
#define KVM_CAP_DIRTY_LOG_RING_WITH_BITMAP 0xe1
#define KVM_CAP_GUEST_MEMFD 0xea
#define KVM_CAP_GUEST_MEMFD_FLAGS 0xf4
#define KVM_CAP_MEMORY_ATTRIBUTES 0xe9
#define KVM_CAP_MEMORY_FAULT_INFO 0xe8
#define KVM_CAP_PMU_EVENT_MASKED_EVENTS 0xe2
#define KVM_CAP_PPC_COMPAT_CAPS 0xfa
#define KVM_CAP_PRE_FAULT_MEMORY 0xec
#define KVM_CAP_RISCV_MP_STATE_RESET 0xf2
#define KVM_CAP_S390_HPAGE_2G 0xf9
#define KVM_CAP_S390_KEYOP 0xf7
#define KVM_CAP_S390_PROTECTED_ASYNC_DISABLE 0xe0
#define KVM_CAP_S390_USER_OPEREXEC 0xf6
#define KVM_CAP_S390_VSIE_ESAMODE 0xf8
#define KVM_CAP_USER_MEMORY2 0xe7
#define KVM_CAP_VM_TYPES 0xeb
#define KVM_CAP_X86_APIC_BUS_CYCLES_NS 0xed
#define KVM_CAP_X86_GUEST_MODE 0xee
#define KVM_MEM_GUEST_MEMFD 0x4
#define K_CSI_DELETE 0xf03
#define K_CSI_END 0xf04
#define K_CSI_F1 0xf0b
#define K_CSI_F10 0xf15
#define K_CSI_F11 0xf17
#define K_CSI_F12 0xf18
#define K_CSI_F13 0xf19
#define K_CSI_F14 0xf1a
#define K_CSI_F15 0xf1c
#define K_CSI_F16 0xf1d
#define K_CSI_F17 0xf1f
#define K_CSI_F18 0xf20
#define K_CSI_F19 0xf21
#define K_CSI_F2 0xf0c
#define K_CSI_F20 0xf22
#define K_CSI_F3 0xf0d
#define K_CSI_F4 0xf0e
#define K_CSI_F5 0xf0f
#define K_CSI_F6 0xf11
#define K_CSI_F7 0xf12
#define K_CSI_F8 0xf13
#define K_CSI_F9 0xf14
#define K_CSI_HOME 0xf01
#define K_CSI_INSERT 0xf02
#define K_CSI_PGDN 0xf06
#define K_CSI_PGUP 0xf05
#define LANDLOCK_ACCESS_FS_IOCTL_DEV 0x8000
#define LANDLOCK_ACCESS_FS_RESOLVE_UNIX 0x10000
#define LANDLOCK_ACCESS_FS_TRUNCATE 0x4000
#define LANDLOCK_ACCESS_NET_BIND_TCP 0x1
#define LANDLOCK_ACCESS_NET_BIND_UDP 0x4
#define LANDLOCK_ACCESS_NET_CONNECT_SEND_UDP 0x8
#define LANDLOCK_ACCESS_NET_CONNECT_TCP 0x2
#define LANDLOCK_ADD_RULE_QUIET 0x1
#define LANDLOCK_CREATE_RULESET_ERRATA 0x2
#define LANDLOCK_RESTRICT_SELF_LOG_NEW_EXEC_ON 0x2
#define LANDLOCK_RESTRICT_SELF_LOG_SAME_EXEC_OFF 0x1
#define LANDLOCK_RESTRICT_SELF_LOG_SUBDOMAINS_OFF 0x4
#define LANDLOCK_RESTRICT_SELF_NO_NEW_PRIVS 0x10
#define LANDLOCK_RESTRICT_SELF_TSYNC 0x8
#define LANDLOCK_RULE_NET_PORT 0x2
#define LANDLOCK_SCOPE_ABSTRACT_UNIX_SOCKET 0x1
#define LANDLOCK_SCOPE_SIGNAL 0x2
#define LISTMOUNT_REVERSE 0x1
#define LISTNS_CURRENT_USER (-1)
#define LSMT_ROOT (-1)
#define LSM_ATTR_CURRENT 0x64
#define LSM_ATTR_EXEC 0x65
#define LSM_ATTR_FSCREATE 0x66
#define LSM_ATTR_KEYCREATE 0x67
#define LSM_ATTR_PREV 0x68
#define LSM_ATTR_SOCKCREATE 0x69
#define LSM_ATTR_UNDEF 0x0
#define LSM_FLAG_SINGLE 0x1
#define LSM_ID_APPARMOR 0x68
#define LSM_ID_BPF 0x6d
#define LSM_ID_CAPABILITY 0x64
#define LSM_ID_EVM 0x70
#define LSM_ID_IMA 0x6f
#define LSM_ID_IPE 0x71
#define LSM_ID_LANDLOCK 0x6e
#define LSM_ID_LOADPIN 0x6a
#define LSM_ID_LOCKDOWN 0x6c
#define LSM_ID_SAFESETID 0x6b
#define LSM_ID_SELINUX 0x65
#define LSM_ID_SMACK 0x66
#define LSM_ID_TOMOYO 0x67
#define LSM_ID_UNDEF 0x0
#define LSM_ID_YAMA 0x69
#define MADV_GUARD_INSTALL 0x66
#define MADV_GUARD_REMOVE 0x67
#define MAP_ABOVE4G 0x80
#define MAP_DROPPABLE 0x8
#define MDBA_MDB_EATTR_DST 0x6
#define MDBA_MDB_EATTR_DST_PORT 0x7
#define MDBA_MDB_EATTR_IFINDEX 0x9
#define MDBA_MDB_EATTR_SRC_VNI 0xa
#define MDBA_MDB_EATTR_VNI 0x8
#define MDB_FLAGS_OFFLOAD_FAILED 0x10
#define MEMBARRIER_CMD_GET_REGISTRATIONS 0x200
#define MFD_EXEC 0x10
#define MFD_NOEXEC_SEAL 0x8
#define MNT_ID_REQ_SIZE_VER0 0x18
#define MNT_NS 0x20000
#define MOVE_MOUNT_BENEATH 0x200
#define MPOL_WEIGHTED_INTERLEAVE 0x6
#define NBD_FLAG_ROTATIONAL 0x10
#define NBD_FLAG_SEND_WRITE_ZEROES 0x40
#define NETCONFA_FORCE_FORWARDING 0x9
#define NET_NS 0x40000000
#define NFT_MSG_DESTROYCHAIN 0x1b
#define NFT_MSG_DESTROYFLOWTABLE 0x20
#define NFT_MSG_DESTROYOBJ 0x1f
#define NFT_MSG_DESTROYRULE 0x1c
#define NFT_MSG_DESTROYSET 0x1d
#define NFT_MSG_DESTROYSETELEM 0x1e
#define NFT_MSG_DESTROYTABLE 0x1a
#define NFT_MSG_GETRULE_RESET 0x19
#define NFT_MSG_GETSETELEM_RESET 0x21
#define NHA_DST_PORT 0x12
#define NHA_GROUP_STATS 0xf
#define NHA_HW_STATS_ENABLE 0x10
#define NHA_HW_STATS_USED 0x11
#define NHA_OP_FLAGS 0xe
#define NS_GET_ID 0x8008b70d
#define NS_GET_MNTNS_ID 0x8008b705
#define NS_GET_PID_FROM_PIDNS 0x8004b706
#define NS_GET_PID_IN_PIDNS 0x8004b708
#define NS_GET_TGID_FROM_PIDNS 0x8004b707
#define NS_GET_TGID_IN_PIDNS 0x8004b709
#define NS_ID_REQ_SIZE_VER0 0x20
#define NS_MNT_GET_INFO 0x8010b70a
#define NS_MNT_GET_NEXT 0x8010b70b
#define NS_MNT_GET_PREV 0x8010b70c
#define NTF_EXT_EXT_VALIDATED 0x4
#define NTF_EXT_LOCKED 0x2
#define NT_ARM_FPMR 0x40e
#define NT_ARM_GCS 0x410
#define NT_ARM_POE 0x40f
#define NT_ARM_ZT 0x40d
#define NT_LOONGARCH_HW_BREAK 0xa05
#define NT_LOONGARCH_HW_WATCH 0xa06
#define NT_PPC_DEXCR 0x111
#define NT_PPC_HASHKEYR 0x112
#define NT_RISCV_CSR 0x900
#define NT_RISCV_TAGGED_ADDR_CTRL 0x902
#define NT_RISCV_USER_CFI 0x903
#define NT_RISCV_VECTOR 0x901
#define NT_X86_SHSTK 0x204
#define NT_X86_XSAVE_LAYOUT 0x205
#define NULL_FS_MAGIC 0x4e554c4c
#define OPEN_TREE_NAMESPACE 0x2
#define O_EMPTYPATH 0x4000000
#define PACKET_VNET_HDR_SZ 0x18
#define PAGEMAP_SCAN 0xc0606610
#define PAGE_IS_ACCESSED 0x200
#define PAGE_IS_FILE 0x4
#define PAGE_IS_GUARD 0x100
#define PAGE_IS_HUGE 0x40
#define PAGE_IS_PFNZERO 0x20
#define PAGE_IS_PRESENT 0x8
#define PAGE_IS_SOFT_DIRTY 0x80
#define PAGE_IS_SWAPPED 0x10
#define PAGE_IS_WPALLOWED 0x1
#define PAGE_IS_WRITTEN 0x2
#define PERF_ATTR_SIZE_VER10 0xb0
#define PERF_ATTR_SIZE_VER8 0x88
#define PERF_ATTR_SIZE_VER9 0x90
#define PERF_SAMPLE_BRANCH_COUNTERS 0x80000
#define PIDFD_COREDUMPED 0x1
#define PIDFD_COREDUMP_ROOT 0x8
#define PIDFD_COREDUMP_SKIP 0x2
#define PIDFD_COREDUMP_USER 0x4
#define PIDFD_GET_CGROUP_NAMESPACE 0xff01
#define PIDFD_GET_INFO 0xc058ff0b
#define PIDFD_GET_IPC_NAMESPACE 0xff02
#define PIDFD_GET_MNT_NAMESPACE 0xff03
#define PIDFD_GET_NET_NAMESPACE 0xff04
#define PIDFD_GET_PID_FOR_CHILDREN_NAMESPACE 0xff06
#define PIDFD_GET_PID_NAMESPACE 0xff05
#define PIDFD_GET_TIME_FOR_CHILDREN_NAMESPACE 0xff08
#define PIDFD_GET_TIME_NAMESPACE 0xff07
#define PIDFD_GET_USER_NAMESPACE 0xff09
#define PIDFD_GET_UTS_NAMESPACE 0xff0a
#define PIDFD_INFO_CGROUPID 0x4
#define PIDFD_INFO_COREDUMP 0x10
#define PIDFD_INFO_COREDUMP_CODE 0x80
#define PIDFD_INFO_COREDUMP_SIGNAL 0x40
#define PIDFD_INFO_CREDS 0x2
#define PIDFD_INFO_EXIT 0x8
#define PIDFD_INFO_PID 0x1
#define PIDFD_INFO_SIZE_VER0 0x40
#define PIDFD_INFO_SUPPORTED_MASK 0x20
#define PIDFD_SIGNAL_PROCESS_GROUP 0x4
#define PIDFD_SIGNAL_THREAD 0x1
#define PIDFD_SIGNAL_THREAD_GROUP 0x2
#define PIDFD_THREAD 0x80
#define PID_FS_MAGIC 0x50494446
#define PID_NS 0x20000000
#define PKEY_DISABLE_EXECUTE 0x4
#define PM_SCAN_CHECK_WPASYNC 0x2
#define PM_SCAN_WP_MATCHING 0x1
#define PROCMAP_QUERY 0xc0686611
#define PROCMAP_QUERY_COVERING_OR_NEXT_VMA 0x10
#define PROCMAP_QUERY_FILE_BACKED_VMA 0x20
#define PROCMAP_QUERY_VMA_EXECUTABLE 0x4
#define PROCMAP_QUERY_VMA_READABLE 0x1
#define PROCMAP_QUERY_VMA_SHARED 0x8
#define PROCMAP_QUERY_VMA_WRITABLE 0x2
#define PROT_BTI 0x10
#define PROT_MTE 0x20
#define PR_FUTEX_HASH 0x4e
#define PR_GET_AUXV 0x41555856
#define PR_GET_CFI 0x50
#define PR_GET_MDWE 0x42
#define PR_GET_MEMORY_MERGE 0x44
#define PR_GET_SHADOW_STACK_STATUS 0x4a
#define PR_LOCK_SHADOW_STACK_STATUS 0x4c
#define PR_MDWE_NO_INHERIT 0x2
#define PR_MDWE_REFUSE_EXEC_GAIN 0x1
#define PR_PPC_DEXCR_CTRL_CLEAR 0x4
#define PR_PPC_DEXCR_CTRL_CLEAR_ONEXEC 0x10
#define PR_PPC_DEXCR_CTRL_EDITABLE 0x1
#define PR_PPC_DEXCR_CTRL_SET 0x2
#define PR_PPC_DEXCR_CTRL_SET_ONEXEC 0x8
#define PR_PPC_DEXCR_IBRTPD 0x1
#define PR_PPC_DEXCR_NPHIE 0x3
#define PR_PPC_DEXCR_SBHE 0x0
#define PR_PPC_DEXCR_SRAPD 0x2
#define PR_PPC_GET_DEXCR 0x48
#define PR_PPC_SET_DEXCR 0x49
#define PR_RISCV_CTX_SW_FENCEI_OFF 0x1
#define PR_RISCV_CTX_SW_FENCEI_ON 0x0
#define PR_RISCV_SCOPE_PER_PROCESS 0x0
#define PR_RISCV_SCOPE_PER_THREAD 0x1
#define PR_RISCV_SET_ICACHE_FLUSH_CTX 0x47
#define PR_RISCV_V_GET_CONTROL 0x46
#define PR_RISCV_V_SET_CONTROL 0x45
#define PR_RISCV_V_VSTATE_CTRL_CUR_MASK 0x3
#define PR_RISCV_V_VSTATE_CTRL_DEFAULT 0x0
#define PR_RISCV_V_VSTATE_CTRL_INHERIT 0x10
#define PR_RISCV_V_VSTATE_CTRL_MASK 0x1f
#define PR_RISCV_V_VSTATE_CTRL_NEXT_MASK 0xc
#define PR_RISCV_V_VSTATE_CTRL_OFF 0x1
#define PR_RISCV_V_VSTATE_CTRL_ON 0x2
#define PR_RSEQ_SLICE_EXTENSION 0x4f
#define PR_SET_CFI 0x51
#define PR_SET_MDWE 0x41
#define PR_SET_MEMORY_MERGE 0x43
#define PR_SET_SHADOW_STACK_STATUS 0x4b
#define PR_SYS_DISPATCH_INCLUSIVE_ON 0x2
#define PR_TIMER_CREATE_RESTORE_IDS 0x4d
#define PTP_EXT_OFFSET 0x10
#define PTRACE_GET_SYSCALL_USER_DISPATCH_CONFIG 0x4211
#define PTRACE_PEEKMTETAGS 0x21
#define PTRACE_POKEMTETAGS 0x22
#define PTRACE_SET_SYSCALL_INFO 0x4212
#define PTRACE_SET_SYSCALL_USER_DISPATCH_CONFIG 0x4210
#define QFMT_SHMEM 0x5
#define RSEQ_CS_FLAG_SLICE_EXT_AVAILABLE 0x10
#define RSEQ_CS_FLAG_SLICE_EXT_ENABLED 0x20
#define RSEQ_FLAG_SLICE_EXT_DEFAULT_ON 0x2
#define RTA_DEL_REASON 0x20
#define RTA_FLOWLABEL 0x1f
#define RTEXT_FILTER_NAME_ONLY 0x100
#define RTM_DELANYCAST 0x3d
#define RTM_DELMULTICAST 0x39
#define RTM_NEWANYCAST 0x3c
#define RTM_NEWMULTICAST 0x38
#define RTPROT_OVN 0x54
#define RWF_ATOMIC 0x40
#define RWF_DONTCACHE 0x80
#define RWF_NOAPPEND 0x20
#define RWF_NOSIGNAL 0x100
#define RXRPC_MANAGE_RESPONSE 0x7
#define SCHED_EXT 0x7
#define SCM_DEVMEM_DMABUF 0x4f
#define SCM_DEVMEM_LINEAR 0x4e
#define SCM_INQ 0x54
#define SCM_TS_OPT_ID 0x51
#define SECBIT_EXEC_DENY_INTERACTIVE 0x400
#define SECBIT_EXEC_DENY_INTERACTIVE_LOCKED 0x800
#define SECBIT_EXEC_RESTRICT_FILE 0x100
#define SECBIT_EXEC_RESTRICT_FILE_LOCKED 0x200
#define SEGV_CPERR 0xa
#define SHADOW_STACK_SET_MARKER 0x2
#define SHADOW_STACK_SET_TOKEN 0x1
#define SO_DEVMEM_DMABUF 0x4f
#define SO_DEVMEM_DONTNEED 0x50
#define SO_DEVMEM_LINEAR 0x4e
#define SO_INQ 0x54
#define SO_PASSPIDFD 0x4c
#define SO_PASSRIGHTS 0x53
#define SO_PEERPIDFD 0x4d
#define SO_RCVPRIORITY 0x52
#define SO_RIGHTS_NOTRUNC 0x55
#define STATMOUNT_BY_FD 0x1
#define STATMOUNT_FS_SUBTYPE 0x100
#define STATMOUNT_FS_TYPE 0x20
#define STATMOUNT_MNT_BASIC 0x2
#define STATMOUNT_MNT_GIDMAP 0x4000
#define STATMOUNT_MNT_NS_ID 0x40
#define STATMOUNT_MNT_OPTS 0x80
#define STATMOUNT_MNT_POINT 0x10
#define STATMOUNT_MNT_ROOT 0x8
#define STATMOUNT_MNT_UIDMAP 0x2000
#define STATMOUNT_OPT_ARRAY 0x400
#define STATMOUNT_OPT_SEC_ARRAY 0x800
#define STATMOUNT_PROPAGATE_FROM 0x4
#define STATMOUNT_SB_BASIC 0x1
#define STATMOUNT_SB_SOURCE 0x200
#define STATMOUNT_SUPPORTED_MASK 0x1000
#define STATX_ATTR_WRITE_ATOMIC 0x400000
#define STATX_DIO_READ_ALIGN 0x20000
#define STATX_MNT_ID_UNIQUE 0x4000
#define STATX_SUBVOL 0x8000
#define STATX_WRITE_ATOMIC 0x10000
#define SW_USB_INSERT 0x11
#define TCA_EXT_WARN_MSG 0x10
#define TCP_AO_ADD_KEY 0x26
#define TCP_AO_DEL_KEY 0x27
#define TCP_AO_GET_KEYS 0x29
#define TCP_AO_INFO 0x28
#define TCP_AO_KEYF_EXCLUDE_OPT 0x2
#define TCP_AO_KEYF_IFINDEX 0x1
#define TCP_AO_REPAIR 0x2a
#define TCP_DELACK_MAX_US 0x2e
#define TCP_IS_MPTCP 0x2b
#define TCP_RTO_MAX_MS 0x2c
#define TCP_RTO_MIN_US 0x2d
#define TEE_GEN_CAP_OBJREF 0x10
#define TEE_IMPL_ID_QTEE 0x4
#define TEE_IMPL_ID_TSTEE 0x3
#define TEE_IOCTL_PARAM_ATTR_TYPE_OBJREF_INOUT 0xd
#define TEE_IOCTL_PARAM_ATTR_TYPE_OBJREF_INPUT 0xb
#define TEE_IOCTL_PARAM_ATTR_TYPE_OBJREF_OUTPUT 0xc
#define TEE_IOCTL_PARAM_ATTR_TYPE_UBUF_INOUT 0xa
#define TEE_IOCTL_PARAM_ATTR_TYPE_UBUF_INPUT 0x8
#define TEE_IOCTL_PARAM_ATTR_TYPE_UBUF_OUTPUT 0x9
#define TIME_NS 0x80
#define TLS_INFO_TX_MAX_PAYLOAD_LEN 0x7
#define TLS_TX_MAX_PAYLOAD_LEN 0x5
#define UFFDIO_CONTINUE_MODE_WP 0x2
#define UFFDIO_MOVE 0xc028aa05
#define UFFDIO_MOVE_MODE_ALLOW_SRC_HOLES 0x2
#define UFFDIO_MOVE_MODE_DONTWAKE 0x1
#define UFFDIO_POISON 0xc020aa08
#define UFFDIO_POISON_MODE_DONTWAKE 0x1
#define UFFDIO_REGISTER_MODE_RWP 0x8
#define UFFD_FEATURE_MOVE 0x10000
#define UFFD_FEATURE_POISON 0x4000
#define UFFD_FEATURE_RWP 0x20000
#define UFFD_FEATURE_RWP_ASYNC 0x40000
#define UFFD_FEATURE_WP_ASYNC 0x8000
#define UFFD_FEATURE_WP_UNPOPULATED 0x2000
#define UNSHARE_EMPTY_MNTNS 0x100000
#define USER_NS 0x10000000
#define UTS_NS 0x4000000
#define V4L2_CAP_EDID 0x2000000
#define V4L2_CID_FLASH_DURATION 0x9c090d
#define V4L2_CID_FLASH_STROBE_OE 0x9c090e
#define V4L2_CID_HDR_SENSOR_MODE 0x9a0924
#define V4L2_CID_MPEG_VIDEO_AV1_LEVEL 0x990b90
#define V4L2_CID_MPEG_VIDEO_AV1_PROFILE 0x990b8f
#define V4L2_CID_MPEG_VIDEO_AVERAGE_QP 0x990b91
#define V4L2_CID_MPEG_VIDEO_BACKGROUND_DETECTION 0x9909ee
#define V4L2_CID_STATELESS_AV1_FILM_GRAIN 0xa40af9
#define V4L2_CID_STATELESS_AV1_FRAME 0xa40af6
#define V4L2_CID_STATELESS_AV1_SEQUENCE 0xa40af4
#define V4L2_CID_STATELESS_AV1_TILE_GROUP_ENTRY 0xa40af5
#define V4L2_CID_STATELESS_HEVC_EXT_SPS_LT_RPS 0xa40a99
#define V4L2_CID_STATELESS_HEVC_EXT_SPS_ST_RPS 0xa40a98
#define V4L2_CTRL_TYPE_AV1_FILM_GRAIN 0x283
#define V4L2_CTRL_TYPE_AV1_FRAME 0x282
#define V4L2_CTRL_TYPE_AV1_SEQUENCE 0x280
#define V4L2_CTRL_TYPE_AV1_TILE_GROUP_ENTRY 0x281
#define V4L2_CTRL_TYPE_HEVC_EXT_SPS_LT_RPS 0x276
#define V4L2_CTRL_TYPE_HEVC_EXT_SPS_ST_RPS 0x275
#define V4L2_CTRL_TYPE_RECT 0x107
#define V4L2_FMT_FLAG_META_LINE_BASED 0x200
#define V4L2_META_FMT_C3ISP_PARAMS 0x4d503343
#define V4L2_META_FMT_C3ISP_STATS 0x54533343
#define V4L2_META_FMT_MALI_C55_PARAMS 0x50353543
#define V4L2_META_FMT_MALI_C55_STATS 0x53353543
#define V4L2_META_FMT_RK_ISP1_EXT_PARAMS 0x45314b52
#define V4L2_META_FMT_RPI_BE_CFG 0x43425052
#define V4L2_META_FMT_RPI_FE_CFG 0x43465052
#define V4L2_META_FMT_RPI_FE_STATS 0x53465052
#define V4L2_META_FMT_RPPX1_PARAMS 0x50315244
#define V4L2_META_FMT_RPPX1_STATS 0x53315244
#define V4L2_META_FMT_UVC_MSXU_1_5 0x4d435655
#define V4L2_PIX_FMT_ABGR64_12 0x32313442
#define V4L2_PIX_FMT_AJPG 0x47504a41
#define V4L2_PIX_FMT_ARGB2101010 0x30335241
#define V4L2_PIX_FMT_AV1 0x31305641
#define V4L2_PIX_FMT_AV1_FRAME 0x46315641
#define V4L2_PIX_FMT_BGR48 0x36524742
#define V4L2_PIX_FMT_BGR48_12 0x32313342
#define V4L2_PIX_FMT_HEXTILE 0x4c545848
#define V4L2_PIX_FMT_MT2110R 0x5232544d
#define V4L2_PIX_FMT_MT2110T 0x5432544d
#define V4L2_PIX_FMT_NV12_10BE_8L128 0xb2315841
#define V4L2_PIX_FMT_NV12_8L128 0x32315441
#define V4L2_PIX_FMT_NV15 0x3531564e
#define V4L2_PIX_FMT_NV15_4L4 0x35315456
#define V4L2_PIX_FMT_NV20 0x3032564e
#define V4L2_PIX_FMT_P012 0x32313050
#define V4L2_PIX_FMT_P012M 0x32314d50
#define V4L2_PIX_FMT_PISP_COMP1_BGGR 0x42314350
#define V4L2_PIX_FMT_PISP_COMP1_GBRG 0x67314350
#define V4L2_PIX_FMT_PISP_COMP1_GRBG 0x47314350
#define V4L2_PIX_FMT_PISP_COMP1_MONO 0x4d314350
#define V4L2_PIX_FMT_PISP_COMP1_RGGB 0x52314350
#define V4L2_PIX_FMT_PISP_COMP2_BGGR 0x42324350
#define V4L2_PIX_FMT_PISP_COMP2_GBRG 0x67324350
#define V4L2_PIX_FMT_PISP_COMP2_GRBG 0x47324350
#define V4L2_PIX_FMT_PISP_COMP2_MONO 0x4d324350
#define V4L2_PIX_FMT_PISP_COMP2_RGGB 0x52324350
#define V4L2_PIX_FMT_RAW_CRU10 0x30315243
#define V4L2_PIX_FMT_RAW_CRU12 0x32315243
#define V4L2_PIX_FMT_RAW_CRU14 0x34315243
#define V4L2_PIX_FMT_RAW_CRU20 0x30325243
#define V4L2_PIX_FMT_RGB48 0x36424752
#define V4L2_PIX_FMT_RGBA1010102 0x30334152
#define V4L2_PIX_FMT_RGBX1010102 0x30335852
#define V4L2_PIX_FMT_RV30 0x30335652
#define V4L2_PIX_FMT_RV40 0x30345652
#define V4L2_PIX_FMT_SPK 0x304b5053
#define V4L2_PIX_FMT_Y012 0x32313059
#define V4L2_PIX_FMT_Y12P 0x50323159
#define V4L2_PIX_FMT_Y14P 0x50343159
#define V4L2_PIX_FMT_Y16I 0x49363159
#define V4L2_PIX_FMT_Y210 0x30313259
#define V4L2_PIX_FMT_Y212 0x32313259
#define V4L2_PIX_FMT_Y216 0x36313259
#define V4L2_PIX_FMT_YUV48_12 0x32313359
#define XDP_MAX_TX_SKB_BUDGET 0x9
#define XDP_USE_SG 0x10
#define XFRM_MSG_MIGRATE_STATE 0x29
#define _UFFDIO_MOVE 0x5
#define _UFFDIO_POISON 0x8

struct newest_cachestat {
	__u64 nr_cache;
	__u64 nr_dirty;
	__u64 nr_writeback;
	__u64 nr_evicted;
	__u64 nr_recently_evicted;
};

struct newest_cachestat_range {
	__u64 off;
	__u64 len;
};

struct newest_delegation {
	__u32 d_flags;
	__u16 d_type;
	__u16 __pad;
};

struct newest_epoll_params {
	__u32 busy_poll_usecs;
	__u16 busy_poll_budget;
	__u8 prefer_busy_poll;
	__u8 __pad;
};

struct newest_file_attr {
	__u64 fa_xflags;
	__u32 fa_extsize;
	__u32 fa_nextents;
	__u32 fa_projid;
	__u32 fa_cowextsize;
};

struct newest_fs_sysfs_path {
	__u8 len;
	__u8 name[128];
};

struct newest_fsuuid2 {
	__u8 len;
	__u8 uuid[16];
};

struct newest_io_uring_buf_status {
	__u32 buf_group;
	__u32 head;
	__u32 resv[8];
};

struct newest_io_uring_clock_register {
	__u32 clockid;
	__u32 __resv[3];
};

struct newest_io_uring_clone_buffers {
	__u32 src_fd;
	__u32 flags;
	__u32 src_off;
	__u32 dst_off;
	__u32 nr;
	__u32 pad[3];
};

struct newest_io_uring_mem_region_reg {
	__u64 region_uptr;
	__u64 flags;
	__u64 __resv[2];
};

struct newest_io_uring_napi {
	__u32 busy_poll_to;
	__u8 prefer_busy_poll;
	__u8 opcode;
	__u8 pad[2];
	__u32 op_param;
	__u32 resv;
};

struct newest_io_uring_query_hdr {
	__u64 next_entry;
	__u64 query_data;
	__u32 query_op;
	__u32 size;
	__s32 result;
	__u32 __resv[3];
};

struct newest_io_uring_query_opcode {
	__u32 nr_request_opcodes;
	__u32 nr_register_opcodes;
	__u64 feature_flags;
	__u64 ring_setup_flags;
	__u64 enter_flags;
	__u64 sqe_flags;
	__u32 nr_query_opcodes;
	__u32 __pad;
};

struct newest_io_uring_query_scq {
	__u64 hdr_size;
	__u64 hdr_alignment;
};

struct newest_io_uring_query_zcrx {
	__u64 register_flags;
	__u64 area_flags;
	__u32 nr_ctrl_opcodes;
	__u32 features;
	__u32 rq_hdr_size;
	__u32 rq_hdr_alignment;
	__u64 __resv2;
};

struct newest_io_uring_query_zcrx_event {
	__u32 event_flags;
	__u32 stats_size;
	__u32 stats_off_alignment;
	__u32 __resv1;
	__u64 __resv2[4];
};

struct newest___kernel_timespec {
	__kernel_time64_t tv_sec;
	long long tv_nsec;
};

struct newest_io_uring_sync_cancel_reg {
	__u64 addr;
	__s32 fd;
	__u32 flags;
	struct newest___kernel_timespec timeout;
	__u8 opcode;
	__u8 pad[7];
	__u64 pad2[3];
};

struct newest_io_uring_zcrx_offsets {
	__u32 head;
	__u32 tail;
	__u32 rqes;
	__u32 __resv2;
	__u64 __resv[2];
};

struct newest_io_uring_zcrx_ifq_reg {
	__u32 if_idx;
	__u32 if_rxq;
	__u32 rq_entries;
	__u32 flags;
	__u64 area_ptr;
	__u64 region_ptr;
	struct newest_io_uring_zcrx_offsets offsets;
	__u32 zcrx_id;
	__u32 rx_buf_len;
	__u64 event_desc;
	__u64 __resv[2];
};

struct newest_landlock_net_port_attr {
	__u64 allowed_access;
	__u64 port;
};

struct newest_landlock_ruleset_attr {
	__u64 handled_access_fs;
	__u64 handled_access_net;
	__u64 scoped;
	__u64 quiet_access_fs;
	__u64 quiet_access_net;
	__u64 quiet_scoped;
};

struct newest_lsm_ctx {
	__u64 id;
	__u64 flags;
	__u64 len;
	__u64 ctx_len;
	__u8 ctx[];
};

struct newest_mnt_id_req {
	__u32 size;
	union {
		__u32 mnt_ns_fd;
		__u32 mnt_fd;
	};
	__u64 mnt_id;
	__u64 param;
	__u64 mnt_ns_id;
};

struct newest_mnt_ns_info {
	__u32 size;
	__u32 nr_mounts;
	__u64 mnt_ns_id;
};

struct newest_ns_id_req {
	__u32 size;
	__u32 spare;
	__u64 ns_id;
	struct {
		__u32 ns_type;
		__u32 spare2;
		__u64 user_ns_id;
	};
};

struct newest_pidfd_info {
	__u64 mask;
	__u64 cgroupid;
	__u32 pid;
	__u32 tgid;
	__u32 ppid;
	__u32 ruid;
	__u32 rgid;
	__u32 euid;
	__u32 egid;
	__u32 suid;
	__u32 sgid;
	__u32 fsuid;
	__u32 fsgid;
	__s32 exit_code;
	struct {
		__u32 coredump_mask;
		__u32 coredump_signal;
		__u32 coredump_code;
		__u32 coredump_pad;
	};
	__u64 supported_mask;
};

struct newest_pm_scan_arg {
	__u64 size;
	__u64 flags;
	__u64 start;
	__u64 end;
	__u64 walk_end;
	__u64 vec;
	__u64 vec_len;
	__u64 max_pages;
	__u64 category_inverted;
	__u64 category_mask;
	__u64 category_anyof_mask;
	__u64 return_mask;
};

struct newest_procmap_query {
	__u64 size;
	__u64 query_flags;
	__u64 query_addr;
	__u64 vma_start;
	__u64 vma_end;
	__u64 vma_flags;
	__u64 vma_page_size;
	__u64 vma_offset;
	__u64 inode;
	__u32 dev_major;
	__u32 dev_minor;
	__u32 vma_name_size;
	__u32 build_id_size;
	__u64 vma_name_addr;
	__u64 build_id_addr;
};

struct newest_rseq_slice_ctrl {
	union {
		__u32 all;
		struct {
			__u8 request;
			__u8 granted;
			__u16 __reserved;
		};
	};
};

struct newest_rseq {
	__u32 cpu_id_start;
	__u32 cpu_id;
	__u64 rseq_cs;
	__u32 flags;
	__u32 node_id;
	__u32 mm_cid;
	struct newest_rseq_slice_ctrl slice_ctrl;
	__u8 __reserved;
	char end[];
};

struct newest_statmount {
	__u32 size;
	__u32 mnt_opts;
	__u64 mask;
	__u32 sb_dev_major;
	__u32 sb_dev_minor;
	__u64 sb_magic;
	__u32 sb_flags;
	__u32 fs_type;
	__u64 mnt_id;
	__u64 mnt_parent_id;
	__u32 mnt_id_old;
	__u32 mnt_parent_id_old;
	__u64 mnt_attr;
	__u64 mnt_propagation;
	__u64 mnt_peer_group;
	__u64 mnt_master;
	__u64 propagate_from;
	__u32 mnt_root;
	__u32 mnt_point;
	__u64 mnt_ns_id;
	__u32 fs_subtype;
	__u32 sb_source;
	__u32 opt_num;
	__u32 opt_array;
	__u32 opt_sec_num;
	__u32 opt_sec_array;
	__u64 supported_mask;
	__u32 mnt_uidmap_num;
	__u32 mnt_uidmap;
	__u32 mnt_gidmap_num;
	__u32 mnt_gidmap;
	__u64 __spare2[43];
	char str[];
};

struct newest_statx_timestamp {
	__s64 tv_sec;
	__u32 tv_nsec;
	__s32 __reserved;
};

struct newest_statx {
	__u32 stx_mask;
	__u32 stx_blksize;
	__u64 stx_attributes;
	__u32 stx_nlink;
	__u32 stx_uid;
	__u32 stx_gid;
	__u16 stx_mode;
	__u16 __spare0[1];
	__u64 stx_ino;
	__u64 stx_size;
	__u64 stx_blocks;
	__u64 stx_attributes_mask;
	struct newest_statx_timestamp stx_atime;
	struct newest_statx_timestamp stx_btime;
	struct newest_statx_timestamp stx_ctime;
	struct newest_statx_timestamp stx_mtime;
	__u32 stx_rdev_major;
	__u32 stx_rdev_minor;
	__u32 stx_dev_major;
	__u32 stx_dev_minor;
	__u64 stx_mnt_id;
	__u32 stx_dio_mem_align;
	__u32 stx_dio_offset_align;
	__u64 stx_subvol;
	__u32 stx_atomic_write_unit_min;
	__u32 stx_atomic_write_unit_max;
	__u32 stx_atomic_write_segments_max;
	__u32 stx_dio_read_offset_align;
	__u32 stx_atomic_write_unit_max_opt;
	__u32 __spare2[1];
	__u64 __spare3[8];
};

struct newest___kernel_sockaddr_storage {
	union {
		struct {
			__kernel_sa_family_t ss_family;
			char __data[128 - sizeof(unsigned short)];
		};
		void *__align;
	};
};

struct newest_tcp_ao_add {
	struct newest___kernel_sockaddr_storage addr;
	char alg_name[64];
	__s32 ifindex;
	__u32 set_current : 1, set_rnext : 1, reserved : 30;
	__u16 reserved2;
	__u8 prefix;
	__u8 sndid;
	__u8 rcvid;
	__u8 maclen;
	__u8 keyflags;
	__u8 keylen;
	__u8 key[80];
};

struct newest_uffdio_move {
	__u64 dst;
	__u64 src;
	__u64 len;
	__u64 mode;
	__s64 move;
};

struct newest_uffdio_range {
	__u64 start;
	__u64 len;
};

struct newest_uffdio_poison {
	struct newest_uffdio_range range;
	__u64 mode;
	__s64 updated;
};

struct newest_xattr_args {
	__u64 __attribute__((aligned(8))) value;
	__u32 size;
	__u32 flags;
};
