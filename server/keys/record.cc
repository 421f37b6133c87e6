#include "server/keys/record.h"

#include <string>
#include <string_view>

#include "server/keys/fields.h"

namespace pqsign {
namespace {

// Calls `visit` with every field but `sealed_secret`.
auto WithFields(auto& record, auto visit) {
  return visit(record.name, record.version, record.algorithm, record.state,
               record.flags, record.public_key, record.context,
               record.created_at, record.destroy_at);
}

}  // namespace

std::string KeyRecord::AssociatedData() const {
  return WithFields(*this, [](const auto&... fields) {
    return EncodeFields("pqsign key", fields...);
  });
}

std::string KeyRecord::Serialize() const {
  return WithFields(*this, [this](const auto&... fields) {
    return EncodeFields(fields..., sealed_secret);
  });
}

bool KeyRecord::TakeFrom(std::string_view& in) {
  return WithFields(*this, [&](auto&... fields) {
    return TakeFields(in, fields..., sealed_secret);
  });
}

}  // namespace pqsign
