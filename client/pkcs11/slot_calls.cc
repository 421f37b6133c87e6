// The one slot, its token and its mechanisms. None of these asks the daemon.

#include <array>

#include "client/pkcs11/calls.h"
#include "client/pkcs11/wire.h"

namespace pqsign::pkcs11 {
namespace {

// The standard gives ML-DSA's key sizes as those of public keys, in bytes.
constexpr CK_ULONG kSmallestKey = 1312;
constexpr CK_ULONG kLargestKey = 2592;

CK_RV GetSlotList(CK_BBOOL /*token_present*/, CK_SLOT_ID* slots,
                  CK_ULONG* count) {
  return CopyOut<CK_SLOT_ID>({&kSlot, 1}, slots, count);
}

CK_RV GetSlotInfo(CK_SLOT_INFO* info) {
  if (info == nullptr) return CKR_ARGUMENTS_BAD;
  *info = {};
  Pad(info->slotDescription, "The pqsign daemon");
  Pad(info->manufacturerID, kName);
  info->flags = CKF_TOKEN_PRESENT;
  return CKR_OK;
}

CK_RV GetTokenInfo(CK_TOKEN_INFO* info) {
  if (info == nullptr) return CKR_ARGUMENTS_BAD;
  *info = {};
  Pad(info->label, kName);
  Pad(info->manufacturerID, kName);
  Pad(info->model, "pqsignd");
  Pad(info->serialNumber, "1");
  Pad(info->utcTime, "");
  info->flags = CKF_TOKEN_INITIALIZED | CKF_USER_PIN_INITIALIZED;
  info->ulMaxSessionCount = info->ulMaxRwSessionCount = CK_EFFECTIVELY_INFINITE;
  info->ulMaxPinLen = 255;
  for (CK_ULONG* unknown :
       {&info->ulSessionCount, &info->ulRwSessionCount,
        &info->ulTotalPublicMemory, &info->ulFreePublicMemory,
        &info->ulTotalPrivateMemory, &info->ulFreePrivateMemory}) {
    *unknown = CK_UNAVAILABLE_INFORMATION;
  }
  return CKR_OK;
}

CK_RV GetMechanismList(CK_MECHANISM_TYPE* mechanisms, CK_ULONG* count) {
  return CopyOut<CK_MECHANISM_TYPE>(
      std::array{CKM_ML_DSA_KEY_PAIR_GEN, CKM_ML_DSA}, mechanisms, count);
}

CK_RV GetMechanismInfo(CK_MECHANISM_TYPE type, CK_MECHANISM_INFO* info) {
  if (info == nullptr) return CKR_ARGUMENTS_BAD;
  if (type != CKM_ML_DSA && type != CKM_ML_DSA_KEY_PAIR_GEN) {
    return CKR_MECHANISM_INVALID;
  }
  *info = {kSmallestKey, kLargestKey,
           type == CKM_ML_DSA ? CKF_SIGN | CKF_VERIFY : CKF_GENERATE_KEY_PAIR};
  return CKR_OK;
}

}  // namespace

void AddSlotCalls(FunctionList& list) {
  list.C_GetSlotList = Call<GetSlotList>();
  list.C_GetSlotInfo = SlotCall<GetSlotInfo>();
  list.C_GetTokenInfo = SlotCall<GetTokenInfo>();
  list.C_GetMechanismList = SlotCall<GetMechanismList>();
  list.C_GetMechanismInfo = SlotCall<GetMechanismInfo>();
}

}  // namespace pqsign::pkcs11
