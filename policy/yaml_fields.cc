#include "policy/yaml_fields.h"

#include <algorithm>
#include <cstddef>
#include <initializer_list>
#include <string>
#include <string_view>
#include <vector>

#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"

namespace pqsign {
namespace {

constexpr size_t kMaxExpandedMebibytes = 4;
constexpr int kMaxDepth = 16;
constexpr size_t kMaxItems = 1000;
constexpr size_t kMaxValues = 100;
constexpr size_t kMaxTextSize = 512;

void CheckCount(const Field& field, size_t limit) {
  if (field.value.size() > limit) {
    field.Fail(absl::StrCat("has more than ", limit, " entries"));
  }
}

// NOLINTNEXTLINE(misc-no-recursion): it stops at kMaxDepth.
void AddExpandedSize(const YAML::Node& node, int depth, size_t& size) {
  // An alias can also put a node inside itself.
  if (depth > kMaxDepth) {
    throw YAML::Exception(node.Mark(), "it is nested too deeply");
  }
  size += node.Scalar().size() + 1;
  if (size > kMaxExpandedMebibytes << 20) {
    throw YAML::Exception(
        node.Mark(), absl::StrCat("with its aliases written out, it is over ",
                                  kMaxExpandedMebibytes, " MiB"));
  }
  for (const auto& entry : node) {
    if (node.IsMap()) AddExpandedSize(entry.first, depth + 1, size);
    AddExpandedSize(node.IsMap() ? entry.second : entry, depth + 1, size);
  }
}

}  // namespace

std::string Quoted(std::string_view text) {
  return absl::StrCat("\"", absl::CHexEscape(text.substr(0, kMaxTextSize)),
                      "\"");
}

void CheckExpandedSize(const YAML::Node& document) {
  size_t size = 0;
  AddExpandedSize(document, 0, size);
}

void Field::Fail(std::string_view problem) const {
  throw YAML::Exception(place, absl::StrCat(Quoted(name), " ", problem));
}

std::string Field::Text() const {
  if (!value.IsScalar() || value.Scalar().empty()) Fail("needs one value");
  if (value.Scalar().size() > kMaxTextSize) {
    Fail(absl::StrCat("has a value of more than ", kMaxTextSize, " bytes"));
  }
  return value.Scalar();
}

std::vector<std::string> Field::Texts() const {
  if (value.IsScalar()) return {Text()};
  if (!value.IsSequence() || value.size() == 0) {
    Fail("needs a value, or a list of values");
  }
  CheckCount(*this, kMaxValues);
  std::vector<std::string> texts;
  for (const YAML::Node& item : value) {
    texts.push_back(Field{name, place, item}.Text());
  }
  return texts;
}

std::vector<Field> Field::Items(std::string_view item_name) const {
  if (!value.IsSequence()) Fail("needs a list, which may be []");
  CheckCount(*this, kMaxItems);
  std::vector<Field> items;
  for (const YAML::Node& item : value) {
    items.push_back({std::string(item_name), item.Mark(), item});
  }
  return items;
}

std::vector<Field> Field::Members() const {
  if (!value.IsMap()) Fail("needs lines of the form \"name: value\"");
  CheckCount(*this, kMaxValues);
  std::vector<Field> members;
  for (const auto& entry : value) {
    const YAML::Mark at = entry.first.Mark();
    const Field member = {Field{"name", at, entry.first}.Text(), at,
                          entry.second};
    if (std::ranges::count(members, member.name, &Field::name) > 0) {
      member.Fail("is given twice");
    }
    members.push_back(member);
  }
  return members;
}

Fields::Fields(const Field& parent,
               std::initializer_list<std::string_view> known)
    : parent_(parent), members_(parent.Members()) {
  for (const Field& member : members_) {
    if (std::ranges::find(known, member.name) == known.end()) {
      member.Fail(absl::StrCat("is not a field of ", Quoted(parent.name),
                               ", which has ", absl::StrJoin(known, ", ")));
    }
  }
}

const Field* Fields::Find(std::string_view name) const {
  const auto found = std::ranges::find(members_, name, &Field::name);
  return found == members_.end() ? nullptr : &*found;
}

const Field& Fields::Require(std::string_view name) const {
  const Field* field = Find(name);
  if (field == nullptr) parent_.Fail(absl::StrCat("needs ", Quoted(name)));
  return *field;
}

}  // namespace pqsign
