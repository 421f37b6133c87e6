#include "server/sandbox/sandbox.h"

#include <fcntl.h>
#include <netdb.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <functional>
#include <thread>

#include "gtest/gtest.h"

namespace pqsign {
namespace {

namespace fs = std::filesystem;

class SandboxDeathTest : public testing::Test {
 protected:
  SandboxDeathTest() {
    for (const char* name : {"data", "run", "other"}) {
      fs::create_directories(root_ / name);
    }
    std::ofstream(root_ / "other/file") << "text";
  }

  // Expects `call` to fail with `error`, or with 0 to succeed, on a new thread
  // of a child process that is in the sandbox.
  void Expect(int error, const std::function<bool()>& call) {
    const auto child = [&] {
      if (!EnterSandbox({{root_ / "data"}, {root_ / "run"}}).ok()) _exit(255);
      std::thread([&] { _exit(call() ? 0 : errno); }).join();
    };
    EXPECT_EXIT(child(), testing::ExitedWithCode(error), "");
  }

  std::function<bool()> Opens(const char* name, int flags) {
    return [=, this] { return open((root_ / name).c_str(), flags, 0600) >= 0; };
  }

  const fs::path root_ = testing::TempDir();
};

TEST_F(SandboxDeathTest, WritesOnlyInItsOwnFolder) {
  if (syscall(SYS_landlock_create_ruleset, nullptr, 0, 1) < 0) {
    GTEST_SKIP() << "this kernel has no Landlock";
  }
  Expect(0, Opens("data/new", O_WRONLY | O_CREAT | O_TRUNC));
  Expect(0, Opens("other/file", O_RDONLY));
  Expect(EACCES, Opens("other/file", O_WRONLY));
  Expect(EACCES, Opens("other/new", O_WRONLY | O_CREAT));
  Expect(EACCES, Opens("run/new", O_WRONLY | O_CREAT));
  Expect(EACCES, [&] { return unlink((root_ / "other/file").c_str()) == 0; });
}

TEST_F(SandboxDeathTest, StartsNoProgramAndMakesNoCode) {
  Expect(EPERM, [] { return execl("/bin/false", "false", nullptr) == 0; });
  Expect(EPERM, [] { return fork() >= 0; });
  const auto map = [](int access) {
    return mmap(nullptr, 1, access, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  };
  Expect(EPERM, [&] { return map(PROT_WRITE | PROT_EXEC) != MAP_FAILED; });
  Expect(EPERM, [&] { return mprotect(map(PROT_WRITE), 1, PROT_EXEC) == 0; });
  Expect(EPERM, [] { return prctl(PR_SET_DUMPABLE, 1) == 0; });
}

TEST_F(SandboxDeathTest, KeepsOrdinarySocketsAndNames) {
  Expect(0, [] { return socket(AF_INET, SOCK_STREAM, 0) >= 0; });
  Expect(0, [] {
    addrinfo* found = nullptr;
    errno = ENOENT;
    return getaddrinfo("localhost", "443", nullptr, &found) == 0;
  });
  Expect(EAFNOSUPPORT, [] { return socket(AF_PACKET, SOCK_RAW, 0) >= 0; });
}

}  // namespace
}  // namespace pqsign
