// All that the module remembers. Handles are kept here, and so outlast both the
// helper and the daemon.

#ifndef PQSIGN_CLIENT_PKCS11_TOKEN_H_
#define PQSIGN_CLIENT_PKCS11_TOKEN_H_

#include <atomic>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "client/pkcs11/exchange.h"
#include "client/pkcs11/helper_process.h"
#include "client/pkcs11/key_object.h"
#include "client/pkcs11/wire.h"

namespace pqsign::pkcs11 {

struct Operation {
  Exchange exchange;
  bool in_parts = false;
  std::optional<std::string> signature = {};  // From C_VerifySignatureInit.
};

struct Session {
  explicit Session(CK_FLAGS flags) : flags(flags) {}

  const CK_FLAGS flags;
  std::mutex mutex;  // Held throughout each call on the session.
  std::optional<std::vector<CK_OBJECT_HANDLE>> found;  // The next is last.
  std::optional<Operation> signing;
  std::optional<Operation> verifying;
};

// Any thread may call any method. None holds the lock while the daemon works.
class Token {
 public:
  struct Handles {
    CK_OBJECT_HANDLE public_key;
    CK_OBJECT_HANDLE private_key;
  };

  Token();
  ~Token() { Finalize(); }

  CK_RV Initialize();
  void Finalize();
  bool initialized() const { return initialized_; }

  CK_SESSION_HANDLE OpenSession(CK_FLAGS flags);
  std::shared_ptr<Session> FindSession(CK_SESSION_HANDLE handle);
  bool CloseSession(CK_SESSION_HANDLE handle);
  void CloseAllSessions();

  // It changes only what sessions report. Returns the old value.
  bool SetLoggedIn(bool logged_in) { return logged_in_.exchange(logged_in); }
  bool logged_in() const { return logged_in_; }

  // The same version of a key always gets the same handles.
  Handles Remember(std::shared_ptr<const Key> key);
  std::optional<KeyObject> FindObject(CK_OBJECT_HANDLE handle);

  std::optional<Line> BorrowLine();
  void GiveBack(Line line);

 private:
  void AfterForkInChild();

  std::atomic<bool> initialized_ = false;
  std::atomic<bool> logged_in_ = false;

  std::mutex mutex_;
  bool inherited_ = false;  // Initialized by a process that we are a fork of.
  std::optional<HelperProcess> helper_;
  CK_SESSION_HANDLE last_session_ = 0;
  std::map<CK_SESSION_HANDLE, std::shared_ptr<Session>> sessions_;
  std::vector<KeyObject> objects_;  // A handle is an index, plus 1.
  std::map<std::string, Handles> handles_by_label_;
};

Token& TheToken();

}  // namespace pqsign::pkcs11

#endif  // PQSIGN_CLIENT_PKCS11_TOKEN_H_
