#include "seccomp.h"

#include <sched.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/socket.h>

#include <cerrno>
#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/status_macros.h"
#include "server/sandbox/layers.h"

namespace pqsign {
namespace {

// A list of what is refused, because what libc, gRPC and the name service need
// changes with each release and each machine.
constexpr const char* kRefused[] = {
    // Running programs.
    "execve", "execveat", "fork", "vfork", "memfd_create", "personality",
    "uselib",
    // Reaching into other processes.
    "ptrace", "process_vm_readv", "process_vm_writev", "process_madvise",
    "pidfd_getfd", "kcmp", "shmat",
    // Becoming someone else, or going somewhere else.
    "setuid", "setgid", "setreuid", "setregid", "setresuid", "setresgid",
    "setfsuid", "setfsgid", "setgroups", "capset", "unshare", "setns", "chroot",
    "pivot_root", "mount", "umount2", "fsopen", "fsmount", "fspick",
    "move_mount", "open_tree", "mount_setattr", "open_by_handle_at",
    // Parts of the kernel that exploits favour, or that bypass this filter.
    "bpf", "perf_event_open", "userfaultfd", "io_uring_setup", "io_uring_enter",
    "io_uring_register", "keyctl", "add_key", "request_key", "modify_ldt",
    "vmsplice", "fanotify_init",
    // Running the machine.
    "init_module", "finit_module", "delete_module", "kexec_load",
    "kexec_file_load", "reboot", "swapon", "swapoff", "acct", "quotactl",
    "syslog", "iopl", "ioperm", "settimeofday", "clock_settime", "adjtimex",
    "clock_adjtime", "sethostname", "setdomainname"};

struct Refusal {
  const char* call;
  std::optional<scmp_arg_cmp> when = std::nullopt;
  uint32_t error = EPERM;
};

scmp_arg_cmp Masked(unsigned argument, uint64_t mask, uint64_t value) {
  return {argument, SCMP_CMP_MASKED_EQ, mask, value};
}

// The kernel ignores the upper half of such an argument, so the rule must too.
scmp_arg_cmp IntIs(unsigned argument, uint32_t value) {
  return Masked(argument, UINT32_MAX, value);
}

std::vector<Refusal> Refusals() {
  constexpr uint64_t kWriteAndRun = PROT_WRITE | PROT_EXEC;
  std::vector<Refusal> refusals = {
      // Threads only. A filter cannot read clone3's flags, and this error makes
      // libc fall back to clone.
      {"clone", Masked(0, CLONE_THREAD, 0)},
      {"clone3", std::nullopt, ENOSYS},
      // No new code, though the name service may still load its libraries.
      {"mmap", Masked(2, kWriteAndRun, kWriteAndRun)},
      {"mprotect", Masked(2, PROT_EXEC, PROT_EXEC)},
      {"pkey_mprotect", Masked(2, PROT_EXEC, PROT_EXEC)},
      {"prctl", IntIs(0, PR_SET_DUMPABLE)},
      // Typing into the terminal that started the daemon.
      {"ioctl", IntIs(1, TIOCSTI)},
      {"ioctl", IntIs(1, TIOCLINUX)},
      {"socket", scmp_arg_cmp{0, SCMP_CMP_GT, AF_NETLINK, 0}, EAFNOSUPPORT}};
  for (uint32_t family = AF_INET + 1; family < AF_NETLINK; ++family) {
    if (family == AF_INET6) continue;
    refusals.push_back(
        {"socket", scmp_arg_cmp{0, SCMP_CMP_EQ, family, 0}, EAFNOSUPPORT});
  }
  for (const char* call : kRefused) refusals.push_back({call});
  return refusals;
}

absl::Status Check(int result) {
  return absl::ErrnoToStatus(-result, "cannot apply seccomp");
}

}  // namespace

absl::Status ApplySeccomp() {
  const std::unique_ptr<void, decltype(&seccomp_release)> filter(
      seccomp_init(SCMP_ACT_ALLOW), seccomp_release);
  if (filter == nullptr) return Check(-ENOMEM);
  // libseccomp kills a thread that makes a 32-bit or x32 call.
  ABSL_RETURN_IF_ERROR(
      Check(seccomp_attr_set(filter.get(), SCMP_FLTATR_API_SYSRAWRC, 1)));
  for (const auto& [call, when, error] : Refusals()) {
    ABSL_RETURN_IF_ERROR(Check(seccomp_rule_add_array(
        filter.get(), SCMP_ACT_ERRNO(error), seccomp_syscall_resolve_name(call),
        when ? 1 : 0, when ? &*when : nullptr)));
  }
  // A kernel without filters, and qemu-user, answer with one of these.
  const int result = seccomp_load(filter.get());
  return result == -EINVAL || result == -ENOSYS
             ? absl::UnimplementedError(Check(result).message())
             : Check(result);
}

}  // namespace pqsign
