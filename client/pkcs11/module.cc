// The module's three exported functions, which lead to all the others.

#include <array>
#include <cstddef>
#include <cstring>
#include <string_view>
#include <utility>

#include "client/pkcs11/calls.h"
#include "client/pkcs11/token.h"
#include "client/pkcs11/wire.h"

namespace __gnu_cxx {
void __freeres() noexcept;
}  // namespace __gnu_cxx

namespace pqsign::pkcs11 {
namespace {

constexpr std::string_view kInterfaceName = "PKCS 11";

// Our own copy of libstdc++ sets 73 KiB aside for exceptions on each load.
[[gnu::destructor(101)]] void FreeRuntime() { __gnu_cxx::__freeres(); }

CK_RV Initialize(const void* reserved) {
  if (const auto* given = static_cast<const CK_C_INITIALIZE_ARGS*>(reserved)) {
    const bool locks = given->CreateMutex != nullptr;
    if (given->pReserved != nullptr ||
        locks != (given->DestroyMutex != nullptr) ||
        locks != (given->LockMutex != nullptr) ||
        locks != (given->UnlockMutex != nullptr)) {
      return CKR_ARGUMENTS_BAD;
    }
    if (locks && (given->flags & CKF_OS_LOCKING_OK) == 0) return CKR_CANT_LOCK;
  }
  return TheToken().Initialize();
}

CK_RV Finalize(const void* reserved) {
  if (reserved != nullptr) return CKR_ARGUMENTS_BAD;
  TheToken().Finalize();
  return CKR_OK;
}

template <CK_BYTE kMajor, CK_BYTE kMinor>
CK_RV GetInfo(CK_INFO* info) {
  if (info == nullptr) return CKR_ARGUMENTS_BAD;
  *info = {};
  info->cryptokiVersion = {kMajor, kMinor};
  Pad(info->manufacturerID, kName);
  Pad(info->libraryDescription, "pqsign PKCS #11 module");
  return CKR_OK;
}

template <CK_RV kResult>
struct Always {
  CK_RV operator()(auto...) const { return kResult; }
};

template <size_t... kIndex>
FunctionList NothingSupported(std::index_sequence<kIndex...>) {
  using Unsupported = Entry<Always<CKR_FUNCTION_NOT_SUPPORTED>{}>;
  return {{}, (static_cast<void>(kIndex), Unsupported())...};
}

// An older list is the start of the newest, so one type serves for all.
template <CK_BYTE kMajor, CK_BYTE kMinor>
FunctionList MakeList() {
  constexpr size_t kEntries = sizeof(FunctionList) / sizeof(void*) - 1;
  FunctionList list = NothingSupported(std::make_index_sequence<kEntries>());
  list.version = {kMajor, kMinor};
  list.C_Initialize = Entry<Initialize>();
  list.C_Finalize = Call<Finalize>();
  list.C_GetInfo = Call<GetInfo<kMajor, kMinor>>();
  list.C_GetFunctionList = C_GetFunctionList;
  list.C_GetInterfaceList = C_GetInterfaceList;
  list.C_GetInterface = C_GetInterface;
  list.C_GetFunctionStatus = Call<Always<CKR_FUNCTION_NOT_PARALLEL>{}>();
  list.C_CancelFunction = Call<Always<CKR_FUNCTION_NOT_PARALLEL>{}>();
  AddSlotCalls(list);
  AddSessionCalls(list);
  AddObjectCalls(list);
  AddSignatureCalls(list);
  return list;
}

std::array lists = {MakeList<3, 2>(), MakeList<3, 0>(), MakeList<2, 40>()};

// None claims CKF_INTERFACE_FORK_SAFE, as a child loses operations in progress.
CK_INTERFACE InterfaceTo(FunctionList& list) {
  return {const_cast<char*>(kInterfaceName.begin()), &list, 0};
}

std::array interfaces = {InterfaceTo(lists[0]), InterfaceTo(lists[1]),
                         InterfaceTo(lists[2])};

}  // namespace
}  // namespace pqsign::pkcs11

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name,readability-non-const-parameter)

CK_RV C_GetFunctionList(CK_FUNCTION_LIST** list) {
  if (list == nullptr) return CKR_ARGUMENTS_BAD;
  *list = reinterpret_cast<CK_FUNCTION_LIST*>(&pqsign::pkcs11::lists.back());
  return CKR_OK;
}

CK_RV C_GetInterfaceList(CK_INTERFACE* list, CK_ULONG* count) {
  return pqsign::pkcs11::CopyOut<CK_INTERFACE>(pqsign::pkcs11::interfaces, list,
                                               count);
}

CK_RV C_GetInterface(CK_UTF8CHAR* name, CK_VERSION* version,
                     CK_INTERFACE** found, CK_FLAGS flags) {
  if (found == nullptr || flags != 0 ||
      (name != nullptr &&
       reinterpret_cast<char*>(name) != pqsign::pkcs11::kInterfaceName)) {
    return CKR_ARGUMENTS_BAD;
  }
  for (CK_INTERFACE& interface : pqsign::pkcs11::interfaces) {
    if (version == nullptr ||
        std::memcmp(interface.pFunctionList, version, sizeof(*version)) == 0) {
      *found = &interface;
      return CKR_OK;
    }
  }
  return CKR_ARGUMENTS_BAD;
}

// NOLINTEND(readability-inconsistent-declaration-parameter-name,readability-non-const-parameter)
