// Lets test_against_paper.py call the public API. Each line of input gets a
// line of output. Byte strings are in hexadecimal, after an "x".
//
//   sign ALGORITHM SEED MESSAGE RND  ->  PUBLIC_KEY SIGNATURE ATTEMPTS, then
//                                        the count for each kind of rejection
//   verify ALGORITHM PUBLIC_KEY MESSAGE SIGNATURE  ->  1 or 0

#include <algorithm>
#include <array>
#include <cstdint>
#include <iostream>
#include <string>

#include "absl/log/check.h"
#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "core/signature.h"

namespace pqsign {
namespace {

std::string ReadBytes() {
  std::string word;
  std::string bytes;
  CHECK(std::cin >> word);
  CHECK(absl::HexStringToBytes(word.substr(1), &bytes));
  return bytes;
}

std::string Hex(ByteView bytes) {
  return "x" + absl::BytesToHexString(AsText(bytes));
}

std::string AnswerSign(const Algorithm& algorithm, ByteView seed,
                       const Message& message, ByteView rnd) {
  std::array<uint8_t, SigningKey::kStorageSize> storage;
  const SigningKey key = SigningKey::FromSeed(algorithm, seed, storage).value();
  Randomness::Bytes fixed;
  CHECK_EQ(rnd.size(), fixed.size());
  std::ranges::copy(rnd, fixed.begin());
  std::string buffer(algorithm.signature_size, '\xFF');
  SignJob job = {&key, message, Randomness::FixedForTesting(fixed),
                 AsMutableBytes(buffer)};
  SignBatch({&job, 1});
  CHECK_OK(job.status);
  return absl::StrCat(Hex(key.verifying_key().encoded()), " ",
                      Hex(job.signature), " ", job.report.attempts, " ",
                      absl::StrJoin(job.report.rejections, " "));
}

std::string Answer(const std::string& command, const Algorithm& algorithm) {
  const std::string key = ReadBytes();
  const std::string body = ReadBytes();
  const std::string last = ReadBytes();
  const Message message = Message::Pure(AsBytes(body)).value();
  if (command == "sign") {
    return AnswerSign(algorithm, AsBytes(key), message, AsBytes(last));
  }
  CHECK_EQ(command, "verify");
  const VerifyingKey parsed =
      VerifyingKey::Parse(algorithm, AsBytes(key)).value();
  return Verify(parsed, message, AsBytes(last)) ? "1" : "0";
}

}  // namespace
}  // namespace pqsign

int main() {
  for (std::string command, name; std::cin >> command >> name;) {
    std::cout << pqsign::Answer(command, *pqsign::FindAlgorithm(name).value())
              << '\n'
              << std::flush;
  }
}
