// The generator behind NIST's round-3 known-answer files: an AES-256 CTR DRBG
// with no derivation function and no reseeding.

#ifndef PQSIGN_TESTS_CONFORMANCE_NIST_DRBG_H_
#define PQSIGN_TESTS_CONFORMANCE_NIST_DRBG_H_

#include <openssl/aes.h>

#include <array>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

namespace pqsign {

class NistDrbg {
 public:
  // Takes 48 bytes.
  explicit NistDrbg(std::string_view seed) { Update(seed); }

  std::string Draw(size_t size) {
    std::string bytes = Blocks(size);
    Update({});
    return bytes;
  }

 private:
  std::string Blocks(size_t size) {
    AES_KEY key;
    AES_set_encrypt_key(state_.data(), 256, &key);
    std::string bytes;
    while (bytes.size() < size) {
      for (size_t i = state_.size() - 1; ++state_[i] == 0 && i > 32;) --i;
      std::array<uint8_t, 16> block;
      AES_encrypt(&state_[32], block.data(), &key);
      bytes.append(block.begin(), block.end());
    }
    return bytes.substr(0, size);
  }

  void Update(std::string_view data) {
    const std::string next = Blocks(state_.size());
    for (size_t i = 0; i < state_.size(); ++i) {
      state_[i] = next[i] ^ (data.empty() ? 0 : data[i]);
    }
  }

  std::array<uint8_t, 48> state_ = {};  // The key, then the counter.
};

}  // namespace pqsign

#endif  // PQSIGN_TESTS_CONFORMANCE_NIST_DRBG_H_
