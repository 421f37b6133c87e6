// latency MODULE MESSAGE_SIZE ROUNDS
//
// Signs with the key "bench" of the daemon at $PQSIGN_ADDRESS, through the
// client library and through the module in turn. For each round, it prints the
// median microseconds of the two. Every signature is verified, off the clock.

#include <dlfcn.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <cstddef>
#include <cstdlib>
#include <iostream>
#include <span>
#include <string>

#include "absl/functional/function_ref.h"
#include "absl/log/check.h"
#include "client/client.h"
#include "core/message.h"
#include "core/signature.h"
#include "p11-kit-1/p11-kit/pkcs11.h"

namespace pqsign {
namespace {

constexpr size_t kCallsPerTurn = 51;

class Module {
 public:
  Module(const char* path, std::string label) {
    void* library = dlopen(path, RTLD_NOW);
    CHECK(library != nullptr) << dlerror();
    CHECK_EQ(reinterpret_cast<CK_C_GetFunctionList>(
                 dlsym(library, "C_GetFunctionList"))(&calls_),
             CKR_OK);
    CHECK_EQ(calls_->C_Initialize(nullptr), CKR_OK);
    CHECK_EQ(calls_->C_OpenSession(0, CKF_SERIAL_SESSION, nullptr, nullptr,
                                   &session_),
             CKR_OK);
    CK_OBJECT_CLASS kind = CKO_PRIVATE_KEY;
    std::array wanted = {CK_ATTRIBUTE{CKA_CLASS, &kind, sizeof(kind)},
                         CK_ATTRIBUTE{CKA_LABEL, label.data(), label.size()}};
    CHECK_EQ(calls_->C_FindObjectsInit(session_, wanted.data(), wanted.size()),
             CKR_OK);
    CK_ULONG count = 0;
    CHECK_EQ(calls_->C_FindObjects(session_, &key_, 1, &count), CKR_OK);
  }

  // With the call for the length that most programs make.
  std::string Sign(MutableByteView message) const {
    CK_MECHANISM mechanism = {CKM_ML_DSA, nullptr, 0};
    CHECK_EQ(calls_->C_SignInit(session_, &mechanism, key_), CKR_OK);
    CK_ULONG size = 0;
    CHECK_EQ(calls_->C_Sign(session_, message.data(), message.size(), nullptr,
                            &size),
             CKR_OK);
    std::string signature(size, 0);
    CHECK_EQ(calls_->C_Sign(session_, message.data(), message.size(),
                            AsMutableBytes(signature).data(), &size),
             CKR_OK);
    return signature;
  }

 private:
  CK_FUNCTION_LIST* calls_ = nullptr;
  CK_SESSION_HANDLE session_ = 0;
  CK_OBJECT_HANDLE key_ = 0;
};

double Turn(const VerifyingKey& key, const std::string& message,
            absl::FunctionRef<std::string()> sign) {
  std::array<std::string, kCallsPerTurn> signatures;
  std::array<std::chrono::duration<double, std::micro>, kCallsPerTurn> times;
  for (size_t i = 0; i < kCallsPerTurn; ++i) {
    const auto start = std::chrono::steady_clock::now();
    signatures[i] = sign();
    times[i] = std::chrono::steady_clock::now() - start;
  }
  for (const std::string& signature : signatures) {
    CHECK(Verify(key, *Message::Pure(AsBytes(message)), AsBytes(signature)));
  }
  std::ranges::sort(times);
  return times[kCallsPerTurn / 2].count();
}

void Measure(const char* module_path, size_t size, int rounds) {
  ConnectionOptions options;
  options.address = std::getenv("PQSIGN_ADDRESS");
  const Client client = Client::Create(options).value();
  const VerifyingKey key = *ToVerifyingKey(client.GetKey("bench").value());
  const Module module(module_path, "bench");
  std::string message(size, 'm');
  v1::SignRequest request;
  request.set_key("bench");
  request.set_message(message);
  for (int round = 0; round < rounds; ++round) {
    const double direct = Turn(
        key, message, [&] { return client.Sign(request).value().signature(); });
    const double through = Turn(
        key, message, [&] { return module.Sign(AsMutableBytes(message)); });
    std::cout << direct << ' ' << through << '\n';
  }
}

}  // namespace
}  // namespace pqsign

int main(int argc, char** argv) {
  CHECK_EQ(argc, 4);
  pqsign::Measure(argv[1], std::stoul(argv[2]), std::stoi(argv[3]));
}
