#include "formats/strict_json.h"

#include <set>
#include <stdexcept>
#include <string>
#include <string_view>
#include <tuple>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"

namespace pqsign {

using Json = nlohmann::json;

absl::StatusOr<Json> ParseJsonObject(std::string_view text,
                                     std::string_view what) {
  // The parser would take it for the end, and ignore whatever follows.
  if (absl::StrContains(text, '\0')) {
    return absl::InvalidArgumentError(absl::StrCat(what, " has a zero byte"));
  }
  constexpr int kMaxDepth = 8;
  std::vector<std::set<std::string>> names;  // Of each open object.
  const auto check = [&](int depth, Json::parse_event_t event, Json& parsed) {
    if (depth > kMaxDepth) throw std::domain_error("is nested too deeply");
    if (event == Json::parse_event_t::object_start) names.emplace_back();
    if (event == Json::parse_event_t::object_end) names.pop_back();
    if (event == Json::parse_event_t::key &&
        !names.back().insert(parsed.get<std::string>()).second) {
      throw std::domain_error("has a name twice");
    }
    return event == Json::parse_event_t::object_start ||
           event == Json::parse_event_t::array_start ||
           event == Json::parse_event_t::key;
  };
  try {
    // With a callback, the parser goes over all that it has kept of a list
    // after each object in it. So the pass that checks keeps no value.
    std::ignore = Json::parse(text, check, /*allow_exceptions=*/false);
    Json object = Json::parse(text, nullptr, /*allow_exceptions=*/false);
    if (!object.is_object()) throw std::domain_error("is not a JSON object");
    return absl::StatusOr<Json>(std::in_place, std::move(object));
  } catch (const std::domain_error& problem) {
    return absl::InvalidArgumentError(absl::StrCat(what, " ", problem.what()));
  }
}

std::string_view StringMember(const Json& object, const char* name) {
  const auto member = object.find(name);
  if (member == object.end() || !member->is_string()) return {};
  return member->get_ref<const std::string&>();
}

}  // namespace pqsign
