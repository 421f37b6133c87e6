// Sessions, and a login for the programs that insist on one. The daemon knows
// its caller by the connection, so a PIN counts for nothing.

#include "client/pkcs11/calls.h"
#include "client/pkcs11/token.h"
#include "client/pkcs11/wire.h"

namespace pqsign::pkcs11 {
namespace {

CK_RV OpenSession(CK_FLAGS flags, void* /*application*/, CK_NOTIFY /*notify*/,
                  CK_SESSION_HANDLE* handle) {
  if (handle == nullptr) return CKR_ARGUMENTS_BAD;
  if ((flags & CKF_SERIAL_SESSION) == 0) {
    return CKR_SESSION_PARALLEL_NOT_SUPPORTED;
  }
  if ((flags & CKF_ASYNC_SESSION) != 0) return CKR_SESSION_ASYNC_NOT_SUPPORTED;
  *handle = TheToken().OpenSession(flags);
  return CKR_OK;
}

CK_RV CloseSession(CK_SESSION_HANDLE handle) {
  return TheToken().CloseSession(handle) ? CKR_OK : CKR_SESSION_HANDLE_INVALID;
}

CK_RV CloseAllSessions() {
  TheToken().CloseAllSessions();
  return CKR_OK;
}

CK_RV GetSessionInfo(const Session& session, CK_SESSION_INFO* info) {
  if (info == nullptr) return CKR_ARGUMENTS_BAD;
  const bool writes = (session.flags & CKF_RW_SESSION) != 0;
  CK_STATE state = writes ? CKS_RW_PUBLIC_SESSION : CKS_RO_PUBLIC_SESSION;
  if (TheToken().logged_in()) {
    state = writes ? CKS_RW_USER_FUNCTIONS : CKS_RO_USER_FUNCTIONS;
  }
  *info = {kSlot, state, session.flags, 0};
  return CKR_OK;
}

CK_RV SessionCancel(Session& session, CK_FLAGS operations) {
  if ((operations & CKF_FIND_OBJECTS) != 0) session.found.reset();
  if ((operations & CKF_SIGN) != 0) session.signing.reset();
  if ((operations & CKF_VERIFY) != 0) session.verifying.reset();
  return CKR_OK;
}

CK_RV Login(const Session&, CK_USER_TYPE user, const CK_UTF8CHAR* /*pin*/,
            CK_ULONG /*size*/) {
  if (user != CKU_USER) return CKR_USER_TYPE_INVALID;
  return TheToken().SetLoggedIn(true) ? CKR_USER_ALREADY_LOGGED_IN : CKR_OK;
}

CK_RV Logout(const Session&) {
  return TheToken().SetLoggedIn(false) ? CKR_OK : CKR_USER_NOT_LOGGED_IN;
}

}  // namespace

void AddSessionCalls(FunctionList& list) {
  list.C_OpenSession = SlotCall<OpenSession>();
  list.C_CloseSession = Call<CloseSession>();
  list.C_CloseAllSessions = SlotCall<CloseAllSessions>();
  list.C_GetSessionInfo = SessionCall<GetSessionInfo>();
  list.C_SessionCancel = SessionCall<SessionCancel>();
  list.C_Login = SessionCall<Login>();
  list.C_Logout = SessionCall<Logout>();
}

}  // namespace pqsign::pkcs11
