// Signing and verifying with CKM_ML_DSA, in one part or many. An error ends the
// operation, as the standard has it.

#include <algorithm>
#include <cstring>
#include <optional>
#include <string>
#include <utility>

#include "client/pkcs11/calls.h"
#include "client/pkcs11/exchange.h"
#include "client/pkcs11/key_object.h"
#include "client/pkcs11/token.h"
#include "client/pkcs11/wire.h"

namespace pqsign::pkcs11 {
namespace {

using Pending = std::optional<Operation>;

// Fails unless `request.key` can honour all of the parameter.
bool ReadParameter(const CK_MECHANISM& mechanism, Request& request) {
  CK_SIGN_ADDITIONAL_CONTEXT given = {CKH_HEDGE_PREFERRED, nullptr, 0};
  if (mechanism.ulParameterLen != 0) {
    if (mechanism.pParameter == nullptr ||
        mechanism.ulParameterLen != sizeof(given)) {
      return false;
    }
    std::memcpy(&given, mechanism.pParameter, sizeof(given));
  }
  if (given.hedgeVariant > CKH_DETERMINISTIC_REQUIRED ||
      !IsBuffer(given.pContext, given.ulContextLen) ||
      !request.context.Set(View(given.pContext, given.ulContextLen))) {
    return false;
  }
  const KeyFacts& key = request.key;
  request.deterministic = request.verb == Verb::kSign &&
                          given.hedgeVariant == CKH_DETERMINISTIC_REQUIRED;
  return (!request.deterministic || key.allow_deterministic) &&
         (!key.context || key.context->view() == request.context.view());
}

CK_RV Begin(Pending& pending, Verb verb, const CK_MECHANISM* mechanism,
            CK_OBJECT_HANDLE handle) {
  if (mechanism == nullptr) {  // The standard's way to cancel.
    pending.reset();
    return CKR_OK;
  }
  if (pending) return CKR_OPERATION_ACTIVE;
  if (mechanism->mechanism != CKM_ML_DSA) return CKR_MECHANISM_INVALID;
  const std::optional<KeyObject> object = TheToken().FindObject(handle);
  if (!object) return CKR_KEY_HANDLE_INVALID;
  if (object->is_private != (verb == Verb::kSign)) {
    return CKR_KEY_FUNCTION_NOT_PERMITTED;
  }
  Request request = {.verb = verb, .key = object->key->facts};
  if (!ReadParameter(*mechanism, request)) return CKR_MECHANISM_PARAM_INVALID;
  pending = Operation{Exchange(request)};
  return CKR_OK;
}

CK_RV Fail(Pending& pending, CK_RV error) {
  pending.reset();
  return error;
}

// The operation is taken out meanwhile, so that running out of memory
// cannot leave it with a gap in the message.
CK_RV Update(Pending& pending, const CK_BYTE* part, CK_ULONG size) {
  if (!pending) return CKR_OPERATION_NOT_INITIALIZED;
  Pending taken = std::exchange(pending, std::nullopt);
  if (!IsBuffer(part, size)) return CKR_ARGUMENTS_BAD;
  if (const CK_RV error = taken->exchange.Append(View(part, size))) {
    return error;
  }
  taken->in_parts = true;
  pending = std::move(taken);
  return CKR_OK;
}

// For the one-part calls, which may not follow an update.
CK_RV CheckUnstarted(Pending& pending) {
  return pending && pending->in_parts ? Fail(pending, CKR_OPERATION_ACTIVE)
                                      : CKR_OK;
}

CK_RV SignInit(Session& session, const CK_MECHANISM* mechanism,
               CK_OBJECT_HANDLE key) {
  return Begin(session.signing, Verb::kSign, mechanism, key);
}

CK_RV SignUpdate(Session& session, const CK_BYTE* part, CK_ULONG size) {
  return Update(session.signing, part, size);
}

CK_RV SignLast(Pending& pending, const CK_BYTE* part, CK_ULONG size,
               CK_BYTE* signature, CK_ULONG* signature_size) {
  if (!pending) return CKR_OPERATION_NOT_INITIALIZED;
  if (signature_size == nullptr) return Fail(pending, CKR_ARGUMENTS_BAD);
  // Asking for the length signs nothing, and the operation goes on.
  const CK_ULONG needed = pending->exchange.key().signature_size;
  if (signature == nullptr || *signature_size < needed) {
    *signature_size = needed;
    return signature == nullptr ? CKR_OK : CKR_BUFFER_TOO_SMALL;
  }
  if (const CK_RV error = Update(pending, part, size)) return error;
  const Exchange::Answer answer =
      std::exchange(pending, std::nullopt)->exchange.Finish();
  if (answer.result != CKR_OK) return answer.result;
  if (answer.signature.size() != needed) return CKR_DEVICE_ERROR;
  std::ranges::copy(answer.signature, signature);
  *signature_size = needed;
  return CKR_OK;
}

CK_RV Sign(Session& session, const CK_BYTE* message, CK_ULONG size,
           CK_BYTE* signature, CK_ULONG* signature_size) {
  if (const CK_RV error = CheckUnstarted(session.signing)) return error;
  return SignLast(session.signing, message, size, signature, signature_size);
}

CK_RV SignFinal(Session& session, CK_BYTE* signature, CK_ULONG* size) {
  return SignLast(session.signing, nullptr, 0, signature, size);
}

CK_RV VerifyInit(Session& session, const CK_MECHANISM* mechanism,
                 CK_OBJECT_HANDLE key) {
  return Begin(session.verifying, Verb::kVerify, mechanism, key);
}

CK_RV VerifyUpdate(Session& session, const CK_BYTE* part, CK_ULONG size) {
  return Update(session.verifying, part, size);
}

CK_RV VerifyFinal(Session& session, const void* signature, CK_ULONG size) {
  Pending taken = std::exchange(session.verifying, std::nullopt);
  if (!taken) return CKR_OPERATION_NOT_INITIALIZED;
  if (!IsBuffer(signature, size)) return CKR_ARGUMENTS_BAD;
  if (size != taken->exchange.key().signature_size) {
    return CKR_SIGNATURE_LEN_RANGE;
  }
  return taken->exchange.Finish(View(signature, size)).result;
}

CK_RV VerifyWhole(Session& session, const CK_BYTE* message, CK_ULONG size) {
  if (const CK_RV error = CheckUnstarted(session.verifying)) return error;
  return VerifyUpdate(session, message, size);
}

CK_RV Verify(Session& session, const CK_BYTE* message, CK_ULONG size,
             const CK_BYTE* signature, CK_ULONG signature_size) {
  if (const CK_RV error = VerifyWhole(session, message, size)) return error;
  return VerifyFinal(session, signature, signature_size);
}

// These three are version 3.2's, which take the signature first.
CK_RV VerifySignatureInit(Session& session, const CK_MECHANISM* mechanism,
                          CK_OBJECT_HANDLE key, const CK_BYTE* signature,
                          CK_ULONG size) {
  if (!IsBuffer(signature, size)) return CKR_ARGUMENTS_BAD;
  if (const CK_RV error = VerifyInit(session, mechanism, key)) return error;
  if (session.verifying) session.verifying->signature = View(signature, size);
  return CKR_OK;
}

CK_RV VerifySignatureFinal(Session& session) {
  if (!session.verifying || !session.verifying->signature) {
    return CKR_OPERATION_NOT_INITIALIZED;
  }
  const std::string signature = *std::move(session.verifying->signature);
  return VerifyFinal(session, signature.data(), signature.size());
}

CK_RV VerifySignature(Session& session, const CK_BYTE* message, CK_ULONG size) {
  if (const CK_RV error = VerifyWhole(session, message, size)) return error;
  return VerifySignatureFinal(session);
}

}  // namespace

void AddSignatureCalls(FunctionList& list) {
  list.C_SignInit = SessionCall<SignInit>();
  list.C_Sign = SessionCall<Sign>();
  list.C_SignUpdate = SessionCall<SignUpdate>();
  list.C_SignFinal = SessionCall<SignFinal>();
  list.C_VerifyInit = SessionCall<VerifyInit>();
  list.C_Verify = SessionCall<Verify>();
  list.C_VerifyUpdate = SessionCall<VerifyUpdate>();
  list.C_VerifyFinal = SessionCall<VerifyFinal>();
  list.C_VerifySignatureInit = SessionCall<VerifySignatureInit>();
  list.C_VerifySignature = SessionCall<VerifySignature>();
  list.C_VerifySignatureUpdate = SessionCall<VerifyUpdate>();
  list.C_VerifySignatureFinal = SessionCall<VerifySignatureFinal>();
}

}  // namespace pqsign::pkcs11
