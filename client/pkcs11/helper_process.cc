#include "client/pkcs11/helper_process.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <spawn.h>
#include <sys/auxv.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <climits>
#include <csignal>
#include <cstddef>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace pqsign::pkcs11 {
namespace {

constexpr size_t kMaxIdleLines = 64;

// The helper gets no other variable. The host's OPENSSL_CONF, for one, could
// have it load this module, and start a helper of its own.
constexpr auto kPassedOn = std::to_array<std::string_view>(
    {"PQSIGN_", "HOME=", "XDG_",
     "https_proxy=", "no_proxy=", "SSL_CERT_FILE=", "ACTIONS_ID_TOKEN_"});

std::string FindBesideModule(std::string_view name) {
  Dl_info module = {};
  std::array<char, PATH_MAX> real;
  if (dladdr(&kPassedOn, &module) == 0 ||
      realpath(module.dli_fname, real.data()) == nullptr) {
    return "";
  }
  const std::string path = real.data();
  return path.substr(0, path.rfind('/') + 1).append(name);
}

// Found on loading, before the host can change its working folder.
const std::string kProgram = FindBesideModule("pqsign-pkcs11-helper");

// Returns an error number. Of the host's descriptors, the helper gets only
// standard error, and it is out of reach of the terminal's signals.
int Spawn(pid_t& pid, int input, char* const* environment) {
  posix_spawn_file_actions_t files;
  posix_spawnattr_t attributes;
  sigset_t none;
  sigemptyset(&none);
  posix_spawn_file_actions_init(&files);
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setsigmask(&attributes, &none);
  posix_spawnattr_setflags(&attributes,
                           POSIX_SPAWN_SETSID | POSIX_SPAWN_SETSIGMASK);
  const bool prepared =
      posix_spawn_file_actions_adddup2(&files, input, STDIN_FILENO) == 0 &&
      posix_spawn_file_actions_addopen(&files, STDOUT_FILENO, "/dev/null",
                                       O_WRONLY, 0) == 0 &&
      posix_spawn_file_actions_addclosefrom_np(&files, STDERR_FILENO + 1) == 0;
  const std::array<char*, 2> arguments = {const_cast<char*>(kProgram.c_str())};
  const int error =
      prepared ? posix_spawn(&pid, kProgram.c_str(), &files, &attributes,
                             arguments.data(), environment)
               : ENOMEM;
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&files);
  return error;
}

}  // namespace

HelperProcess::HelperProcess() {
  // Whoever runs a set-user-ID host must not choose its daemon or its files.
  if (getauxval(AT_SECURE) != 0 || environ == nullptr) return;
  for (char* const* entry = environ; *entry != nullptr; ++entry) {
    const std::string_view text = *entry;
    if (std::ranges::any_of(kPassedOn, [text](std::string_view start) {
          return text.starts_with(start);
        })) {
      environment_.emplace_back(text);
    }
  }
}

std::optional<Line> HelperProcess::Borrow() {
  while (!idle_.empty()) {
    Line line = std::move(idle_.back());
    idle_.pop_back();
    if (!line.HungUp()) return line;
  }
  if (control_ && control_->HungUp()) Stop();
  if (!control_ && !Start()) return std::nullopt;
  auto ends = Line::NewPair();
  if (!ends || !control_->SendLine(ends->back())) return std::nullopt;
  return std::move(ends->front());
}

void HelperProcess::GiveBack(Line line) {
  if (idle_.size() < kMaxIdleLines) idle_.push_back(std::move(line));
}

void HelperProcess::Disown() {
  control_.reset();
  idle_.clear();
}

bool HelperProcess::Start() {
  auto ends = Line::NewPair();
  if (!ends) return false;
  std::vector<char*> environment(environment_.size() + 1);
  std::ranges::transform(environment_, environment.begin(),
                         [](std::string& entry) { return entry.data(); });
  if (const int error = Spawn(pid_, ends->back().fd(), environment.data())) {
    std::fprintf(stderr, "pqsign: cannot run %s: %s\n", kProgram.c_str(),
                 strerrordesc_np(error));
    return false;
  }
  control_ = std::move(ends->front());
  return true;
}

void HelperProcess::Stop() {
  if (!control_) return;
  // The helper takes this as its cue, whoever else has a copy of the socket.
  shutdown(control_->fd(), SHUT_RDWR);
  TEMP_FAILURE_RETRY(waitpid(pid_, nullptr, 0));
  Disown();
}

}  // namespace pqsign::pkcs11
