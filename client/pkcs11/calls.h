// Turns C++ functions into entries of the PKCS #11 function list.

#ifndef PQSIGN_CLIENT_PKCS11_CALLS_H_
#define PQSIGN_CLIENT_PKCS11_CALLS_H_

#include <pthread.h>

#include <algorithm>
#include <exception>
#include <mutex>
#include <span>
#include <string_view>

#include "client/pkcs11/token.h"
#include "client/pkcs11/wire.h"

namespace pqsign::pkcs11 {

using FunctionList = CK_FUNCTION_LIST_3_2;

void AddSlotCalls(FunctionList& list);
void AddSessionCalls(FunctionList& list);
void AddObjectCalls(FunctionList& list);
void AddSignatureCalls(FunctionList& list);

inline constexpr CK_SLOT_ID kSlot = 0;
inline constexpr std::string_view kName = "pqsign";

template <typename... Arguments>
using EntryPoint = CK_RV (*)(Arguments...);

// Converts to whichever entry it is assigned to. No exception reaches the host,
// and no thread is cancelled in the middle of a call.
template <auto kFunction>
struct Entry {
  template <typename... Arguments>
  // NOLINTNEXTLINE(google-explicit-constructor)
  operator EntryPoint<Arguments...>() const {
    return [](Arguments... arguments) {
      int cancel_state = 0;
      pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
      CK_RV result = CKR_OK;
      try {
        result = kFunction(arguments...);
      } catch (const std::exception&) {
        result = CKR_HOST_MEMORY;
      }
      pthread_setcancelstate(cancel_state, nullptr);
      return result;
    };
  }
};

template <auto kFunction>
struct IfInitialized {
  CK_RV operator()(auto... arguments) const {
    return TheToken().initialized() ? kFunction(arguments...)
                                    : CKR_CRYPTOKI_NOT_INITIALIZED;
  }
};

template <auto kFunction>
struct OnSlot {
  CK_RV operator()(CK_SLOT_ID slot, auto... arguments) const {
    return slot == kSlot ? kFunction(arguments...) : CKR_SLOT_ID_INVALID;
  }
};

template <auto kFunction>
struct OnSession {
  CK_RV operator()(CK_SESSION_HANDLE handle, auto... arguments) const {
    const auto session = TheToken().FindSession(handle);
    if (session == nullptr) return CKR_SESSION_HANDLE_INVALID;
    const std::scoped_lock lock(session->mutex);
    return kFunction(*session, arguments...);
  }
};

// A slot's function takes no first argument, and a session's takes a Session.
template <auto kFunction>
using Call = Entry<IfInitialized<kFunction>{}>;
template <auto kFunction>
using SlotCall = Call<OnSlot<kFunction>{}>;
template <auto kFunction>
using SessionCall = Call<OnSession<kFunction>{}>;

// Fills a text field, which has spaces in place of a terminator.
inline void Pad(std::span<CK_UTF8CHAR> field, std::string_view text) {
  std::ranges::fill(field, ' ');
  std::ranges::copy(text.substr(0, field.size()), field.begin());
}

inline bool IsBuffer(const void* bytes, CK_ULONG size) {
  return bytes != nullptr || size == 0;
}

// The standard's way to return a list: a null `out` asks for its length.
template <typename T>
CK_RV CopyOut(std::span<const T> items, T* out, CK_ULONG* count) {
  if (count == nullptr) return CKR_ARGUMENTS_BAD;
  const bool fits = out == nullptr || *count >= items.size();
  *count = items.size();
  if (fits && out != nullptr) std::ranges::copy(items, out);
  return fits ? CKR_OK : CKR_BUFFER_TOO_SMALL;
}

}  // namespace pqsign::pkcs11

#endif  // PQSIGN_CLIENT_PKCS11_CALLS_H_
