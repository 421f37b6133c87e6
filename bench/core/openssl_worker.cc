// OpenSSL as a contender: `openssl_worker INPUTS`. Algorithms are fetched, and
// contexts made, once wherever its API allows.

#include <openssl/core_names.h>
#include <openssl/evp.h>

#include <functional>
#include <memory>
#include <vector>

#include "absl/log/check.h"
#include "bench/core/worker.h"

namespace pqsign::bench {
namespace {

struct Free {
  void operator()(EVP_MD* digest) const { EVP_MD_free(digest); }
  void operator()(EVP_MD_CTX* context) const { EVP_MD_CTX_free(context); }
  void operator()(EVP_PKEY* key) const { EVP_PKEY_free(key); }
  void operator()(EVP_PKEY_CTX* context) const { EVP_PKEY_CTX_free(context); }
  void operator()(EVP_SIGNATURE* scheme) const { EVP_SIGNATURE_free(scheme); }
};

template <class T>
using Owned = std::unique_ptr<T, Free>;
using Key = Owned<EVP_PKEY>;
using Context = Owned<EVP_PKEY_CTX>;

bool SignWith(const Context& signer, const Request& request) {
  size_t size = request.output.size();
  return EVP_PKEY_sign(signer.get(), request.output.data(), &size,
                       request.message.data(), request.message.size()) == 1;
}

bool VerifyWith(const Context& verifier, const Request& request) {
  return EVP_PKEY_verify(verifier.get(), request.signature.data(),
                         request.signature.size(), request.message.data(),
                         request.message.size()) == 1;
}

class OpenSsl {
 public:
  OpenSsl(const char* algorithm, std::span<const Record> records)
      : records_(records),
        scheme_(EVP_SIGNATURE_fetch(nullptr, algorithm, nullptr)),
        importer_(EVP_PKEY_CTX_new_from_name(nullptr, algorithm, nullptr)),
        generator_(EVP_PKEY_CTX_new_from_name(nullptr, algorithm, nullptr)) {
    CHECK_EQ(EVP_PKEY_fromdata_init(importer_.get()), 1);
    CHECK_EQ(EVP_PKEY_keygen_init(generator_.get()), 1);
    signer_ = Signer(PrivateKey(0));
    verifier_ = Verifier(PublicKey(0));
  }

  bool SignResident(const Request& request) const {
    return SignWith(signer_, request);
  }

  bool SignCold(const Request& request) const {
    return SignWith(Signer(PrivateKey(request.key)), request);
  }

  bool VerifyResident(const Request& request) const {
    return VerifyWith(verifier_, request);
  }

  bool VerifyCold(const Request& request) const {
    return VerifyWith(Verifier(PublicKey(request.key)), request);
  }

  bool GenerateKey(const Request&) {
    EVP_PKEY* key = nullptr;
    const bool ok = EVP_PKEY_generate(generator_.get(), &key) == 1;
    generated_.reset(key);
    return ok;
  }

  bool TryGeneratedKey(Request request) const {
    std::vector<uint8_t> signature(records_[0].own_signature.size());
    request.message = AsBytes(records_[0].message);
    request.signature = request.output = signature;
    return SignWith(Signer(generated_), request) &&
           VerifyWith(Verifier(generated_), request);
  }

  bool Hash(const Request& request) const {
    return EVP_DigestInit_ex(hasher_.get(), shake_.get(), nullptr) == 1 &&
           EVP_DigestUpdate(hasher_.get(), request.message.data(),
                            request.message.size()) == 1 &&
           EVP_DigestFinalXOF(hasher_.get(), request.output.data(),
                              request.output.size()) == 1;
  }

 private:
  Key Import(int selection, const char* name, const std::string& value) const {
    OSSL_PARAM parameters[] = {
        OSSL_PARAM_construct_octet_string(name, const_cast<char*>(value.data()),
                                          value.size()),
        OSSL_PARAM_construct_end()};
    EVP_PKEY* key = nullptr;
    CHECK_EQ(EVP_PKEY_fromdata(importer_.get(), &key, selection, parameters),
             1);
    return Key(key);
  }

  Key PrivateKey(size_t key) const {
    return Import(EVP_PKEY_KEYPAIR, OSSL_PKEY_PARAM_ML_DSA_SEED,
                  records_[key].seed);
  }

  Key PublicKey(size_t key) const {
    return Import(EVP_PKEY_PUBLIC_KEY, OSSL_PKEY_PARAM_PUB_KEY,
                  records_[key].public_key);
  }

  Context Signer(const Key& key) const {
    Context context(EVP_PKEY_CTX_new_from_pkey(nullptr, key.get(), nullptr));
    CHECK_EQ(EVP_PKEY_sign_message_init(context.get(), scheme_.get(), nullptr),
             1);
    return context;
  }

  Context Verifier(const Key& key) const {
    Context context(EVP_PKEY_CTX_new_from_pkey(nullptr, key.get(), nullptr));
    CHECK_EQ(
        EVP_PKEY_verify_message_init(context.get(), scheme_.get(), nullptr), 1);
    return context;
  }

  std::span<const Record> records_;
  Owned<EVP_SIGNATURE> scheme_;
  Owned<EVP_MD> shake_{EVP_MD_fetch(nullptr, "SHAKE256", nullptr)};
  Owned<EVP_MD_CTX> hasher_{EVP_MD_CTX_new()};
  Context importer_;
  Context generator_;
  Context signer_;
  Context verifier_;
  Key generated_;
};

Operations OperationsOf(const std::string& algorithm,
                        std::span<const Record> records) {
  const auto openssl = std::make_shared<OpenSsl>(algorithm.c_str(), records);
  const auto each = [&](auto method) {
    return OneByOne(std::bind_front(method, openssl));
  };
  return {
      {"sign", each(&OpenSsl::SignResident)},
      {"sign-cold", each(&OpenSsl::SignCold)},
      {"verify", each(&OpenSsl::VerifyResident)},
      {"verify-cold", each(&OpenSsl::VerifyCold)},
      {"keygen", each(&OpenSsl::GenerateKey)},
      {"try-generated-key", each(&OpenSsl::TryGeneratedKey)},
      {"shake256", each(&OpenSsl::Hash)},
  };
}

}  // namespace
}  // namespace pqsign::bench

int main(int argc, char** argv) {
  QCHECK_EQ(argc, 2) << "usage: openssl_worker INPUTS";
  pqsign::bench::Serve([&](const std::string& algorithm) {
    return pqsign::bench::SignatureTimer(argv[1], algorithm,
                                         pqsign::bench::OperationsOf);
  });
}
