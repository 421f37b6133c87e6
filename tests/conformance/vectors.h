// Reads the public vectors from the folder that PQSIGN_VECTORS names.

#ifndef PQSIGN_TESTS_CONFORMANCE_VECTORS_H_
#define PQSIGN_TESTS_CONFORMANCE_VECTORS_H_

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <map>
#include <string>
#include <string_view>

#include "absl/log/check.h"
#include "absl/strings/escaping.h"
#include "gtest/gtest.h"
#include "nlohmann/json.hpp"

namespace pqsign {

inline const char* VectorFolder() {
  const char* folder = std::getenv("PQSIGN_VECTORS");
  return folder != nullptr && *folder != '\0' ? folder : nullptr;
}

#define PQSIGN_SKIP_WITHOUT_VECTORS() \
  if (VectorFolder() == nullptr) GTEST_SKIP() << "PQSIGN_VECTORS is not set"

// Throws if the file is missing, which fails the test.
inline const nlohmann::json& ReadVectors(std::string_view name) {
  static std::map<std::string, nlohmann::json> files;
  nlohmann::json& file = files[std::string(name)];
  if (file.is_null()) {
    file = nlohmann::json::parse(
        std::ifstream(std::filesystem::path(VectorFolder()) / name));
  }
  return file;
}

// The bytes of a hex field. An absent one is empty.
inline std::string Hex(const nlohmann::json& object, const char* field) {
  std::string bytes;
  CHECK(absl::HexStringToBytes(object.value(field, ""), &bytes)) << field;
  return bytes;
}

// Calls check(group, test) for each case of the groups that select(group)
// accepts. There must be some.
template <class Select, class Check>
void ForEachCase(const std::string& file, Select select, Check check) {
  int count = 0;
  for (const nlohmann::json& group : ReadVectors(file).at("testGroups")) {
    if (!select(group)) continue;
    for (const nlohmann::json& test : group.at("tests")) {
      SCOPED_TRACE(file + " case " + test.at("tcId").dump());
      check(group, test);
      ++count;
    }
  }
  EXPECT_GT(count, 0) << file;
}

}  // namespace pqsign

#endif  // PQSIGN_TESTS_CONFORMANCE_VECTORS_H_
