#include "server/access/methods.h"

#include <string_view>

#include "absl/log/log.h"
#include "policy/permission.h"

namespace pqsign {
namespace {

using enum Permission;
using enum Scope;

// A request to sign that carries mu needs kSignMu in place of kSign.
constexpr Method kMethods[] = {
    {"KeyGen", kCreate, kNamedKey},
    {"GetWrappingKey", kImport, kAnyKey},
    {"ImportKey", kImport, kNamedKey},
    {"GetKey", kRead, kNamedKey},
    {"ListKeys", kRead, kAnyKey},
    {"ListKeyVersions", kRead, kNamedKey},
    {"RotateKey", kRotate, kNamedKey},
    {"DisableKey", kDisable, kNamedKey},
    {"EnableKey", kEnable, kNamedKey},
    {"DestroyKey", kDestroy, kNamedKey},
    {"CancelDestruction", kCancelDestruction, kNamedKey},
    {"ListAlgorithms", kRead, kAnyKey},

    {"Sign", kSign, kNamedKey},
    {"Verify", kVerify, kNamedKey},
    {"BatchSign", kSign, kAnyKey},
    {"BatchVerify", kVerify, kAnyKey},
    {"SignChunked", kSign, kNamedKey},

    {"Encapsulate", kVerify, kNamedKey},
    {"Decapsulate", kDecapsulate, kNamedKey},

    {"GetSeal", kRead, kAnyKey},
    {"Seal", kSeal, kEveryKey},
    {"Unseal", kUnseal, kEveryKey},
    {"Backup", kBackup, kEveryKey},
    {"ChangeSeal", kAdminister, kAnyKey},
    {"SetRecoveryKey", kAdminister, kAnyKey},
    {"Restore", kAdminister, kAnyKey},

    {"ServerReflectionInfo", kRead, kAnyKey},
};

}  // namespace

const Method& MethodNamed(std::string_view name) {
  for (const Method& method : kMethods) {
    if (method.name == name) return method;
  }
  LOG(QFATAL) << "the method " << name
              << " has no row in server/access/methods.cc";
}

}  // namespace pqsign
