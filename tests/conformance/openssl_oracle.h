// OpenSSL's ML-DSA and hashes, for tests to compare with.

#ifndef PQSIGN_TESTS_CONFORMANCE_OPENSSL_ORACLE_H_
#define PQSIGN_TESTS_CONFORMANCE_OPENSSL_ORACLE_H_

#include <cstddef>
#include <memory>
#include <string>
#include <string_view>

namespace pqsign {

// Only a SHAKE takes notice of `size`.
std::string OpenSslDigest(const std::string& hash, std::string_view message,
                          size_t size);

class OpenSslKey {
 public:
  OpenSslKey(std::string_view algorithm, std::string_view seed);

  std::string public_key() const;
  std::string private_key() const;

  std::string Sign(std::string_view message, std::string_view context,
                   bool deterministic) const;
  bool Verify(std::string_view message, std::string_view context,
              std::string_view signature) const;

 private:
  std::shared_ptr<void> key_;
};

}  // namespace pqsign

#endif  // PQSIGN_TESTS_CONFORMANCE_OPENSSL_ORACLE_H_
