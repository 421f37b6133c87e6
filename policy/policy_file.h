// The policy's YAML file. docs/access.md describes it.

#ifndef PQSIGN_POLICY_POLICY_FILE_H_
#define PQSIGN_POLICY_POLICY_FILE_H_

#include <filesystem>
#include <string>

#include "absl/status/statusor.h"
#include "policy/policy.h"

namespace pqsign {

// Fails with the file's name, the line and the cause.
absl::StatusOr<Policy> ReadPolicy(const std::filesystem::path& path);

// `path` is for errors, and for the files that the policy names.
absl::StatusOr<Policy> ParsePolicy(const std::string& text,
                                   const std::filesystem::path& path);

}  // namespace pqsign

#endif  // PQSIGN_POLICY_POLICY_FILE_H_
