#include "tests/conformance/openssl_oracle.h"

#include <openssl/core_names.h>
#include <openssl/evp.h>
#include <openssl/params.h>

#include <array>
#include <cstddef>
#include <memory>
#include <string>
#include <string_view>

#include "absl/log/check.h"
#include "core/bytes.h"

namespace pqsign {
namespace {

template <class T>
using Owned = std::unique_ptr<T, void (*)(T*)>;

constexpr size_t kRoom = 8192;

EVP_PKEY* Key(const std::shared_ptr<void>& key) {
  return static_cast<EVP_PKEY*>(key.get());
}

OSSL_PARAM BytesParam(const char* name, std::string_view bytes) {
  return OSSL_PARAM_construct_octet_string(
      name, const_cast<char*>(bytes.data()), bytes.size());
}

std::string Get(const EVP_PKEY* key, const char* name) {
  std::string bytes(kRoom, '\0');
  size_t size = 0;
  CHECK(EVP_PKEY_get_octet_string_param(key, name, AsMutableBytes(bytes).data(),
                                        kRoom, &size) == 1);
  return bytes.substr(0, size);
}

}  // namespace

std::string OpenSslDigest(const std::string& hash, std::string_view message,
                          size_t size) {
  const EVP_MD* md = EVP_get_digestbyname(hash.c_str());
  const Owned<EVP_MD_CTX> context(EVP_MD_CTX_new(), EVP_MD_CTX_free);
  const bool is_shake = hash.starts_with("SHAKE");
  std::string digest(is_shake ? size : EVP_MD_get_size(md), '\0');
  auto* const out = AsMutableBytes(digest).data();
  CHECK(EVP_DigestInit(context.get(), md) == 1 &&
        EVP_DigestUpdate(context.get(), message.data(), message.size()) == 1);
  CHECK(is_shake ? EVP_DigestFinalXOF(context.get(), out, size)
                 : EVP_DigestFinal(context.get(), out, nullptr));
  return digest;
}

OpenSslKey::OpenSslKey(std::string_view algorithm, std::string_view seed) {
  const Owned<EVP_PKEY_CTX> context(
      EVP_PKEY_CTX_new_from_name(nullptr, std::string(algorithm).c_str(),
                                 nullptr),
      EVP_PKEY_CTX_free);
  const std::array params = {BytesParam(OSSL_PKEY_PARAM_ML_DSA_SEED, seed),
                             OSSL_PARAM_construct_end()};
  EVP_PKEY* key = nullptr;
  CHECK(EVP_PKEY_keygen_init(context.get()) == 1 &&
        EVP_PKEY_CTX_set_params(context.get(), params.data()) == 1 &&
        EVP_PKEY_generate(context.get(), &key) == 1);
  key_.reset(key, EVP_PKEY_free);
}

std::string OpenSslKey::public_key() const {
  return Get(Key(key_), OSSL_PKEY_PARAM_PUB_KEY);
}

std::string OpenSslKey::private_key() const {
  return Get(Key(key_), OSSL_PKEY_PARAM_PRIV_KEY);
}

std::string OpenSslKey::Sign(std::string_view message, std::string_view context,
                             bool deterministic) const {
  int flag = deterministic ? 1 : 0;
  const std::array params = {
      BytesParam(OSSL_SIGNATURE_PARAM_CONTEXT_STRING, context),
      OSSL_PARAM_construct_int(OSSL_SIGNATURE_PARAM_DETERMINISTIC, &flag),
      OSSL_PARAM_construct_end()};
  const Owned<EVP_MD_CTX> signer(EVP_MD_CTX_new(), EVP_MD_CTX_free);
  std::string signature(kRoom, '\0');
  size_t size = kRoom;
  CHECK(EVP_DigestSignInit_ex(signer.get(), nullptr, nullptr, nullptr, nullptr,
                              Key(key_), params.data()) == 1 &&
        EVP_DigestSign(signer.get(), AsMutableBytes(signature).data(), &size,
                       AsBytes(message).data(), message.size()) == 1);
  return signature.substr(0, size);
}

bool OpenSslKey::Verify(std::string_view message, std::string_view context,
                        std::string_view signature) const {
  const std::array params = {
      BytesParam(OSSL_SIGNATURE_PARAM_CONTEXT_STRING, context),
      OSSL_PARAM_construct_end()};
  const Owned<EVP_MD_CTX> verifier(EVP_MD_CTX_new(), EVP_MD_CTX_free);
  CHECK(EVP_DigestVerifyInit_ex(verifier.get(), nullptr, nullptr, nullptr,
                                nullptr, Key(key_), params.data()) == 1);
  return EVP_DigestVerify(verifier.get(), AsBytes(signature).data(),
                          signature.size(), AsBytes(message).data(),
                          message.size()) == 1;
}

}  // namespace pqsign
