#include "client/pkcs11/token.h"

#include <pthread.h>

#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <utility>

namespace pqsign::pkcs11 {
namespace {

Token the_token;

}  // namespace

Token& TheToken() { return the_token; }

Token::Token() {
  // glibc drops these when the module is unloaded.
  pthread_atfork([] { the_token.mutex_.lock(); },
                 [] { the_token.mutex_.unlock(); },
                 [] { the_token.AfterForkInChild(); });
}

// The child keeps its handles, but shares no helper and no operation. A session
// may have been locked by a thread that the child lacks, so each is made anew.
void Token::AfterForkInChild() {
  inherited_ = true;
  if (helper_) helper_->Disown();
  for (auto& [handle, session] : sessions_) {
    session = std::make_shared<Session>(session->flags);
  }
  mutex_.unlock();
}

CK_RV Token::Initialize() {
  const std::scoped_lock lock(mutex_);
  // The standard has a child of fork begin again with this call.
  if (initialized_ && !inherited_) return CKR_CRYPTOKI_ALREADY_INITIALIZED;
  sessions_.clear();
  helper_.emplace();
  inherited_ = false;
  logged_in_ = false;
  initialized_ = true;
  return CKR_OK;
}

void Token::Finalize() {
  const std::scoped_lock lock(mutex_);
  initialized_ = false;
  sessions_.clear();
  objects_.clear();
  handles_by_label_.clear();
  helper_.reset();
}

CK_SESSION_HANDLE Token::OpenSession(CK_FLAGS flags) {
  const std::scoped_lock lock(mutex_);
  sessions_.emplace(++last_session_, std::make_shared<Session>(flags));
  return last_session_;
}

std::shared_ptr<Session> Token::FindSession(CK_SESSION_HANDLE handle) {
  const std::scoped_lock lock(mutex_);
  const auto found = sessions_.find(handle);
  return found == sessions_.end() ? nullptr : found->second;
}

bool Token::CloseSession(CK_SESSION_HANDLE handle) {
  const std::scoped_lock lock(mutex_);
  const bool was_open = sessions_.erase(handle) != 0;
  if (sessions_.empty()) logged_in_ = false;
  return was_open;
}

void Token::CloseAllSessions() {
  const std::scoped_lock lock(mutex_);
  sessions_.clear();
  logged_in_ = false;
}

Token::Handles Token::Remember(std::shared_ptr<const Key> key) {
  const std::string label = LabelOf(key->facts);
  const std::scoped_lock lock(mutex_);
  const auto known = handles_by_label_.find(label);
  if (known != handles_by_label_.end() &&
      objects_[known->second.public_key - 1].key->public_key_info ==
          key->public_key_info) {
    return known->second;
  }
  objects_.push_back({key, /*is_private=*/false});
  objects_.push_back({std::move(key), /*is_private=*/true});
  return handles_by_label_[label] = {objects_.size() - 1, objects_.size()};
}

std::optional<KeyObject> Token::FindObject(CK_OBJECT_HANDLE handle) {
  const std::scoped_lock lock(mutex_);
  if (handle == CK_INVALID_HANDLE || handle > objects_.size()) {
    return std::nullopt;
  }
  return objects_[handle - 1];
}

std::optional<Line> Token::BorrowLine() {
  const std::scoped_lock lock(mutex_);
  return helper_ ? helper_->Borrow() : std::nullopt;
}

void Token::GiveBack(Line line) {
  const std::scoped_lock lock(mutex_);
  if (helper_) helper_->GiveBack(std::move(line));
}

}  // namespace pqsign::pkcs11
