// The module's child process, which holds gRPC and the connection to the
// daemon.

#ifndef PQSIGN_CLIENT_PKCS11_HELPER_PROCESS_H_
#define PQSIGN_CLIENT_PKCS11_HELPER_PROCESS_H_

#include <sys/types.h>

#include <optional>
#include <string>
#include <vector>

#include "client/pkcs11/wire.h"

namespace pqsign::pkcs11 {

// For one thread at a time. No method waits for the daemon.
class HelperProcess {
 public:
  // Takes its settings from the environment, but starts nothing yet.
  HelperProcess();
  HelperProcess(const HelperProcess&) = delete;
  HelperProcess& operator=(const HelperProcess&) = delete;
  ~HelperProcess() { Stop(); }

  // An idle line, or a new one. Starts the process if it is not running.
  std::optional<Line> Borrow();

  // For a line whose exchange is complete.
  void GiveBack(Line line);

  // After a fork, leaves the process to our parent.
  void Disown();

 private:
  bool Start();
  void Stop();

  std::vector<std::string> environment_;
  pid_t pid_ = 0;
  std::optional<Line> control_;
  std::vector<Line> idle_;
};

}  // namespace pqsign::pkcs11

#endif  // PQSIGN_CLIENT_PKCS11_HELPER_PROCESS_H_
