// Strict reading of YAML. Every failure throws YAML::Exception, which carries
// the place.

#ifndef PQSIGN_POLICY_YAML_FIELDS_H_
#define PQSIGN_POLICY_YAML_FIELDS_H_

#include <initializer_list>
#include <string>
#include <string_view>
#include <vector>

#include "yaml-cpp/yaml.h"

namespace pqsign {

// In quotes, and safe to print.
std::string Quoted(std::string_view text);

// An alias repeats a node for free, so a short file can stand for gigabytes.
// Fails if `document` would pass 4 MiB with its aliases written out.
void CheckExpandedSize(const YAML::Node& document);

// One "name: value". Errors are placed at the name, since YAML puts a missing
// value on a later line, and an alias where its anchor is.
struct Field {
  // The message reads `"name" problem`.
  [[noreturn]] void Fail(std::string_view problem) const;

  // One value that is not empty.
  std::string Text() const;

  // One such value, or a list of up to 100.
  std::vector<std::string> Texts() const;

  // A list of up to 1,000 things, each of which is called `item_name`.
  std::vector<Field> Items(std::string_view item_name) const;

  // Up to 100 fields, with no name twice.
  std::vector<Field> Members() const;

  std::string name;
  YAML::Mark place;
  YAML::Node value;
};

// The members of a field, which can only have the `known` names.
class Fields {
 public:
  Fields(const Field& parent, std::initializer_list<std::string_view> known);

  // Null if absent.
  const Field* Find(std::string_view name) const;
  const Field& Require(std::string_view name) const;

  const std::vector<Field>& all() const { return members_; }

 private:
  const Field parent_;
  const std::vector<Field> members_;
};

}  // namespace pqsign

#endif  // PQSIGN_POLICY_YAML_FIELDS_H_
